"""The NLI request that verification steps yield, and its translation into requests to the two verifiers."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from claimwatch.inference.model_requests import ModelTask
from claimwatch.inference.nli import NliCascade, NliInput, NliPrediction

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class NliRequest:
    """Receives a prediction for each of `inputs`. With `small_model_only`, none is escalated to the base verifier."""

    inputs: Sequence[NliInput]
    small_model_only: bool = False


VerificationTask = Generator[NliRequest, list[NliPrediction], T]


def resolve_nli_requests(task: VerificationTask[T], cascade: NliCascade) -> ModelTask[T]:
    """Run `task` as a step of a scheduler task, and answer each of its requests with `cascade`."""
    try:
        request = next(task)
        while True:
            predictions = yield from cascade.predict_labels(request.inputs, small_model_only=request.small_model_only)
            request = task.send(predictions)
    except StopIteration as stop:
        result: T = stop.value
        return result
