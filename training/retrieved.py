"""Build verifier rows whose evidence is retrieved as in service, and copies with the gold evidence removed."""

import argparse
import random
from collections import Counter
from collections.abc import Iterator

from claimwatch.evidence.formatting import format_premise
from claimwatch.evidence.shortlist import BASE_PREMISE_LIMITS, SMALL_PREMISE_LIMITS, select_top_evidence
from claimwatch.records import Evidence
from training.data import Row, parse_arguments
from training.generate.pair import NOT_ENOUGH_INFO, REFUTED, SUPPORTED
from training.ranking import load_scored_lists
from training.tuning import TEACHER_REPO, Encoder

GOLD_REMOVAL_RATE = 0.14
MIN_TEACHER_CONFIDENCE = 0.9


def to_evidence(candidate: Row) -> Evidence:
    return Evidence(
        doc_id=candidate["doc"],
        sentence=candidate["line"],
        title=candidate["title"],
        text=candidate["text"],
        score=candidate["score"],
    )


def build_premise_row(row: Row, candidates: list[Row], rng: random.Random) -> tuple[Row, set[str]]:
    """Return the claim of `row` with a shortlist of `candidates`, and the pages whose gold sentences are on it."""
    selected = select_top_evidence(
        map(to_evidence, candidates), *rng.choice((SMALL_PREMISE_LIMITS, BASE_PREMISE_LIMITS))
    )
    gold_lines = {(candidate["doc"], candidate["line"]) for candidate in candidates if candidate["gold"]}
    premise_row = {
        "claim": row["claim"],
        "premise": format_premise(selected),
        "kind": row["kind"],
        "held_out": row["held_out"],
    }
    return premise_row, {item.doc_id for item in selected if (item.doc_id, item.sentence) in gold_lines}


def generate_verifier_rows(row: Row, rng: random.Random) -> Iterator[Row]:
    """Yield the verifier rows for the candidate list `row`.

    A row with `label_by_prediction` has an uncertain label. That field maps each confident teacher prediction to the
    final label, and None drops the row.
    """
    label, candidates = row["label"], row["candidates"]
    premise_row, covered_pages = build_premise_row(row, candidates, rng)
    if row["kind"] == "absent":
        if max(candidate["score"] for candidate in candidates) > -3 or rng.random() < 0.3:
            yield premise_row | {"label": NOT_ENOUGH_INFO, "label_by_prediction": {SUPPORTED: None}}
    elif label is None:
        yield premise_row | {
            "label": None,
            "label_by_prediction": {SUPPORTED: SUPPORTED, REFUTED: REFUTED, NOT_ENOUGH_INFO: NOT_ENOUGH_INFO},
        }
    elif label == NOT_ENOUGH_INFO or (
        covered_pages and (row["kind"] != "fever" or covered_pages >= set(row["gold_pages"]) or label == REFUTED)
    ):
        yield premise_row | {"label": label}
    else:
        yield premise_row | {"label": None, "label_by_prediction": {label: label, NOT_ENOUGH_INFO: NOT_ENOUGH_INFO}}
    if label in (SUPPORTED, REFUTED) and covered_pages and rng.random() < GOLD_REMOVAL_RATE:
        removes_page = rng.random() < 0.5
        gold_titles = {candidate["title"] for candidate in candidates if candidate["gold"]}
        if remaining := [
            candidate
            for candidate in candidates
            if not candidate["gold"] and not (removes_page and candidate["title"] in gold_titles)
        ]:
            # Stock models predict contradiction for unrelated evidence, so that is ignored once the page is removed.
            teacher_overrides = {SUPPORTED: None} if removes_page else {SUPPORTED: None, REFUTED: None}
            yield build_premise_row(row, remaining, rng)[0] | {
                "kind": "answer removed",
                "label": NOT_ENOUGH_INFO,
                "label_by_prediction": teacher_overrides,
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teacher", default=TEACHER_REPO)
    run, options = parse_arguments(parser)
    rng = random.Random(0)
    rows = [
        verifier_row
        for row in load_scored_lists(run)
        for _ in range(2 if row["kind"] == "scifact" else 1)
        for verifier_row in generate_verifier_rows(row, rng)
    ]
    uncertain_rows = [row for row in rows if "label_by_prediction" in row]
    teacher = Encoder(options.teacher)
    probabilities = teacher.predict_nli_logits(
        teacher.tokenize_texts([(row["premise"], row["claim"]) for row in uncertain_rows])
    ).softmax(-1)
    for row, confidence, label_index in zip(
        uncertain_rows, *(part.tolist() for part in probabilities.max(-1)), strict=True
    ):
        label_by_prediction = row.pop("label_by_prediction")
        if confidence > MIN_TEACHER_CONFIDENCE:
            row["label"] = label_by_prediction.get((SUPPORTED, REFUTED, NOT_ENOUGH_INFO)[label_index], row["label"])
    run.save_rows("retrieved", (row for row in rows if row["label"]))
    print(Counter((row["kind"], row["label"]) for row in rows))


if __name__ == "__main__":
    main()
