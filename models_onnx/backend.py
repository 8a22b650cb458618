"""The interface through which a scheduler drives a model. `Model` implements it, and tests can fake it."""

from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from models_onnx.batching import BatchLimits, TokenSequence


class Backend(Protocol):
    """Tokenization and inference as separate steps, so that the caller can form the batches in between."""

    @property
    def labels(self) -> Sequence[str]:
        """The names of the logits, in output order."""

    @property
    def batch_limits(self) -> BatchLimits:
        """The current limits. The token budget shrinks after the device runs out of memory."""

    def tokenize_texts(self, texts: Sequence[str]) -> list[list[TokenSequence]]:
        """Return one or more windows for each of `texts`."""

    def tokenize_pairs(
        self, pairs: Sequence[tuple[str, str]], *, windowed_index: Literal[0, 1]
    ) -> list[list[TokenSequence]]:
        """Return one or more windows for each of `pairs`. Only the member at `windowed_index` is split."""

    def run_batch(self, sequences: Sequence[TokenSequence]) -> list[NDArray[np.float32]]:
        """Run `sequences`, which are sorted longest first, on the calling thread. Return one output for each."""
