"""Read the public datasets, and read and write the intermediate files of the training steps."""

import argparse
import gc
import gzip
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

Row = dict[str, Any]


@dataclass(frozen=True)
class TrainingRun:
    """The inputs and outputs of one run.

    `data_directory` contains the public datasets, `work_directory` contains the files of this run, and
    `excluded_datasets` names the datasets to omit.
    """

    data_directory: Path
    work_directory: Path
    excluded_datasets: frozenset[str] = frozenset()

    def read_dataset(self, name: str) -> list[Row]:
        """Return the rows of `name`, which is "<group>/<dataset>/<split>", or no rows if the dataset is excluded."""
        return [] if name.split("/")[1] in self.excluded_datasets else list(read_rows(self.get_dataset_path(name)))

    def get_dataset_path(self, name: str) -> Path:
        return self.data_directory / f"{name}.jsonl.gz"

    def load_rows(self, name: str) -> list[Row]:
        return list(read_rows(self.work_directory / f"{name}.jsonl.gz"))

    def save_rows(self, name: str, rows: Iterable[Row]) -> None:
        temporary_path = self.work_directory / f"{name}.partial"
        with gzip.open(temporary_path, "wb", compresslevel=4) as file:
            for row in rows:
                file.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY))
        temporary_path.replace(self.work_directory / f"{name}.jsonl.gz")

    def has_rows(self, name: str) -> bool:
        return (self.work_directory / f"{name}.jsonl.gz").exists()


def resolve_model_path(repo: str) -> str:
    """Return the directory of `repo` under $CLAIMWATCH_MODELS, or `repo` itself if that variable is not set."""
    models_directory = os.environ.get("CLAIMWATCH_MODELS")
    return f"{models_directory}/{repo}" if models_directory else repo


def read_rows(path: Path) -> Iterator[Row]:
    with gzip.open(path) as file:
        yield from map(orjson.loads, file)


def parse_arguments(parser: argparse.ArgumentParser) -> tuple[TrainingRun, argparse.Namespace]:
    """Add the options that all steps share to `parser`, and parse the command line."""
    parser.add_argument("--data", type=Path, required=True, help="the directory of public datasets")
    parser.add_argument("--work", type=Path, default=Path("runs"), help="the directory for this run's files")
    parser.add_argument(
        "--without", nargs="*", default=[], metavar="SET", help="datasets to exclude, by directory name"
    )
    options = parser.parse_args()
    gc.set_threshold(1_000_000)  # with millions of live rows, the default threshold makes GC most of the run time
    options.work.mkdir(parents=True, exist_ok=True)
    return TrainingRun(options.data, options.work, frozenset(options.without)), options
