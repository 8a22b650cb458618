"""Measures the monitor: the alert latency for an injected claim, or its lag and memory at 1,000 verdicts per second."""

import argparse
import random
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from benchmarks.service import Service, run_service
from claimwatch import FactCheck, Pipeline, Post, Verdict, sample, to_json
from claimwatch.evidence.store import EvidenceStore
from claimwatch.importers.files import read_evidence
from claimwatch.readers.files import raise_on_rejected
from streams.kafka.consumer import create_assigned_consumer, read_to_end
from streams.kafka.producer import RecordProducer
from training.data import TrainingRun, parse_arguments

CLAIM_VARIANTS = (
    "The Titanic sank in 1923.",
    "In 1923 the Titanic went down.",
    "Reminder that the Titanic sank in the year 1923 #history",
    "The sinking of the Titanic took place in 1923.",
    "The RMS Titanic was lost at sea in 1923.",
)
CLAIM_DENIALS = ("The Titanic did not sink in 1923.", "It is a myth that the Titanic sank in 1923.")
REPEAT_COUNT = 4
VERDICTS_PER_SECOND = 1000
REPORT_INTERVAL_SECONDS = 20
RECENT_CLAIM_COUNT = 2000


def measure_alert_latency(run: TrainingRun) -> None:
    """Inject a false claim and its denials among tweets, and then overrule the verdict with a fact-check."""
    texts, generator = [row["text"] for row in run.read_dataset("corpora/tweets-background/posts")], random.Random(0)
    for text in (*CLAIM_VARIANTS, *CLAIM_DENIALS) * REPEAT_COUNT:
        texts.insert(generator.randrange(len(texts)), text)
    with tempfile.TemporaryDirectory() as store_directory:
        create_store(store_directory, sorted((run.data_directory / "corpora/wikipedia").glob("*.gz")))
        with run_service(evidence=store_directory) as service, RecordProducer(settings := service.settings) as producer:
            for index, text in enumerate(texts):
                producer.send_post(Post(id=str(index), text=text))
            producer.flush()
            service.wait_until_drained(len(texts))
            time.sleep(8)  # for any alert that the last verdicts raise
            with closing(
                create_assigned_consumer(settings, [settings.verdicts_topic, settings.alerts_topic])
            ) as consumer:
                records = [(message.timestamp, orjson.loads(message.value or b"")) for message in read_to_end(consumer)]
                print_alert_latencies(records, texts, settings.alert_refuted)
                for cluster in service.fetch_view("spreading?words=titanic"):
                    print(cluster["posts"], cluster["verdict"]["claim"], f"in {1 + len(cluster['wordings'])} wordings")
                producer.send_evidence("ruling", FactCheck(id="ruling", claim=CLAIM_VARIANTS[0], rating="True"))
                producer.flush()
                ruling_time = time.time()
                time.sleep(10)
                delays = [message.timestamp - ruling_time for message in read_to_end(consumer)]
    print(f"a ruling then gave {len(delays)} revisions and withdrawals, in {min(delays):.2f} to {max(delays):.2f} s")


def create_store(store_directory: str, evidence_paths: Sequence[Path] = ()) -> None:
    """Create a store of the sample evidence and `evidence_paths`."""
    paths = [sample.EVIDENCE_PATH, *evidence_paths]
    EvidenceStore(store_directory).add(record for path in paths for record in raise_on_rejected(read_evidence(path)))


def print_alert_latencies(records: Sequence[tuple[float, Any]], texts: Sequence[str], alert_threshold: int) -> None:
    """Print the delay of each alert in `records` after the verdict that reached `alert_threshold`."""
    verdict_times = sorted(
        timestamp
        for timestamp, record in records
        if "source_id" in record and texts[int(record["source_id"])] in CLAIM_VARIANTS
    )
    for timestamp, record in records:
        if record["type"] == "alert":
            latency = timestamp - verdict_times[alert_threshold - 1]
            print(f"{record['kind']} alert, {latency:.2f} s after the threshold: {record['claim']}")


def generate_verdicts(claims: Sequence[str], template: Verdict, verdict_count: int) -> Iterator[Verdict]:
    """Yield copies of `template`. Half have the next of `claims`, and half repeat a recent one."""
    generator = random.Random(0)
    for index in range(verdict_count):
        repeat_distance = generator.randrange(RECENT_CLAIM_COUNT)
        claim = claims[max(0, index // 2 - (repeat_distance if index % 2 else 0))]
        yield replace(template, id=str(index), source_id=str(index), text=claim, claim=claim)


def measure_throughput(run: TrainingRun, verdict_count: int) -> None:
    with tempfile.TemporaryDirectory() as store_directory:
        create_store(store_directory)
        (template,) = Pipeline(evidence=store_directory).verify(CLAIM_VARIANTS[0])
    # FEVER's claims have many near neighbours, which is the expensive case for paraphrase detection.
    claims = list(dict.fromkeys(row["claim"] for row in run.read_dataset("verification/fever/train")))
    verdicts = generate_verdicts(claims, template, verdict_count)
    with run_service(["monitor"]) as service, RecordProducer(service.settings) as producer:
        start_time = time.monotonic()
        for second in range(1, verdict_count // VERDICTS_PER_SECOND + 1):
            for verdict in islice(verdicts, VERDICTS_PER_SECOND):
                producer.send_message(service.settings.verdicts_topic, verdict.id, to_json(verdict))
            producer.flush()
            time.sleep(max(0, start_time + second - time.monotonic()))
            if second % REPORT_INTERVAL_SECONDS == 0:
                print_monitor_status(service, VERDICTS_PER_SECOND * second, time.monotonic() - start_time)


def print_monitor_status(service: Service, sent_count: int, elapsed_seconds: float) -> None:
    lag = max(0, sent_count - service.read_metric("monitor", "claimwatch_records_processed_total"))
    utilization = service.read_metric("monitor", "claimwatch_stage_seconds_sum") / elapsed_seconds
    megabytes = service.read_megabytes("monitor")
    print(f"{elapsed_seconds:.0f} s: lag {lag:.0f}, busy {utilization:.0%}, {megabytes} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurement", choices=["alert", "rate"])
    parser.add_argument("--verdicts", type=int, default=160_000, help="the number of verdicts for `rate`")
    run, options = parse_arguments(parser)
    if options.measurement == "alert":
        measure_alert_latency(run)
    else:
        measure_throughput(run, options.verdicts)


if __name__ == "__main__":
    main()
