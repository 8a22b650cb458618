import math
from types import SimpleNamespace

import numpy as np
import pytest

from models_onnx.batching import TokenSequence
from models_onnx.devices import CPU
from models_onnx.session import BatchSession

OUT_OF_MEMORY_MESSAGE = "[ONNXRuntimeError] : 6 : Failed to allocate memory for requested buffer of size 9"


class FakeOnnxSession:
    """Outputs the id and the segment of each token, and fails on a batch of more than `max_rows`."""

    def __init__(self, max_rows=math.inf, error_message=OUT_OF_MEMORY_MESSAGE):
        self.max_rows, self.error_message, self.row_counts = max_rows, error_message, []

    def get_inputs(self):
        return [SimpleNamespace(name=name) for name in ("ids", "segments")]

    def run(self, output_names, inputs):
        self.row_counts.append(len(inputs["ids"]))
        if len(inputs["ids"]) > self.max_rows:
            raise RuntimeError(self.error_message)
        return [np.stack([inputs["ids"], inputs["segments"]], axis=-1)]


def test_run_batch_marks_the_second_segment_and_strips_the_padding():
    sequences = [TokenSequence([7, 8, 9], 2), TokenSequence([5], 1)]
    outputs = BatchSession(FakeOnnxSession(), CPU, "fake").run_batch(sequences, -math.inf)
    assert [output.tolist() for output in outputs] == [[[7, 0], [8, 0], [9, 1]], [[5, 0]]]


def test_run_batch_halves_a_batch_that_exhausts_memory_and_lowers_the_token_budget(caplog):
    session = BatchSession(FakeOnnxSession(max_rows=4), CPU, "fake")
    outputs = session.run_batch([TokenSequence([index] * 10, 10) for index in range(16)], -math.inf)
    assert [output[0, 0] for output in outputs] == list(range(16))
    assert session.batch_limits.token_budget == 40
    assert "limited to 40 tokens" in caplog.text


@pytest.mark.parametrize(
    ("error_message", "expected_row_counts"), [(OUT_OF_MEMORY_MESSAGE, [2, 1]), ("invalid input", [2])]
)
def test_run_batch_raises_an_error_that_halving_cannot_fix(error_message, expected_row_counts):
    onnx_session = FakeOnnxSession(0, error_message)
    with pytest.raises(RuntimeError, match=error_message[-7:]):
        BatchSession(onnx_session, CPU, "fake").run_batch([TokenSequence([1], 1)] * 2, -math.inf)
    assert onnx_session.row_counts == expected_row_counts
