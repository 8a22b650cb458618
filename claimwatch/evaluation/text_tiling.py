"""TextTiling (Hearst, 1997), the baseline for topic segmentation."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import mean, pstdev

from claimwatch.language.en.analyzer import analyze_terms

# Hearst's settings: the terms in a pseudo-sentence, and the pseudo-sentences in a block.
PSEUDO_SENTENCE_TERMS, BLOCK_SENTENCES = 20, 10


def find_text_tiling_starts(texts: Sequence[str], boundary_count: int | None = None) -> set[int]:
    """Return the indices of the `texts` that contain the deepest minima of lexical cohesion.

    The result has at most `boundary_count` of them or, if that is None, all that are deeper than Hearst's cutoff.
    """
    terms, text_indices = list[str](), list[int]()
    for text_index, text in enumerate(texts):
        terms += analyze_terms(text)
        text_indices += [text_index] * (len(terms) - len(text_indices))
    depths = _compute_gap_depths(terms)
    cutoff = mean(depths.values()) - pstdev(depths.values()) / 2 if depths and boundary_count is None else 0
    deepest_gaps = (gap for gap in sorted(depths, key=lambda gap: -depths[gap]) if depths[gap] > cutoff)
    starts = list(dict.fromkeys(text_indices[gap] for gap in deepest_gaps))
    return set(starts[:boundary_count]) - {0}


def _compute_gap_depths(terms: Sequence[str]) -> dict[int, float]:
    """Return the depth of each local minimum of smoothed cohesion, by the index in `terms` of its gap."""
    gaps = range(PSEUDO_SENTENCE_TERMS, len(terms), PSEUDO_SENTENCE_TERMS)
    cohesion = [_compute_cohesion(terms, gap) for gap in gaps]
    smoothed = [mean(cohesion[max(0, index - 1) : index + 2]) for index in range(len(cohesion))]
    left_peaks, right_peaks = _find_preceding_peaks(smoothed), _find_preceding_peaks(smoothed[::-1])[::-1]
    return {
        gap: left_peak + right_peak - 2 * value
        for gap, value, left_peak, right_peak in zip(gaps, smoothed, left_peaks, right_peaks, strict=True)
        if min(left_peak, right_peak) > value
    }


def _compute_cohesion(terms: Sequence[str], gap: int) -> float:
    """Return the cosine similarity of the term counts in the blocks before and after `gap`."""
    block_terms = PSEUDO_SENTENCE_TERMS * BLOCK_SENTENCES
    left, right = Counter(terms[max(0, gap - block_terms) : gap]), Counter(terms[gap : gap + block_terms])
    dot_product = sum(count * right[term] for term, count in left.items())
    return dot_product / math.hypot(*left.values()) / math.hypot(*right.values())


def _find_preceding_peaks(values: Sequence[float]) -> list[float]:
    """Return, for each of `values`, the maximum that is reached by moving backward while the values do not decrease."""
    peaks: list[float] = []
    for index, value in enumerate(values):
        peaks.append(peaks[-1] if index and values[index - 1] >= value else value)
    return peaks
