"""How the service's tests reach it from outside: its topics, its HTTP ports and its processes."""

import itertools
import json
import os
import socket
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import closing, suppress

from kafka import KafkaAdminClient, KafkaProducer
from kafka.errors import KafkaConnectionError
from prometheus_client.parser import text_string_to_metric_families
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from streams.kafka.admin import create_topics
from streams.kafka.connection import build_client_options
from streams.kafka.consumer import create_assigned_consumer, poll_messages

# Below the ephemeral range, where an outgoing connection could take a port before its server listens.
# Each pytest process has its own blocks.
_PROCESS_INDEX = int(os.getenv("PYTEST_XDIST_WORKER", "gw0")[2:])
_PORT_BLOCKS = itertools.cycle(
    range(22_000, 32_000, 10)[_PROCESS_INDEX :: int(os.getenv("PYTEST_XDIST_WORKER_COUNT", "1"))]
)


class TopicReader:
    """A topic's records by id. `duplicate_count` counts repeated ids, and `conflict_count` repeats that differed."""

    def __init__(self, settings, topic):
        self._consumer = create_assigned_consumer(settings, [topic])
        self.records, self.duplicate_count, self.conflict_count = {}, 0, 0

    def read_records(self):
        for record in self.poll_values():
            self.duplicate_count += record["id"] in self.records
            self.conflict_count += self.records.get(record["id"], record) != record
            self.records[record["id"]] = record
        return self.records

    def poll_values(self):
        return [json.loads(message.value) for message in poll_messages(self._consumer)]


def wait_until(condition, timeout=90):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out after {timeout} s"
        time.sleep(0.1)
    return result


def allocate_ports():
    """Return the first of ten free ports."""
    for first_port in _PORT_BLOCKS:
        with suppress(OSError):
            for port in range(first_port, first_port + 10):
                socket.create_server(("127.0.0.1", port)).close()
            return first_port
    raise AssertionError("unreachable")


def connect_admin(settings):
    return closing(KafkaAdminClient(**build_client_options(settings)))


@retry(
    retry=retry_if_exception_type(KafkaConnectionError), stop=stop_after_delay(60), wait=wait_fixed(0.5), reraise=True
)
def describe_partitions(settings, *topics):
    """Describe the partitions of `topics`, or of all. The client may first pick a broker that was just killed."""
    with connect_admin(settings) as admin:
        return [partition for topic in admin.describe_topics(list(topics) or None) for partition in topic["partitions"]]


def connect_producer(settings, **options):
    return closing(KafkaProducer(**build_client_options(settings), linger_ms=5, **options))


def produce_values(settings, topic, values, partition=None, key=None):
    """Send `values`, by default each with its index as the key."""
    with connect_producer(settings) as producer:
        keyed_values = ((key or str(index).encode(), value) for index, value in enumerate(values))
        for future in [producer.send(topic, value, key=key, partition=partition) for key, value in keyed_values]:
            future.get(120)


def produce_posts(settings, values):
    create_topics(settings)
    produce_values(settings, settings.posts_topic, values)


def request_url(url, body=None, **headers):
    """Return the status and the body, or None and "" if nothing listens."""
    named_headers = {name.replace("_", "-"): value for name, value in headers.items()}
    try:
        with urllib.request.urlopen(urllib.request.Request(url, body, named_headers), timeout=20) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, ""
    except OSError:
        return None, ""


def get_status(port, path):
    return request_url(f"http://127.0.0.1:{port}{path}")[0]


def wait_until_ready(*ports):
    wait_until(lambda: all(get_status(port, "/readyz") == 200 for port in ports), 150)


def read_metric(port, name):
    families = text_string_to_metric_families(request_url(f"http://127.0.0.1:{port}/metrics")[1])
    return sum(sample.value for family in families for sample in family.samples if sample.name == f"claimwatch_{name}")


def list_worker_pids(service):
    """Return the running workers that the `serve` process has started."""
    process = subprocess.run(["pgrep", "-P", str(service.pid), "-f", "streams.service.process"], capture_output=True)
    return [int(pid) for pid in process.stdout.split()]


def stop_service(service):
    service.terminate()
    assert service.wait(60) == 0
