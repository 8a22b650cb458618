"""Real workers on Apache Kafka, under faults of the workers. Each test counts by id what was lost."""

import json
import resource
import shutil
import signal
import subprocess

import pytest
from delivery import DeliveryCheck, generate_posts
from service_clients import (
    allocate_ports,
    get_status,
    list_worker_pids,
    produce_posts,
    produce_values,
    read_metric,
    stop_service,
    wait_until,
    wait_until_ready,
)

from claimwatch import Post, to_json

WORKER_ROLES = "triage", "verify"


def test_workers_that_join_and_leave_lose_nothing_and_sigterm_commits(settings, start_service, pipeline):
    delivery, second_port = DeliveryCheck(settings, pipeline), allocate_ports()
    first = start_service(roles=WORKER_ROLES)
    delivery.send_posts(generate_posts(400))
    wait_until(delivery.verdicts.read_records)
    second = start_service("--port", second_port, roles=WORKER_ROLES)
    wait_until_ready(second_port, second_port + 1)
    delivery.send_posts(generate_posts(800, "later"))
    wait_until(lambda: read_metric(second_port + 1, "records_in_total"))
    stop_service(first)

    delivery.send_posts(generate_posts(2400, "last")[800:])
    wait_until(lambda: any("last" in verdict["source_id"] for verdict in delivery.verdicts.read_records().values()))
    stop_service(second)
    start_service(roles=WORKER_ROLES)
    delivery.assert_delivered()
    assert delivery.verdicts.duplicate_count == 0


def test_records_that_faust_drops_are_fetched_again(settings, start_service, pipeline, fault_environment, tmp_path):
    delivery = DeliveryCheck(settings, pipeline)
    delivery.send_posts(generate_posts(400), partition=0)
    delivery.send_posts(generate_posts(1, "last-record"), partition=1)
    service = start_service(roles=["triage"], env=fault_environment | {"FAUST_FAULT": "drop_fetched_records"})
    start_service(roles=["verify"])
    worker_pids = wait_until(lambda: list_worker_pids(service))
    delivery.assert_delivered()
    assert (tmp_path / "drop_fetched_records").exists()
    assert (list_worker_pids(service), delivery.verdicts.duplicate_count) == (worker_pids, 0)


def test_record_that_crashes_a_worker_becomes_a_dead_letter_and_can_be_replayed(
    settings, start_service, pipeline, fault_environment, run_cli, tmp_path
):
    delivery = DeliveryCheck(settings, pipeline, revision=1)
    poison_posts = [Post(id=word, text=f"The {word} Bridge collapsed in 1950.") for word in ("Segfault", "Panic")]
    (tmp_path / "outage").touch()
    delivery.send_posts(generate_posts(40))
    produce_values(settings, settings.posts_topic, map(to_json, poison_posts))
    delivery.send_posts(generate_posts(40, "later"))
    # One post is too large to read. The other's verdict would cite this URL twice, and be too large to send.
    text = "The dam opened in 1961. It opened in May 1961."
    document = {"id": "dam", "title": "Westmoor dam", "text": text, "url": "u" * 600_000}
    run_cli("evidence", "add", "-", "--live", stdin=to_json(document))
    large_posts = [
        Post(id="large", text="Hello.", url="u" * 700_000),
        Post(id="dam", text="The Westmoor dam opened in 1961."),
    ]
    produce_values(settings, settings.posts_topic, map(to_json, large_posts))
    service = start_service(roles=WORKER_ROLES, env=fault_environment)
    delivery.assert_delivered(dead_letter_count=4)
    assert not (tmp_path / "outage").exists()
    letters = [json.loads(line) for line in run_cli("dead-letters", "list").stdout.splitlines()]
    assert sorted(letter["reason"] for letter in letters) == ["crashed", "failed", "output_too_large", "too_large"]
    stop_service(service)

    start_service(roles=WORKER_ROLES)
    assert b"Sent 4 records" in run_cli("dead-letters", "replay", "--all").stderr
    delivery.expect_verdicts(poison_posts)
    delivery.assert_delivered(dead_letter_count=6)
    # The large record was replayed whole, so its second letter has the same checksum.
    assert len({letter["sha256"] for letter in delivery.dead_letters.records.values()}) == 4


