"""The triage encoder's early exit: two layers are enough to show that most sentences are not check-worthy."""

import numpy as np
from onnx import TensorProto

from export.adapters import Weights
from export.graph import GraphBuilder

EXIT_LAYER_COUNT = 2


def build_exit_logits(graph: GraphBuilder, weights: Weights, states: str, max_tokens: int) -> str:
    """Return a [batch, 1, 1] tensor, from each text's mean state and length. Below 0, later layers can be skipped."""
    op = graph.add_node
    all_positions = graph.add_constant(np.arange(max_tokens)[:, None], np.int32)
    positions = op("Slice", all_positions, graph.add_ints(0), op("Shape", "ids", start=1))
    lengths = graph.add_reshape("lengths", -1, 1, 1)
    token_weights = op("Div", graph.cast_to_float(op("Less", positions, lengths)), graph.cast_to_float(lengths))
    mean_states = op("FusedMatMul", token_weights, states, transA=1)
    features = op("Concat", mean_states, op("Log", graph.cast_to_float(lengths)), axis=-1)
    hidden = op("Gelu", graph.add_dense(features, weights["exit.0.weight"], weights["exit.0.bias"]))
    return graph.add_dense(hidden, weights["exit.2.weight"], weights["exit.2.bias"])


def select_continuing_rows(graph: GraphBuilder, exit_logits: str) -> tuple[str, str]:
    """Return the indexes of the rows whose exit logit reaches the input `least`, and each row's index among those.

    The row with the highest logit always continues, because a batch must not be empty. A row that exits is mapped to
    the index of another row.
    """
    op, flat_logits = graph.add_node, graph.add_reshape(exit_logits, -1)
    is_continuing = op("GreaterOrEqual", flat_logits, op("Min", "least", op("ReduceMax", flat_logits)))
    running_counts = op("CumSum", op("Cast", is_continuing, to=TensorProto.INT64), graph.add_constant(0, np.int64))
    return graph.add_reshape(op("NonZero", is_continuing), -1), op("Sub", running_counts, graph.add_ints(1))
