"""The gate: a linear SVM on unigrams and bigrams, which rejects most sentences without a claim before the encoder."""

import math
import re
from functools import cache
from itertools import pairwise, repeat

import orjson

from claimwatch.inference.registry import WEIGHTS_DIRECTORY

GATE_WEIGHTS_PATH = WEIGHTS_DIRECTORY / "gate.json"
# Weights are stored as integers, multiplied by this factor, so that a sum does not depend on the order of a set.
WEIGHT_SCALE = 1000

_WORD = re.compile(r"[^\W\d_]+|\d+|[%$]")


def extract_gate_features(sentence: str) -> set[str]:
    """Return the unigrams, bigrams, suffixes and length of `sentence` in lower case. A number becomes its length."""
    words = [f"<{min(len(word), 5)}>" if word.isdigit() else word for word in _WORD.findall(sentence.lower())]
    bigrams = map(" ".join, pairwise(["^", *words]))
    return {*words, *bigrams, *[f"-{word[-3:]}" for word in words if len(word) > 4], f"#{min(len(words), 24)}"}


def compute_svm_margin(sentence: str, weights: dict[str, int]) -> float:
    """Return the score of `weights` on the feature vector of `sentence`, normalized to unit length."""
    features = extract_gate_features(sentence)
    return sum(map(weights.get, features, repeat(0))) / math.sqrt(len(features))


def passes_gate(sentence: str) -> bool:
    weights, threshold = _load_gate()
    return compute_svm_margin(sentence, weights) >= threshold


@cache
def _load_gate() -> tuple[dict[str, int], int]:
    """Return the weights and the threshold."""
    stored = orjson.loads(GATE_WEIGHTS_PATH.read_bytes())
    return stored["weights"], stored["least"]
