"""Reads the rows of labelled data sets. Any invalid row is an error, because skipping one would change a score."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

from claimwatch.readers.files import read_json
from claimwatch.readers.parsing import normalize_fields
from claimwatch.records.validation import validate_record

RowT = TypeVar("RowT")


def read_rows(paths: Iterable[Path], parse_row: Callable[[object], RowT]) -> list[RowT]:
    """Return the result of `parse_row` for each JSON value in `paths`."""
    return [row for path in paths for row in read_json(path, parse_row)]


def read_typed_rows(paths: Iterable[Path], row_type: type[RowT]) -> list[RowT]:
    return read_rows(paths, partial(validate_row, row_type))


def validate_row(row_type: type[RowT], value: object) -> RowT:
    """Return the JSON object `value` as a `row_type`, or raise `InvalidRecordError`."""
    return validate_record(row_type, normalize_fields(value))
