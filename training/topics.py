"""Train the cross-topic models: relevance and stance in English, and also fact-checkability in Japanese.

Annotators of the Japanese rows often disagree, so this step also evaluates the methods of Yong et al. (2019): a second
set of outputs is trained only on unanimous labels, and outlier detectors search for the rare irrelevant sentences.
"""

import argparse
import random
from collections.abc import Sequence
from itertools import product

import numpy as np
import torch
from sklearn.ensemble import IsolationForest
from sklearn.svm import OneClassSVM
from torch import Tensor, nn
from torch.nn import functional

from claimwatch.triage.topics import TOPIC_MODEL_LABELS, TOPIC_STANCES, format_topic_pair
from training.data import Row, TrainingRun, parse_arguments
from training.topics_data import build_english_rows, label_stance_row
from training.tuning import DEVICE, Encoder, Tokens, build_batches, fit_model

MODELS = {  # repository, epochs, learning rate, tokens per batch
    "topics": ("cross-encoder/nli-deberta-v3-xsmall", 3, 1.2e-3, 900),
    "japanese": ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 3, 1.2e-3, 2000),
}
RANK = 16
REFERENCE_PAIRS = (
    ("Wind farms ruin the coast.", "wind power"),
    ("都はカジノの誘致を進めるべきです。", "カジノを推進する"),
)
OFFSETS = np.arange(-3, 3.01, 0.125).tolist()
# The fraction of Japanese rows that are given no topic, which is how `analyze` predicts fact-checkability.
NO_TOPIC_RATE = 0.35


def read_japanese_rows(run: TrainingRun, rng: random.Random) -> tuple[list[Row], list[Row]]:
    """Return the training rows and the held-out rows. Each target is a fraction of the votes."""
    rows = []
    for row in run.read_dataset("detection/poliinfo-classification/train"):
        votes = row["votes"]
        stance_fractions = [votes["stance"].count(code) / len(votes["stance"]) for code in (1, 2, 0)]
        vote_fractions = [*stance_fractions, np.mean(votes["relevance"]), np.mean(votes["fact_checkable"])]
        rows.append({"topic": row["target"], "text": row["text"], "target": vote_fractions})
    rng.shuffle(rows)
    return rows[1200:], rows[:1200]


def add_english_targets(rows: Sequence[Row]) -> list[Row]:
    """Return `rows` with a `target` vector, which is NaN where the label is unknown."""

    def build_target(row: Row) -> list[float]:
        stances = [np.nan if row["stance"] is None else float(row["stance"] == stance) for stance in TOPIC_STANCES]
        relevance = np.nan if row["relevant"] is None else float(row["relevant"])
        return [*stances, relevance, np.nan]  # no English row has a fact-checkability label

    return [row | {"target": build_target(row)} for row in rows]


def compute_topic_loss(logits: Tensor, targets: Tensor) -> Tensor:
    is_known, filled_targets = ~targets.isnan(), targets.nan_to_num()
    stance_loss = -(logits[:, :3].log_softmax(-1) * filled_targets[:, :3]).sum(-1)
    binary_losses = functional.binary_cross_entropy_with_logits(logits[:, 3:], filled_targets[:, 3:], reduction="none")
    return (stance_loss + (binary_losses * is_known[:, 3:]).sum(-1)).mean()


def mask_disputed_targets(targets: Tensor) -> Tensor:
    """Return `targets` with NaN wherever the annotators disagree."""
    unanimous_targets = torch.where((targets == 0) | (targets == 1), targets, torch.nan)
    is_stance_disputed = targets[:, :3].amax(-1, keepdim=True) < 1
    unanimous_targets[:, :3].masked_fill_(is_stance_disputed, torch.nan)
    return unanimous_targets


def compute_vote_f1(predictions: Tensor, vote_fractions: Tensor) -> float:
    """Return the F1 of `predictions`, scored against each individual vote."""
    return float(2 * (predictions * vote_fractions).sum() / (predictions.sum() + vote_fractions.sum()))


def tune_logit_offsets(logits: Tensor, targets: Tensor) -> tuple[list[float], dict[str, float]]:
    """Return the offsets to `logits` that maximize the F1 of the rare classes, and the resulting scores."""

    def compute_stance_f1(stance_offsets: tuple[float, float]) -> list[float]:
        predictions = (logits[:, :3] + torch.tensor([*stance_offsets, 0])).argmax(-1)
        return [compute_vote_f1(predictions == stance, targets[:, stance]) for stance in (0, 1)]

    stance_offsets = max(
        product(OFFSETS[16:-8:2], repeat=2), key=lambda pair: sum(compute_stance_f1(pair)) - 0.01 * sum(map(abs, pair))
    )
    scores = dict(zip(("for", "against"), compute_stance_f1(stance_offsets), strict=True))
    if targets[:, 4].isnan().all():
        return [*stance_offsets, 0, 0, 0], scores
    relevance_offset = max(OFFSETS, key=lambda offset: compute_vote_f1(logits[:, 3] + offset < 0, 1 - targets[:, 3]))
    scores["not relevant"] = compute_vote_f1(logits[:, 3] + relevance_offset < 0, 1 - targets[:, 3])
    scores["checkable"] = float(torch.where(logits[:, 4] > 0, targets[:, 4], 1 - targets[:, 4]).mean())
    return [*stance_offsets, 0, relevance_offset, 0], scores


