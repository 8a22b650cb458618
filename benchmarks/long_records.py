"""Measures the CPU seconds and the peak memory for one long record, at 1/4, 1/2 and all of the size limit.

python -m benchmarks.long_records [SHAPE ...] [--fractions 0.25 0.5 1] [--triage-only]

Each measurement runs in a new process, after a short record of the same shape has loaded the models. Every sentence is
distinct, so no cache hides the cost of inference.
"""

import argparse
import multiprocessing
import random
import resource
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle

import orjson

from claimwatch import Pipeline, sample
from claimwatch.importers.files import read_evidence
from claimwatch.readers.files import raise_on_rejected
from claimwatch.records import Generated, Post, Speech, to_json

TEXT_CHARS = 49_000
SOURCE_CHARS = 445_000
WARM_UP_FRACTION = 0.01

_SYLLABLES = "bar cal dor fen gal har kel lan mor nor pel ros sel tor val wen".split()
_TEMPLATES = (
    "{name} Systems employed {count} people in {year}.",
    "The population of {name} rose to {count} in {year}.",
    "{name} University was founded in {year} and has {count} students.",
    "The council of {name} spent ${count} on road repairs in {year}.",
)


def generate_rows() -> Iterator[dict[str, object]]:
    generator = random.Random(0)
    while True:
        name = "".join(generator.choices(_SYLLABLES, k=3)).title()
        yield {"name": name, "count": generator.randrange(1000, 90_000), "year": generator.randrange(1950, 2024)}


def generate_sentences() -> Iterator[str]:
    return (template.format(**row) + " " for template, row in zip(cycle(_TEMPLATES), generate_rows()))


def join_up_to(parts: Iterable[str], max_chars: float) -> str:
    text = ""
    for part in parts:
        if len(text) + len(part) > max_chars:
            break
        text += part
    return text


def build_text(fraction: float) -> str:
    return join_up_to(generate_sentences(), fraction * TEXT_CHARS)


def build_json_source(fraction: float) -> str:
    rows = join_up_to((orjson.dumps(row).decode() + "," for row in generate_rows()), 0.8 * fraction * SOURCE_CHARS)
    return f"[{rows.rstrip(',')}]"


SHAPES: dict[str, Callable[[float], Post]] = {
    "post": lambda fraction: Post(id="post", text=build_text(fraction)),
    "one-sentence": lambda fraction: Post(id="post", text=build_text(fraction).replace(". ", ", and ")),
    "speech": lambda fraction: Speech(id="0", speech_id=str(fraction), text=build_text(fraction), final=True),
    "unpunctuated-speech": lambda fraction: Speech(
        id="0", speech_id=str(fraction), text=build_text(fraction).replace(".", "").lower(), final=True
    ),
    "text-source": lambda fraction: Generated(
        id="answer", text=build_text(fraction), source=(join_up_to(generate_sentences(), fraction * SOURCE_CHARS),)
    ),
    "json-source": lambda fraction: Generated(
        id="answer", text=build_text(fraction), source=(build_json_source(fraction),)
    ),
}


def measure_record(shape: str, fraction: float, triage_only: bool) -> str:
    """Return one row of the table."""
    with tempfile.TemporaryDirectory() as store_directory:
        pipeline = Pipeline(evidence=store_directory, threads=1)
        pipeline.evidence.add(raise_on_rejected(read_evidence(sample.EVIDENCE_PATH)))
        for record in (SHAPES[shape](WARM_UP_FRACTION), SHAPES[shape](fraction)):
            start_time = time.process_time()
            (triaged,) = pipeline.triage.process_batch([record])
            triage_end_time = time.process_time()
            pipeline.verification.process_batch([] if triage_only else triaged.jobs)
            verification_seconds = time.process_time() - triage_end_time
    return (
        f"{shape:20} {len(to_json(record)) / 1000:9.0f} {len(triaged.sentences):9} "
        f"{sum(len(to_json(job)) for job in triaged.jobs) / 1000:9.0f} {triage_end_time - start_time:9.1f} "
        f"{verification_seconds:9.1f} {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:9.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--fractions", nargs="+", type=float, default=[0.25, 0.5, 1.0])
    parser.add_argument("--triage-only", action="store_true")
    arguments = parser.parse_args()
    columns = "input KB", "sentences", "claims KB", "triage s", "verify s", "peak MB"
    print(f"{'shape':20}", *(f"{column:>9}" for column in columns))
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for shape in arguments.shapes or SHAPES:
            for fraction in arguments.fractions:
                print(pool.apply(measure_record, (shape, fraction, arguments.triage_only)), flush=True)


if __name__ == "__main__":
    main()
