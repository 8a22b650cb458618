"""The synchronous part of a role: from a batch of Kafka messages to the messages that must be sent for each."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar, Generic, TypeVar

from claimwatch.errors import InvalidRecordError
from claimwatch.readers.parsing import check_record_size
from claimwatch.settings import Settings
from streams.kafka.messages import MAX_MESSAGE_BYTES, InputMessage, ProcessingResult, build_dead_letter
from streams.worker.bisection import run_with_bisection
from streams.worker.crash_tracker import CrashTracker

T = TypeVar("T")


class BatchProcessor(ABC, Generic[T]):
    """`T` is a parsed message. `process_messages` is called from one thread for each lane, concurrently."""

    role: ClassVar[str]
    # A batch closes when it is full, or after this time. Waiting pays only where a batch has a large fixed cost.
    batch_size: ClassVar[int]
    batch_seconds: ClassVar[float]
    # About ten seconds of the most expensive work, so that a backlog of long texts does not look like a stall.
    batch_bytes: ClassVar[int]

    def __init__(self, settings: Settings, crash_tracker: CrashTracker) -> None:
        self.settings, self._crash_tracker = settings, crash_tracker

    def process_messages(self, messages: Sequence[InputMessage]) -> list[ProcessingResult]:
        """Return one result for each of `messages`, in order. Raise only if no record could have been processed."""
        if not self.needs_isolation(messages):
            return self._process_batch(messages)
        self.run_stage(self.build_canary([]))  # if this crashes too, no message is the cause
        error = InvalidRecordError(
            "crashed", "the worker crashed or hung each time that it processed this record alone"
        )
        return [
            self.reject_message(message, error)
            if self._crash_tracker.is_poison_message(message)
            else self._process_batch([message])[0]
            for message in messages
        ]

    def needs_isolation(self, messages: Sequence[InputMessage]) -> bool:
        """Return whether one of `messages` was in flight at a crash, so that nothing else may run beside them."""
        return any(map(self._crash_tracker.has_crash_history, messages))

    def reject_message(self, message: InputMessage, error: InvalidRecordError) -> ProcessingResult:
        return build_dead_letter(self.role, message, error, self.settings.dead_letters_topic)

    def get_ordering_keys(self, message: InputMessage) -> frozenset[str]:
        """Return the keys of the state that `message` depends on. Messages that share a key keep their order."""
        return frozenset()

    @abstractmethod
    def get_topics(self) -> list[str]: ...

    @abstractmethod
    def parse_message(self, message: InputMessage) -> T: ...

    @abstractmethod
    def run_stage(self, batch: Sequence[T]) -> list[ProcessingResult]: ...

    @abstractmethod
    def build_canary(self, batch: Sequence[T]) -> Sequence[T]:
        """Return input that a healthy stage always processes, and that needs the same resources as `batch`."""

    def _process_batch(self, messages: Sequence[InputMessage]) -> list[ProcessingResult]:
        with self._crash_tracker.track_in_flight(messages):
            parsed_messages = [parse_or_reject(self.parse_message, message) for message in messages]
            batch = [parsed for parsed in parsed_messages if not isinstance(parsed, InvalidRecordError)]
            results = iter(run_with_bisection(self.run_stage, batch, self.build_canary(batch)))
        return [
            self._finalize_result(message, parsed if isinstance(parsed, InvalidRecordError) else next(results))
            for message, parsed in zip(messages, parsed_messages, strict=True)
        ]

    def _finalize_result(
        self, message: InputMessage, result: ProcessingResult | InvalidRecordError
    ) -> ProcessingResult:
        if isinstance(result, InvalidRecordError):
            return self.reject_message(message, result)
        if error := check_output_size(result):
            return replace(self.reject_message(message, error), state_keys=result.state_keys)
        return result


def parse_or_reject(parse: Callable[[InputMessage], T], message: InputMessage) -> T | InvalidRecordError:
    try:
        return parse(message)
    except InvalidRecordError as error:
        return error
    except Exception as error:  # parsing depends on nothing but the record
        return InvalidRecordError("invalid", f"{type(error).__name__}: {error}")


def check_output_size(result: ProcessingResult) -> InvalidRecordError | None:
    """Return an error if an output of `result` does not fit in a Kafka message."""
    try:
        for output in result.outputs:
            check_record_size(len(output.value or b""), MAX_MESSAGE_BYTES)
    except InvalidRecordError as error:
        return InvalidRecordError("output_too_large", f"its output cannot be sent: {error}")
    return None