def evaluate_outlier_detectors(
    model: Encoder, inliers: Sequence[Tokens], held_out: Sequence[Tokens], targets: Tensor
) -> dict[str, float]:
    """Return each detector's best F1 for "not relevant" on `held_out`, using the classifier's input states."""
    head, model.net.classifier = model.net.classifier, nn.Identity()
    inlier_states, held_out_states = model.predict_logits(inliers).numpy(), model.predict_logits(held_out).numpy()
    model.net.classifier, best_f1 = head, {}
    for detector in (IsolationForest(random_state=0), OneClassSVM(nu=0.1)):
        normality_scores = torch.tensor(detector.fit(inlier_states).score_samples(held_out_states))
        best_f1[type(detector).__name__] = max(
            compute_vote_f1(normality_scores < threshold, 1 - targets[:, 3]) for threshold in normality_scores
        )
    return best_f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=list(MODELS))
    run, options = parse_arguments(parser)
    torch.manual_seed(0)
    name, rng, label_count = options.model, random.Random(0), len(TOPIC_MODEL_LABELS)
    repo, epochs, learning_rate, token_budget = MODELS[name]
    if name == "japanese":
        rows, held_out = read_japanese_rows(run, rng)
    else:
        rows = add_english_targets(build_english_rows(run, rng))
        held_out = add_english_targets(
            [label_stance_row(row) for row in run.read_dataset("detection/stance-semeval2016/dev")]
        )
    model = Encoder(repo, RANK)
    nli_weights = model.net.classifier.weight[model.get_label_order()] if name == "topics" else None
    model.replace_classifier(2 * label_count)
    if nli_weights is not None:  # initialize "for" from entailment, and "against" from contradiction
        model.net.classifier.weight.data[:3] = nli_weights.detach()

    def tokenize_rows(rows: Sequence[Row], *, topic: bool = True) -> list[Tokens]:
        return model.tokenize_texts([format_topic_pair(row["text"], row["topic"] if topic else "") for row in rows])

    tokens, targets = tokenize_rows(rows), torch.tensor([row["target"] for row in rows], dtype=torch.float32)
    tokens += tokenize_rows(rows, topic=False)
    targets = torch.cat([targets, targets.index_fill(1, torch.arange(4), torch.nan)])
    plan = []
    for _ in range(epochs):
        epoch_indices = [
            row_index + len(rows) * (name == "japanese" and rng.random() < NO_TOPIC_RATE)
            for row_index in range(len(rows))
        ]
        plan += [
            [epoch_indices[row_index] for row_index in batch]
            for batch in build_batches([len(tokens[row_index][0]) for row_index in epoch_indices], token_budget, rng)
        ]

    def compute_loss(batch: list[int], _: float) -> Tensor:
        logits, batch_targets = model.compute_logits([tokens[index] for index in batch]), targets[batch].to(DEVICE)
        total_loss: Tensor = compute_topic_loss(logits[:, :label_count], batch_targets) + 0.5 * (
            name == "japanese"
        ) * compute_topic_loss(logits[:, label_count:], mask_disputed_targets(batch_targets))
        return total_loss

    fit_model(model, plan, compute_loss, learning_rate, run.work_directory / f"{name}.pt")
    logits, held_out_targets = (
        model.predict_logits(tokenize_rows(held_out)),
        torch.tensor([row["target"] for row in held_out]).float(),
    )
    if name == "japanese":
        logits[:, label_count - 1 :: label_count] = model.predict_logits(tokenize_rows(held_out, topic=False))[
            :, label_count - 1 :: label_count
        ]
        inliers = [tokens[row_index] for row_index in range(2000) if targets[row_index, 3] == 1]
        print("unanimous labels", tune_logit_offsets(logits[:, label_count:], held_out_targets)[1])
        print(
            "not relevant, as outliers",
            evaluate_outlier_detectors(model, inliers, tokenize_rows(held_out), held_out_targets),
        )
    logit_offsets, scores = tune_logit_offsets(logits[:, :label_count], held_out_targets)
    print("every vote", scores, "with offsets", logit_offsets)
    trained_classifier = model.net.classifier
    model.replace_classifier(label_count)
    model.net.classifier.load_state_dict(
        {
            "weight": trained_classifier.weight[:label_count],
            "bias": trained_classifier.bias[:label_count] + torch.tensor(logit_offsets).to(DEVICE),
        }
    )
    model.save_adapter(
        run.work_directory / f"{name}.safetensors",
        REFERENCE_PAIRS,
        repo=repo,
        rank=RANK,
        head="classifier",
        labels=TOPIC_MODEL_LABELS,
    )


if __name__ == "__main__":
    main()
