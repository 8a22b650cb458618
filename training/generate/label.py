"""Add the large NLI model's probabilities to each written claim, with its source sentence as the premise."""

import argparse

from training.data import parse_arguments
from training.tuning import TEACHER_REPO, Encoder


def main() -> None:
    run, _ = parse_arguments(argparse.ArgumentParser(description=__doc__))
    rows = run.load_rows("written")
    teacher = Encoder(TEACHER_REPO)
    logits = teacher.predict_nli_logits(
        teacher.tokenize_texts([(f"{row['title']}: {row['text']}", row["claim"]) for row in rows])
    )
    all_probabilities = logits.softmax(-1).double().round(decimals=3).tolist()
    run.save_rows(
        "written-labelled",
        (row | {"teacher": probabilities} for row, probabilities in zip(rows, all_probabilities, strict=True)),
    )


if __name__ == "__main__":
    main()
