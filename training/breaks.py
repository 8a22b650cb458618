"""Train the network that detects sentence starts in unpunctuated captions, on debates with punctuation removed."""

import argparse
import random
import re

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from claimwatch.evaluation.metrics import compute_binary_f1
from claimwatch.inference.encoder import encode_sentences
from claimwatch.inference.registry import ModelRegistry
from claimwatch.settings import Settings
from claimwatch.speeches.sentence_breaks import BREAK_WEIGHTS_PATH, MIN_BREAK_LOGIT, concatenate_adjacent_states
from models_onnx.model import Model
from training.data import Row, TrainingRun, parse_arguments

HIDDEN_SIZE = 96


def build_gap_examples(encoder: Model, rows: list[Row], rng: random.Random) -> tuple[Tensor, Tensor]:
    """Return the encoder states around each word gap in `rows`, and whether a sentence starts there.

    The words are encoded in chunks of 25 to 55.
    """
    words = [
        (word, index == 0)
        for row in rows
        if row["speaker"] != "SYSTEM"
        for index, word in enumerate(re.findall(r"[$]?\w+(?:['’.,]\w+)*%?", row["text"].lower()))
    ]
    chunks, start = [], 0
    while start < len(words) - 1:
        end = start + rng.randint(25, 55)
        chunks.append(words[start:end])
        start = end
    texts = [" ".join(word for word, _ in chunk) for chunk in chunks]
    inputs, labels = [], []
    for chunk, encoded in zip(chunks, encode_sentences(encoder, texts), strict=True):
        offsets = np.cumsum([0, *(len(word) + 1 for word, _ in chunk)]).tolist()
        sentence_offsets = {
            offset for offset, (_, starts_sentence) in zip(offsets, chunk, strict=False) if starts_sentence
        }
        inputs.append(concatenate_adjacent_states(encoded.word_states))
        labels += [float(offset in sentence_offsets) for offset, _ in encoded.word_spans[1:]]
    return torch.from_numpy(np.concatenate(inputs)), torch.tensor(labels)


def read_debates(run: TrainingRun, split: str) -> list[Row]:
    return run.read_dataset(f"detection/clef2019-debates/{split}")


def main() -> None:
    run, _ = parse_arguments(argparse.ArgumentParser(description=__doc__))
    torch.manual_seed(0)
    encoder, rng = ModelRegistry(Settings.load())["triage"], random.Random(0)
    inputs, labels = build_gap_examples(encoder, read_debates(run, "train"), rng)
    model = nn.Sequential(nn.Linear(inputs.shape[1], HIDDEN_SIZE), nn.ReLU(), nn.Linear(HIDDEN_SIZE, 1))
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
    for learning_rate in (2e-3, 2e-3, 1e-3, 2e-4):
        optimizer.param_groups[0]["lr"] = learning_rate
        for batch in torch.randperm(len(labels)).split(256):
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(model(inputs[batch])[:, 0], labels[batch]).backward()
            optimizer.step()
    save_file(model.half().state_dict(), BREAK_WEIGHTS_PATH)
    inputs, labels = build_gap_examples(encoder, read_debates(run, "test"), rng)
    predictions = (model.float()(inputs)[:, 0] > MIN_BREAK_LOGIT).tolist()
    precision, recall, f1 = compute_binary_f1(predictions, labels.bool().tolist())
    print(f"precision {precision}, recall {recall} and F1 {f1} on the test debates")


if __name__ == "__main__":
    main()
