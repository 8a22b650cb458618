"""Read the dead letters, and send their records back to the topics that they came from."""

import base64
import hashlib
import logging
from collections.abc import Iterable, Iterator
from contextlib import closing

from kafka import TopicPartition

from claimwatch.errors import InvalidRecordError
from claimwatch.readers.parsing import decode_json
from claimwatch.records.validation import validate_record
from claimwatch.settings import Settings
from streams.kafka.connection import translate_broker_errors
from streams.kafka.consumer import create_assigned_consumer, read_to_end
from streams.kafka.messages import DeadLetter
from streams.kafka.producer import RecordProducer
from streams.kafka.topics import get_input_topics

log = logging.getLogger(__name__)

KeyAndValue = tuple[bytes | None, bytes | None]


def read_dead_letters(settings: Settings) -> Iterator[DeadLetter]:
    """Yield each dead letter once, up to the topic's present end."""
    seen_ids: set[str] = set()
    consumer = create_assigned_consumer(settings, [settings.dead_letters_topic])
    with closing(consumer), translate_broker_errors(settings):
        for message in read_to_end(consumer):
            try:
                letter = validate_record(DeadLetter, decode_json(message.value, None))
            except InvalidRecordError as error:
                log.warning("Offset %d of partition %d is no dead letter: %s", message.offset, message.partition, error)
                continue
            if letter.id not in seen_ids:
                seen_ids.add(letter.id)
                yield letter


def replay_dead_letters(settings: Settings, letters: Iterable[DeadLetter]) -> tuple[int, list[DeadLetter]]:
    """Return the number sent, and the letters that could not be. Only topics that the service reads are written."""
    consumed_topics = {*get_input_topics(settings).values(), settings.claims_topic, settings.evidence_topic}
    unsent_letters = []
    with RecordProducer(settings) as producer:
        for letter in letters:
            if letter.topic in consumed_topics and (original := _load_original(settings, letter)):
                producer.send_message(letter.topic, *original, partition=letter.partition)
            else:
                unsent_letters.append(letter)
    return producer.sent_count, unsent_letters


def _load_original(settings: Settings, letter: DeadLetter) -> KeyAndValue | None:
    """A truncated letter holds only a prefix, so its record is read from the topic, if it is still there."""
    if not letter.truncated:
        return _decode_base64(letter.key_base64), _decode_base64(letter.value_base64)
    with closing(create_assigned_consumer(settings, [letter.topic])) as consumer, translate_broker_errors(settings):
        consumer.assign([partition := TopicPartition(letter.topic, letter.partition)])
        consumer.seek(partition, max(0, letter.offset))
        message = next((message for message in read_to_end(consumer) if message.offset >= letter.offset), None)
    is_original = message and hashlib.sha256(message.value or b"").hexdigest() == letter.sha256
    return (message.key, message.value) if message and is_original else None


def _decode_base64(text: str | None) -> bytes | None:
    return None if text is None else base64.b64decode(text)
