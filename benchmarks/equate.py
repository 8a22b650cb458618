"""Compares the pipeline with the stock base verifier on EQUATE's five quantitative reasoning sets.

Each claim is verified with its premise as the source. A set with two classes is scored as supported or not supported.
"""

import argparse
import statistics
from collections.abc import Sequence

import torch

from benchmarks.stock import BASE_VERIFIER_REPO, LABEL_BY_NLI_CLASS, StockModel
from claimwatch import Pipeline, Verdict
from claimwatch.evaluation.labelled_claims import LABEL_ALIASES
from claimwatch.pipeline import VERIFICATION_BATCH_SIZE
from claimwatch.records import Claim, GeneratedClaims, Label
from training.data import Row, parse_arguments

DATASET_NAMES = ("rte-quant", "newsnli", "redditnli", "awpnli", "stresstest")


def predict_pipeline_labels(pipeline: Pipeline, rows: Sequence[Row]) -> list[Label]:
    jobs = [
        GeneratedClaims(
            source_id="",
            text="",
            source=(" ".join(row["evidence_text"]),),
            claims=(Claim(source_id="", kind="generated", span=(0, 0), text="", claim=row["claim"], worthiness=1.0),),
        )
        for row in rows
    ]
    labels: list[Label] = []
    for start in range(0, len(jobs), VERIFICATION_BATCH_SIZE):
        for records in pipeline.verification.process_batch(jobs[start : start + VERIFICATION_BATCH_SIZE]):
            labels += [record.label for record in records if isinstance(record, Verdict)]
    return labels


def predict_stock_labels(stock_model: StockModel, rows: Sequence[Row]) -> list[Label]:
    logits = stock_model.compute_outputs([(" ".join(row["evidence_text"]), row["claim"]) for row in rows])
    return [LABEL_BY_NLI_CLASS[stock_model.model.config.id2label[index]] for index in logits.argmax(-1).tolist()]


def compute_accuracy(rows: Sequence[Row], predictions: Sequence[Label]) -> float:
    gold_labels = [LABEL_ALIASES[row["label"].lower()] for row in rows]
    pairs = list(zip(gold_labels, predictions, strict=True))
    if len(set(gold_labels)) == 2:
        return statistics.mean((gold == "supported") == (prediction == "supported") for gold, prediction in pairs)
    return statistics.mean(gold == prediction for gold, prediction in pairs)


def print_accuracies(name: str, stock_accuracy: float, pipeline_accuracy: float) -> None:
    print(f"{name:12} stock {stock_accuracy:.3f}  claimwatch {pipeline_accuracy:.3f}", flush=True)


def main() -> None:
    run, _ = parse_arguments(argparse.ArgumentParser(description=__doc__))
    pipeline, stock_model = Pipeline(), StockModel(BASE_VERIFIER_REPO, torch.bfloat16)
    stock_accuracies, pipeline_accuracies = [], []
    for name in DATASET_NAMES:
        rows = run.read_dataset(f"corpora/equate/{name}")
        stock_accuracies.append(compute_accuracy(rows, predict_stock_labels(stock_model, rows)))
        pipeline_accuracies.append(compute_accuracy(rows, predict_pipeline_labels(pipeline, rows)))
        print_accuracies(name, stock_accuracies[-1], pipeline_accuracies[-1])
    print_accuracies("mean", statistics.mean(stock_accuracies), statistics.mean(pipeline_accuracies))


if __name__ == "__main__":
    main()
