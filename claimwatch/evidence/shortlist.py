"""Selects the ranked sentences that go to the next, more expensive model. Training uses the same selection."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from claimwatch.records import Evidence


class PremiseLimits(NamedTuple):
    """The arguments of `select_top_evidence` for one verifier's premise."""

    max_count: int
    score_margin: float
    max_chars: int


SMALL_PREMISE_LIMITS = PremiseLimits(max_count=3, score_margin=3.5, max_chars=900)
BASE_PREMISE_LIMITS = PremiseLimits(max_count=5, score_margin=5.5, max_chars=1300)
# At or above this relevance logit, evidence is on the claim's topic regardless of its title.
ON_TOPIC_LOGIT = 1.0
# The matcher is trained as a residual: its output is added to the lexical score times this weight.
LEXICAL_SCORE_WEIGHT = 0.5
# On development claims, sentences below this relevance logit are 3% of the gold evidence and much of the NLI time.
MIN_RERANKER_LOGIT = -4.0


def select_top_evidence(
    candidates: Iterable[Evidence], max_count: int, score_margin: float, max_chars: int | None = None
) -> list[Evidence]:
    """Return up to `max_count` of `candidates` within `score_margin` of the best score, and `max_chars` in total.

    The best candidate is selected even if it exceeds `max_chars`.
    """
    selected: list[Evidence] = []
    total_chars = 0
    for item in sorted(candidates, key=lambda item: -item.score):
        if len(selected) == max_count or (selected and item.score < selected[0].score - score_margin):
            break
        if not selected or max_chars is None or total_chars + len(item.text) <= max_chars:
            selected.append(item)
            total_chars += len(item.text)
    return selected


def select_premise_evidence(ranked_evidence: Sequence[Evidence], limits: tuple[int, float, int]) -> list[Evidence]:
    """Select a verifier's premise from `ranked_evidence`, which is sorted best first. `limits` is a `PremiseLimits`."""
    relevant_evidence = (item for item in ranked_evidence[1:] if item.score >= MIN_RERANKER_LOGIT)
    return select_top_evidence([*ranked_evidence[:1], *relevant_evidence], *limits)
