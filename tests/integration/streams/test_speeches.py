"""Live speeches through real triage workers: every sentence comes out whole, whatever happens to the workers."""

import os
import signal

import pytest
from service_clients import TopicReader, connect_producer, list_worker_pids, stop_service, wait_until

from claimwatch import to_json
from streams.kafka.admin import create_topics


class SpeechClient:
    """Sends fragments, and collects the distinct sentences that triage routes."""

    def __init__(self, settings, producer):
        self._topic, self._producer = settings.speeches_topic, producer
        self._claims, self._sentences = TopicReader(settings, settings.claims_topic), set()

    def send_fragment(self, speech_id, seq, text):
        fragment = {"id": f"{speech_id}-{seq}", "speech_id": speech_id, "seq": seq, "text": text}
        self._producer.send(self._topic, to_json(fragment), key=speech_id.encode())

    def read_sentences(self):
        self._producer.flush()
        self._sentences |= {claim["text"] for claim in self._claims.poll_values()}
        return self._sentences


@pytest.fixture
def client(settings):
    create_topics(settings)
    with connect_producer(settings) as producer:
        yield SpeechClient(settings, producer)


def test_kill_rebalance_and_repeats_leave_every_sentence_whole(client, start_service):
    expected = set()

    def send_turn(turn):
        """Each fragment ends one sentence and begins the next, so that one is always open. Half are sent twice."""
        for index in range(12):
            ending = f"{index} percent in {1990 + turn}. " if turn else ""
            for _ in range(1 + (index + turn) % 2):
                client.send_fragment(f"speech-{index}", turn, f"{ending}Unemployment in Spain rose by")
            if turn:
                expected.add(f"Unemployment in Spain rose by {ending.strip()}")

    first = start_service("--pause-seconds", 600, roles=["triage"])
    for turn in range(12):
        send_turn(turn)
        if turn == 1 or turn >= 5:
            wait_until(lambda: client.read_sentences() >= expected)
        if turn == 2:
            os.kill(*list_worker_pids(first), signal.SIGKILL)
        if turn == 5:
            start_service("--pause-seconds", 600, "--port", 0, roles=["triage"])
        if turn == 9:
            first.terminate()
    assert client.read_sentences() == expected


def test_open_sentence_is_flushed_after_a_pause_by_the_next_worker(client, start_service):
    first = start_service("--pause-seconds", 600, roles=["triage"])
    client.send_fragment("speech", 0, "Prices rose by 9 percent in 2022. Unemployment in Spain fell")
    client.send_fragment("speech", 1, "to 11 percent last year")
    wait_until(client.read_sentences)
    stop_service(first)
    assert len(client.read_sentences()) == 1
    start_service("--pause-seconds", 1, roles=["triage"])
    wait_until(lambda: "Unemployment in Spain fell to 11 percent last year" in client.read_sentences())
    assert len(client.read_sentences()) == 2
