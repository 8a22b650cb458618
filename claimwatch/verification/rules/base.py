"""The input types and overrides that several families of rules share."""

from dataclasses import dataclass

from claimwatch.inference.nli import NliPrediction
from claimwatch.rules import Override
from claimwatch.verification.decision import ClaimContext, Decision


@dataclass(frozen=True, slots=True)
class PredictionInput:
    context: ClaimContext
    prediction: NliPrediction


def override_decision(decision: Decision) -> Override[Decision]:
    return Override(decision, decision.label)


def override_prediction(prediction: NliPrediction) -> Override[NliPrediction]:
    return Override(prediction, prediction.label)


def discard_label(prediction: NliPrediction) -> Override[NliPrediction]:
    """Abstain, by moving the probability of the predicted label to `not_enough_info`."""
    return override_prediction(prediction.transfer_probability(prediction.label, "not_enough_info"))
