"""The scheduler's queue for one model: it deduplicates inputs, and groups their token sequences into batches."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from cachetools import LRUCache

from claimwatch.inference.model_requests import ModelRequest
from models_onnx.backend import Backend
from models_onnx.batching import TokenSequence, build_batches, compute_padded_length
from models_onnx.model import FloatArray

# Results kept for one model during one scheduler run. A task repeats an input within a few requests, if at all.
MAX_CACHED_RESULTS = 8192

ResultCallback = Callable[[Any], None]


@dataclass(slots=True)
class _PendingInput:
    value: Hashable
    window_count: int
    window_outputs: dict[int, FloatArray] = field(default_factory=dict)


@dataclass(slots=True)
class _Window:
    pending_input: _PendingInput
    index: int
    sequence: TokenSequence


@dataclass(slots=True)
class _Bucket:
    """Windows that may share a batch. `created_step` is the scheduler step that added the first."""

    created_step: int
    windows: list[_Window] = field(default_factory=list)
    token_count: int = 0


class Job(NamedTuple):
    """`run` may be called on any thread. `complete` is called on the scheduler's thread with the result of `run`.

    It returns the jobs that have become ready.
    """

    run: Callable[[], Any]
    complete: Callable[[Any], list["Job"]]


class RequestQueue:
    """Not thread-safe: only the scheduler's thread calls it. A batch is a `Job` that runs inference.

    A batch-invariant backend has one bucket for each padded length. Any other backend has a single bucket.
    """

    def __init__(self, backend: Backend, request_type: type[ModelRequest]) -> None:
        self._backend = backend
        self._request_type = request_type
        self._results = LRUCache[Hashable, Any](MAX_CACHED_RESULTS)
        self._callbacks: dict[Hashable, list[ResultCallback]] = {}
        self._buckets: dict[int, _Bucket] = {}  # oldest first

    @property
    def has_waiting_windows(self) -> bool:
        return bool(self._buckets)

    def get_oldest_step(self) -> int:
        return next(iter(self._buckets.values())).created_step

    def add_inputs(self, inputs: Sequence[Hashable], callbacks: Sequence[ResultCallback], step: int) -> Job:
        """Register `inputs`, and return the job that tokenizes the new ones.

        Each of `callbacks` is called with the result of its input, immediately if that is cached.
        """
        new_inputs = []
        for value, callback in zip(inputs, callbacks, strict=True):
            if value in self._results:
                callback(self._results[value])
            elif value in self._callbacks:
                self._callbacks[value].append(callback)
            else:
                self._callbacks[value] = [callback]
                new_inputs.append(value)
        return Job(
            run=partial(self._request_type.tokenize_inputs, self._backend, new_inputs),
            complete=partial(self._add_tokenized_inputs, new_inputs, step),
        )

    def flush_oldest_bucket(self) -> list[Job]:
        return self._flush_bucket(next(iter(self._buckets)))

    def flush_all_buckets(self) -> list[Job]:
        """Return batches of all waiting windows, longest first, so that the threads finish at about the same time."""
        return [batch for key in sorted(self._buckets, reverse=True) for batch in self._flush_bucket(key)]

    def _add_tokenized_inputs(
        self, inputs: Sequence[Hashable], step: int, input_windows: Sequence[Sequence[TokenSequence]]
    ) -> list[Job]:
        """Put each window in its bucket, and return the batches of the buckets that reach the token budget."""
        batches = []
        for value, sequences in zip(inputs, input_windows, strict=True):
            pending_input = _PendingInput(value, len(sequences))
            for index, sequence in enumerate(sequences):
                batches += self._add_window(_Window(pending_input, index, sequence), step)
        return batches

    def _complete_batch(self, windows: Sequence[_Window], outputs: Sequence[FloatArray]) -> list[Job]:
        """Store the `outputs` of `windows`, and run the callbacks of each input that now has all its outputs."""
        for window, output in zip(windows, outputs, strict=True):
            pending_input = window.pending_input
            pending_input.window_outputs[window.index] = output
            if len(pending_input.window_outputs) == pending_input.window_count:
                ordered_outputs = [pending_input.window_outputs[index] for index in range(pending_input.window_count)]
                result = self._request_type.combine_windows(self._backend, ordered_outputs)
                self._results[pending_input.value] = result
                for callback in self._callbacks.pop(pending_input.value):
                    callback(result)
        return []

    def _add_window(self, window: _Window, step: int) -> list[Job]:
        limits = self._backend.batch_limits
        width = compute_padded_length(len(window.sequence.ids), is_batch_invariant=limits.is_batch_invariant)
        key = width if limits.is_batch_invariant else 0
        if (bucket := self._buckets.get(key)) is None:
            bucket = self._buckets[key] = _Bucket(step)
        bucket.windows.append(window)
        bucket.token_count += width
        is_full = bucket.token_count + width > limits.token_budget
        return self._flush_bucket(key) if is_full else []

    def _flush_bucket(self, key: int) -> list[Job]:
        windows = self._buckets.pop(key).windows
        lengths = [len(window.sequence.ids) for window in windows]
        return [
            self._create_batch([windows[index] for index in indexes])
            for indexes in build_batches(lengths, self._backend.batch_limits)
        ]

    def _create_batch(self, windows: Sequence[_Window]) -> Job:
        return Job(
            run=partial(self._backend.run_batch, [window.sequence for window in windows]),
            complete=partial(self._complete_batch, windows),
        )
