"""Follow one topic without joining a consumer group."""

import time
from collections.abc import Iterator
from contextlib import closing

from claimwatch.settings import Settings
from streams.kafka.connection import translate_broker_errors
from streams.kafka.consumer import create_assigned_consumer, poll_messages


def tail_topic(
    settings: Settings, topic: str, *, only_new: bool = False, idle_seconds: float | None = None
) -> Iterator[bytes]:
    """Yield the values of `topic`, until none has arrived for `idle_seconds`."""
    consumer = create_assigned_consumer(settings, [topic], start="latest" if only_new else "earliest")
    with closing(consumer), translate_broker_errors(settings):
        last_message_time = time.monotonic()
        while idle_seconds is None or time.monotonic() - last_message_time < idle_seconds:
            if messages := poll_messages(consumer):
                yield from (message.value or b"null" for message in messages)
                last_message_time = time.monotonic()
