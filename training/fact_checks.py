"""Fit the probability that a fact-check matches a post. Each post is used with and without its fact-check."""

import argparse
from collections.abc import Sequence

import orjson
from sklearn.linear_model import LogisticRegression

from claimwatch.inference.registry import ModelRegistry
from claimwatch.paraphrase.normalization import normalize_query
from claimwatch.readers.parsing import parse_fact_check
from claimwatch.records import FactCheck
from claimwatch.settings import Settings
from claimwatch.verification.fact_checks.matching import (
    MATCHING_WEIGHTS_PATH,
    MAX_RERANKED_FACT_CHECKS,
    FactCheckMatcher,
    MatchFeatures,
    compute_retrieval_features,
)
from training.data import parse_arguments
from training.embedder import read_matched_posts

CandidateFeatures = Sequence[tuple[FactCheck, MatchFeatures]]


def fit_match_weights(candidate_lists: Sequence[CandidateFeatures], gold_ids: Sequence[Sequence[str]]) -> MatchFeatures:
    """Fit a logistic regression that predicts whether a candidate of `candidate_lists` is in its `gold_ids`."""
    rows = [
        (features, fact_check.id in matching_ids)
        for candidates, matching_ids in zip(candidate_lists, gold_ids, strict=True)
        for fact_check, features in candidates
    ]
    model = LogisticRegression(C=30, max_iter=1000).fit(
        [[*features.values()] for features, _ in rows], [is_match for _, is_match in rows]
    )
    weights = dict(zip(rows[0][0], model.coef_[0].round(3).tolist(), strict=True))
    return weights | {"bias": round(weights["bias"] + float(model.intercept_[0]), 3)}


def main() -> None:
    run, _ = parse_arguments(argparse.ArgumentParser(description=__doc__))
    matcher = FactCheckMatcher(ModelRegistry(Settings.load()), run.work_directory)
    index = matcher.build_index(
        [parse_fact_check(row) for row in run.read_dataset("verification/checkthat2022/factchecks")]
    )
    rows = read_matched_posts(run, held_out=True)
    queries, gold_ids = [normalize_query(row["text"]) for row in rows], [row["matches"] for row in rows]
    retrieved = list(index.find_candidates(queries))
    retrieved_without_gold = [
        [candidate for candidate in candidates if candidate.fact_check.id not in matching_ids]
        for candidates, matching_ids in zip(retrieved, gold_ids, strict=True)
    ]
    candidate_lists = [compute_retrieval_features(candidates) for candidates in (*retrieved, *retrieved_without_gold)]
    retrieval_weights = fit_match_weights(candidate_lists, gold_ids * 2)

    def score_features(features: MatchFeatures) -> float:
        return sum(retrieval_weights[name] * value for name, value in features.items())

    top_candidates = [
        sorted(candidates, key=lambda pair: -score_features(pair[1]))[:MAX_RERANKED_FACT_CHECKS]
        for candidates in candidate_lists
    ]
    weights = {
        "searches": retrieval_weights,
        "all": fit_match_weights(matcher.add_reranker_features(queries * 2, top_candidates), gold_ids * 2),
    }
    MATCHING_WEIGHTS_PATH.write_bytes(orjson.dumps(weights, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    main()
