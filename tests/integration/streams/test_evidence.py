import json

from service_clients import TopicReader, produce_values, stop_service, wait_until

DAM, WALL = "The Westmoor dam opened in 1962.", "The Berlin Wall fell in 1989."


def test_live_evidence_revises_the_verdicts_that_it_changes_and_no_others(settings, start_service, run_cli):
    def add_evidence(record):
        run_cli("evidence", "add", "-", "--live", stdin=json.dumps(record).encode())

    def read_next_verdicts(count):
        records = []
        wait_until(lambda: records.extend(verdicts.poll_values()) or len(records) >= count)
        return sorted((record["claim"], record["label"], record["basis"], record["revision"]) for record in records)

    run_cli("send", "--text", DAM, "--text", DAM, "--text", WALL)
    verdicts, service = TopicReader(settings, settings.verdicts_topic), start_service(roles=["triage", "verify"])
    dead_letters = TopicReader(settings, settings.dead_letters_topic)
    assert read_next_verdicts(3) == [(WALL, "supported", "store", 0), *[(DAM, "not_enough_info", "store", 0)] * 2]

    add_evidence({"id": "dam", "title": "Westmoor dam", "text": "The Westmoor dam opened in 1975."})
    assert read_next_verdicts(2) == [(DAM, "refuted", "store", 1)] * 2
    produce_values(settings, settings.evidence_topic, [b"{broken"])
    add_evidence({"id": "ruling", "claim": DAM, "rating": "True"})
    assert read_next_verdicts(2) == [(DAM, "supported", "fact_check", 3)] * 2
    assert [letter["topic"] for letter in wait_until(dead_letters.poll_values)] == [settings.evidence_topic]

    # A worker that was down during an update finds the verdicts that missed it. The tombstone deletes a stored page.
    stop_service(service)
    run_cli("evidence", "remove", "ruling", "--live")
    produce_values(settings, settings.evidence_topic, [None], key=b"berlin-wall")
    service = start_service(roles=["verify"])
    assert read_next_verdicts(3) == [(WALL, "not_enough_info", "store", 5), *[(DAM, "refuted", "store", 5)] * 2]
    assert not verdicts.poll_values()

    # A revision that is too large to send becomes a dead letter, and the worker goes on.
    text = "The dam opened in 1962. It opened in May 1962."
    add_evidence({"id": "dam", "title": "Westmoor dam", "text": text, "url": "u" * 600_000})
    wait_until(
        lambda: [letter["reason"] for letter in dead_letters.read_records().values()].count("output_too_large") == 2
    )
    stop_service(service)
