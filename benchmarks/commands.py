"""Times every command, with startup, on a typical input and on ten times that. The time should grow at most tenfold."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from benchmarks.service import run_service
from training.data import Row, TrainingRun, parse_arguments
from training.stores import open_corpus_index

EXECUTABLE = str(Path(sys.executable).with_name("claimwatch"))
SUMMARY = "Waiting times for veterans' health care have fallen"
CLAIM = "The Berlin Wall fell in 1989."
WORDS_PER_CAPTION = 8


def time_command(*arguments: object) -> tuple[float, bytes]:
    """Run claimwatch with `arguments`, and return the elapsed seconds and its standard output. Exit if it fails."""
    start_time = time.perf_counter()
    process = subprocess.run([EXECUTABLE, *map(str, arguments)], capture_output=True)
    if process.returncode:
        sys.exit(process.stderr.decode())
    return time.perf_counter() - start_time, process.stdout


def iter_commands(run: TrainingRun, directory: Path, scale: int) -> Iterator[tuple[str, list[object]]]:
    """Yield each command's label, and its arguments for `scale` times the typical input, written to `directory`."""

    def write_rows(name: str, rows: Iterable[Row]) -> Path:
        path = directory / f"{name}.jsonl"
        path.write_bytes(b"\n".join(map(orjson.dumps, rows)))
        return path

    fever_store, new_store = ["--evidence", run.work_directory / "stores/fever"], ["--evidence", directory / "store"]

    tweets_path = write_rows("tweets", run.read_dataset("corpora/tweets-background/posts")[-1000 * scale :])
    yield "analyze, 1,000 tweets", ["analyze", tweets_path]
    yield "analyze --worthy", ["analyze", "--worthy", tweets_path]
    yield "check", ["check", tweets_path, *fever_store]

    claims = run.read_dataset("verification/fever/dev")[-50 * scale :]
    claims_path = write_rows("claims", ({"text": row["claim"]} for row in claims))
    yield "verify, 50 claims", ["verify", claims_path, *fever_store]
    yield "eval verification", ["eval", "verification", write_rows("labelled", claims), *fever_store]

    words = " ".join(row["text"] for row in run.read_dataset("corpora/state-of-the-union/speeches")).split(" ")
    speech_path = directory / "speech.txt"
    speech_path.write_text(" ".join(words[: 5000 * scale]))
    speech_input: list[object] = ["--kind", "speech", speech_path]
    yield "analyze, a speech of 5,000 words", ["analyze", *speech_input]
    yield "the same with three topics", ["analyze", "--worthy", *speech_input, "--topics", "war,tax,trade"]
    yield "locate in it", ["locate", speech_path, SUMMARY]
    captions_path = write_rows("captions", generate_captions(words[: 2000 * scale]))
    yield "analyze, 2,000 words of bare captions", ["analyze", captions_path]

    turns = [turn for row in run.read_dataset("detection/qmsum-committee/train") for turn in row["turns"]]
    turns_path = write_rows("turns", turns[: 300 * scale])
    yield "fit-segmenter, 300 turns", ["fit-segmenter", turns_path, "-o", directory / "segmenter.json"]

    generated_text = {"text": " ".join(words[200:300]), "source": " ".join(words[: 2000 * scale])}
    yield "check, 100 words against 2,000", ["check", write_rows("generated", [generated_text])]

    pages = run.read_dataset("corpora/wikipedia/vital5-first-sentences-2020")[: 1000 * scale]
    fact_checks = run.read_dataset("verification/checkthat2022/factchecks")[: 1000 * scale]
    yield "evidence add, 1,000 pages", ["evidence", "add", write_rows("pages", pages), *new_store]
    yield "evidence add, 1,000 fact-checks", ["evidence", "add", write_rows("fact-checks", fact_checks), *new_store]
    yield "the first check after that", ["check", "--text", CLAIM, *new_store]
    yield "evidence search", ["evidence", "search", "Berlin Wall", *new_store]

    _, output = time_command("verify", "--text", claims[0]["claim"], *fever_store)
    verdict = orjson.loads(output)
    verdicts_path = write_rows("verdicts", (verdict | {"id": str(index)} for index in range(2000 * scale)))
    yield "export, 2,000 verdicts", ["export", verdicts_path]

    with run_service([]) as service:
        kafka_options = ["--broker", service.settings.broker, "--posts-topic", service.settings.posts_topic]
        yield "send, 1,000 tweets", ["send", tweets_path, *kafka_options]
        yield "tail, with a second's wait", ["tail", service.settings.posts_topic, "--idle", 1, *kafka_options]


def generate_captions(words: list[str]) -> Iterator[Row]:
    """Yield `words` as speech fragments in lower case and without punctuation."""
    words = [word.strip(".,:;!?").lower() for word in words]
    for start in range(0, len(words), WORDS_PER_CAPTION):
        yield {"speech_id": "1", "seq": start, "text": " ".join(words[start : start + WORDS_PER_CAPTION])}


def main() -> None:
    run, _ = parse_arguments(argparse.ArgumentParser(description=__doc__))
    open_corpus_index(run, "fever")
    time_command("models", "export", "--topics", "war")
    check_arguments = ["check", "--text", CLAIM, "--evidence", run.work_directory / "stores/fever"]
    for label, startup_arguments in (("--help", ["--help"]), ("check --text", check_arguments)):
        median_seconds = statistics.median(time_command(*startup_arguments)[0] for _ in range(5))
        print(f"{label:40} {median_seconds:6.2f} s, the median of five")
    columns_by_label = defaultdict[str, str](str)
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as directory:
            for label, arguments in iter_commands(run, Path(directory), scale):
                columns_by_label[label] += f" {time_command(*arguments)[0]:6.1f} s"
                if scale > 1:
                    print(f"{label:40}{columns_by_label[label]}", flush=True)


if __name__ == "__main__":
    main()
