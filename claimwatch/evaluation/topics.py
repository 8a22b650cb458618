"""Scores stance, relevance and fact-checkability. If a row has several votes, each is scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Literal

from claimwatch.errors import ClaimwatchError, InvalidRecordError
from claimwatch.evaluation.metrics import compute_binary_f1
from claimwatch.evaluation.rows import read_rows
from claimwatch.language.detection import is_japanese
from claimwatch.pipeline import Pipeline
from claimwatch.readers.parsing import normalize_fields
from claimwatch.records import TopicStance
from claimwatch.records.validation import validate_record
from claimwatch.triage.topics import classify_topics, predict_checkability

STANCE_ALIASES: dict[str, TopicStance] = {
    **dict.fromkeys(("for", "favor", "favour", "1"), "for"),
    **dict.fromkeys(("against", "2"), "against"),
    **dict.fromkeys(("neither", "none", "0"), "neither"),
}


@dataclass(frozen=True, slots=True)
class Votes:
    stance: Sequence[TopicStance]
    relevance: Sequence[bool] = ()
    fact_checkable: Sequence[bool] = ()


@dataclass(frozen=True, slots=True)
class LabelledStance:
    target: str
    text: str
    votes: Votes


@dataclass(frozen=True, slots=True, kw_only=True)
class TopicScores:
    """`stance_f1` is the mean of `for_f1` and `against_f1`, over all topics. A score with no votes is None."""

    type: Literal["topic_scores"] = "topic_scores"
    texts: int
    stance_f1: float
    for_f1: float
    against_f1: float
    stance_accuracy: float | None
    not_relevant_f1: float | None
    checkability_accuracy: float | None


def evaluate_topics(pipeline: Pipeline, paths: Sequence[Path]) -> TopicScores:
    rows = read_rows(paths, _parse_labelled_stance)
    if not rows:
        raise ClaimwatchError("The files have no rows to score.")
    score_japanese = pipeline.settings.language == "ja"
    if not score_japanese and 2 * sum(is_japanese(row.text) for row in rows) > len(rows):
        raise ClaimwatchError("Most of the texts are Japanese. Pass --language ja, which downloads its model once.")
    predictions = classify_topics(
        pipeline.models, [(row.text, row.target) for row in rows], score_japanese=score_japanese
    )
    # Each pair is a prediction and a vote.
    stance_pairs, relevance_pairs = list[tuple[TopicStance, TopicStance]](), list[tuple[bool, bool]]()
    for prediction, row in zip(predictions, rows, strict=True):
        stance_pairs += [(prediction.stance, vote) for vote in row.votes.stance]
        relevance_pairs += [(prediction.relevant, vote) for vote in row.votes.relevance]
    for_f1, against_f1 = _compute_class_f1(stance_pairs, "for"), _compute_class_f1(stance_pairs, "against")
    return TopicScores(
        texts=len(rows),
        stance_f1=round((for_f1 + against_f1) / 2, 4),
        for_f1=for_f1,
        against_f1=against_f1,
        stance_accuracy=_compute_accuracy(stance_pairs),
        not_relevant_f1=_compute_class_f1(relevance_pairs, positive_class=False) if relevance_pairs else None,
        checkability_accuracy=_evaluate_checkability(pipeline, rows) if score_japanese else None,
    )


def _evaluate_checkability(pipeline: Pipeline, rows: Sequence[LabelledStance]) -> float | None:
    voted_rows = [row for row in rows if row.votes.fact_checkable]
    probabilities = predict_checkability(pipeline.models, [row.text for row in voted_rows])
    pairs = [
        (probability >= 0.5, vote)
        for probability, row in zip(probabilities, voted_rows, strict=True)
        for vote in row.votes.fact_checkable
    ]
    return _compute_accuracy(pairs)


def _compute_class_f1(pairs: Sequence[tuple[object, object]], positive_class: object) -> float:
    predictions = [prediction == positive_class for prediction, _ in pairs]
    return compute_binary_f1(predictions, [vote == positive_class for _, vote in pairs]).f1


def _compute_accuracy(pairs: Sequence[tuple[object, object]]) -> float | None:
    return round(mean(prediction == vote for prediction, vote in pairs), 4) if pairs else None


def _parse_labelled_stance(value: object) -> LabelledStance:
    """Parse a row that has "votes", or a single "label" or "stance"."""
    fields = normalize_fields(value)
    votes = normalize_fields(fields.get("votes", {"stance": [fields.get("label", fields.get("stance"))]}))
    raw_votes = votes.get("stance")
    stances = (
        [STANCE_ALIASES.get(str(vote).strip().lower()) for vote in raw_votes] if isinstance(raw_votes, list) else []
    )
    if not stances or None in stances:
        raise InvalidRecordError("invalid", 'needs a "label" that is for, against or neither')
    return validate_record(
        LabelledStance, {"target": fields.get("topic"), **fields, "votes": votes | {"stance": stances}}
    )
