"""Apache Kafka and the service as fixtures. A test that needs a broker gets the marker `kafka`."""

import logging
import os
import shutil
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest
from secure_kafka import build_security_properties, write_certificates
from service_clients import allocate_ports

from claimwatch import Settings
from devtools.kafka.cluster import KafkaCluster
from streams.kafka.topics import get_topic_names

logging.getLogger("kafka").setLevel(logging.CRITICAL)  # it logs every retry, which hides the cause of a failed test

# Kafka applies retention and compaction every few minutes by default.
FAST_CLEANUP = {"log.retention.check.interval.ms": 500, "log.initial.task.delay.ms": 0, "log.cleaner.backoff.ms": 300}
# A killed broker's partitions get new leaders after this time.
FAST_FAILOVER = {"broker.session.timeout.ms": 5000, "broker.heartbeat.interval.ms": 500}


@dataclass(frozen=True)
class SharedBroker:
    address: str
    ssl_address: str
    sasl_address: str
    certificate_directory: Path


def pytest_collection_modifyitems(items):
    for item in items:
        if "require_java" in item.fixturenames:
            item.add_marker(pytest.mark.kafka)


@pytest.fixture(scope="session")
def find_executable():
    """Return a program's path. Without it the test is skipped, except under .ci/run, which installs them all."""

    def find_path(*names):
        if not (path := next(filter(None, map(shutil.which, names)), None)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
        return path

    return find_path


@pytest.fixture(scope="session")
def require_java():
    if not (shutil.which("java") and shutil.which("mvn")):
        pytest.fail("These tests need Java 17 or later, and Maven. `make test` leaves them out.", pytrace=False)


@pytest.fixture(scope="session")
def shared_broker(require_java, tmp_path_factory):
    """One node with plaintext, TLS and SASL listeners, for the tests that do not stop it."""
    directory, port = tmp_path_factory.mktemp("kafka"), allocate_ports()
    write_certificates(directory)
    properties = FAST_CLEANUP | build_security_properties(directory)
    with KafkaCluster(directory, [(port, port + 1)], properties, {"SSL": port + 2, "SASL_SSL": port + 3}) as cluster:
        yield SharedBroker(cluster.address, f"127.0.0.1:{port + 2}", f"127.0.0.1:{port + 3}", directory)


@pytest.fixture
def own_cluster(require_java, request, tmp_path):
    """A cluster that the test may stop. Its `cluster_size` marker gives the number of nodes."""
    (node_count,) = request.node.get_closest_marker("cluster_size").args
    ports = [(port, port + 1) for port in (allocate_ports() for _ in range(node_count))]
    with KafkaCluster(tmp_path / "kafka", ports, FAST_FAILOVER) as cluster:
        yield cluster


@pytest.fixture
def settings(require_java, request, sample_store, monkeypatch, tmp_path):
    """Settings for a service with its own topics. The commands that the test runs read them from the environment."""
    broker = request.getfixturevalue("own_cluster" if "own_cluster" in request.fixturenames else "shared_broker")
    prefix = f"test-{uuid.uuid4().hex[:8]}"
    values = {
        "broker": broker.address,
        "group": prefix,
        "evidence": sample_store,
        "state": tmp_path / "state",
        "port": allocate_ports(),
        "session_seconds": 6,
        **{f"{name.replace('-', '_')}_topic": f"{prefix}.{name}" for name in get_topic_names(Settings())},
    }
    for name, value in values.items():
        monkeypatch.setenv(f"CLAIMWATCH_{name.upper()}", str(value))
    return Settings()


@pytest.fixture
def start_service(executable, settings):
    """Start `claimwatch serve` for `roles` (default: all), and kill what is left of it after the test."""
    processes = []

    def start_process(*arguments, roles=(), **options):
        flags = [*(flag for role in roles for flag in ("--role", role)), *map(str, arguments)]
        processes.append(subprocess.Popen([executable, "serve", *flags], **options))
        return processes[-1]

    yield start_process
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def fault_environment(settings, tmp_path):
    """An environment in which workers fail on certain words. See tests/support/faulty/."""
    module_directory = Path(__file__).parents[2] / "support" / "faulty"
    return os.environ | {"PYTHONPATH": str(module_directory), "FAULT_DIRECTORY": str(tmp_path)}
