"""The two head graphs whose input is the triage encoder's word states. See `training/syntax_heads.py`."""

from pathlib import Path

import numpy as np

from export.adapters import Weights
from export.graph import GraphBuilder
from models_onnx.manifest import HEAD_NAMES, get_head_filename

# Larger distances between words are clipped to this.
MAX_WORD_DISTANCE = 24


def build_parser_outputs(graph: GraphBuilder, weights: Weights) -> dict[str, str]:
    """Map one sentence's word `states` to tags, entity boundaries and types, arc probabilities, and arc labels."""
    op, layers = graph.add_node, _HeadLayers(graph, weights)
    positions = op(
        "Range",
        graph.add_constant(0, np.int64),
        op("Squeeze", op("Shape", "states", end=1)),
        graph.add_constant(1, np.int64),
    )
    child, head = (op("Gelu", layers.add_dense("states", name)) for name in ("arc_child", "arc_head"))
    distance_scores = op(
        "GatherElements", layers.add_dense(child, "arc_distance"), layers.add_pair_buckets(positions), axis=1
    )
    arc_scores = op("Add", op("FusedMatMul", layers.add_dense(child, "arc_match"), head, transB=1), distance_scores)
    best_heads = layers.add_argmax(arc_scores)
    child_features = layers.add_dense("states", "label_child")
    head_features = op("Gather", layers.add_dense("states", "label_head"), best_heads)
    label_features = op("Add", child_features, head_features)
    head_buckets = layers.add_distance_buckets(op("Sub", best_heads, positions))
    label_features = op("Add", label_features, layers.add_embedding("label_distance", head_buckets))
    return {
        "tags": layers.add_argmax(layers.add_dense("states", "tags")),
        "edges": layers.add_argmax(layers.add_dense("states", "edges")),
        "types": layers.add_dense("states", "types"),
        "arcs": op("Softmax", arc_scores),
        "labels": layers.add_argmax(layers.add_dense(op("Gelu", label_features), "label")),
    }


def build_relation_outputs(graph: GraphBuilder, weights: Weights) -> dict[str, str]:
    """Map mention `states` and first-word indexes (`starts`) to probabilities for each ordered pair of mentions.

    The first is that of the relation filter, and the rest are those of the relation classes.
    """
    op, layers = graph.add_node, _HeadLayers(graph, weights)
    subjects = op("Unsqueeze", layers.add_dense("states", "subject"), graph.add_ints(1))
    objects = layers.add_dense("states", "object")
    pair_inputs = subjects, objects, op("Mul", subjects, objects)
    pair_weights = np.split(weights["grammar.pair.weight"], 3, axis=1)
    products = [
        op("MatMul", tensor, graph.add_constant(weight.T))
        for tensor, weight in zip(pair_inputs, pair_weights, strict=True)
    ]
    pair_features = op(
        "Add", op("Sum", *products), layers.add_embedding("pair_distance", layers.add_pair_buckets("starts"))
    )
    hidden = op("BiasGelu", pair_features, graph.add_constant(weights["grammar.pair.bias"]))
    return {"relations": op("Sigmoid", layers.add_dense(hidden, "relation"))}


def build_heads(weights: Weights, output_directory: Path) -> None:
    """Write both head graphs. They are small, and run only on the few sentences that are claims, so they use fp32."""
    for name, build_outputs in zip(HEAD_NAMES, (build_parser_outputs, build_relation_outputs), strict=True):
        graph = GraphBuilder("fp32")
        graph.save_model(build_outputs(graph, weights), output_directory / get_head_filename(name))


class _HeadLayers:
    """Adds layers whose weights are stored under the prefix `grammar.`."""

    def __init__(self, graph: GraphBuilder, weights: Weights) -> None:
        self._graph = graph
        self._weights = weights

    def add_dense(self, tensor: str, name: str) -> str:
        weight, bias = self._weights[f"grammar.{name}.weight"], self._weights[f"grammar.{name}.bias"]
        return self._graph.add_dense(tensor, weight, bias)

    def add_embedding(self, name: str, indices: str) -> str:
        return self._graph.add_embedding(self._weights[f"grammar.{name}.weight"], indices)

    def add_argmax(self, logits: str) -> str:
        return self._graph.add_node("ArgMax", logits, axis=-1, keepdims=0)

    def add_pair_buckets(self, positions: str) -> str:
        """Return a matrix whose element (i, j) is the bucket of the offset from `positions[i]` to `positions[j]`."""
        offsets = self._graph.add_node("Sub", positions, self._graph.add_reshape(positions, -1, 1))
        return self.add_distance_buckets(offsets)

    def add_distance_buckets(self, offsets: str) -> str:
        min_offset = self._graph.add_constant(-MAX_WORD_DISTANCE, np.int64)
        max_offset = self._graph.add_constant(MAX_WORD_DISTANCE, np.int64)
        return self._graph.add_node("Add", self._graph.add_node("Clip", offsets, min_offset, max_offset), max_offset)
