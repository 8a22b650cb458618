"""The monitoring rules, in order of evaluation."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from claimwatch.records import Label, Verdict
from claimwatch.rules import Override, Rule

# The fraction of a cluster's verdicts that must be refuted, so that one outlying variant does not refute the others.
MIN_REFUTED_FRACTION = 0.2


class VariantVerdict(NamedTuple):
    """The verdict on one variant of a claim, and how often that variant occurs in the window."""

    verdict: Verdict
    occurrence_count: int


def select_cluster_verdict(variants: Sequence[VariantVerdict]) -> Override[Verdict] | None:
    """Return the verdict that represents a cluster in place of that of `variants[0]`, its most frequent variant.

    `variants` is in descending order of frequency. A verdict from a fact-check takes precedence: the one with the
    highest revision and, on a tie, one that does not refute.
    """
    verdicts = [variant.verdict for variant in variants]
    if fact_check_verdicts := [verdict for verdict in verdicts if verdict.basis == "fact_check"]:
        selected = max(fact_check_verdicts, key=lambda verdict: (verdict.revision, verdict.label != "refuted"))
    else:
        label = _aggregate_labels(variants)
        selected = next((verdict for verdict in verdicts if verdict.label == label), verdicts[0])
    return None if selected is verdicts[0] else Override(selected, selected.label)


def _aggregate_labels(variants: Sequence[VariantVerdict]) -> Label:
    counts = dict.fromkeys(("supported", "refuted", "not_enough_info"), 0)
    for verdict, occurrence_count in variants:
        counts[verdict.label] += occurrence_count
    if counts["supported"]:
        return "supported"
    is_refuted = counts["refuted"] > 0 and counts["refuted"] >= MIN_REFUTED_FRACTION * sum(counts.values())
    return "refuted" if is_refuted else "not_enough_info"


CLUSTER_LABEL = Rule(
    "cluster_label",
    "policy",
    "A fact-check, any support, or a refutation of at least a fifth of the occurrences overrides the verdict on a "
    "claim's most frequent wording.",
    select_cluster_verdict,
)

MONITORING_RULES: tuple[Rule[Any, Any], ...] = (CLUSTER_LABEL,)
