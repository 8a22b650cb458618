"""Fit the weights of the lexical sentence score, and print them for `claimwatch.evidence.retrieval`."""

import argparse
import random

import torch

from claimwatch.evidence.retrieval import LEXICAL_WEIGHTS, iter_sentence_candidates
from training.data import TrainingRun, parse_arguments
from training.lists import get_gold_lines
from training.stores import open_corpus_index

# FoolMeTwice has no training split. Of these samples, only its claims avoid word overlap with their evidence.
DATASET_SAMPLES = (("fever", "train", 1500), ("scifact", "train", 500), ("foolmetwice", "dev", 1200))


def build_candidate_features(run: TrainingRun) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """Return, for each claim, the features of its candidates and a mask of the gold candidates."""
    examples = []
    for name, split, count in DATASET_SAMPLES:
        index = open_corpus_index(run, name)
        rows = [row for row in run.read_dataset(f"verification/{name}/{split}") if get_gold_lines(row)]
        for row in random.Random(0).sample(rows, min(count, len(rows))):
            candidates, gold_lines = list(iter_sentence_candidates(index, row["claim"])), get_gold_lines(row)
            is_gold = [
                (candidate.passage.doc_id, candidate.passage.sentences[candidate.position][0]) in gold_lines
                for candidate in candidates
            ]
            if any(is_gold):
                examples.append((torch.tensor([candidate.features for candidate in candidates]), torch.tensor(is_gold)))
    return examples


def main() -> None:
    run, _ = parse_arguments(argparse.ArgumentParser(description=__doc__))
    features, gold = (
        torch.nn.utils.rnn.pad_sequence(list(column), batch_first=True)
        for column in zip(*build_candidate_features(run), strict=True)
    )
    padding = features.abs().sum(-1) == 0
    weights = torch.zeros(len(LEXICAL_WEIGHTS), requires_grad=True)
    optimizer = torch.optim.Adam([weights], lr=0.2)
    for _step in range(400):
        scores = (features @ weights).masked_fill(padding, -1e4).log_softmax(-1)
        loss = -((scores * gold).sum(-1) / gold.sum(-1)).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    print({name: round(weight, 1) for name, weight in zip(LEXICAL_WEIGHTS, weights.tolist(), strict=True)})


if __name__ == "__main__":
    main()
