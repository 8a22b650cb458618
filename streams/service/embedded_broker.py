"""The demo's broker: librdkafka's mock cluster, in memory and on loopback."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from confluent_kafka import Producer

from claimwatch.settings import CREDENTIAL_SETTINGS, Settings
from streams.kafka.topics import get_topic_names

API_VERSION = "2.1"


@contextmanager
def run_embedded_broker(settings: Settings) -> Iterator[Settings]:
    """Yield `settings`, pointed at a new broker that has their topics. It keeps the last 5 MB of each partition."""
    mock_owner = Producer({"test.mock.num.brokers": 1, "log_level": 0}, logger=logging.getLogger(__name__))
    for topic in get_topic_names(settings).values():
        mock_owner.list_topics(topic, timeout=10)  # the mock lacks CreateTopics; a metadata request creates a topic
    broker = next(iter(mock_owner.list_topics(timeout=10).brokers.values()))
    overrides = {
        **dict.fromkeys(CREDENTIAL_SETTINGS),  # those of the user's own broker do not apply
        "broker": f"{broker.host}:{broker.port}",
        "api_version": API_VERSION,
        "security_protocol": "PLAINTEXT",
        "workers": 1,  # a group of two members stalls on the mock
    }
    try:
        yield settings.model_copy(update=overrides)
    finally:
        mock_owner.close()
