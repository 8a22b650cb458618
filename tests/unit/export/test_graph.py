import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from export.graph import GraphBuilder
from models_onnx.devices import CPU


@pytest.mark.parametrize("seed", range(3))
def test_int8_products_cannot_overflow_on_a_cpu_without_vnni(seed, tmp_path):
    rng = np.random.default_rng(seed)
    weight = (rng.uniform(0.8, 1, (16, 64)) * rng.choice([-1, 1], (16, 1))).astype(np.float32)
    graph, path = GraphBuilder("int8"), tmp_path / "model.onnx"
    graph.save_model({"product": graph.add_projection("states", weight)}, path)

    constants = map(numpy_helper.to_array, onnx.load(path).graph.initializer)
    (quantized_weight,) = (constant.astype(int) for constant in constants if constant.dtype == np.int8)
    assert 255 * np.abs(quantized_weight[::2] + quantized_weight[1::2]).max() <= np.iinfo(np.int16).max
    states = rng.uniform(0.8, 1, (5, 64)).astype(np.float32)
    assert CPU.create_session(path).run(None, {"states": states})[0] == pytest.approx(states @ weight.T, rel=0.01)
