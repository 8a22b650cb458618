import pytest
from monitor_harness import make_verdict

from claimwatch.monitoring.rules import CLUSTER_LABEL, MONITORING_RULES, VariantVerdict
from claimwatch.records import RuleStep
from claimwatch.rules import Trace


def make_variant(label, occurrence_count, **overrides):
    return VariantVerdict(make_verdict("The dam has cracked.", label=label, **overrides), occurrence_count)


def test_cluster_label_lets_one_supported_occurrence_block_a_refutation():
    variants, trace = [make_variant("refuted", 100), make_variant("supported", 1)], Trace()
    assert trace.apply_rules(MONITORING_RULES, variants, "refuted").value is variants[1].verdict
    assert trace.steps == (RuleStep(name="cluster_label", from_label="refuted", to_label="supported"),)


def test_cluster_label_does_not_fire_for_an_undecided_variant_of_a_refuted_claim():
    assert CLUSTER_LABEL.evaluate([make_variant("refuted", 100), make_variant("not_enough_info", 1)]) is None


def test_cluster_label_refutes_from_a_fifth_of_the_occurrences():
    refuted_variant = make_variant("refuted", 2)
    assert CLUSTER_LABEL.evaluate([make_variant("not_enough_info", 8), refuted_variant]).label == "refuted"
    assert CLUSTER_LABEL.evaluate([make_variant("not_enough_info", 9), refuted_variant]) is None


@pytest.mark.parametrize(("refutation_revision", "expected_label"), [(2, "refuted"), (1, "not_enough_info")])
def test_cluster_label_prefers_the_latest_fact_check_and_does_not_refute_on_a_tie(refutation_revision, expected_label):
    variants = [
        make_variant("supported", 50, revision=3),
        make_variant("refuted", 2, basis="fact_check", revision=refutation_revision),
        make_variant("not_enough_info", 1, basis="fact_check", revision=1),
    ]
    assert CLUSTER_LABEL.evaluate(variants).label == expected_label
