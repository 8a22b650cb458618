"""Scores triage: check-worthiness by sentence or post, and events with their factuality."""

import statistics
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from claimwatch.errors import ClaimwatchError, InvalidRecordError
from claimwatch.evaluation.dataset_formats import join_tokens
from claimwatch.evaluation.metrics import compute_average_precision, compute_binary_f1, compute_calibration_error
from claimwatch.evaluation.rows import read_rows, read_typed_rows, validate_row
from claimwatch.inference.encoder import encode_sentences
from claimwatch.pipeline import Pipeline
from claimwatch.readers.parsing import parse_post
from claimwatch.records import Kind, Post, Sentence


@dataclass(frozen=True, slots=True)
class _WorthinessRow:
    text: str
    label: bool
    doc: str | int = ""
    speaker: str | None = None


@dataclass(frozen=True, slots=True)
class _GoldEvent:
    index: int
    score: float


@dataclass(frozen=True, slots=True)
class _FactualityRow:
    tokens: list[str]
    events: list[_GoldEvent]


@dataclass(frozen=True, slots=True, kw_only=True)
class WorthinessScores:
    """`mean_average_precision` averages over the values of `doc`. It and `calibration_error` use `worthiness`."""

    type: Literal["worthiness_scores"] = "worthiness_scores"
    texts: int
    kind: Kind
    precision: float
    recall: float
    f1: float
    mean_average_precision: float
    calibration_error: float
    texts_per_second: float


@dataclass(frozen=True, slots=True, kw_only=True)
class FactualityScores:
    """`mean_absolute_error` and `correlation` cover all labelled events, whether or not they were detected."""

    type: Literal["factuality_scores"] = "factuality_scores"
    sentences: int
    event_f1: float
    mean_absolute_error: float
    correlation: float


def evaluate_worthiness(
    pipeline: Pipeline, paths: Sequence[Path], kind: Kind | None, threshold: float | None
) -> WorthinessScores:
    """Score the rows of `paths` as records of `kind`, which by default is "speech" if every row has a speaker.

    A row is predicted positive if any of its sentences is `worthy` or, with `threshold`, has at least that worthiness.
    """
    rows = read_typed_rows(paths, _WorthinessRow)
    labels = [row.label for row in rows]
    if not any(labels):
        raise ClaimwatchError('Scoring requires at least one row whose "label" is 1.')
    kind = kind or ("speech" if all(row.speaker for row in rows) else "post")
    posts = [_create_post(row, index, kind) for index, row in enumerate(rows)]
    pipeline.models["triage"]  # loads the model before the timer starts
    start_time, sentences_by_post = time.perf_counter(), defaultdict[str, list[Sentence]](list)
    for sentence in pipeline.analyze(posts):
        sentences_by_post[sentence.source_id].append(sentence)
    elapsed_seconds = time.perf_counter() - start_time
    scores = [max((sentence.worthiness for sentence in sentences_by_post[post.id]), default=0.0) for post in posts]
    if threshold is None:
        predictions = [any(sentence.worthy for sentence in sentences_by_post[post.id]) for post in posts]
    else:
        predictions = [score >= threshold for score in scores]
    precision, recall, f1 = compute_binary_f1(predictions, labels)
    return WorthinessScores(
        texts=len(rows),
        kind=kind,
        precision=precision,
        recall=recall,
        f1=f1,
        mean_average_precision=_compute_mean_average_precision(rows, scores),
        calibration_error=compute_calibration_error(list(zip(scores, labels, strict=True))),
        texts_per_second=round(len(rows) / elapsed_seconds, 1),
    )


def _create_post(row: _WorthinessRow, index: int, kind: Kind) -> Post:
    fields = {"id": index, "text": row.text, "speech_id": str(row.doc or index), "seq": index, "speaker": row.speaker}
    return parse_post(fields, index, kind)


def _compute_mean_average_precision(rows: Sequence[_WorthinessRow], scores: Sequence[float]) -> float:
    """Return the mean over the documents that have a positive row."""
    scores_by_doc, labels_by_doc = defaultdict(list), defaultdict(list)
    for row, score in zip(rows, scores, strict=True):
        scores_by_doc[row.doc].append(score)
        labels_by_doc[row.doc].append(row.label)
    precisions = (
        compute_average_precision(scores_by_doc[doc], labels) for doc, labels in labels_by_doc.items() if any(labels)
    )
    return round(statistics.mean(precisions), 4)


def evaluate_factuality(pipeline: Pipeline, paths: Sequence[Path]) -> FactualityScores:
    rows = read_rows(paths, _parse_factuality_row)
    joined_rows = [join_tokens(row.tokens) for row in rows]
    sentences = encode_sentences(pipeline.models["triage"], [text for text, _ in joined_rows])
    event_predictions, event_labels, predicted_scores, gold_scores = [], [], [], []
    for row, (_, token_offsets), sentence in zip(rows, joined_rows, sentences, strict=True):
        gold_score_by_token = {event.index: event.score for event in row.events}
        for token_index, offset in enumerate(token_offsets):
            is_event, factuality = sentence.get_event_prediction(offset)
            event_predictions.append(is_event)
            event_labels.append(token_index in gold_score_by_token)
            if token_index in gold_score_by_token:
                predicted_scores.append(factuality)
                gold_scores.append(gold_score_by_token[token_index])
    try:
        correlation = statistics.correlation(predicted_scores, gold_scores)
    except statistics.StatisticsError:
        raise ClaimwatchError("Scoring requires at least two events with different scores.") from None
    errors = (abs(predicted - gold) for predicted, gold in zip(predicted_scores, gold_scores, strict=True))
    return FactualityScores(
        sentences=len(rows),
        event_f1=compute_binary_f1(event_predictions, event_labels).f1,
        mean_absolute_error=round(statistics.mean(errors), 4),
        correlation=round(correlation, 4),
    )


def _parse_factuality_row(value: object) -> _FactualityRow:
    row = validate_row(_FactualityRow, value)
    for event in row.events:
        if not 0 <= event.index < len(row.tokens):
            raise InvalidRecordError(
                "invalid", f"the event index {event.index} is outside the {len(row.tokens)} tokens"
            )
    return row
