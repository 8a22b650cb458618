"""Evaluation metrics that several tasks share."""

import statistics
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import NamedTuple


class F1Scores(NamedTuple):
    precision: float
    recall: float
    f1: float


def compute_f1(
    correct_count: float, predicted_count: int, gold_count: int, recalled_count: float | None = None
) -> F1Scores:
    """Return precision, recall and F1. `recalled_count` is the numerator of recall, and defaults to `correct_count`."""
    precision = correct_count / (predicted_count or 1)
    recall = (correct_count if recalled_count is None else recalled_count) / (gold_count or 1)
    return F1Scores(round(precision, 4), round(recall, 4), round(2 * precision * recall / (precision + recall or 1), 4))


def compute_binary_f1(predictions: Sequence[bool], labels: Sequence[bool]) -> F1Scores:
    true_positive_count = sum(prediction and label for prediction, label in zip(predictions, labels, strict=True))
    return compute_f1(true_positive_count, sum(predictions), sum(labels))


def compute_average_precision(scores: Sequence[float], labels: Sequence[float]) -> float:
    """Return the average precision of the ranking by `scores`. At least one of `labels` must be positive."""
    ranking = sorted(zip(scores, labels, strict=True), key=lambda pair: -pair[0])
    positive_ranks = [rank for rank, (_, label) in enumerate(ranking, 1) if label]
    return statistics.mean(hit_count / rank for hit_count, rank in enumerate(positive_ranks, 1))


def compute_calibration_error(outcomes: Sequence[tuple[float, bool]], bin_count: int = 10) -> float:
    """Return the expected calibration error of `outcomes`, each a probability and whether its event occurred."""
    bin_errors = [0.0] * bin_count
    for probability, occurred in outcomes:
        bin_errors[min(int(probability * bin_count), bin_count - 1)] += probability - occurred
    return round(sum(map(abs, bin_errors)) / len(outcomes), 4)


def compute_balanced_accuracy(predictions: Sequence[bool], labels: Sequence[bool]) -> float:
    """Return the mean recall of the classes that occur in `labels`."""
    pairs = list(zip(predictions, labels, strict=True))
    recalls = (
        statistics.mean(prediction == label for prediction, label in pairs if label == class_label)
        for class_label in set(labels)
    )
    return round(statistics.mean(recalls), 4)


def compute_spearman(scores: Sequence[float], gold_scores: Sequence[float]) -> float | None:
    """Return Spearman's rank correlation, or None if `scores` or `gold_scores` is constant."""
    try:
        return round(statistics.correlation(_compute_ranks(scores), _compute_ranks(gold_scores)), 4)
    except statistics.StatisticsError:
        return None


def _compute_ranks(values: Sequence[float]) -> list[float]:
    """Return the rank of each of `values`. Equal values have the mean of their ranks."""
    sorted_values = sorted(values)
    return [(bisect_left(sorted_values, value) + bisect_right(sorted_values, value)) / 2 for value in values]


def compute_segmentation_errors(
    predicted_starts: Collection[int], gold_starts: Collection[int], unit_count: int
) -> tuple[float, float]:
    """Return Pk and WindowDiff over `unit_count` units. The window is half the mean length of a gold segment."""
    window_size = max(1, min(unit_count - 1, round(unit_count / (len(gold_starts) + 1) / 2)))

    def count_starts_per_window(starts: Collection[int]) -> list[int]:
        totals = list(accumulate(int(index in starts) for index in range(unit_count)))
        return [totals[index + window_size] - totals[index] for index in range(unit_count - window_size)]

    counts = list(zip(count_starts_per_window(predicted_starts), count_starts_per_window(gold_starts), strict=True))
    pk = statistics.mean(bool(predicted) != bool(gold) for predicted, gold in counts)
    window_diff = statistics.mean(predicted != gold for predicted, gold in counts)
    return pk, window_diff
