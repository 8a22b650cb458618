"""Sentence embeddings."""

from collections.abc import Sequence

import numpy as np

from claimwatch.inference.model_requests import EmbedRequest
from claimwatch.inference.registry import ModelRegistry
from claimwatch.inference.scheduler import run_request
from models_onnx.model import FloatArray


def embed_texts(models: ModelRegistry, texts: Sequence[str]) -> FloatArray:
    """Return a matrix with a unit vector for each of `texts`."""
    return np.stack(run_request(EmbedRequest(texts), models))
