"""Linear and logistic models over named features."""

import math
from collections.abc import Mapping


def compute_sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def compute_logit(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    """Return the dot product of `weights` and `features`. Features with no weight are ignored."""
    return sum(weight * features[name] for name, weight in weights.items())
