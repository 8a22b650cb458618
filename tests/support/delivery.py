"""Checks that nothing is lost: every post's verdicts, an editor's ruling, and a half-finished sentence."""

import json

from service_clients import TopicReader, produce_values, wait_until

from claimwatch import FactCheck, Post, to_json
from streams.kafka.admin import create_topics
from streams.kafka.producer import RecordProducer


def generate_posts(count, prefix="post"):
    """One post in four makes a claim, and the claims repeat after 1,000."""
    claims = (f"The Titanic sank in {1000 + index // 4 % 1000}." for index in range(count))
    return [Post(id=f"{prefix}-{i}", text="Good morning!" if i % 4 else claim) for i, claim in enumerate(claims)]


class DeliveryCheck:
    """Sends posts, and asserts that each gets exactly the verdicts of `check`, and that no duplicate differs."""

    def __init__(self, settings, pipeline, revision=0):
        create_topics(settings)
        self._settings, self._pipeline, self._revision, self.expected = settings, pipeline, revision, {}
        self.verdicts = TopicReader(settings, settings.verdicts_topic)
        self.dead_letters = TopicReader(settings, settings.dead_letters_topic)

    def send_posts(self, posts, partition=None):
        self.expect_verdicts(posts)
        produce_values(self._settings, self._settings.posts_topic, map(to_json, posts), partition)

    def expect_verdicts(self, posts):
        for verdict in self._pipeline.check(posts):
            self.expected[verdict.id] = json.loads(to_json(verdict)) | {"revision": self._revision}

    def assert_delivered(self, dead_letter_count=0, timeout=150):
        wait_until(lambda: self.expected.keys() <= self.verdicts.read_records().keys(), timeout)
        wait_until(lambda: len(self.dead_letters.read_records()) >= dead_letter_count)
        assert self.verdicts.records == self.expected
        assert (self.verdicts.conflict_count, len(self.dead_letters.records)) == (0, dead_letter_count)


class StateCheck:
    """Leaves a ruling, a deletion and half a sentence in Kafka, and later asserts that all three still apply."""

    RULED, DELETED = "The Westmoor dam opened in 1962.", "The Berlin Wall fell in 1989."

    def __init__(self, settings):
        create_topics(settings)
        self._settings, self._round = settings, 0
        self._verdicts = TopicReader(settings, settings.verdicts_topic)

    def write_state(self):
        """Needs running triage and verify workers with a long --pause-seconds."""
        with RecordProducer(self._settings) as producer:
            for rating in ("True", "False"):
                producer.send_evidence("ruling", FactCheck(id="ruling", claim=self.RULED, rating=rating))
            producer.send_evidence("berlin-wall", None)
        self._send_fragment("Prices rose by 9 percent in 2022. Unemployment in Spain fell")
        self._wait_for_verdict("Prices rose by 9 percent in 2022.")

    def assert_state_kept(self):
        """Leaves the next half sentence behind, so it can be called again."""
        self._round += 1
        self._send_fragment(f"to {self._round} percent in 2023. Unemployment in Spain fell")
        self._wait_for_verdict(f"Unemployment in Spain fell to {self._round} percent in 2023.")
        for text, expected in ((self.RULED, ("refuted", "fact_check")), (self.DELETED, ("not_enough_info", "store"))):
            post = Post(id=f"{text}-{self._round}", text=text)
            produce_values(self._settings, self._settings.posts_topic, [to_json(post)])
            verdict = self._wait_for_verdict(post.id, "source_id")
            assert (verdict["label"], verdict["basis"]) == expected

    def _send_fragment(self, text):
        fragment = {"id": f"fragment-{self._round}", "speech_id": "address", "seq": self._round, "text": text}
        produce_values(self._settings, self._settings.speeches_topic, [to_json(fragment)], key=b"address")

    def _wait_for_verdict(self, value, field="text"):
        def find_verdict():
            return next(
                (verdict for verdict in self._verdicts.read_records().values() if verdict[field] == value), None
            )

        return wait_until(find_verdict, 150)
