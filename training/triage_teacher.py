"""Fine-tune a large teacher on the labelled datasets, and label every row of the triage encoder with it."""

import argparse
import random
import re

import torch

from training.data import Row, parse_arguments
from training.triage_targets import ALL_HEADS, SENTENCE_HEADS, TriageTargets
from training.tuning import TEACHER_REPO, Encoder, build_batches, fit_model


def merge_labels(gold: float | None, predicted: float | None) -> float | None:
    """Return the mean of `gold` and `predicted`, or the other value if one is None."""
    if gold is None:
        return predicted
    return gold if predicted is None else (gold + predicted) / 2


@torch.no_grad()
def label_rows(teacher: Encoder, rows: list[Row], token_budget: int) -> list[Row]:
    """Return `rows` with the prediction of `teacher` for every head, averaged with the gold label where one exists."""
    targets = TriageTargets(teacher.eval(), rows)
    for batch in build_batches([len(words) for words in targets.words], token_budget):
        sentence, words = targets.split_outputs(
            teacher.compute_logits([targets.tokens[index] for index in batch]), batch
        )
        events, scores = words[..., 0].sigmoid().tolist(), words[..., 1].clamp(-3, 3).tolist()
        for index, probabilities, token_events, token_scores in zip(
            batch, sentence.sigmoid().tolist(), events, scores, strict=True
        ):
            row = rows[index]
            gold_labels = row["labels"]
            predictions = zip(SENTENCE_HEADS, probabilities, strict=True)
            # No public dataset labels `personal`, so that head of the teacher is untrained.
            row["labels"] = {
                head: round((probability + gold_labels.get(head, probability)) / 2, 3)
                for head, probability in predictions
                if head != "personal"
            }
            starts = (word.start() for word in re.finditer(r"\w+", row["text"]))
            word_labels: dict[int, tuple[float | None, ...]] = {
                start: (
                    round(token_events[token], 2),
                    round(token_scores[token], 2) if token_events[token] > 0.2 else None,
                )
                for start in starts
                if (token := targets.char_to_token(index, start)) is not None
            }
            for start, *gold_values in row.get("words", ()):
                pairs = zip(gold_values, word_labels.get(start, gold_values), strict=True)
                word_labels[start] = tuple(merge_labels(gold, predicted) for gold, predicted in pairs)
            row["words"] = [(start, *values) for start, values in word_labels.items()]
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teacher", default=TEACHER_REPO)
    parser.add_argument("--tokens", type=int, default=6000, help="tokens per batch")
    parser.add_argument("--seconds", type=float, default=150, help="time limit for training")
    run, options = parse_arguments(parser)
    torch.manual_seed(0)
    rows, teacher = run.load_rows("triage"), Encoder(options.teacher, rank=16, heads=len(ALL_HEADS))
    labelled = [row for row in rows for _ in range(row["copies"])]
    targets, rng = TriageTargets(teacher, labelled), random.Random(0)
    plan = [
        batch for _ in range(2) for batch in build_batches([len(words) for words in targets.words], options.tokens, rng)
    ]

    def compute_loss(batch: list[int], _: float) -> torch.Tensor:
        return targets.compute_loss(teacher.compute_logits([targets.tokens[index] for index in batch]), batch)

    fit_model(teacher, plan, compute_loss, 3e-4, run.work_directory / "triage-teacher.pt", options.seconds)
    run.save_rows("triage-taught", label_rows(teacher, rows, 6 * options.tokens))


if __name__ == "__main__":
    main()
