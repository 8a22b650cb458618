"""Convert candidate lists to tensors for the reranker and the matcher."""

import copy
import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from training.data import Row, TrainingRun
from training.tuning import DEVICE, TextModel, Tokens, build_batches

REFERENCE_PAIRS = (
    ("The Eiffel Tower is in Rome.", "Eiffel Tower: It is a wrought-iron tower on the Champ de Mars in Paris."),
    ("The Eiffel Tower is in Rome.", "Sourdough: The dough is leavened by wild yeast and lactic acid bacteria."),
    ("Most of Japan is mountainous.", "Japan: About three quarters of its terrain is hills and mountains."),
)
PADDING_SCORE = -1e4


class CandidateLists:
    """Candidate lists in which each text is tokenized once, and pairs are concatenated for each batch."""

    def __init__(self, model: TextModel, rows: Sequence[Row]) -> None:
        texts = list(
            {
                text
                for row in rows
                for text in (row["claim"], *(candidate["passage"] for candidate in row["candidates"]))
            }
        )
        self.ids = {
            text: ids
            for text, (ids, _) in zip(
                texts, model.tokenize_texts([(unique_text,) for unique_text in texts]), strict=True
            )
        }
        self.model, self.rows = model, rows

    def with_rows(self, rows: Sequence[Row]) -> "CandidateLists":
        """Return a copy for `rows` that shares the tokenized texts."""
        subset = copy.copy(self)
        subset.rows = rows
        return subset

    def build_pairs(self, batch: Sequence[int]) -> list[Tokens]:
        rows = (self.rows[index] for index in batch)
        parts = (
            (self.ids[row["claim"]][:150], self.ids[candidate["passage"]])
            for row in rows
            for candidate in row["candidates"]
        )
        return [(np.concatenate((claim, passage[1:160])), len(claim)) for claim, passage in parts]

    def get_column(self, batch: Sequence[int], key: str, fill: float = PADDING_SCORE) -> Tensor:
        """Return the field `key` of the candidates, with one row per claim of `batch`, padded with `fill`."""
        values = [[float(candidate[key]) for candidate in self.rows[index]["candidates"]] for index in batch]
        width = max(map(len, values))
        return torch.tensor([row + [fill] * (width - len(row)) for row in values], device=DEVICE)

    def compute_scores(self, batch: Sequence[int], candidate_mask: Tensor) -> Tensor:
        """Return the scores for `batch`, with gradients. Two partitions by length need less padding than one."""
        pairs = self.build_pairs(batch)
        order = np.argsort([len(ids) for ids, _ in pairs])
        partitions = np.split(order, [len(order) * 3 // 4])
        flat_scores = torch.cat(
            [
                self.model.compute_logits([pairs[index] for index in partition])[:, 0]
                for partition in partitions
                if len(partition)
            ]
        )
        return torch.full(candidate_mask.shape, PADDING_SCORE, device=DEVICE).masked_scatter(
            candidate_mask, flat_scores[np.argsort(order)]
        )

    def store_scores(self, key: str) -> None:
        """Store the model's score under `key` in every candidate."""
        scores = iter(self.model.predict_logits(self.build_pairs(range(len(self.rows))), 200_000)[:, 0].tolist())
        for row in self.rows:
            for candidate in row["candidates"]:
                candidate[key] = round(next(scores), 2)

    def build_batch_plan(self, epochs: int, pairs_per_batch: int) -> list[list[int]]:
        rng, sizes = random.Random(0), [len(row["candidates"]) for row in self.rows]
        return [batch for _ in range(epochs) for batch in build_batches(sizes, pairs_per_batch, rng)]


def load_scored_lists(run: TrainingRun) -> list[Row]:
    """Return the candidate lists, with the fine-tuned cross-encoder's `score` in each candidate."""
    rows = run.load_rows("lists")
    for row, score_row in zip(rows, run.load_rows("scores"), strict=True):
        for candidate, score in zip(row["candidates"], score_row["scores"], strict=True):
            candidate["score"] = score
    return rows


def compute_distillation_loss(scores: Tensor, teacher_scores: Tensor, temperature: float) -> Tensor:
    target_probabilities = (teacher_scores / temperature).softmax(-1)
    return -(target_probabilities * (scores / temperature).log_softmax(-1)).sum(-1).mean() * temperature


def compute_recall(rows: Sequence[Row], key: str) -> dict[str, list[float]]:
    """Return, by claim kind, the fraction of `rows` with a gold sentence in the top 1, 3 and 5 by the score `key`."""
    ranks: dict[str, list[int]] = {}
    for row in rows:
        is_gold = [candidate["gold"] for candidate in sorted(row["candidates"], key=lambda candidate: -candidate[key])]
        if any(is_gold):
            ranks.setdefault(row["kind"], []).append(is_gold.index(True))
    return {
        kind: [round(sum(rank < k for rank in gold_ranks) / len(gold_ranks), 3) for k in (1, 3, 5)]
        for kind, gold_ranks in ranks.items()
    }
