"""Labelled facts, and the measures of CaRB and KnowledgeNet that match predicted facts to them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from claimwatch.evaluation.dataset_formats import CARB_REPORTING_VERBS, KNOWLEDGENET_RELATIONS
from claimwatch.records import Fact, Span


@dataclass(frozen=True, slots=True)
class GoldFact:
    """CaRB sets `object` and `extra_args`, KnowledgeNet the two spans, and Re-DocRED `pid`, `head` and `tail`."""

    subject: str
    relation: str
    object: str = ""
    extra_args: tuple[str, ...] = ()
    subject_chars: Span = (0, 0)
    object_chars: Span = (0, 0)
    pid: str = ""
    head: int = 0
    tail: int = 0


class MatchCounts(NamedTuple):
    """The numerators and the denominators of precision and recall for one row. A match may earn partial credit."""

    precision_credit: float
    recall_credit: float
    predicted_count: int
    gold_count: int


class SpanFact(NamedTuple):
    subject_span: Span
    pid: str
    object_span: Span

    def matches_fact(self, other: "SpanFact") -> bool:
        return (
            self.pid == other.pid
            and _has_overlap(self.subject_span, other.subject_span)
            and _has_overlap(self.object_span, other.object_span)
        )


class _WordOverlap(NamedTuple):
    precision: float
    recall: float


def count_span_matches(
    gold_facts: Sequence[GoldFact], predictions: Sequence[SpanFact], annotated_relations: Sequence[str]
) -> MatchCounts:
    """Apply KnowledgeNet's "text" measure. A prediction counts only if its property is in `annotated_relations`."""
    annotated_pids = {KNOWLEDGENET_RELATIONS[name].pid for name in annotated_relations}
    predictions = [prediction for prediction in predictions if prediction.pid in annotated_pids]
    gold_spans = [_to_span_fact(fact) for fact in gold_facts]
    return MatchCounts(
        precision_credit=sum(any(map(prediction.matches_fact, gold_spans)) for prediction in predictions),
        recall_credit=sum(any(map(gold.matches_fact, predictions)) for gold in gold_spans),
        predicted_count=len(predictions),
        gold_count=len(gold_spans),
    )


def count_word_matches(gold_facts: Sequence[GoldFact], predictions: Sequence[Fact]) -> MatchCounts:
    """Apply CaRB's measure. Recall uses each gold fact's best match, and precision a greedy one-to-one matching."""
    overlaps = [[_compute_word_overlap(gold, prediction) for prediction in predictions] for gold in gold_facts]
    candidates = [
        (overlap.precision, gold_index, prediction_index)
        for gold_index, row in enumerate(overlaps)
        for prediction_index, overlap in enumerate(row)
    ]
    precision_credit, matched_gold_indices, matched_prediction_indices = 0.0, set(), set()
    for precision, gold_index, prediction_index in sorted(candidates, key=lambda candidate: -candidate[0]):
        if gold_index not in matched_gold_indices and prediction_index not in matched_prediction_indices:
            precision_credit += precision
            matched_gold_indices.add(gold_index)
            matched_prediction_indices.add(prediction_index)
    recall_credit = sum(max((overlap.recall for overlap in row), default=0.0) for row in overlaps)
    return MatchCounts(precision_credit, recall_credit, len(predictions), len(gold_facts))


def _to_span_fact(fact: GoldFact) -> SpanFact:
    relation = KNOWLEDGENET_RELATIONS[fact.relation]
    if relation.inverse:
        return SpanFact(fact.object_chars, relation.pid, fact.subject_chars)
    return SpanFact(fact.subject_chars, relation.pid, fact.object_chars)


def _has_overlap(left: Span, right: Span) -> bool:
    return left[0] < right[1] and right[0] < left[1]


def _compute_word_overlap(gold: GoldFact, prediction: Fact) -> _WordOverlap:
    """Compare the words of the relation, the subject and the object. The result is 0 if the relations share none."""
    gold_parts = _count_words(gold.relation, gold.subject, " ".join((gold.object, *gold.extra_args)))
    argument_orders = [(prediction.subject, prediction.object)]
    if any(verb in gold.relation for verb in CARB_REPORTING_VERBS):
        argument_orders.append((prediction.object, prediction.subject))
    best_overlap = _WordOverlap(0.0, 0.0)
    for arguments in argument_orders:
        predicted_parts = _count_words(prediction.relation, *arguments)
        shared_counts = [(left & right).total() for left, right in zip(predicted_parts, gold_parts, strict=True)]
        if shared_counts[0]:
            precision = sum(shared_counts) / sum(map(Counter.total, predicted_parts))
            recall = sum(shared_counts) / sum(map(Counter.total, gold_parts))
            best_overlap = max(best_overlap, _WordOverlap(precision, recall))
    return best_overlap


def _count_words(*texts: str) -> list[Counter[str]]:
    return [Counter(text.split()) for text in texts]
