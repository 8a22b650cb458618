"""Train the heads on the encoder's word states: tags, entities, trees and relations. See `export/syntax_heads.py`."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from claimwatch.language.en.words import find_overlapping_words, find_word_spans
from claimwatch.syntax.tree import ENTITY_TYPES
from export.syntax_heads import MAX_WORD_DISTANCE
from training.data import Row

ARC_SIZE, LABEL_SIZE, PAIR_SIZE = 128, 160, 192
MAX_UNRELATED_PAIRS = 24
# A dataset gives no label for relations that it does not annotate. They seldom hold, so they are weak negatives.
UNANNOTATED_WEIGHT = 0.05
IGNORE_INDEX = -100


class SyntaxHeads(nn.Module):
    def __init__(self, state_size: int, names: dict[str, list[str]]) -> None:
        super().__init__()
        self.tags = nn.Linear(state_size, len(names["tags"]))
        self.edges, self.types = nn.Linear(state_size, 3), nn.Linear(state_size, len(ENTITY_TYPES))
        self.arc_child, self.arc_head = nn.Linear(state_size, ARC_SIZE), nn.Linear(state_size, ARC_SIZE)
        self.arc_match, self.arc_distance = (
            nn.Linear(ARC_SIZE, ARC_SIZE),
            nn.Linear(ARC_SIZE, 2 * MAX_WORD_DISTANCE + 1),
        )
        self.label_child, self.label_head = nn.Linear(state_size, LABEL_SIZE), nn.Linear(state_size, LABEL_SIZE)
        self.label_distance = nn.Embedding(2 * MAX_WORD_DISTANCE + 1, LABEL_SIZE)
        self.label = nn.Linear(LABEL_SIZE, len(names["labels"]))
        self.subject, self.object = nn.Linear(state_size, PAIR_SIZE), nn.Linear(state_size, PAIR_SIZE)
        self.pair, self.pair_distance = (
            nn.Linear(3 * PAIR_SIZE, PAIR_SIZE),
            nn.Embedding(2 * MAX_WORD_DISTANCE + 1, PAIR_SIZE),
        )
        self.relation = nn.Linear(PAIR_SIZE, 1 + len(names["relations"]))
        for table in (self.label_distance, self.pair_distance):
            nn.init.normal_(table.weight, std=0.05)
        nn.init.constant_(self.relation.bias[1:], -4.0)

    def score_arcs(self, words: Tensor, word_mask: Tensor) -> Tensor:
        """Return arc scores with the shape [batch, child, head]. The root is its own head."""
        child, head = functional.gelu(self.arc_child(words)), functional.gelu(self.arc_head(words))
        positions = torch.arange(words.shape[1], device=words.device)
        distance_scores = self.arc_distance(child).gather(
            -1, _to_distance_index(positions - positions[:, None]).expand(len(words), -1, -1)
        )
        scores: Tensor = self.arc_match(child) @ head.mT + distance_scores
        return scores.masked_fill(~word_mask[:, None], -1e4)

    def score_labels(self, words: Tensor, heads: Tensor) -> Tensor:
        head_states = self.label_head(words).gather(1, heads[..., None].expand(-1, -1, LABEL_SIZE))
        distance = self.label_distance(_to_distance_index(heads - torch.arange(words.shape[1], device=words.device)))
        return self.label(functional.gelu(self.label_child(words) + head_states + distance))

    def score_relations(self, subjects: Tensor, objects: Tensor, offsets: Tensor) -> Tensor:
        """Return the logit that two mentions are related, then the logit of each relation given that they are."""
        subject_states, object_states = self.subject(subjects), self.object(objects)
        joint = self.pair(
            torch.cat([subject_states, object_states, subject_states * object_states], -1)
        ) + self.pair_distance(_to_distance_index(offsets))
        return self.relation(functional.gelu(joint))


@dataclass(frozen=True, slots=True)
class _SentenceTargets:
    """The targets of one sentence.

    `words` has a row per word: token index, tag, head, label, entity edge and entity type. Each item of `pairs` has two
    word ranges and the ids of their relations.
    """

    words: np.ndarray
    pairs: list[tuple[range, range, list[int]]]
    weights: np.ndarray
    complete: bool


class SyntaxTargets:
    def __init__(
        self, rows: Sequence[Row], char_to_token: Callable[[int, int], int | None], names: dict[str, list[str]]
    ):
        self._ids = {kind: {name: index for index, name in enumerate(vocabulary)} for kind, vocabulary in names.items()}
        self._rng = random.Random(0)
        self._sentences = {
            index: self._build_sentence_targets(
                row, [char_to_token(index, start) or 0 for start, _ in find_word_spans(row["text"])]
            )
            for index, row in enumerate(rows)
            if row.keys() & {"tree", "entities", "pairs"}
        }

    def compute_loss(self, grammar: SyntaxHeads, states: Tensor, batch: list[int]) -> Tensor:
        rows = [row for row, index in enumerate(batch) if index in self._sentences]
        if not rows:
            return states.new_zeros(())
        sentences = [self._sentences[batch[row]] for row in rows]
        padded = nn.utils.rnn.pad_sequence(
            [torch.from_numpy(sentence.words) for sentence in sentences], True, IGNORE_INDEX
        ).to(states.device)
        tokens, tags, heads, labels, edges, types = padded.unbind(-1)
        words = states[torch.tensor(rows)[:, None], tokens.clamp(min=0)]
        loss = _compute_cross_entropy(grammar.edges(words), edges)
        loss = loss + 0.3 * _compute_cross_entropy(grammar.types(words), types)
        if (has_tree := tags[:, 0] != IGNORE_INDEX).any():
            tree_words = words[has_tree]
            arc_logits = grammar.score_arcs(tree_words, tokens[has_tree] != IGNORE_INDEX)
            label_logits = grammar.score_labels(tree_words, heads[has_tree].clamp(min=0))
            loss = loss + _compute_cross_entropy(arc_logits, heads[has_tree])
            loss = loss + 0.7 * _compute_cross_entropy(label_logits, labels[has_tree])
            loss = loss + 0.3 * _compute_cross_entropy(grammar.tags(tree_words), tags[has_tree])
        return loss + self._compute_relation_loss(grammar, words, sentences)

    def _compute_relation_loss(
        self, grammar: SyntaxHeads, words: Tensor, sentences: Sequence[_SentenceTargets]
    ) -> Tensor:
        pairs = []
        for row, sentence in enumerate(sentences):
            unrelated = [pair for pair in sentence.pairs if not pair[2]]
            sampled = self._rng.sample(unrelated, min(MAX_UNRELATED_PAIRS, len(unrelated)))
            pairs += [(row, *pair, 1.0) for pair in sentence.pairs if pair[2]]
            pairs += [(row, *pair, (len(unrelated) / len(sampled)) ** 0.5) for pair in sampled]
        if not pairs:
            return words.new_zeros(())
        bounds = torch.tensor(
            [
                (row, subject_range.start, subject_range.stop, object_range.start, object_range.stop)
                for row, subject_range, object_range, *_ in pairs
            ],
            device=words.device,
        )
        rows, subject_starts, subject_stops, object_starts, object_stops = bounds.unbind(-1)
        prefix_sums = functional.pad(words.cumsum(1), (0, 0, 1, 0))

        def compute_mean_states(starts: Tensor, stops: Tensor) -> Tensor:
            return (prefix_sums[rows, stops] - prefix_sums[rows, starts]) / (stops - starts)[:, None]

        logits = grammar.score_relations(
            compute_mean_states(subject_starts, subject_stops),
            compute_mean_states(object_starts, object_stops),
            object_starts - subject_starts,
        )
        expected, weights = np.zeros((2, *logits.shape), np.float32)
        for index, (row, _, _, relation_ids, weight) in enumerate(pairs):
            weights[index] = weight * np.append(bool(relation_ids) or sentences[row].complete, sentences[row].weights)
            expected[index, [0, *(1 + relation_id for relation_id in relation_ids)]] = bool(relation_ids)
        # A relation's probability is the product of the relatedness filter's and the classifier's.
        log_probabilities = functional.logsigmoid(logits)
        log_probabilities = torch.cat(
            [log_probabilities[:, :1], log_probabilities[:, :1] + log_probabilities[:, 1:]], 1
        ).clamp(max=-1e-6)
        target, loss_weights = (torch.from_numpy(part).to(words.device) for part in (expected, weights))
        losses = -(target * log_probabilities + (1 - target) * (-log_probabilities.expm1()).log()) * loss_weights
        return 0.5 * losses.sum() / (target[:, 0].sum() + 16)

    def _build_sentence_targets(self, row: Row, tokens: list[int]) -> _SentenceTargets:
        spans, ids = find_word_spans(row["text"]), self._ids
        words = np.full((len(spans), 6), IGNORE_INDEX)
        words[:, 0] = tokens
        if "tree" in row:
            words[:, 1:4] = [(ids["tags"][tag], head, ids["labels"][label]) for tag, head, label in row["tree"]]
        if "entities" in row:
            words[:, 4] = 0
            for start, end, entity_type in row["entities"]:
                if word_range := find_overlapping_words(spans, (start, end)):
                    words[word_range, 4:] = 2, ENTITY_TYPES.index(entity_type)
                    words[word_range.start, 4] = 1
        ranges = {span: find_overlapping_words(spans, span) for pair in row.get("pairs", ()) for span in pair[:2]}
        pairs = [
            (ranges[subject_span], ranges[object_span], [ids["relations"][pid] for pid in pids])
            for subject_span, object_span, pids in row.get("pairs", ())
            if ranges[subject_span] and ranges[object_span]
        ]
        weights = np.full(len(ids["relations"]) if pairs else 0, UNANNOTATED_WEIGHT, np.float32)
        for key, weight in (("unknown", 0.0), ("asked", 1.0)):
            weights[[ids["relations"][pid] for pid in row.get(key, ()) if pairs]] = weight
        return _SentenceTargets(words, pairs, weights, row.get("complete", False))


def _to_distance_index(offsets: Tensor) -> Tensor:
    return offsets.clamp(-MAX_WORD_DISTANCE, MAX_WORD_DISTANCE) + MAX_WORD_DISTANCE


def _compute_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    total = functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="sum")
    return total / ((targets != IGNORE_INDEX).sum() + 32)
