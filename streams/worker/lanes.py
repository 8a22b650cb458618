"""One queue for each size class of message, so that a long record never waits in front of a short one."""

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from streams.kafka.messages import InputMessage
from streams.kafka.offsets import OffsetTracker

# The largest work size of each lane but the last. 8 KB is about a second of triage, or ten claims to verify.
LANE_LIMIT_BYTES = (8_000, 64_000)
LANE_COUNT = len(LANE_LIMIT_BYTES) + 1
# Fetching stops above this. Up to it, a worker reads past long records to reach the short ones behind them.
MAX_QUEUED_BYTES = 64_000_000
MESSAGE_OVERHEAD_BYTES = 500


@dataclass(frozen=True, slots=True)
class QueuedMessage:
    """Messages that share one of their `ordering_keys` are processed in order, whatever their lanes."""

    message: InputMessage
    tracker: OffsetTracker
    ordering_keys: frozenset[str] = frozenset()

    @property
    def lane(self) -> int:
        return bisect_left(LANE_LIMIT_BYTES, max(self.message.size, self.message.work_bytes))


class LaneQueues:
    """A batch holds at most `batch_size` messages and `batch_bytes` bytes, or else one message. Not thread-safe."""

    def __init__(self, batch_size: int, batch_bytes: int) -> None:
        self._batch_size, self._batch_bytes = batch_size, batch_bytes
        self._queues = [deque[QueuedMessage]() for _ in range(LANE_COUNT)]
        self._queued_bytes = 0
        # For each lane, the ordering keys of its queued and in-flight messages.
        self._active_keys = [Counter[str]() for _ in range(LANE_COUNT)]
        # Messages that wait for an earlier message of the same key in another lane.
        self._blocked: list[QueuedMessage] = []
        self._blocked_keys: set[str] = set()

    def add_message(self, queued: QueuedMessage) -> None:
        self._queued_bytes += queued.message.size + MESSAGE_OVERHEAD_BYTES
        self._enqueue_or_block(queued)

    def has_capacity(self) -> bool:
        return len(self._queues[0]) < 2 * self._batch_size and self._queued_bytes < MAX_QUEUED_BYTES

    def has_messages(self, lane: int) -> bool:
        return bool(self._queues[lane])

    def has_unfinished_key(self, key: str) -> bool:
        return any(key in keys for keys in self._active_keys)

    def take_batch(self, lane: int) -> list[QueuedMessage]:
        """Remove the next batch from `lane`. Pass it to `finish_batch` afterwards."""
        queue, batch, byte_count = self._queues[lane], list[QueuedMessage](), 0
        while queue and len(batch) < self._batch_size:
            byte_count += queue[0].message.size
            if batch and byte_count > self._batch_bytes:
                break
            batch.append(queue.popleft())
        return batch

    def finish_batch(self, batch: Sequence[QueuedMessage]) -> None:
        """Release the memory and the ordering keys of `batch`, which may unblock messages of any lane."""
        self._queued_bytes -= sum(queued.message.size + MESSAGE_OVERHEAD_BYTES for queued in batch)
        self._release_keys(batch[0].lane, [key for queued in batch for key in queued.ordering_keys])

    @contextmanager
    def reserve_keys(self, lane: int, keys: Collection[str]) -> Iterator[None]:
        """Keep messages with one of `keys` out of the other lanes, for work in `lane` that has no message."""
        self._active_keys[lane].update(keys)
        try:
            yield
        finally:
            self._release_keys(lane, keys)

    def _release_keys(self, lane: int, keys: Collection[str]) -> None:
        active_keys = self._active_keys[lane]
        for key in keys:
            active_keys[key] -= 1
            if not active_keys[key]:
                del active_keys[key]
        if any(key in self._blocked_keys and key not in active_keys for key in keys):
            blocked, self._blocked, self._blocked_keys = self._blocked, [], set()
            for queued in blocked:
                self._enqueue_or_block(queued)

    def _enqueue_or_block(self, queued: QueuedMessage) -> None:
        other_lanes = (keys for lane, keys in enumerate(self._active_keys) if lane != queued.lane)
        if any(key in keys for keys in (self._blocked_keys, *other_lanes) for key in queued.ordering_keys):
            self._blocked.append(queued)
            self._blocked_keys |= queued.ordering_keys
        else:
            self._queues[queued.lane].append(queued)
            self._active_keys[queued.lane].update(queued.ordering_keys)
