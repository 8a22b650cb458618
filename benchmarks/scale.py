"""Measures the store at up to Wikipedia's size: FEVER's pages among synthetic pages of words from real pages."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from benchmarks.commands import EXECUTABLE
from claimwatch import Pipeline
from claimwatch.evaluation.labelled_claims import LabelledClaim, read_claims, read_corpus
from claimwatch.evaluation.verification import evaluate_verification
from claimwatch.evidence.retrieval import retrieve_sentences
from claimwatch.evidence.store import EvidenceStore
from claimwatch.verification.retrieval import MAX_LEXICAL_CANDIDATES
from training.data import TrainingRun, parse_arguments, read_rows

# As in FEVER's dump, a page has about 90 words.
SENTENCES_PER_PAGE, WORDS_PER_SENTENCE = 4, 21
PAGES_PER_CHUNK = 20_000


class SyntheticPageGenerator:
    """Samples words at their frequency in real pages. Titles use real title words, so claims match many namesakes."""

    def __init__(self, run: TrainingRun) -> None:
        paths = sorted((run.data_directory / "corpora/wikipedia").glob("*.gz"))
        pages = [row for path in paths for row in read_rows(path)]
        word_counts = Counter(word for page in pages for word in re.findall(r"[\w'-]+", page["text"][:6000]))
        self._words = np.array(list(word_counts.elements()), object)
        self._title_words = np.array(
            [word for page in pages for word in re.findall(r"[A-Z]\w+", page["title"])], object
        )

    def write_pages(self, path: Path, start_index: int, end_index: int) -> None:
        """Write the pages from `start_index` up to `end_index` to `path`, as JSON Lines."""
        generator = np.random.default_rng(start_index)
        with path.open("wb") as file:
            for chunk_start in range(start_index, end_index, PAGES_PER_CHUNK):
                page_count = min(PAGES_PER_CHUNK, end_index - chunk_start)
                bodies = generator.choice(self._words, (page_count, SENTENCES_PER_PAGE, WORDS_PER_SENTENCE)).tolist()
                titles = generator.choice(self._title_words, (page_count, 3)).tolist()
                for index, (title_words, sentences) in enumerate(zip(titles, bodies, strict=True), chunk_start):
                    file.write(orjson.dumps(format_page(index, title_words, sentences)) + b"\n")


def format_page(index: int, title_words: list[str], sentences: list[list[str]]) -> dict[str, str]:
    """Return a page record. Every tenth title has a disambiguation, and the others have two or three words."""
    title = " ".join(title_words[: 2 + index % 2]) if index % 10 else f"{title_words[0]} ({title_words[1].lower()})"
    first_sentence, *other_sentences = map(" ".join, sentences)
    text = " ".join([f"{title} is {first_sentence}.", *(f"The {sentence}." for sentence in other_sentences)])
    return {"id": f"filler-{index}", "title": title, "text": text}


class ImportCost(NamedTuple):
    """The memory values are peaks. `resident_gigabytes` includes memory-mapped files."""

    seconds: float
    anonymous_gigabytes: float
    resident_gigabytes: float


def measure_import(pages_path: Path, store_directory: Path) -> ImportCost:
    command = [EXECUTABLE, "evidence", "add", str(pages_path), "--evidence", str(store_directory)]
    start_time, anonymous_kilobytes, resident_kilobytes = time.perf_counter(), 0, 0
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = dict(re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{process.pid}/status").read_text()))
            anonymous_kilobytes = max(anonymous_kilobytes, int(status.get("RssAnon", 0)))
            resident_kilobytes = max(resident_kilobytes, int(status.get("VmHWM", 0)))
            time.sleep(0.1)
    if process.returncode:
        sys.exit(f"`{' '.join(command)}` exited with status {process.returncode}. Run it to see the error.")
    return ImportCost(time.perf_counter() - start_time, anonymous_kilobytes / 1e6, resident_kilobytes / 1e6)


def measure_queries(store_directory: Path, claims: Sequence[LabelledClaim]) -> dict[str, object]:
    """Return the table columns for opening the store, for lexical retrieval and for verification."""
    start_time, store = time.perf_counter(), EvidenceStore(store_directory)
    index = store.get_snapshot().index
    open_seconds, latencies = time.perf_counter() - start_time, []
    for claim in claims:
        start_time = time.perf_counter()
        retrieve_sentences(index, claim.claim, MAX_LEXICAL_CANDIDATES)
        latencies.append(1000 * (time.perf_counter() - start_time))
    scores = evaluate_verification(Pipeline(evidence=store_directory), claims)
    return {
        "open s": round(open_seconds, 3),
        "disk GB": round(store.info().bytes / 1e9, 2),
        **{f"p{percentile} ms": round(float(np.percentile(latencies, percentile)), 1) for percentile in (50, 99)},
        "sentence recall": scores.sentence_recall,
        "accuracy": scores.accuracy,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[54_000, 540_000, 5_400_000], help="page counts")
    parser.add_argument("--claims", type=int, default=1000, help="the number of claims at each size")
    parser.add_argument("--keep", action="store_true", help="keep the store, so that a later run can extend it")
    run, options = parse_arguments(parser)
    store_directory, pages_path = run.work_directory / "scale", run.work_directory / "filler.jsonl"
    store = EvidenceStore(store_directory)
    claims = read_claims(run.get_dataset_path("verification/fever/dev"))[-options.claims :]
    if not store.exists():
        corpus_paths = [run.get_dataset_path(f"verification/fever/{name}") for name in ("corpus", "distractors")]
        store.add(page for path in corpus_paths for page in read_corpus(path))
    for target_count in options.sizes:
        row: dict[str, object] = {"pages": target_count}
        if (page_count := store.info().documents) < target_count:
            SyntheticPageGenerator(run).write_pages(pages_path, page_count, target_count)
            os.sync()
            cost = measure_import(pages_path, store_directory)
            row["pages/s"] = round((target_count - page_count) / cost.seconds)
            row["GB"] = round(cost.anonymous_gigabytes, 2)
            row["GB with mapped"] = round(cost.resident_gigabytes, 2)
            pages_path.unlink()
        print(row | measure_queries(store_directory, claims), flush=True)
    if not options.keep:
        shutil.rmtree(store_directory)


if __name__ == "__main__":
    main()