def test_record_that_kills_the_whole_service_becomes_a_dead_letter(
    settings, start_service, pipeline, fault_environment
):
    delivery = DeliveryCheck(settings, pipeline)
    delivery.send_posts(generate_posts(20))
    produce_values(settings, settings.posts_topic, [to_json(Post(id="1", text="The Bomb Bridge collapsed in 1950."))])
    delivery.send_posts(generate_posts(20, "later"))
    for _ in range(3):
        assert start_service(roles=["triage"], env=fault_environment).wait(90) == -signal.SIGKILL
    start_service(roles=WORKER_ROLES, env=fault_environment)
    delivery.assert_delivered(dead_letter_count=1)
    assert [letter["reason"] for letter in delivery.dead_letters.records.values()] == ["crashed"]


@pytest.mark.parametrize(
    ("word", "variables"),
    [("Hang", {}), ("Tay", {"FAUST_FAULT": "refuse_group_join"})],
    ids=["hangs in a batch", "never joins its group"],
)
def test_stalled_worker_fails_livez_and_is_replaced(settings, start_service, fault_environment, word, variables):
    produce_posts(settings, [to_json(Post(id="1", text=f"The {word} Bridge collapsed in 1950."))])
    service = start_service("--stall-seconds", 6, roles=["triage"], env=fault_environment | variables)
    wait_until(lambda: get_status(settings.port, "/livez") == 503)
    stalled_pids = list_worker_pids(service)
    wait_until(lambda: list_worker_pids(service) not in ([], stalled_pids))


def assert_service_exits_with(service, expected_text):
    stderr = service.communicate(timeout=120)[1].decode()
    assert (service.returncode, expected_text in stderr, "Traceback" in stderr) == (1, True, False), stderr
    assert "Restarting" not in stderr


def test_missing_store_stops_the_service_and_consumes_nothing(settings, start_service, pipeline, tmp_path):
    delivery = DeliveryCheck(settings, pipeline)
    delivery.send_posts(generate_posts(1))
    service = start_service("--evidence", tmp_path / "missing", roles=WORKER_ROLES, stderr=subprocess.PIPE)
    assert_service_exits_with(service, "claimwatch evidence add")
    start_service(roles=["verify"])
    delivery.assert_delivered()


def test_damaged_store_stops_the_service_with_the_cause(start_service, sample_store, tmp_path):
    shutil.copytree(sample_store, tmp_path / "store")
    (tmp_path / "store" / "store.json").write_bytes(b"")
    service = start_service("--evidence", tmp_path / "store", roles=["verify"], stderr=subprocess.PIPE)
    assert_service_exits_with(service, "damaged")


def test_damaged_model_cache_stops_the_service_with_the_cause(settings, start_service, tmp_path):
    for graph_directory in settings.cache.glob("triage-*/"):
        shutil.copytree(graph_directory, copy := tmp_path / "cache" / graph_directory.name)
        (copy / "model.onnx").write_bytes(b"")
    service = start_service("--cache", tmp_path / "cache", roles=["triage"], stderr=subprocess.PIPE)
    assert_service_exits_with(service, "damaged")


@pytest.mark.parametrize("free_bytes", [0, 10], ids=["at start", "at the first batch"])
def test_full_state_disk_stops_the_service_with_the_cause(settings, start_service, free_bytes):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (free_bytes, free_bytes))

    produce_posts(settings, map(to_json, generate_posts(1)))
    service = start_service(roles=["triage"], stderr=subprocess.PIPE, preexec_fn=limit_file_size)
    assert_service_exits_with(service, "with free space, or pass another --state")
