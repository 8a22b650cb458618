"""The requests that a task yields to the scheduler. Each names one model, and receives one result for each input.

A task is a generator: it yields requests, receives their results, and returns its own result. Tasks compose with
`yield from`. Equal inputs share one result object, so a task must not modify a result.
"""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar, get_args

import numpy as np

from claimwatch.inference.registry import ModelName
from claimwatch.language.en.apostrophes import normalize_apostrophes
from claimwatch.records import Label
from models_onnx.backend import Backend
from models_onnx.batching import TokenSequence
from models_onnx.model import FloatArray, compute_mean_output

T = TypeVar("T")
TextPair = tuple[str, str]


class ModelRequest(Protocol):
    @property
    def model_name(self) -> ModelName: ...

    @property
    def inputs(self) -> Sequence[Any]:
        """Hashable values. The result depends only on the request's type, `model_name` and the input."""

    @staticmethod
    def tokenize_inputs(backend: Backend, inputs: Sequence[Any]) -> list[list[TokenSequence]]:
        """Return the windows of each of `inputs`."""

    @staticmethod
    def combine_windows(backend: Backend, window_outputs: Sequence[FloatArray]) -> Any:
        """Return one input's result from the outputs of its windows."""


ModelTask = Generator[ModelRequest, list[Any], T]


def _normalize_pairs(pairs: Iterable[TextPair]) -> list[TextPair]:
    return [(normalize_apostrophes(first), normalize_apostrophes(second)) for first, second in pairs]


@dataclass(frozen=True, slots=True)
class EmbedRequest:
    """The result for each text is a unit vector."""

    inputs: Sequence[str]
    model_name: ModelName = "embedder"

    @staticmethod
    def tokenize_inputs(backend: Backend, inputs: Sequence[str]) -> list[list[TokenSequence]]:
        return backend.tokenize_texts(list(map(normalize_apostrophes, inputs)))

    @staticmethod
    def combine_windows(backend: Backend, window_outputs: Sequence[FloatArray]) -> FloatArray:
        vector = compute_mean_output(window_outputs)
        unit_vector: FloatArray = vector / np.linalg.norm(vector, axis=0)
        return unit_vector


@dataclass(frozen=True, slots=True)
class RankRequest:
    """The result for each (query, passage) pair is the relevance logit of the passage's best window."""

    model_name: ModelName
    inputs: Sequence[TextPair]

    @staticmethod
    def tokenize_inputs(backend: Backend, inputs: Sequence[TextPair]) -> list[list[TokenSequence]]:
        return backend.tokenize_pairs(_normalize_pairs(inputs), windowed_index=1)

    @staticmethod
    def combine_windows(backend: Backend, window_outputs: Sequence[FloatArray]) -> float:
        return max(float(logits[0]) for logits in window_outputs)


@dataclass(frozen=True, slots=True)
class NliLogitsRequest:
    """One verifier's part of an `NliRequest`.

    The result for each (premise, hypothesis) pair is a list of log probabilities in the order of `Label`. For a long
    premise, it is that of the window whose highest logit is furthest above the logit of `not_enough_info`.
    """

    model_name: ModelName
    inputs: Sequence[TextPair]

    @staticmethod
    def tokenize_inputs(backend: Backend, inputs: Sequence[TextPair]) -> list[list[TokenSequence]]:
        return backend.tokenize_pairs(_normalize_pairs(inputs), windowed_index=0)

    @staticmethod
    def combine_windows(backend: Backend, window_outputs: Sequence[FloatArray]) -> list[float]:
        neutral_index = backend.labels.index("not_enough_info")
        best_logits = max(window_outputs, key=lambda logits: float(logits.max() - logits[neutral_index]))
        ordered_logits = best_logits[[backend.labels.index(label) for label in get_args(Label)]]
        log_probabilities: list[float] = (ordered_logits - np.logaddexp.reduce(ordered_logits)).tolist()
        return log_probabilities
