"""Which offsets of a partition are fetched, delivered and finished. Commits and lag are computed from this alone."""

import time
from collections import OrderedDict, deque
from collections.abc import Iterable


class OffsetTracker:
    """Tracks one partition for the lifetime of one assignment. Records may finish in any order.

    Transaction markers, aborted records and compaction leave offsets that are never fetched. The fetch position moves
    past them, so they need no accounting and no request to the broker.
    """

    def __init__(self) -> None:
        self.position: int | None = None
        self._unfinished = OrderedDict[int, float]()  # offset to timestamp, ascending
        self._undelivered = deque[int]()
        self._last_delivery_time = 0.0

    def record_fetch(self, records: Iterable[tuple[int, float]], position: int) -> None:
        """Register the offset and timestamp of each fetched record, and the fetch `position` after them."""
        if not self._undelivered:
            self._last_delivery_time = time.monotonic()
        for offset, timestamp in records:
            self._unfinished[offset] = timestamp
            self._undelivered.append(offset)
        self.position = position

    def accept_delivery(self, offset: int) -> bool:
        """Return whether `offset` is the next fetched record. A repeat, or a record after a dropped one, is not."""
        if not self._undelivered or self._undelivered[0] != offset:
            return False
        self._undelivered.popleft()
        self._last_delivery_time = time.monotonic()
        return True

    def is_delivery_stalled(self, timeout_seconds: float) -> bool:
        return bool(self._undelivered) and time.monotonic() - self._last_delivery_time >= timeout_seconds

    def rewind_undelivered(self) -> int:
        """Forget the undelivered records, and return the offset from which they must be fetched again."""
        self.position = self._undelivered[0]
        while self._undelivered:
            del self._unfinished[self._undelivered.pop()]
        return self.position

    def mark_finished(self, offset: int) -> None:
        """Call this once the broker has every output of the record at `offset`."""
        self._unfinished.pop(offset, None)

    def get_commit_offset(self) -> int | None:
        """Return the offset below which everything is finished, or None before the first fetch."""
        return None if self.position is None else min(self.position, next(iter(self._unfinished), self.position))

    def compute_lag(self, end_offset: int) -> int:
        """Return the unfinished records plus the offsets that are yet to be fetched."""
        return len(self._unfinished) + max(0, end_offset - (self.position or 0))

    def get_oldest_timestamp(self) -> float | None:
        return next(iter(self._unfinished.values()), None)
