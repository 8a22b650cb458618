"""Speech state on the compacted state topic, so that a kill or a rebalance neither loses nor splits a sentence.

Each speech has one record, with the offset of the last input that it includes. Input up to that offset is skipped when
it is read again. A speech belongs to its input partition: its state key is "<partition>/<speech id>", and its record
goes to the state partition of that number.
"""

import logging
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

from kafka import TopicPartition

from claimwatch.errors import InvalidRecordError
from claimwatch.readers.parsing import decode_json
from claimwatch.records import Claim, Post, Speech, VerificationJob, to_json
from claimwatch.records.validation import validate_record
from claimwatch.settings import Settings
from claimwatch.speeches.state import SpeechState, SpeechTracker
from claimwatch.speeches.stored_keys import to_stored_json
from streams.kafka.connection import translate_broker_errors
from streams.kafka.consumer import create_assigned_consumer, read_to_end
from streams.kafka.messages import InputMessage, OutputMessage

log = logging.getLogger(__name__)

SWEEP_INTERVAL_SECONDS = 60
# A busy partition is never read to its end. There an open sentence is flushed after this many `pause_seconds`.
MAX_PAUSE_FACTOR = 10


class StateVersion(NamedTuple):
    """The last input offset that a state includes, and the number of updates, which orders pauses at one offset."""

    offset: int = -1
    writes: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class SpeechStateRecord:
    type: str = "speech_state"
    schema: int = 1
    offset: int
    writes: int
    memory: SpeechState


class SpeechStateStore:
    """Mirrors `speeches` to the state topic. Concurrent calls must concern different speeches."""

    def __init__(self, settings: Settings, speeches: SpeechTracker) -> None:
        self._settings, self._speeches = settings, speeches
        self._versions: dict[str, StateVersion] = {}
        self._generation, self._loaded_partitions = -1, set[int]()
        self._state_partition_count, self._last_sweep_time = 1, time.monotonic()

    def is_new_fragment(self, fragment: Speech, offset: int) -> bool:
        return offset > self._versions.get(fragment.speech_id, StateVersion()).offset

    def advance_versions(self, keys: Iterable[str], offset: int = 0) -> None:
        """Call this once triage has applied the input at `offset`, or a pause, to the speeches `keys`."""
        for key in keys:
            version = self._versions.get(key, StateVersion())
            self._versions[key] = StateVersion(max(version.offset, offset), version.writes + 1)

    def serialize_states(self, keys: Iterable[str]) -> list[OutputMessage]:
        """Return the state record of each of `keys`, or a tombstone for a speech that triage has evicted."""
        topic = self._settings.speech_state_topic
        return [
            OutputMessage(topic, key, self._serialize_state(key), get_partition(key) % self._state_partition_count)
            for key in sorted(keys)
        ]

    def sweep_evicted_keys(self) -> set[str]:
        """Evict the speeches that are long silent, and return their keys. Between sweeps, return none."""
        if time.monotonic() - self._last_sweep_time < SWEEP_INTERVAL_SECONDS:
            return set()
        self._speeches.commit_batch()
        self._last_sweep_time = time.monotonic()
        return {key for key in list(self._versions) if key not in self._speeches}

    def list_paused_partitions(self) -> set[int]:
        return {get_partition(pause.speech_id) for pause in self._list_pauses()}

    def list_due_pauses(self, drained_partitions: Collection[int], is_busy: Callable[[str], bool]) -> list[Speech]:
        """Return a pause for each speech whose open sentence must be flushed, unless `is_busy` holds for its key."""
        overdue_keys = {pause.speech_id for pause in self._list_pauses(MAX_PAUSE_FACTOR)}
        return [
            pause
            for pause in self._list_pauses()
            if not is_busy(key := pause.speech_id) and (key in overdue_keys or get_partition(key) in drained_partitions)
        ]

    def discard_open_sentence(self, key: str) -> InputMessage:
        """Remove an open sentence on which triage fails, and return it as a message for a dead letter."""
        state = self._speeches[key]
        self._speeches.restore_state(key, replace(state, pending_fragments=()))
        self.advance_versions([key])
        text = " ".join(fragment.record.text for fragment in state.pending_fragments)
        value = to_json({"text": text, "speech_id": key.partition("/")[2], "pause": True})
        return InputMessage(self._settings.speeches_topic, get_partition(key), self._versions[key].offset, None, value)

    def is_loaded(self, generation: int, partitions: Collection[int]) -> bool:
        return generation == self._generation and self._loaded_partitions.issuperset(partitions)

    def load_states(self, generation: int, partitions: Collection[int]) -> None:
        """Read the saved state of the speeches on the input `partitions`. Blocks."""
        if generation != self._generation:  # another worker may have owned any partition in between
            for key in self._versions:
                self._speeches.discard_state(key)
            self._generation, self._versions, self._loaded_partitions = generation, {}, set()
        if missing_partitions := set(partitions) - self._loaded_partitions:
            for key, record in self._read_latest_states(missing_partitions).items():
                self._speeches.restore_state(key, record.memory)
                self._versions[key] = StateVersion(record.offset, record.writes)
            self._loaded_partitions |= missing_partitions

    def _read_latest_states(self, partitions: Collection[int]) -> dict[str, SpeechStateRecord]:
        topic, prefixes = self._settings.speech_state_topic, tuple(f"{partition}/" for partition in partitions)
        latest_states: dict[str, SpeechStateRecord] = {}
        with (
            closing(create_assigned_consumer(self._settings, [topic])) as consumer,
            translate_broker_errors(self._settings),
        ):
            self._state_partition_count = partition_count = len(consumer.assignment())
            consumer.assign(list({TopicPartition(topic, partition % partition_count) for partition in partitions}))
            for message in read_to_end(consumer):
                if not (key := (message.key or b"").decode(errors="replace")).startswith(prefixes):
                    continue
                if message.value is None:
                    latest_states.pop(key, None)
                elif record := _parse_state(message):
                    # A frozen worker can write an old state after a newer one.
                    latest_states[key] = max(record, latest_states.get(key, record), key=lambda r: (r.offset, r.writes))
        return latest_states

    def _list_pauses(self, pause_factor: float = 1) -> list[Speech]:
        return [
            pause for pause in self._speeches.create_pause_records(pause_factor) if pause.speech_id in self._versions
        ]

    def _serialize_state(self, key: str) -> bytes | None:
        if key not in self._speeches:
            self._versions.pop(key, None)
            return None
        version = self._versions[key]
        return to_stored_json(
            SpeechStateRecord(offset=version.offset, writes=version.writes, memory=self._speeches[key])
        )


def add_partition_prefix(posts: Sequence[Post], partition: int) -> list[Post]:
    """Return `posts` with each speech id replaced by its state key."""
    return [
        replace(post, speech_id=f"{partition}/{post.speech_id}") if isinstance(post, Speech) else post for post in posts
    ]


def remove_partition_prefix(job: VerificationJob) -> VerificationJob:
    """Return a job from the speeches topic with its speech's own id again."""
    return replace(job, speech_id=job.speech_id.partition("/")[2]) if isinstance(job, Claim) and job.speech_id else job


def get_partition(key: str) -> int:
    return int(key.partition("/")[0])


def _parse_state(message: InputMessage) -> SpeechStateRecord | None:
    try:
        return validate_record(SpeechStateRecord, decode_json(message.value, None))
    except InvalidRecordError as error:
        log.warning("Offset %d of %s is not a speech state: %s", message.offset, message.topic, error)
        return None
