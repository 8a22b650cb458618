"""Every metric, declared once. `python -m streams.catalogue` prints docs/metrics.md."""

from dataclasses import dataclass
from typing import Literal

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)


@dataclass(frozen=True, slots=True)
class Metric:
    kind: Literal["counter", "gauge", "histogram"]
    meaning: str
    labels: tuple[str, ...] = ()
    buckets: tuple[float, ...] = _SECONDS


METRICS = {
    "records_in_total": Metric("counter", "Records read.", ("topic",)),
    "records_processed_total": Metric("counter", "Records that gave claims, verdicts or a report, or were taken in."),
    "records_skipped_total": Metric("counter", "Records with nothing to check.", ("reason",)),
    "records_dead_total": Metric("counter", "Records sent to the dead-letter topic.", ("reason",)),
    "records_expired_total": Metric("counter", "Records that retention removed before they were read.", ("topic",)),
    "sentences_total": Metric("counter", "Sentences: routed, or why not.", ("outcome",)),
    "verdicts_total": Metric("counter", "Verdicts published for the first time.", ("label", "kind", "stance")),
    "topic_verdicts_total": Metric("counter", "Those that bear on a watched topic.", ("topic", "side", "label")),
    "revisions_total": Metric("counter", "Verdicts published again, as the evidence changed.", ("label",)),
    "cache_hits_total": Metric("counter", "Claims that were repeats, and met no model."),
    "reports_total": Metric("counter", "Reports on generated text.", ("model", "basis", "consistent")),
    "report_support": Metric("histogram", "Their support.", ("model", "basis"), (0.2, 0.4, 0.6, 0.7, 0.8, 0.9)),
    "reports_with_facts_total": Metric("counter", "Reports that have a fact_accuracy.", ("model",)),
    "report_fact_accuracy_total": Metric("counter", "The sum of those.", ("model",)),
    "alerts_total": Metric("counter", "Records on the alerts topic.", ("kind", "status")),
    "window_verdicts": Metric("gauge", "Verdicts in the monitor's window."),
    "late_verdicts_total": Metric("counter", "Verdicts that were too old for that window when they came."),
    "stage_seconds": Metric("histogram", "The time for a batch: to process it, and to send its outputs.", ("stage",)),
    "model_seconds_total": Metric(
        "counter", "The time that each of our models has run for, over all threads.", ("model",)
    ),
    "end_to_end_seconds": Metric("histogram", "From an input's Kafka timestamp until the broker has its verdict."),
    "lag_records": Metric("gauge", "Records on this worker's partitions that it has yet to finish.", ("topic",)),
    "oldest_record_age_seconds": Metric("gauge", "How long the first of those has waited; 0 with none.", ("topic",)),
    "broker_up": Metric("gauge", "1 if the broker answered when the lag was last asked for."),
    "evidence_age_seconds": Metric("gauge", "The time since the store was last changed."),
    "evidence_revision": Metric("gauge", "How far the evidence topic has been read."),
    "model_info": Metric("gauge", "1 for each loaded model.", ("model", "version", "precision", "provider")),
    "gpu_unused": Metric("gauge", "1 where the machine has a GPU, and the device setting auto settled for the CPU."),
}

_PAGE = """\
# Metrics

Each role serves these at `/metrics`, and puts the same figures on the [metrics topic](records.md#metrics). Each has the
label `role`. A record is counted once its outputs are with the broker, so in each worker
records in = processed + skipped + dead.

| name | type | labels | meaning |
| --- | --- | --- | --- |
{rows}

No label holds users' text, and none grows without bound.

- A skip's `reason` is [a sentence's](records.md#sentence), or `no_post` (a like, a deletion), `repeat`, `held`
  (a fragment that waits for the rest of its sentence) or, in the monitor, `invalid`.
- On reports, `model` is the record's own. The first 20 names that a worker meets (`metrics_models`) get a label each.
  Later ones, and any that does not look like a model's name, count as `other`. A record with none counts as `unknown`.
- `topic` is a Kafka topic or, beside `side`, one of your watched topics.

This page is made by `python -m streams.catalogue`.
"""


def page() -> str:
    rows = (
        f"| `claimwatch_{name}` | {one.kind} | {', '.join(f'`{label}`' for label in one.labels)} | {one.meaning} |"
        for name, one in METRICS.items()
    )
    return _PAGE.format(rows="\n".join(rows))


if __name__ == "__main__":
    print(page(), end="")
