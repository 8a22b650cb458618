import base64
import hashlib
import json
import re
import socket
import subprocess
import sys
from pathlib import Path

from confluent_kafka import Producer
from service_clients import (
    TopicReader,
    get_status,
    produce_posts,
    read_metric,
    stop_service,
    wait_until,
    wait_until_ready,
)

from claimwatch import Post, sample, to_json
from devtools.kafka.java import build_java_command
from streams.kafka.admin import create_topics

ROOT = Path(__file__).parents[3]
OVERSIZED_VALUE = json.dumps({"id": "big", "text": "word " * 180_000}).encode()
REASONS_BY_VALUE = {
    b'{"id": "broken", "text": ': "not_json",
    None: "empty",
    b"null": "empty",
    b"\xff\xfe": "not_json",
    OVERSIZED_VALUE: "too_large",
}


def read_topic_lines(run_cli, topic):
    return run_cli("tail", topic, "--idle", 3).stdout.splitlines()


def test_bad_records_become_dead_letters_and_the_others_get_verdicts(settings, start_service):
    good_values = [to_json(Post(id=str(year), text=f"The Titanic sank in {year}.")) for year in range(1500, 1505)]
    produce_posts(settings, [value for pair in zip(REASONS_BY_VALUE, good_values, strict=True) for value in pair])
    verdicts = TopicReader(settings, settings.verdicts_topic)
    dead_letters = TopicReader(settings, settings.dead_letters_topic)
    start_service(roles=["triage", "verify"])
    wait_until(lambda: len(verdicts.read_records()) == len(dead_letters.read_records()) == len(REASONS_BY_VALUE))
    letters = {letter["sha256"]: letter for letter in dead_letters.records.values()}
    for value, reason in REASONS_BY_VALUE.items():
        letter = letters[value and hashlib.sha256(value).hexdigest()]
        stored_value = letter["value_base64"] and base64.b64decode(letter["value_base64"])
        assert (letter["reason"], letter["topic"], letter["size"]) == (reason, settings.posts_topic, len(value or b""))
        is_truncated = value is OVERSIZED_VALUE
        assert (stored_value, letter["truncated"]) == (value[:4096] if is_truncated else value, is_truncated)


def test_workers_of_one_role_share_its_partitions_and_have_their_own_ports(settings, start_service, run_cli):
    start_service("--workers", 2, roles=["triage"])
    ports, post_ids = (settings.port, settings.port + 3), []

    def send_until_both_have_worked():
        posts = [Post(id=str(len(post_ids) + i), text=f"The Titanic sank in {1500 + i}.") for i in range(12)]
        post_ids.extend(post.id for post in posts)
        produce_posts(settings, map(to_json, posts))
        return all(read_metric(port, "records_in_total") for port in ports)

    wait_until_ready(*ports)
    wait_until(send_until_both_have_worked)
    wait_until(lambda: sum(read_metric(port, "records_processed_total") for port in ports) >= len(post_ids))
    assert {json.loads(line)["source_id"] for line in read_topic_lines(run_cli, "claims")} == set(post_ids)


def test_service_gives_the_verdicts_of_check_and_accounts_for_every_record(settings, start_service, run_cli):
    expected_lines = run_cli("check", sample.FEED_PATH).stdout.splitlines()
    record_count = len(sample.FEED_PATH.read_bytes().splitlines())
    run_cli("send", sample.FEED_PATH)
    service = start_service()
    triage_port, verify_port = settings.port, settings.port + 1
    output_counters = "verdicts_total", "reports_total"
    wait_until(lambda: sum(read_metric(verify_port, name) for name in output_counters) == len(expected_lines))
    wait_until(lambda: read_metric(triage_port, "records_in_total") == record_count)
    processed_count, skipped_count = (
        read_metric(triage_port, f"records_{end}_total") for end in ("processed", "skipped")
    )
    assert (processed_count + skipped_count, skipped_count > 0) == (record_count, True)
    assert [get_status(port, path) for port in (triage_port, verify_port) for path in ("/livez", "/readyz")] == [
        200
    ] * 4
    if sys.platform == "linux":  # this address would be in use too, if the worker listened on every interface
        socket.create_server(("127.0.0.2", triage_port)).close()

    stop_service(service)
    published_lines = read_topic_lines(run_cli, "verdicts") + read_topic_lines(run_cli, "reports")
    assert sorted(published_lines) == sorted(expected_lines)
    last_metrics = {record["role"]: record for record in map(json.loads, read_topic_lines(run_cli, "metrics"))}
    samples = (sample for sample in last_metrics["verify"]["samples"] if sample["name"] == "claimwatch_verdicts_total")
    assert sum(sample["value"] for sample in samples) == sum(b'"type":"verdict"' in line for line in expected_lines)


def test_kafkas_console_producer_and_consumer_work_with_the_service(settings, start_service):
    def run_console_tool(name, topic, *arguments, **options):
        command = build_java_command(f"org.apache.kafka.tools.{name}", "--bootstrap-server", settings.broker)
        command += ["--topic", topic, *arguments]
        return subprocess.run(command, capture_output=True, check=True, timeout=180, text=True, **options).stdout

    start_service(roles=["triage", "verify"])
    wait_until_ready(settings.port)
    lines = '{"text": "The Berlin Wall fell in 1995."}\n{"text": "The Titanic sank in 1912."}\n'
    run_console_tool("ConsoleProducer", settings.posts_topic, input=lines)
    output = run_console_tool(
        "consumer.ConsoleConsumer", settings.verdicts_topic, "--from-beginning", "--max-messages=2"
    )
    verdicts = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    assert {verdict["claim"]: verdict["label"] for verdict in verdicts} == {
        "The Berlin Wall fell in 1995.": "refuted",
        "The Titanic sank in 1912.": "supported",
    }


def test_both_clients_read_every_compression(settings, start_service, run_cli):
    create_topics(settings)
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        producer = Producer({"bootstrap.servers": settings.broker, "compression.type": codec, "log_level": 0})
        producer.produce(settings.posts_topic, json.dumps({"text": "The Titanic sank in 1912.", "url": codec * 1000}))
        assert producer.flush(60) == 0
    assert len(read_topic_lines(run_cli, "posts")) == 4
    start_service(roles=["triage"])
    wait_until(lambda: read_metric(settings.port, "records_processed_total") == 4)


def test_image_health_check_passes_only_while_a_role_is_live(start_service):
    command = [sys.executable, ROOT / "docker" / "healthcheck.py"]
    assert subprocess.run(command).returncode == 1
    start_service(roles=["monitor"])
    wait_until(lambda: subprocess.run(command).returncode == 0)


def test_documented_consumer_prints_each_wrong_statement_once(settings, start_service, run_cli):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "records.md").read_text(), re.DOTALL)
    code = code.replace("localhost:9092", settings.broker).replace("claimwatch.verdicts", settings.verdicts_topic)
    false_claim, debunk = "The Berlin Wall fell in 1995.", "It is a myth that the Titanic sank in 1950."
    for _ in range(2):
        run_cli("send", "--text", false_claim, "--text", debunk)
    start_service(roles=["triage", "verify"])
    wait_until(lambda: read_metric(settings.port + 1, "verdicts_total") == 4)
    code = code.replace('"earliest"', '"earliest", consumer_timeout_ms=8000')
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == f"{false_claim}\n"
