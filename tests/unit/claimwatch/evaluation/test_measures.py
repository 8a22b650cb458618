import pytest

from claimwatch.evaluation.fact_measures import GoldFact, MatchCounts, SpanFact, count_span_matches
from claimwatch.evaluation.metrics import compute_average_precision, compute_binary_f1, compute_spearman
from claimwatch.evaluation.text_tiling import find_text_tiling_starts


def test_compute_binary_f1_returns_precision_recall_and_their_harmonic_mean():
    assert compute_binary_f1([True, False, False], [True, True, False]) == (1, 0.5, 0.6667)


def test_compute_average_precision_averages_over_the_ranks_of_positive_labels():
    assert compute_average_precision([0.1, 0.9, 0.5], [1, 1, 0]) == pytest.approx((1 + 2 / 3) / 2)


def test_compute_spearman_uses_ranks_and_returns_none_for_constant_scores():
    assert compute_spearman([1, 10, 1000], [1, 2, 3]) == 1
    assert compute_spearman([1, 1, 1], [1, 2, 3]) is None


def test_count_span_matches_swaps_an_inverse_relation_and_ignores_unannotated_properties():
    gold_fact = GoldFact("", "CHILD_OF", subject_chars=(0, 5), object_chars=(20, 25))
    predictions = [
        SpanFact((22, 30), "P40", (0, 3)),
        SpanFact((0, 3), "P40", (22, 30)),
        SpanFact((0, 3), "P19", (9, 12)),
    ]
    assert count_span_matches([gold_fact], predictions, ["CHILD_OF"]) == MatchCounts(1, 1, 2, 1)


def test_find_text_tiling_starts_returns_the_text_where_the_vocabulary_changes():
    texts = ["school teacher class pupil " * 10] * 6 + ["ferry island harbour boat " * 10] * 6
    assert find_text_tiling_starts(texts, boundary_count=1) == {6}
