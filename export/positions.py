"""DeBERTa's relative positions, as a bias for fused attention.

Their projections do not depend on the text, so they are constants. A batch of length S scores each token against
the 2S offsets that it can reach, and a reshape then shifts each row so that column j holds the offset to token j.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from export.adapters import Weights
from export.graph import GraphBuilder

PADDING_BIAS = -10_000.0


class RelativePositions:
    """`length` is the tensor that holds S."""

    def __init__(self, graph: GraphBuilder, weights: Weights, config: Mapping[str, Any], length: str) -> None:
        op = graph.add_node
        self._graph = graph
        self._weights = weights
        self._length = length
        self._head_count: int = config["num_attention_heads"]
        table = weights["encoder.rel_embeddings.weight"]
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + config["layer_norm_eps"])
        self._table = table * weights["encoder.LayerNorm.weight"] + weights["encoder.LayerNorm.bias"]

        max_tokens = config["max_position_embeddings"]
        offsets = np.arange(-max_tokens + 1, max_tokens + 1)
        reachable_range = op("Sub", graph.add_ints(max_tokens), length), op("Add", graph.add_ints(max_tokens), length)
        buckets = (_compute_buckets(sign * offsets, config["position_buckets"], max_tokens) for sign in (-1, 1))
        self._key_buckets, self._query_buckets = (
            op("Slice", graph.add_constant(indexes, np.int64), *reachable_range) for indexes in buckets
        )

        # Reading the flattened scores from S - 1, in rows of 2S - 1, shifts each row by one more than the previous.
        constant_one = graph.add_ints(1)
        self._shifted_width = op("Sub", op("Add", length, length), constant_one)
        self._shift_start = op("Sub", length, constant_one)
        self._shift_end = op("Add", self._shift_start, op("Mul", length, self._shifted_width))

        positions = op("Slice", graph.add_constant(np.arange(max_tokens), np.int32), graph.add_ints(0), length)
        is_padding = op("GreaterOrEqual", positions, graph.add_reshape("lengths", -1, 1, 1, 1))
        self._padding_mask = op("Mul", graph.cast_to_float(is_padding), graph.add_constant(PADDING_BIAS))

    def build_attention_bias(self, query: str, key: str, name: str, scale: float) -> str:
        """Return a [batch, heads, S, S] tensor: content to position, plus position to content, plus padding mask."""
        op = self._graph.add_node
        content_to_position = self._add_scores(query, f"{name}.key_proj", self._key_buckets, scale)
        position_to_content = self._add_scores(key, f"{name}.query_proj", self._query_buckets, scale)
        masked_scores = op("Add", content_to_position, self._padding_mask)
        return op("Add", masked_scores, op("Transpose", position_to_content, perm=[0, 1, 3, 2]))

    def _add_scores(self, content: str, projection: str, buckets: str, scale: float) -> str:
        graph, op = self._graph, self._graph.add_node
        weight, bias = self._weights[f"{projection}.weight"], self._weights[f"{projection}.bias"]
        projected_table = (self._table @ weight.T + bias) * scale
        head_tables = projected_table.reshape(len(projected_table), self._head_count, -1).transpose(1, 0, 2)
        positions = op("Gather", graph.add_constant(head_tables), buckets, axis=1)
        tokens = op("Transpose", graph.add_reshape(content, 0, 0, self._head_count, -1), perm=[0, 2, 1, 3])
        flat_scores = graph.add_reshape(op("FusedMatMul", tokens, positions, transB=1), 0, 0, -1)
        shifted_scores = op("Slice", flat_scores, self._shift_start, self._shift_end, graph.add_ints(2))
        score_rows = graph.add_reshape(shifted_scores, 0, 0, self._length, self._shifted_width)
        return op("Slice", score_rows, graph.add_ints(0), self._length, graph.add_ints(3))


def _compute_buckets(offsets: np.ndarray, bucket_count: int, max_tokens: int) -> np.ndarray:
    """Return the table row for each of `offsets`: exact for small distances, and logarithmic for large ones."""
    max_exact = bucket_count // 2
    distances = np.maximum(np.abs(offsets), max_exact).astype(np.float32)
    log_fractions = np.log(distances / max_exact) / np.log(np.float32((max_tokens - 1) / max_exact))
    log_buckets = np.ceil(log_fractions * (max_exact - 1)) + max_exact
    rows: np.ndarray = np.where(np.abs(offsets) <= max_exact, offsets, log_buckets * np.sign(offsets)) + bucket_count
    return rows.clip(0, 2 * bucket_count - 1)
