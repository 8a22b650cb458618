"""Groups token sequences of similar length into batches that fit a token budget."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class TokenSequence(NamedTuple):
    """One row of a batch. `ids` includes the start and end tokens."""

    ids: list[int]
    second_segment_start: int


@dataclass(frozen=True, slots=True, kw_only=True)
class BatchLimits:
    """`token_budget` bounds a batch's row count times its padded length, unless the batch has one row.

    With `is_batch_invariant`, all rows of a batch have the same padded length. A sequence is then padded as if it were
    alone, so its result does not depend on the batch.
    """

    token_budget: int
    is_batch_invariant: bool


def compute_padded_length(length: int, *, is_batch_invariant: bool) -> int:
    """Round `length` up to a multiple of 2 on a CPU, where padding is costly, or of 4 for GPU attention kernels."""
    return length + -length % (2 if is_batch_invariant else 4)


def build_batches(lengths: Sequence[int], limits: BatchLimits) -> Iterator[list[int]]:
    """Yield batches of indexes into `lengths`, longest sequence first. Each index is in exactly one batch."""
    batch: list[int] = []
    batch_width = 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        width = compute_padded_length(lengths[index], is_batch_invariant=limits.is_batch_invariant)
        exceeds_budget = batch_width * (len(batch) + 1) > limits.token_budget
        if batch and (exceeds_budget or (limits.is_batch_invariant and width != batch_width)):
            yield batch
            batch = []
        if not batch:
            batch_width = width
        batch.append(index)
    if batch:
        yield batch
