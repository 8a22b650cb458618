"""The neural semantic matching network as a graph: encode, align, match, max-pool. See `training/matcher.py`."""

import numpy as np
from onnx import TensorProto

from export.adapters import Weights
from export.graph import GraphBuilder


def build_matcher_logits(graph: GraphBuilder, weights: Weights, max_tokens: int) -> str:
    op, constant = graph.add_node, graph.add_constant

    def add_dense(tensor: str, name: str) -> str:
        return graph.add_dense(tensor, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def concatenate_features(*tensors: str) -> str:
        return op("Concat", *tensors, axis=-1)

    def add_gram_matrix(tensor: str) -> str:
        return op("FusedMatMul", tensor, tensor, transB=1)

    table = weights["embeddings.word_embeddings.weight"] @ weights["project.weight"].T + weights["project.bias"]
    embeddings = graph.add_embedding(table, "ids")
    unit_embeddings = graph.add_embedding(table / np.linalg.norm(table, axis=1, keepdims=True), "ids")

    all_positions = constant(np.arange(max_tokens)[:, None], np.int32)
    positions = op("Slice", all_positions, graph.add_ints(0), op("Shape", "ids", start=1))
    sentence_mask = graph.cast_to_float(graph.add_reshape("segments", 0, 0, 1))
    token_mask = graph.cast_to_float(op("Less", positions, graph.add_reshape("lengths", -1, 1, 1)))
    claim_mask = op("Sub", token_mask, sentence_mask)
    # 1 for each pair of tokens of which one is in the claim and the other in the sentence.
    cross_mask = op(
        "FusedMatMul",
        concatenate_features(claim_mask, sentence_mask),
        concatenate_features(sentence_mask, claim_mask),
        transB=1,
    )
    is_cross_pair = op("Cast", cross_mask, to=TensorProto.BOOL)
    similarities = op("Where", is_cross_pair, add_gram_matrix(unit_embeddings), constant(-100))
    max_similarities = op("ReduceMax", similarities, graph.add_ints(-1))
    exact_matches = op("Mul", op("Relu", op("Sub", max_similarities, constant(0.9))), constant(10))
    token_features = max_similarities, exact_matches, sentence_mask

    encoded = _add_bilstm(graph, weights, "encode", concatenate_features(embeddings, *token_features))
    attention = op("Softmax", op("Add", add_gram_matrix(encoded), op("Mul", similarities, constant(8))))
    aligned = op("MatMul", attention, encoded)
    comparison = concatenate_features(encoded, aligned, op("Sub", encoded, aligned), op("Mul", encoded, aligned))
    match_inputs = concatenate_features(op("Relu", add_dense(comparison, "compare")), *token_features)
    # LSTM states are above -1, so after adding 1, multiplying by a mask excludes tokens from the maximum.
    shifted_states = op("Add", _add_bilstm(graph, weights, "match", match_inputs), constant(1))
    claim, sentence = (
        op("Sub", op("ReduceMax", op("Mul", shifted_states, mask), graph.add_ints(1), keepdims=0), constant(1))
        for mask in (claim_mask, sentence_mask)
    )
    pooled = concatenate_features(claim, sentence, op("Abs", op("Sub", claim, sentence)), op("Mul", claim, sentence))
    return add_dense(op("Relu", add_dense(pooled, "hidden")), "score")


def _add_bilstm(graph: GraphBuilder, weights: Weights, name: str, inputs: str) -> str:
    def convert_parameter(parameter: str) -> np.ndarray:
        """Stack both directions, and reorder the gates from torch's (i, f, c, o) to ONNX's (i, o, f, c)."""
        gates = (np.split(weights[f"{name}.{parameter}_l0{suffix}"], 4) for suffix in ("", "_reverse"))
        return np.stack([np.concatenate([i, o, f, c]) for i, f, c, o in gates])

    recurrent_weight = convert_parameter("weight_hh")
    bias = np.concatenate([convert_parameter("bias_ih"), convert_parameter("bias_hh")], axis=1)
    parameters = map(graph.add_constant, (convert_parameter("weight_ih"), recurrent_weight, bias))
    time_major_inputs = graph.add_node("Transpose", inputs, perm=[1, 0, 2])
    hidden_size = recurrent_weight.shape[2]
    states = graph.add_node(
        "LSTM", time_major_inputs, *parameters, "lengths", direction="bidirectional", hidden_size=hidden_size
    )
    return graph.add_reshape(graph.add_node("Transpose", states, perm=[2, 0, 1, 3]), 0, 0, -1)
