"""A long record must not hold up the short ones behind it. The long records here hang until the test resumes them."""

import os
import signal

import pytest
from delivery import DeliveryCheck, generate_posts
from service_clients import TopicReader, list_worker_pids, produce_values, wait_until

from claimwatch import Post, to_json
from streams.kafka.admin import create_topics

HANGING_SENTENCE = "The Titanic sank near Hang Island in 1950."


@pytest.mark.parametrize("role", ["triage", "verify"])
def test_short_posts_overtake_a_long_one_and_a_kill_does_not_commit_past_it(
    settings, start_service, pipeline, fault_environment, tmp_path, role
):
    other_role = "verify" if role == "triage" else "triage"
    delivery = DeliveryCheck(settings, pipeline)
    # For verify, each claim's message is short, and only the number of claims makes the post long.
    sentences = [HANGING_SENTENCE, *(f"The Titanic sank in {year}." for year in range(1900, 1920))]
    long_post = Post(id="long", text=" ".join(sentences + ["Good morning!"] * (800 if role == "triage" else 0)))
    produce_values(settings, settings.posts_topic, [to_json(long_post)], partition=0)
    service = start_service(roles=[role], env=fault_environment)
    start_service(roles=[other_role])
    wait_until((tmp_path / f"hanging-{role}").exists)

    delivery.send_posts(generate_posts(40), partition=0)
    wait_until(lambda: delivery.expected.keys() <= delivery.verdicts.read_records().keys())
    assert HANGING_SENTENCE not in {verdict["text"] for verdict in delivery.verdicts.records.values()}

    os.kill(*list_worker_pids(service), signal.SIGKILL)
    (tmp_path / f"resume-{role}").touch()
    delivery.expect_verdicts([long_post])
    delivery.assert_delivered()


def test_fragments_wait_for_a_long_fragment_of_their_own_speech_only(
    settings, start_service, fault_environment, tmp_path
):
    create_topics(settings)
    fragments = [
        ("address", "Unemployment in Spain"),
        ("address", f"rose by 2 percent in 2020. {HANGING_SENTENCE} {'Good morning! ' * 800}Prices in Italy"),
        ("address", "rose by 9 percent in 2022."),
        ("debate", "Wages in France rose by 3 percent in 2021."),
    ]
    values = [to_json({"id": index, "speech_id": name, "text": text}) for index, (name, text) in enumerate(fragments)]
    produce_values(settings, settings.speeches_topic, values, partition=0)
    start_service("--pause-seconds", 1, roles=["triage"], env=fault_environment)
    claims, sentences = TopicReader(settings, settings.claims_topic), []

    def read_sentences():
        sentences.extend(claim["text"] for claim in claims.poll_values())
        return sentences

    assert wait_until(read_sentences) == ["Wages in France rose by 3 percent in 2021."]
    (tmp_path / "resume-triage").touch()
    wait_until(lambda: len(read_sentences()) >= 4)
    assert set(sentences[1:]) == {
        "Unemployment in Spain rose by 2 percent in 2020.",
        HANGING_SENTENCE,
        "Prices in Italy rose by 9 percent in 2022.",
    }
