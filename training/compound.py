"""Build verifier rows from the ranked lists, without a teacher: compound claims, longer premises and fragments."""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile

from claimwatch.evidence.formatting import format_premise
from claimwatch.evidence.retrieval import retrieve_sentences
from claimwatch.evidence.shortlist import BASE_PREMISE_LIMITS, select_top_evidence
from claimwatch.records import Evidence
from training.data import Row, TrainingRun, parse_arguments
from training.generate.pair import NOT_ENOUGH_INFO, REFUTED, SUPPORTED
from training.ranking import load_scored_lists
from training.retrieved import to_evidence
from training.stores import open_corpus_index

LONG_PREMISE_RATES = {"written": 1.0, "fever": 0.12, "scifact": 1.0}
MAX_PAIRS_PER_PAGE = 8
FRAGMENT_COUNT = 3000
_VERB = re.compile(r"is|was|has|had|won|\w+ed|\w{3,}s")


def select_sufficient_evidence(row: Row, max_sentences: int) -> list[Evidence] | None:
    """Return the top `max_sentences` candidates of `row`, or None if they do not justify its label."""
    selected = select_top_evidence(map(to_evidence, row["candidates"]), max_sentences, *BASE_PREMISE_LIMITS[1:])
    gold_lines = {(candidate["doc"], candidate["line"]) for candidate in row["candidates"] if candidate["gold"]}
    covered_pages = {item.doc_id for item in selected if (item.doc_id, item.sentence) in gold_lines}
    is_sufficient = row["label"] == NOT_ENOUGH_INFO or (
        covered_pages and (row["kind"] != "fever" or covered_pages >= set(row["gold_pages"]))
    )
    return selected if is_sufficient else None


def join_claims(first: str, second: str, rng: random.Random) -> str:
    """Join the claims `first` and `second`. A name that starts both is written once."""
    word_pairs = zip(first.split(), second.split(), strict=False)
    name_length = len(list(takewhile(lambda pair: pair[0] == pair[1] and pair[0][0].isupper(), word_pairs)))
    left, right = first.rstrip(".").split(), second.split()
    if not name_length or not all(
        words[name_length:] and _VERB.fullmatch(words[name_length]) for words in (left, right)
    ):
        return f"{' '.join(left)}{rng.choice((', and ', ' and ', '; '))}{second}"
    subject, left_predicate, right_predicate = (
        " ".join(words) for words in (left[:name_length], left[name_length:], right[name_length:])
    )
    return rng.choice(
        (
            f"{subject} {left_predicate} and {right_predicate}",
            f"{subject} {left_predicate}, and also {right_predicate}",
            f"{subject}, which {left_predicate}, {right_predicate}",
        )
    )


def generate_compound_rows(rows: list[Row], rng: random.Random) -> Iterator[Row]:
    """Yield conjunctions of two claims of `rows` about one page.

    A conjunction is supported only if both claims are, and refuted if either is, so that a supported claim cannot mask
    the other.
    """
    claims_by_title = defaultdict(list)
    for row in rows:
        if evidence := select_sufficient_evidence(row, 2):
            claims_by_title[evidence[0].title].append((row, evidence))
    for group in claims_by_title.values():
        supported_claims = [item for item in group if item[0]["label"] == SUPPORTED]
        if not supported_claims:
            continue
        for partner in rng.sample(group, min(len(group) - 1, MAX_PAIRS_PER_PAGE)):
            partner_row, _ = partner
            first, second = rng.sample([rng.choice(supported_claims), partner], 2)
            if first is not second and (partner_row["label"] != NOT_ENOUGH_INFO or rng.random() < 0.6):
                (first_row, first_evidence), (second_row, second_evidence) = first, second
                unique_evidence = {(item.doc_id, item.sentence): item for item in first_evidence + second_evidence}
                yield {
                    "kind": "compound",
                    "claim": join_claims(first_row["claim"], second_row["claim"], rng),
                    "premise": format_premise(list(unique_evidence.values())),
                    "label": partner_row["label"],
                    "held_out": partner_row["held_out"],
                }


def generate_long_premise_rows(rows: list[Row], rng: random.Random) -> Iterator[Row]:
    for row in rows:
        if rng.random() < LONG_PREMISE_RATES[row["kind"]] and (
            evidence := select_sufficient_evidence(row, BASE_PREMISE_LIMITS[0])
        ):
            yield {key: row[key] for key in ("kind", "claim", "label", "held_out")} | {
                "premise": format_premise(evidence)
            }


def generate_fragment_rows(run: TrainingRun, rng: random.Random) -> Iterator[Row]:
    """Yield short debate sentences that contain no name. Word overlap with a page never makes them verifiable."""
    index = open_corpus_index(run, "wikipedia")
    texts = [row["text"] for row in run.read_dataset("detection/claimbuster/crowdsourced")]
    texts = [text for text in texts if len(text.split()) < 12 and text[1:].islower() and text.endswith(".")]
    for text in rng.sample(texts, min(FRAGMENT_COUNT, len(texts))):
        if evidence := retrieve_sentences(index, text, 2):
            yield {
                "kind": "fragment",
                "claim": text,
                "premise": format_premise(evidence),
                "label": NOT_ENOUGH_INFO,
                "held_out": False,
            }


def main() -> None:
    run, _ = parse_arguments(argparse.ArgumentParser(description=__doc__))
    rng = random.Random(0)
    labelled = [row for row in load_scored_lists(run) if row["label"] in (SUPPORTED, REFUTED, NOT_ENOUGH_INFO)]
    rows = [
        *generate_compound_rows(labelled, rng),
        *generate_long_premise_rows(labelled, rng),
        *generate_fragment_rows(run, rng),
    ]
    run.save_rows("compound", rows)
    print(Counter((row["kind"], row["label"]) for row in rows))


if __name__ == "__main__":
    main()
