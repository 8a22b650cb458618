"""The messages that a role reads and writes, independent of any Kafka client's types."""

import base64
import gzip
import hashlib
import io
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Protocol, Self

from claimwatch.errors import InvalidRecordError
from claimwatch.readers.parsing import decode_json, normalize_fields
from claimwatch.records import Claim, GeneratedClaims, VerificationJob, compute_stable_id, to_json
from claimwatch.records.validation import validate_record

# Below Kafka's default message.max.bytes, with a margin for the key and the batch header.
MAX_MESSAGE_BYTES = 1_000_000
MAX_DECOMPRESSED_BYTES = 30 * MAX_MESSAGE_BYTES
# Base64 makes a value a third larger, and a dead letter must fit in a message too.
MAX_DEAD_LETTER_VALUE_BYTES = 600_000
DEAD_LETTER_PREFIX_BYTES = 4096
DEAD_REASONS = ("empty", "not_json", "no_text", "invalid", "too_large", "output_too_large", "failed", "crashed")
# The offset in the dead letter of a claim whose revised verdict cannot be sent.
NO_OFFSET = -1
# The input record's timestamp, in milliseconds since 1970.
RECEIVED_HEADER = "claimwatch-received"
# On the claims topic: the total size of all the jobs that one input record produced.
WORK_BYTES_HEADER = "claimwatch-work-bytes"

Headers = Iterable[tuple[str, bytes | None]]


class ConsumerRecord(Protocol):
    """The fields that the records of Faust and of kafka-python share."""

    @property
    def topic(self) -> str: ...
    @property
    def partition(self) -> int: ...
    @property
    def offset(self) -> int: ...
    @property
    def key(self) -> bytes | None: ...
    @property
    def value(self) -> bytes | None: ...


@dataclass(frozen=True, slots=True)
class InputMessage:
    """`timestamp` is Kafka's, in seconds since 1970. `received` and `work_bytes` come from the headers."""

    topic: str
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None
    timestamp: float = 0.0
    received: float | None = None
    work_bytes: int = 0

    @classmethod
    def from_record(cls, record: ConsumerRecord, timestamp: float | None, headers: Headers) -> Self:
        numbers = {name: int(value) for name, value in headers if value and value.isdigit() and len(value) < 19}
        received = numbers[RECEIVED_HEADER] / 1000 if RECEIVED_HEADER in numbers else None
        location = record.topic, record.partition, record.offset
        return cls(*location, record.key, record.value, timestamp or 0.0, received, numbers.get(WORK_BYTES_HEADER, 0))

    @property
    def size(self) -> int:
        return len(self.value or b"")


@dataclass(frozen=True, slots=True)
class OutputMessage:
    """Without a `partition`, the key selects one. A `value` of None deletes the key from a compacted topic."""

    topic: str
    key: str | None
    value: bytes | None
    partition: int | None = None
    received: float | None = None
    work_bytes: int = 0

    @property
    def headers(self) -> list[tuple[str, bytes]]:
        numbers = {RECEIVED_HEADER: int(1000 * (self.received or 0)), WORK_BYTES_HEADER: self.work_bytes}
        return [(name, b"%d" % number) for name, number in numbers.items() if number > 0]


@dataclass(frozen=True, slots=True)
class ProcessingResult:
    """How one input ended.

    `records` are the objects behind `outputs`, for the metrics. `state_keys` name the state that the input changed,
    which is saved after `outputs` are sent.
    """

    status: Literal["processed", "skipped", "dead"]
    reason: str = ""
    outputs: list[OutputMessage] = field(default_factory=list)
    records: list[object] = field(default_factory=list)
    state_keys: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True, kw_only=True)
class DeadLetter:
    """An input that could not be processed. With `truncated`, `value_base64` holds only its first bytes."""

    type: Literal["dead_letter"] = "dead_letter"
    schema: int = 1
    id: str
    role: str
    topic: str
    partition: int
    offset: int
    reason: str
    detail: str
    size: int
    sha256: str | None
    truncated: bool
    key_base64: str | None
    value_base64: str | None


def serialize_job(job: VerificationJob) -> bytes:
    """Return JSON, compressed if it would not fit in a message. A generated text's claims repeat its text."""
    value = to_json(job)
    return gzip.compress(value, mtime=0) if len(value) > MAX_MESSAGE_BYTES else value


def deserialize_job(value: bytes | None) -> VerificationJob:
    if value and value.startswith(b"\x1f\x8b"):
        try:
            value = gzip.GzipFile(fileobj=io.BytesIO(value)).read(MAX_DECOMPRESSED_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InvalidRecordError("invalid", f"not gzip: {error}") from None
    decoded = decode_json(value, MAX_DECOMPRESSED_BYTES)
    if normalize_fields(decoded).get("type") == "generated_claims":
        return validate_record(GeneratedClaims, decoded)
    return validate_record(Claim, decoded)


def build_dead_letter(role: str, message: InputMessage, error: InvalidRecordError, topic: str) -> ProcessingResult:
    """Return the result that sends `message` to the dead-letter `topic`, with `error` as its reason."""
    value, key = message.value, message.key
    is_truncated = message.size + len(key or b"") > MAX_DEAD_LETTER_VALUE_BYTES
    byte_limit = DEAD_LETTER_PREFIX_BYTES if is_truncated else None
    position = (key or b"").hex() if message.offset == NO_OFFSET else message.offset
    letter = DeadLetter(
        id=compute_stable_id("dead_letter", message.topic, message.partition, position),
        role=role,
        topic=message.topic,
        partition=message.partition,
        offset=message.offset,
        reason=error.reason,
        detail=str(error)[:1000].encode(errors="replace").decode(),
        size=message.size,
        sha256=None if value is None else hashlib.sha256(value).hexdigest(),
        truncated=is_truncated,
        key_base64=None if key is None else base64.b64encode(key[:byte_limit]).decode(),
        value_base64=None if value is None else base64.b64encode(value[:byte_limit]).decode(),
    )
    return ProcessingResult("dead", error.reason, [OutputMessage(topic, letter.id, to_json(letter))])
