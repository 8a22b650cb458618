"""Distinguish a record that makes a stage fail from a stage that fails on every record."""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

from claimwatch.errors import InvalidRecordError, StoreError
from models_onnx.errors import ModelError

log = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")


def run_with_bisection(
    stage: Callable[[Sequence[T]], Sequence[R]], batch: Sequence[T], canary: Sequence[T]
) -> list[R | InvalidRecordError]:
    """Return the result of `stage` for each record of `batch`, or an error for a record that makes it fail.

    After any failure, `canary` is run. If that fails too, the batch is not the cause, and the error is raised.
    """
    try:
        return list(stage(batch)) if batch else []
    except (StoreError, ModelError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library, such as the tokenizer, is not an Exception
        stage(canary)
        if len(batch) == 1:
            log.warning("A record made the stage fail.", exc_info=True)
            return [InvalidRecordError("failed", f"{type(error).__name__}: {error}"[:500])]
    middle = len(batch) // 2
    return run_with_bisection(stage, batch[:middle], canary) + run_with_bisection(stage, batch[middle:], canary)
