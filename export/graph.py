"""A small builder for ONNX graphs. The operators that depend on precision are chosen here."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

from models_onnx.precision import Precision

Array = NDArray[np.float32]

_CONTRIB_OPERATORS = {
    "BiasGelu",
    "FusedMatMul",
    "Gelu",
    "MatMulIntegerToFloat",
    "MultiHeadAttention",
    "SkipLayerNormalization",
}
_ROTATION_BLOCK_SIZE = 32
_INPUT_TYPES: dict[str, tuple[int, list[str]]] = {
    "ids": (TensorProto.INT32, ["batch", "length"]),
    "segments": (TensorProto.INT32, ["batch", "length"]),
    "lengths": (TensorProto.INT32, ["batch"]),
    "least": (TensorProto.FLOAT, []),  # the early-exit threshold; cached graphs have this name
    "states": (TensorProto.FLOAT, ["count", "width"]),
    "starts": (TensorProto.INT64, ["count"]),
}


class GraphBuilder:
    """Nodes are added in order. Each method returns the name of its output tensor."""

    def __init__(self, precision: Precision) -> None:
        self.precision = precision
        self._float_type = np.float16 if precision == "fp16" else np.float32
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def add_node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.add_multi_output_node(operator, 1, *inputs, **attributes)[0]

    def add_multi_output_node(self, operator: str, output_count: int, *inputs: str, **attributes: Any) -> list[str]:
        outputs = [f"{operator}_{len(self._nodes)}_{index}" for index in range(output_count)]
        domain = "com.microsoft" if operator in _CONTRIB_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, inputs, outputs, outputs[0], domain=domain, **attributes))
        return outputs

    def add_constant(self, value: ArrayLike, dtype: Any = None) -> str:
        """Add `value` as a constant of `dtype`, which defaults to the graph's float type."""
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value, dtype or self._float_type, order="C"), name))
        return name

    def add_ints(self, *values: int) -> str:
        return self.add_constant(values, np.int64)

    def cast_to_float(self, tensor: str) -> str:
        return self.add_node("Cast", tensor, to=helper.np_dtype_to_tensor_dtype(np.dtype(self._float_type)))

    def add_reshape(self, tensor: str, *shape: int | str) -> str:
        """Reshape `tensor`. In `shape`, 0 copies a dimension as in ONNX, and a string names a tensor with one size."""
        if all(isinstance(size, int) for size in shape):
            return self.add_node("Reshape", tensor, self.add_constant(shape, np.int64))
        sizes = (self.add_ints(size) if isinstance(size, int) else size for size in shape)
        return self.add_node("Reshape", tensor, self.add_node("Concat", *sizes, axis=0))

    def add_embedding(self, table: Array, indices: str) -> str:
        """Gather the rows `indices` of `table`. An int8 graph stores the table in fp16, which halves its memory."""
        stored_table = self.add_constant(table, np.float32 if self.precision == "fp32" else np.float16)
        return self.cast_to_float(self.add_node("Gather", stored_table, indices))

    def add_dense(self, tensor: str, weight: Array, bias: Array) -> str:
        """Add a linear layer that is never quantized, for heads and other small weights."""
        return self.add_node(
            "Add", self.add_node("MatMul", tensor, self.add_constant(weight.T)), self.add_constant(bias)
        )

    def add_projection(self, tensor: str, weight: Array, *, has_outliers: bool = False) -> str:
        """Add `tensor @ weight.T`. In int8 each token has its own scale, so no text affects another in its batch.

        With `has_outliers`, a few activations are far larger than the rest. Activations and weights then get the same
        rotation. It preserves their product and spreads each outlier over a block, so 8 bits resolve the small values.
        """
        op = self.add_node
        if self.precision != "int8":
            return op("MatMul", tensor, self.add_constant(weight.T))
        if has_outliers:
            rotation = _build_hadamard_matrix(_ROTATION_BLOCK_SIZE)
            blocks = self.add_reshape(tensor, 0, 0, -1, _ROTATION_BLOCK_SIZE)
            tensor = self.add_reshape(op("MatMul", blocks, self.add_constant(rotation)), 0, 0, -1)
            weight = (weight.reshape(-1, _ROTATION_BLOCK_SIZE) @ rotation).reshape(weight.shape)
        # An x86 CPU without VNNI adds each two adjacent products in 16 bits, so their weights' sum must fit in 8 bits.
        pair_sums = weight[:, ::2] + weight[:, 1::2]
        weight_scales = np.maximum(np.abs(np.hstack([weight, pair_sums])).max(axis=1) / 127, 1e-12)
        quantized_weight = self.add_constant(np.rint(weight.T / weight_scales), np.int8)
        max_magnitudes = op("ReduceMax", op("Abs", tensor), self.add_ints(-1))
        token_scales = op("Add", op("Mul", max_magnitudes, self.add_constant(1 / 127)), self.add_constant(1e-12))
        zero_point = self.add_constant(128, np.uint8)
        scaled_tensor = op("Mul", tensor, op("Reciprocal", token_scales))
        quantized_tensor = op("QuantizeLinear", scaled_tensor, self.add_constant(1.0), zero_point)
        scales = token_scales, self.add_constant(weight_scales)
        return op("MatMulIntegerToFloat", quantized_tensor, quantized_weight, *scales, zero_point)

    def add_attention(
        self, query: str, key: str, value: str, head_count: int, lengths: str, bias: str = "", **attributes: float
    ) -> str:
        """Add multi-head attention. Padding is masked by `bias` if given, and otherwise by `lengths`."""
        if self.precision != "int8":
            mask = ("", bias) if bias else (lengths,)
            return self.add_node("MultiHeadAttention", query, key, value, "", *mask, num_heads=head_count, **attributes)
        # On the CPU, the standard ONNX operator takes two thirds of the time of MultiHeadAttention.
        lengths = "" if bias else self.add_node("Cast", lengths, to=TensorProto.INT64)
        return self.add_node(
            "Attention",
            query,
            key,
            value,
            bias,
            "",
            "",
            lengths,
            q_num_heads=head_count,
            kv_num_heads=head_count,
            **attributes,
        )

    def add_residual_norm(
        self, update: str, bias: str, states: str, norm_weights: tuple[str, str], epsilon: float
    ) -> str:
        if self.precision == "fp16":
            return self.add_node("SkipLayerNormalization", update, states, *norm_weights, bias, epsilon=epsilon)
        # On the CPU, onnxruntime's fused operator takes four times as long as these three separate ones.
        return self.add_node(
            "LayerNormalization",
            self.add_node("Add", self.add_node("Add", update, bias), states),
            *norm_weights,
            epsilon=epsilon,
        )

    def add_logits_output(self, tensor: str) -> dict[str, str]:
        return {"logits": self.add_node("Cast", tensor, to=TensorProto.FLOAT)}

    def save_model(self, outputs: dict[str, str], path: Path) -> None:
        """Write the graph to `path`. `outputs` maps names to tensors, and the inputs are those that a node uses."""
        self._nodes += [helper.make_node("Identity", [tensor], [name]) for name, tensor in outputs.items()]
        used_tensors = {name for node in self._nodes for name in node.input}
        inputs = [
            helper.make_tensor_value_info(name, *input_type)
            for name, input_type in _INPUT_TYPES.items()
            if name in used_tensors
        ]
        output_infos = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self._nodes, path.stem, inputs, output_infos, self._constants)
        opset = 24 if self.precision == "int8" else 18  # CUDA lacks kernels for the newest opset
        opsets = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        # External weights are memory-mapped, so an embedding table costs memory only for the tokens that occur.
        onnx.save_model(model, path, save_as_external_data=True, location=f"{path.stem}.bin", size_threshold=65_536)


def _build_hadamard_matrix(size: int) -> Array:
    """Return an orthogonal matrix whose entries all have the same magnitude. `size` must be a power of 2."""
    matrix = np.ones((1, 1), np.float32)
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]]) / np.float32(2**0.5)
    return matrix
