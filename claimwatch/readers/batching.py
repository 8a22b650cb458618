"""Batching for input that may be slow: a batch is emitted when it is full, or as soon as the input stalls."""

import queue
import threading
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

FLUSH_TIMEOUT_SECONDS = 0.02
IDLE_TIMEOUT_SECONDS = 0.5


def read_batches(items: Iterable[T], batch_size: int) -> Iterator[list[T]]:
    """Yield `items` in lists of at most `batch_size`. A background thread reads at most one batch ahead.

    An exception from `items` is raised after the items that preceded it. While no item arrives, an empty batch is
    yielded every `IDLE_TIMEOUT_SECONDS`, so that the caller can handle its own timeouts.
    """
    # An entry is an item wrapped in a tuple, the reader's exception, or None at the end of the input.
    entries: queue.Queue[tuple[T] | Exception | None] = queue.Queue(batch_size)

    def enqueue_items() -> None:
        try:
            for item in items:
                entries.put((item,))
            entries.put(None)
        except Exception as error:
            entries.put(error)

    threading.Thread(target=enqueue_items, daemon=True).start()
    batch: list[T] = []
    while True:
        try:
            entry = entries.get(timeout=FLUSH_TIMEOUT_SECONDS if batch else IDLE_TIMEOUT_SECONDS)
        except queue.Empty:
            yield batch
            batch = []
            continue
        if not isinstance(entry, tuple):
            break
        batch.append(entry[0])
        if len(batch) == batch_size:
            yield batch
            batch = []
    if batch:
        yield batch
    if entry is not None:
        raise entry
