"""Times the verification of a summary against its source, at a typical size and at four times that."""

import argparse
import time

from claimwatch import Generated, Pipeline
from training.data import Row, parse_arguments

SOURCE_WORDS, SUMMARY_WORDS = 2000, 400
# Each measurement's first row, which differs so that no result is cached, and its multiple of the typical size.
MEASUREMENTS = ((0, 1), (10, 1), (20, 1), (30, 1), (40, 1), (50, 4))


def concatenate_rows(rows: list[Row], max_source_words: int, max_summary_words: int) -> Generated:
    """Return the news articles of `rows` as one source, and their model-written summaries as one text."""
    source_words, summary_words = list[str](), list[str]()
    for row in rows:
        if len(source_words) >= max_source_words:
            break
        source_words += row["source"].split(" ")
        summary_words += row["generated"].split(" ")
    source, summary = " ".join(source_words[:max_source_words]), " ".join(summary_words[:max_summary_words])
    return Generated(id="1", source=(source,), text=summary)


def main() -> None:
    run, _ = parse_arguments(argparse.ArgumentParser(description=__doc__))
    summaries = (row for row in run.read_dataset("verification/ragtruth/test") if row["task"] == "summary")
    rows, pipeline = list({row["source"]: row for row in summaries}.values()), Pipeline()
    list(pipeline.check(concatenate_rows(rows[100:], 500, 100)))  # loads the models
    for first_index, scale in MEASUREMENTS:
        record = concatenate_rows(rows[first_index:], SOURCE_WORDS * scale, SUMMARY_WORDS * scale)
        start_time = time.perf_counter()
        list(pipeline.check(record))
        elapsed_seconds = time.perf_counter() - start_time
        print(f"{len(record.text.split())} words against {SOURCE_WORDS * scale}: {elapsed_seconds:.2f} s")


if __name__ == "__main__":
    main()
