"""The whole service on Apache Kafka, for the benchmarks that feed it and read its outputs."""

import os
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import orjson
from prometheus_client.parser import text_string_to_metric_families

from claimwatch import Settings
from devtools.kafka.cluster import HOST, KafkaCluster, find_free_port
from streams.kafka.admin import create_topics
from streams.kafka.consumer import create_assigned_consumer, read_to_end
from streams.kafka.topics import ROLE_NAMES, get_topic_names
from streams.service.demo import find_free_ports
from streams.service.supervisor import Supervisor


@dataclass(frozen=True)
class Service:
    settings: Settings
    supervisor: Supervisor

    def read_metric(self, role: str, name: str) -> float:
        """Return the sum of the samples called `name`, or 0 while the worker is down."""
        families = text_string_to_metric_families((self._fetch_path(role, "metrics") or b"").decode())
        return sum(sample.value for family in families for sample in family.samples if sample.name == name)

    def read_megabytes(self, role: str) -> int:
        return round(self.read_metric(role, "process_resident_memory_bytes") / 1e6)

    def fetch_view(self, view: str) -> Any:
        return orjson.loads(self._fetch_path("monitor", f"api/{view}") or b"")

    def is_ready(self, role: str) -> bool:
        return self._fetch_path(role, "readyz") is not None

    def read_values(self, topic: str) -> list[bytes]:
        with closing(create_assigned_consumer(self.settings, [topic])) as consumer:
            return [message.value or b"" for message in read_to_end(consumer)]

    def wait_until_drained(self, sent_count: int, wait: Callable[[], object] = lambda: time.sleep(1)) -> list[bytes]:
        """Wait until triage has finished `sent_count` records, and verify their jobs. Return those jobs."""
        self._wait_for_count("triage", sent_count, wait)
        jobs = self.read_values(self.settings.claims_topic)
        self._wait_for_count("verify", len(jobs), wait)
        return jobs

    def _wait_for_count(self, role: str, expected_count: int, wait: Callable[[], object]) -> None:
        finished_count, last_progress_time = 0, time.monotonic()
        while finished_count < expected_count:
            wait()
            if (count := round(self.read_metric(role, "claimwatch_records_in_total"))) > finished_count:
                finished_count, last_progress_time = count, time.monotonic()
            elif time.monotonic() - last_progress_time > self.settings.stall_seconds:
                raise TimeoutError(f"The {role} role stalled at {finished_count} of {expected_count} records.")

    def _fetch_path(self, role: str, path: str) -> bytes | None:
        self.supervisor.restart_exited_workers()
        url = f"http://{HOST}:{self.settings.port + ROLE_NAMES.index(role)}/{path}"
        with suppress(OSError), urlopen(url, timeout=20) as response:
            return bytes(response.read())
        return None


@contextmanager
def run_service(roles: Sequence[str] = ROLE_NAMES, **overrides: Any) -> Iterator[Service]:
    """Run `roles` on topics of their own, on a new one-node Kafka unless CLAIMWATCH_BROKER names another broker."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does
    prefix = f"benchmark-{uuid.uuid4().hex[:8]}"
    topics = {f"{name.replace('-', '_')}_topic": f"{prefix}.{name}" for name in get_topic_names(Settings.load())}
    with ExitStack() as stack:
        if not (broker := Settings.load().broker):
            directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            broker = stack.enter_context(KafkaCluster(directory, [(find_free_port(), find_free_port())])).address
        settings = Settings.load(**topics | overrides, broker=broker, group=prefix, port=find_free_ports(HOST, 20_000))
        create_topics(settings)
        service = Service(settings, stack.enter_context(Supervisor(settings, roles)))
        while not all(map(service.is_ready, roles)):
            time.sleep(0.2)
        yield service
