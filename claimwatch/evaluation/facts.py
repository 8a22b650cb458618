"""Scores fact extraction with the measure of the data's format: CaRB, KnowledgeNet or Re-DocRED."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from claimwatch.errors import ClaimwatchError, InvalidRecordError
from claimwatch.evaluation.dataset_formats import KNOWLEDGENET_RELATIONS, join_tokens, to_character_span
from claimwatch.evaluation.fact_measures import GoldFact, MatchCounts, SpanFact, count_span_matches, count_word_matches
from claimwatch.evaluation.metrics import compute_f1
from claimwatch.evaluation.rows import read_rows, validate_row
from claimwatch.inference.encoder import encode_sentences
from claimwatch.language.en.open_tuples import extract_open_tuples
from claimwatch.language.en.words import find_overlapping_words, find_word_spans
from claimwatch.pipeline import Pipeline
from claimwatch.records import Span
from claimwatch.syntax.tree import Mention
from claimwatch.triage.facts import to_open_fact
from models_onnx.model import Model


@dataclass(frozen=True, slots=True)
class _GoldMention:
    """`span` is in tokens of the sentence at index `sentence`."""

    sentence: int
    span: Span


@dataclass(frozen=True, slots=True)
class _GoldEntity:
    mentions: list[_GoldMention]


@dataclass(frozen=True, slots=True)
class FactRow:
    """A CaRB row has `text`, a KnowledgeNet row also `annotated_relations`, and a Re-DocRED row `sentences`."""

    facts: list[GoldFact]
    text: str = ""
    annotated_relations: tuple[str, ...] = ()
    fold: int | None = None
    sentences: tuple[list[str], ...] = ()
    entities: tuple[_GoldEntity, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class FactScores:
    type: Literal["fact_scores"] = "fact_scores"
    measure: str
    texts: int
    facts: int
    precision: float
    recall: float
    f1: float
    texts_per_second: float


def evaluate_facts(pipeline: Pipeline, path: Path, fold: int) -> FactScores:
    """Score the rows of `path` that are in `fold` or have no fold. The first row selects the measure."""
    rows = [row for row in read_rows([path], _parse_fact_row) if row.fold in {None, fold}]
    if not any(row.facts for row in rows):
        raise ClaimwatchError(f'{path} has no facts to score. Check its "facts" fields, and --fold (now {fold}).')
    if rows[0].sentences:
        measure, match_facts = "Wikidata relations between the given entities", _match_entity_relations
    elif rows[0].annotated_relations:
        measure, match_facts = "Wikidata relations, by overlap of spans", _match_span_relations
    else:
        measure, match_facts = "open tuples, by overlap of words", _match_open_tuples
    encoder, start_time = pipeline.models["triage"], time.perf_counter()
    totals = MatchCounts(*map(sum, zip(*match_facts(encoder, rows), strict=True)))
    scores = compute_f1(totals.precision_credit, totals.predicted_count, totals.gold_count, totals.recall_credit)
    return FactScores(
        measure=measure,
        texts=len(rows),
        facts=totals.gold_count,
        precision=scores.precision,
        recall=scores.recall,
        f1=scores.f1,
        texts_per_second=round(len(rows) / (time.perf_counter() - start_time), 1),
    )


def _match_open_tuples(encoder: Model, rows: Sequence[FactRow]) -> Iterator[MatchCounts]:
    for row, sentence in zip(rows, encode_sentences(encoder, [row.text for row in rows]), strict=True):
        facts = (to_open_fact(sentence.tree, open_tuple) for open_tuple in extract_open_tuples(sentence.tree))
        yield count_word_matches(row.facts, list(dict.fromkeys(facts)))


def _match_span_relations(encoder: Model, rows: Sequence[FactRow]) -> Iterator[MatchCounts]:
    for row, sentence in zip(rows, encode_sentences(encoder, [row.text for row in rows]), strict=True):
        get_span = sentence.tree.get_span
        predictions = [
            SpanFact(get_span(relation.subject.words), relation.wikidata, get_span(relation.object.words))
            for relation in sentence.relations
        ]
        yield count_span_matches(row.facts, predictions, row.annotated_relations)


def _match_entity_relations(encoder: Model, rows: Sequence[FactRow]) -> Iterator[MatchCounts]:
    """Apply Re-DocRED's measure. Gold facts that span sentences count too, although extraction is per sentence."""
    for row in rows:
        texts, predictions = [join_tokens(tokens)[0] for tokens in row.sentences], set()
        for sentence_index, sentence in enumerate(encode_sentences(encoder, texts)):
            entity_indices = _locate_entity_mentions(row, sentence_index, sentence.text)
            for relation in sentence.predict_relations(list(entity_indices)):
                head, tail = entity_indices[relation.subject], entity_indices[relation.object]
                if head != tail:
                    predictions.add((head, relation.wikidata, tail))
        gold_facts = {(fact.head, fact.pid, fact.tail) for fact in row.facts}
        correct_count = len(predictions & gold_facts)
        yield MatchCounts(correct_count, correct_count, len(predictions), len(gold_facts))


def _locate_entity_mentions(row: FactRow, sentence_index: int, text: str) -> dict[Mention, int]:
    """Map each gold mention in the sentence `text` to the index of its entity in `row.entities`."""
    tokens, word_spans = row.sentences[sentence_index], find_word_spans(text)
    _, token_offsets = join_tokens(tokens)
    entity_indices = {}
    for entity_index, entity in enumerate(row.entities):
        for mention in entity.mentions:
            if mention.sentence != sentence_index:
                continue
            if words := find_overlapping_words(word_spans, to_character_span(tokens, token_offsets, mention.span)):
                entity_indices[Mention(words, "other")] = entity_index
    return entity_indices


def _parse_fact_row(value: object) -> FactRow:
    row = validate_row(FactRow, value)
    if not row.text.strip() and not row.sentences:
        raise InvalidRecordError("no_text", 'needs a "text", or "sentences" with "entities"')
    if row.annotated_relations:
        relations = {*row.annotated_relations, *(fact.relation for fact in row.facts)}
        if unknown_relations := relations - KNOWLEDGENET_RELATIONS.keys():
            raise InvalidRecordError("invalid", f"{min(unknown_relations)} is not one of KnowledgeNet's relations")
    return row
