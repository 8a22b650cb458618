"""Rules on whether the evidence, or a generated text's source, supports a claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from claimwatch.inference.nli import NliPrediction
from claimwatch.records import Evidence, Reason
from claimwatch.rules import Override, Rule
from claimwatch.verification.decision import Decision
from claimwatch.verification.rules.base import PredictionInput, discard_label, override_decision


@dataclass(frozen=True, slots=True)
class SourceQuantityInput:
    prediction: NliPrediction
    citations: Sequence[Evidence]


def evaluate_attributed_opinion(predicted: PredictionInput) -> Override[NliPrediction] | None:
    prediction = predicted.prediction
    if prediction.label != "supported":
        return None
    best_evidence_features = predicted.context.get_evidence_features(prediction.evidence[0])
    return discard_label(prediction) if best_evidence_features.is_attributed_opinion else None


def evaluate_source_quantity(predicted: SourceQuantityInput) -> Override[Decision] | None:
    """Keep the prediction if a figure does not agree, or is a derivation such as "140 + 95 = 235"."""
    prediction = predicted.prediction
    if not any(figure.outcome != "agrees" or "=" in figure.found for figure in prediction.figures):
        return None
    reason: Reason | None = "insufficient" if prediction.label == "not_enough_info" else None
    return override_decision(
        Decision(prediction.label, reason, prediction.confidence, predicted.citations, prediction.figures)
    )


ATTRIBUTED_OPINION = Rule(
    "attributed_opinion",
    "heuristic",
    "The supporting sentence reports someone's opinion, so other evidence has to support the claim.",
    evaluate_attributed_opinion,
)
SOURCE_QUANTITY = Rule(
    "source_quantity",
    "exact",
    "An amount differs from the source's or is derived from it, so the comparison decides without the support model.",
    evaluate_source_quantity,
)
