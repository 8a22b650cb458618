"""Compares each exported graph with its trained model in transformers, and with itself at batch size 1."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from claimwatch.inference.registry import VERIFICATION_MODELS, ModelName, ModelRegistry, load_adapter
from claimwatch.language.en.detokenizer import detokenize_text
from claimwatch.settings import Settings
from models_onnx.model import FloatArray, Model
from training.data import TrainingRun, parse_arguments
from training.matcher import Matcher
from training.tuning import DEVICE, Encoder, TextModel

UNBATCHED_COUNT = 100
MAX_FP32_ERROR = 1e-3
MAX_CPU_BATCH_DRIFT = 1e-3
MIN_LABEL_AGREEMENT = 0.99


def read_inputs(run: TrainingRun, name: ModelName, count: int) -> list[Any]:
    """Return `count` inputs for the model `name`. A third of the claims are paired with another claim's evidence."""
    if name == "triage":
        return [(row["text"],) for row in run.read_dataset("detection/claimbuster/groundtruth")[:count]]
    rows = [row for row in run.read_dataset("verification/fever/dev") if row["evidence_text"]][-count:]
    pairs = [
        (row["claim"], detokenize_text(" ".join(rows[index - (index % 3 == 0)]["evidence_text"][:2])))
        for index, row in enumerate(rows)
    ]
    return [pair[::-1] if name.startswith("verifier") else pair for pair in pairs]


@torch.no_grad()
def compute_reference_logits(name: ModelName, texts: Sequence[Any]) -> FloatArray:
    path = load_adapter(name).path
    model: TextModel = Matcher() if name == "matcher" else Encoder.from_adapter(path)
    model.load_adapter(path)
    return np.array(model.compute_reference_logits(texts), np.float32)


def compute_graph_logits(model: Model, texts: Sequence[Any]) -> FloatArray:
    if len(texts[0]) == 1:
        return np.array([tagged.mean for tagged in model.tag_tokens([text for (text,) in texts])])
    return model.classify_pairs(texts, windowed_index=0)


def compute_probabilities(name: ModelName, logits: FloatArray) -> FloatArray:
    """Return a verifier's label probabilities, or the binary probabilities of another model's first head."""
    classes = logits if name.startswith("verifier") else np.stack([0 * logits[:, 0], logits[:, 0]], axis=1)
    return torch.from_numpy(classes).softmax(-1).numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    run, options = parse_arguments(parser)
    torch.backends.cudnn.allow_tf32 = False
    failed = False
    print(f"{'model':15} {'graph':5} {'largest gap':>12} {'same labels':>12} {'alone vs batch':>15}")
    names: tuple[ModelName, ...] = ("triage", "topics", *VERIFICATION_MODELS)
    for name in names:
        texts = read_inputs(run, name, options.count)
        expected = compute_probabilities(name, compute_reference_logits(name, texts))
        for precision in ("fp32",) if name == "matcher" else ("fp32", "auto"):
            model = ModelRegistry(Settings.load(device=DEVICE, precision=precision))[name]
            batched = compute_probabilities(name, compute_graph_logits(model, texts))
            unbatched = compute_probabilities(
                name, np.concatenate([compute_graph_logits(model, [text]) for text in texts[:UNBATCHED_COUNT]])
            )
            max_error, drift = np.abs(batched - expected).max(), np.abs(unbatched - batched[:UNBATCHED_COUNT]).max()
            label_agreement = (batched.argmax(1) == expected.argmax(1)).mean()
            print(
                f"{name:15} {model.manifest.precision:5} {max_error:12.5f} {label_agreement:12.1%} {drift:15.5f}",
                flush=True,
            )
            failed |= label_agreement < MIN_LABEL_AGREEMENT or (precision == "fp32" and max_error > MAX_FP32_ERROR)
            failed |= DEVICE == "cpu" and drift > MAX_CPU_BATCH_DRIFT
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
