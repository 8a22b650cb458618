"""Writes formatted text to a terminal, and JSON Lines otherwise. Input text is never interpreted as markup."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

import orjson

from claimwatch.errors import ClaimwatchError
from claimwatch.records import to_json
from claimwatch_cli.control_characters import sanitize_text
from models_onnx.errors import summarize_error

if TYPE_CHECKING:
    from rich.console import Console


def print_records(records: Iterable[object]) -> int:
    """Write `records`, each a record or its JSON bytes, to standard output. Return their count."""
    count = 0
    for record in records:
        count += 1
        serialized = record if isinstance(record, bytes) else to_json(record)
        if sys.stdout.isatty():
            from claimwatch_cli.views import render_record

            try:
                _get_console(stderr=False).print(render_record(orjson.loads(serialized)))
            except (ValueError, LookupError, TypeError):  # a topic can contain arbitrary bytes
                print(sanitize_text(serialized.decode(errors="replace")))
        else:
            write_stdout(serialized + b"\n")
    return count


def write_stdout(content: bytes) -> None:
    """Write and flush `content`. Raises `ClaimwatchError` on any failure but a closed pipe, which click handles."""
    remaining = memoryview(content)
    try:
        while remaining:  # with PYTHONUNBUFFERED, a write may be partial
            remaining = remaining[sys.stdout.buffer.write(remaining) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ClaimwatchError(
            f"Cannot write to standard output: {summarize_error(error)}. The output is incomplete. "
            "Free disk space, or redirect it to another disk."
        ) from error


def flush_or_discard_stdout() -> None:
    """Discard output that cannot be written. Python would retry at exit, print a second error and exit with 120."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def print_message(text: str, style: str = "") -> None:
    """Write `text` to standard error. `style` is a Rich style, and applies only on a terminal."""
    if sys.stderr.isatty():
        _get_console(stderr=True).print(sanitize_text(text), style=style, soft_wrap=True)
    else:
        print(sanitize_text(text), file=sys.stderr)


@cache
def _get_console(*, stderr: bool) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)
