"""Measures evidence recall and cost, with the lexical score and with the matcher as the wide ranker."""

import argparse
import time
from collections.abc import Sequence

from claimwatch.evaluation.labelled_claims import LabelledClaim, read_claims
from claimwatch.inference.registry import ModelRegistry
from claimwatch.records import Evidence
from claimwatch.settings import Settings
from claimwatch.verification.retrieval import EvidenceRetriever
from training.data import parse_arguments
from training.stores import open_corpus_index

DATASET_NAMES = ("fever", "foolmetwice")
RECALL_DEPTH = 5


def contains_gold_evidence(claim: LabelledClaim, ranking: Sequence[Evidence]) -> bool:
    """Return whether the top of `ranking` contains a complete evidence set of `claim`."""
    top_sentences = {(evidence.doc_id, evidence.sentence) for evidence in ranking[:RECALL_DEPTH]}
    return any(gold_sentences <= top_sentences for gold_sentences in claim.evidence)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=1200, help="the number of claims, from the end of each dev set")
    run, options = parse_arguments(parser)
    models = ModelRegistry(Settings.load())
    print(f"{'set':12} {'wide ranker':12} {'recall at 5':>12} {'reranked':>9} {'ms/claim':>11}")
    for name in DATASET_NAMES:
        claims = [claim for claim in read_claims(run.get_dataset_path(f"verification/{name}/dev")) if claim.evidence]
        claims, index = claims[-options.claims :], open_corpus_index(run, name)
        for ranker in ("lexical", "matcher"):
            retriever = EvidenceRetriever(models, use_matcher=ranker == "matcher")
            retriever.retrieve_evidence([claims[0].claim], [index])  # loads the models
            start_time = time.perf_counter()
            rankings = retriever.retrieve_evidence([claim.claim for claim in claims], [index] * len(claims))
            milliseconds_per_claim = (time.perf_counter() - start_time) / len(claims) * 1000
            recall = sum(map(contains_gold_evidence, claims, rankings)) / len(claims)
            reranked_per_claim = sum(map(len, rankings)) / len(claims)
            print(f"{name:12} {ranker:12} {recall:12.3f} {reranked_per_claim:9.1f} {milliseconds_per_claim:11.1f}")


if __name__ == "__main__":
    main()
