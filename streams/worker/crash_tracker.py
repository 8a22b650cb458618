"""Record the in-flight messages in files that outlive the worker, so that a crash can be attributed to one.

After a crash, the next worker processes those messages one at a time. A message that is the only one in flight at
two further crashes is a poison message, and goes to the dead-letter topic.
"""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock, Timeout

from claimwatch.errors import ClaimwatchError
from streams.kafka.messages import InputMessage

POISON_CRASH_COUNT = 2
MAX_TRACKED_MESSAGES = 5000

# Topic, partition, offset and timestamp. The timestamp tells apart the same offset of another cluster or topic version.
MessageId = tuple[str, int, int, float]


class CrashTracker:
    """The worker calls `track_in_flight`, from any thread. Only its supervisor changes the crash counts."""

    def __init__(self, directory: Path) -> None:
        self.directory, self._counts_path = directory, directory / "crashes.json"
        # For each message that was in flight at a crash: the later crashes at which it was the only one.
        self._crash_counts = Counter[MessageId]({tuple(key): total for key, total in _read_json(self._counts_path)})

    @contextmanager
    def track_in_flight(self, messages: Sequence[InputMessage]) -> Iterator[None]:
        """Keep the ids of `messages` on disk during the block. An exception is not a crash, and removes them too."""
        path = self.directory / f"held-{threading.get_ident()}.json"
        try:
            _write_json(path, [_get_message_id(message) for message in messages])
            yield
        finally:
            path.unlink(missing_ok=True)

    def has_crash_history(self, message: InputMessage) -> bool:
        return _get_message_id(message) in self._crash_counts

    def is_poison_message(self, message: InputMessage) -> bool:
        return self._crash_counts[_get_message_id(message)] >= POISON_CRASH_COUNT

    def get_in_flight_seconds(self) -> float:
        """Return the age of the oldest batch in flight, or 0."""
        start_times = [now := time.time()]
        for path in self._list_in_flight_files():
            with suppress(FileNotFoundError):
                start_times.append(path.stat().st_mtime)
        return now - min(start_times)

    def record_crash(self) -> None:
        """Count a crash against the messages that the last worker left in flight, if any."""
        message_ids = [tuple(key) for path in self._list_in_flight_files() for key in _read_json(path)]
        self.clear_in_flight()
        for message_id in message_ids:
            is_isolated_crash = len(message_ids) == 1 and message_id in self._crash_counts
            self._crash_counts[message_id] = self._crash_counts.pop(message_id, 0) + is_isolated_crash
        self._crash_counts = Counter(dict(list(self._crash_counts.items())[-MAX_TRACKED_MESSAGES:]))
        _write_json(self._counts_path, list(self._crash_counts.items()))

    def clear_in_flight(self) -> None:
        for path in self._list_in_flight_files():
            path.unlink()

    def clear_crash_counts(self) -> None:
        self._counts_path.unlink(missing_ok=True)

    def _list_in_flight_files(self) -> list[Path]:
        return list(self.directory.glob("held*.json"))


@contextmanager
def acquire_crash_tracker(state_directory: Path, role: str) -> Iterator[CrashTracker]:
    """Lock the first directory of `role` that no other worker holds. After a restart, that is the same one again."""
    for index in count():
        directory = state_directory / f"{role}-{index}"
        try:
            lock = FileLock(directory / "lock").acquire(blocking=False)
        except Timeout:
            continue
        except OSError as error:
            raise _build_write_error(directory, error) from error
        with lock:
            yield CrashTracker(directory)
        return


def _read_json(path: Path) -> Any:
    """Return an empty list for a file that is missing, or that a crash truncated."""
    with suppress(FileNotFoundError, orjson.JSONDecodeError):
        return orjson.loads(path.read_bytes())
    return []


def _write_json(path: Path, value: object) -> None:
    try:
        path.write_bytes(orjson.dumps(value))
    except OSError as error:
        raise _build_write_error(path.parent, error) from error


def _build_write_error(directory: Path, error: OSError) -> ClaimwatchError:
    return ClaimwatchError(
        f"Cannot write in {directory}: {error.strerror}. Make it writable, with free space, or pass another --state."
    )


def _get_message_id(message: InputMessage) -> MessageId:
    return message.topic, message.partition, message.offset, message.timestamp
