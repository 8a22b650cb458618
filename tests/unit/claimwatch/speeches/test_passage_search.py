import math
from itertools import combinations_with_replacement

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwatch import ClaimwatchError
from claimwatch.speeches.passage_search import PassageLocator, find_best_segment_range
from claimwatch.speeches.transcript import TranscriptSentence

SEGMENTS = [
    ["Unemployment fell last year.", "Wages rose.", "Factories are hiring."],
    ["Let me turn to our hospitals.", "Waiting lists have doubled.", "We hired nurses.", "Wards are full."],
    ["I want to talk about the railways.", "Fares rose.", "The northern line closed.", "Trains run late."],
    ["Finally, on sport.", *["We won."] * 40],
    ["保育所の整備を急ぐべきです。"],
]
IDF_BY_TERM = {"a": 0.5, "b": 1.0, "c": 2.0, "d": 3.0, "e": 5.0}


@pytest.fixture(scope="module")
def locator():
    return PassageLocator(
        [TranscriptSentence("1", "Mayor", None, text, index) for index, texts in enumerate(SEGMENTS) for text in texts]
    )


@pytest.mark.parametrize(
    ("summary", "expected_segments"),
    [
        ("Hospital waiting lists are growing despite new nurses", (1, 1)),
        ("Late trains and higher fares", (2, 2)),
        ("Nurses, wards, waiting lists, hospitals; railways, fares, trains, the northern line", (1, 2)),
        ("待機児童の解消へ保育所整備を", (4, 4)),
    ],
)
def test_locator_returns_the_segments_that_a_summary_describes(locator, summary, expected_segments):
    assert locator.locate_passage(summary).segments == expected_segments


def test_locator_returns_none_without_a_shared_term(locator):
    assert locator.locate_passage("volcanoes") is None


def test_locator_lists_the_speakers_for_an_unknown_one(locator):
    with pytest.raises(ClaimwatchError, match=r"matches Clerk\. Use one of: Mayor"):
        locator.locate_passage("fares", speaker="Clerk")


@given(st.lists(st.tuples(st.sets(st.sampled_from("abcde")), st.integers(1, 9)), max_size=8), st.floats(0, 3))
def test_range_search_scores_as_high_as_exhaustive_search(segments, penalty):
    covered_terms, sentence_counts = [terms for terms, _ in segments], [count for _, count in segments]

    def score_range(segment_range):
        covered_idf = sum(IDF_BY_TERM[term] for term in set().union(*covered_terms[segment_range]))
        return covered_idf - penalty * math.log(sum(sentence_counts[segment_range]))

    ranges = [slice(first, last + 1) for first, last in combinations_with_replacement(range(len(segments)), 2)]
    scores = [score_range(segment_range) for segment_range in ranges if any(covered_terms[segment_range])]
    best_range = find_best_segment_range(covered_terms, sentence_counts, IDF_BY_TERM, penalty)
    if scores:
        assert score_range(best_range) == pytest.approx(max(scores))
    else:
        assert best_range is None
