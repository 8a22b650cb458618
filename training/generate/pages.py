"""Read the Wikipedia pages for generation. Run as a step, print a sample of their sentences for `parse.py`."""

import argparse
import random
import re
import sys
from collections.abc import Iterator
from dataclasses import replace

import orjson

from claimwatch.evidence.passages import split_passages
from claimwatch.language.en.detokenizer import detokenize_text
from claimwatch.language.en.names import normalize_name_key, strip_disambiguation
from claimwatch.readers.files import read_json
from claimwatch.readers.parsing import parse_document
from claimwatch.records import Document
from training.data import TrainingRun, parse_arguments, read_rows

SCORED_CORPORA = ("fever", "foolmetwice", "climate-fever")
SENTENCE_COUNT = 75_000


def read_wikipedia_pages(run: TrainingRun) -> Iterator[Document]:
    """Yield every snapshot of every page, each with a distinct id."""
    for path in sorted((run.data_directory / "corpora/wikipedia").glob("*.jsonl.gz")):
        for document in read_json(path, parse_document):
            yield replace(document, id=f"{document.id}@{document.date}", snapshot=False)


def main() -> None:
    run, _ = parse_arguments(argparse.ArgumentParser(description=__doc__))
    scored_titles = {
        normalize_name_key(row["title"])
        for name in SCORED_CORPORA
        for row in read_rows(run.get_dataset_path(f"verification/{name}/corpus"))
    }
    rng = random.Random(0)
    rows = []
    for page in read_wikipedia_pages(run):
        if normalize_name_key(page.title) in scored_titles:
            continue
        sentences = [
            (line_number, detokenize_text(text))
            for passage in split_passages(page)
            for line_number, text in passage.sentences
        ]
        usable = [(line_number, text) for line_number, text in sentences if 40 < len(text) < 330 and text.endswith(".")]
        # Prefer sentences with digits: the claims that people check are about quantities and names.
        usable.sort(key=lambda item: -rng.random() * (1 + bool(re.search(r"\d", item[1]))))
        rows += [
            {
                "doc": page.id,
                "title": page.title,
                "name": strip_disambiguation(page.title),
                "line": line_number,
                "text": text,
            }
            for line_number, text in usable[: min(20, 2 + len(usable) // 4)]
        ]
    for row in rng.sample(rows, min(SENTENCE_COUNT, len(rows))):
        sys.stdout.buffer.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    main()
