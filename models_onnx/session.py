"""Executes padded batches on one onnxruntime session, and splits a batch that exhausts the device's memory."""

import logging
import re
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_onnx.batching import BatchLimits, TokenSequence, compute_padded_length
from models_onnx.devices import Device
from models_onnx.errors import ModelError
from models_onnx.integrity import validate_graph

log = logging.getLogger(__name__)

_OUT_OF_MEMORY = re.compile(r"Failed to allocate memory|out of memory|ALLOC_FAILED|Available memory of \d+ is smaller")


def create_onnx_session(device: Device, graph_path: Path) -> Any:
    """Load the graph at `graph_path`. On failure, report a damaged file if there is one, or else the device's error."""
    try:
        return device.create_session(graph_path)
    except ModelError:
        validate_graph(graph_path)
        raise


class BatchSession:
    """Thread-safe. `inference_seconds` is the time spent in `onnx_session`, summed over threads."""

    def __init__(self, onnx_session: Any, device: Device, model_name: str) -> None:
        provider = device.provider
        self.batch_limits = BatchLimits(
            token_budget=provider.batch_tokens, is_batch_invariant=provider.is_batch_invariant
        )
        self.inference_seconds = 0.0
        self._onnx_session = onnx_session
        self._input_names = [node.name for node in onnx_session.get_inputs()]
        self._device_label = device.label
        self._model_name = model_name
        self._lock = threading.Lock()

    def run_batch(self, sequences: Sequence[TokenSequence], exit_threshold: float) -> list[NDArray[np.float32]]:
        """Return the output for each of `sequences`, which are sorted longest first, without its padding.

        A batch that does not fit in the device's memory is halved, and the token budget is lowered to match.
        """
        width = compute_padded_length(len(sequences[0].ids), is_batch_invariant=self.batch_limits.is_batch_invariant)
        try:
            return self._run_padded_batch(sequences, width, exit_threshold)
        except Exception as error:  # onnxruntime's errors share no base class, so only the message identifies this one
            if len(sequences) == 1 or not _OUT_OF_MEMORY.search(str(error)):
                raise
        half = len(sequences) // 2
        self._reduce_token_budget(half * width)
        return self.run_batch(sequences[:half], exit_threshold) + self.run_batch(sequences[half:], exit_threshold)

    def _run_padded_batch(
        self, sequences: Sequence[TokenSequence], width: int, exit_threshold: float
    ) -> list[NDArray[np.float32]]:
        lengths = np.array([len(sequence.ids) for sequence in sequences], np.int32)
        positions = np.arange(width)
        is_token = positions < lengths[:, None]
        ids = np.zeros(is_token.shape, np.int32)
        ids[is_token] = [token_id for sequence in sequences for token_id in sequence.ids]
        second_segment_starts = np.array([sequence.second_segment_start for sequence in sequences])
        segments = is_token & (positions >= second_segment_starts[:, None])
        inputs = {
            "ids": ids,
            "segments": segments.astype(np.int32),
            "lengths": lengths,
            "least": np.array(exit_threshold, np.float32),  # the name of this input in cached graphs
        }
        start_time = time.perf_counter()
        outputs = self._onnx_session.run(None, {name: inputs[name] for name in self._input_names})[0]
        with self._lock:
            self.inference_seconds += time.perf_counter() - start_time
        if outputs.ndim == 2:  # one row of logits for each sequence
            return list(outputs)
        return [output[: len(sequence.ids)] for sequence, output in zip(sequences, outputs, strict=True)]

    def _reduce_token_budget(self, token_budget: int) -> None:
        with self._lock:
            if token_budget >= self.batch_limits.token_budget:
                return
            self.batch_limits = replace(self.batch_limits, token_budget=token_budget)
        log.warning(
            "%s ran out of memory. Batches of %s are now limited to %d tokens.",
            self._device_label,
            self._model_name,
            token_budget,
        )
