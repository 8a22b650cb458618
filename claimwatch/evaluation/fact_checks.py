"""Scores fact-check matching, both with the correct fact-checks in the corpus and with them removed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Literal

from claimwatch.errors import ClaimwatchError
from claimwatch.evaluation.rows import read_typed_rows
from claimwatch.pipeline import Pipeline
from claimwatch.records import FactCheck
from claimwatch.verification.fact_checks.matching import FactCheckMatcher, ScoredFactCheck

RANKING_DEPTH = 5


@dataclass(frozen=True, slots=True)
class Query:
    """`matches` holds the ids of the correct fact-checks for `text`."""

    text: str
    matches: frozenset[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class MatchingScores:
    """`map_at_5` scores the ranking with no threshold. The last two are fractions of texts, at `match_threshold`."""

    type: Literal["matching_scores"] = "matching_scores"
    texts: int
    fact_checks: int
    map_at_5: float
    right_first: float
    any_listed_without_the_right_ones: float


def evaluate_fact_check_matching(
    pipeline: Pipeline, paths: Sequence[Path], fact_checks: Sequence[FactCheck]
) -> MatchingScores:
    """Score the queries in `paths` against `fact_checks`. A query with no matches is ignored."""
    queries = [query for query in read_typed_rows(paths, Query) if query.matches]
    if not queries or not fact_checks:
        raise ClaimwatchError('Scoring requires rows that have "matches", and fact-checks in the store or in --corpus.')
    matcher, texts = FactCheckMatcher(pipeline.models, pipeline.evidence.path), [query.text for query in queries]

    def find_top_matches(corpus: Sequence[FactCheck]) -> list[str | None]:
        """Return the id of each query's best match in `corpus`, or None if it is below `match_threshold`."""
        return [
            _get_top_id(ranking, pipeline.settings.match_threshold)
            for ranking in matcher.rank_fact_checks(texts, corpus)
        ]

    rankings = matcher.rank_fact_checks(texts, fact_checks, min_probability=0)
    top_ids = find_top_matches(fact_checks)
    gold_ids = frozenset().union(*(query.matches for query in queries))
    distractor_ids = find_top_matches([fact_check for fact_check in fact_checks if fact_check.id not in gold_ids])
    return MatchingScores(
        texts=len(queries),
        fact_checks=len(fact_checks),
        map_at_5=round(mean(map(_compute_truncated_average_precision, queries, rankings)), 4),
        right_first=round(mean(top_id in query.matches for query, top_id in zip(queries, top_ids, strict=True)), 4),
        any_listed_without_the_right_ones=round(mean(top_id is not None for top_id in distractor_ids), 4),
    )


def _get_top_id(ranking: Sequence[ScoredFactCheck], min_probability: float) -> str | None:
    return next((fact_check.id for fact_check, probability in ranking[:1] if probability >= min_probability), None)


def _compute_truncated_average_precision(query: Query, ranking: Sequence[ScoredFactCheck]) -> float:
    ranks = [rank for rank, (fact_check, _) in enumerate(ranking[:RANKING_DEPTH], 1) if fact_check.id in query.matches]
    return sum(hit_count / rank for hit_count, rank in enumerate(ranks, 1)) / min(len(query.matches), RANKING_DEPTH)
