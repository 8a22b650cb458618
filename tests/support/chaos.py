"""Injects a seeded sequence of worker and broker faults, each while records are in flight."""

import os
import random
import signal
import time
from collections import Counter
from contextlib import suppress

from service_clients import (
    TopicReader,
    allocate_ports,
    describe_partitions,
    list_worker_pids,
    read_metric,
    stop_service,
    wait_until,
    wait_until_ready,
)

from streams.kafka.topics import ROLE_NAMES


class ChaosRun:
    """Runs one service for each role on a three-node `cluster`."""

    def __init__(self, cluster, settings, start_service):
        self._cluster, self._settings, self._start_service = cluster, settings, start_service
        self._random, self.fault_counts = random.Random(0), Counter()
        self._ports = {role: settings.port + index for index, role in enumerate(ROLE_NAMES)}
        self._services = {role: start_service("--alert-unchecked", 10**6, roles=[role]) for role in ROLE_NAMES}
        self._faults = [
            ("kill triage", lambda send: self._kill_worker(send, "triage")),
            ("kill verify", lambda send: self._kill_worker(send, "verify")),
            ("freeze", self._freeze_worker),
            ("rebalance", self._rebalance_group),
            ("kill broker", lambda send: self._restart_leader(send, is_clean=False)),
            ("leader change", lambda send: self._restart_leader(send, is_clean=True)),
            ("kill monitor", lambda send: self._kill_worker(send, "monitor")),
        ]

    def inject_next_fault(self, send_posts):
        """Wait until the service has recovered, call `send_posts`, and inject a fault while it processes them."""
        name, inject_fault = self._faults[self.fault_counts.total() % len(self._faults)]
        wait_until_ready(*self._ports.values())
        inject_fault(send_posts)
        self.fault_counts[name] += 1
        print(f"fault {self.fault_counts.total()}: {name}", flush=True)

    def assert_monitor_complete(self, verdict_count):
        """Assert that the monitor holds every verdict, and has raised no alert twice."""
        wait_until(lambda: read_metric(self._ports["monitor"], "window_verdicts") == verdict_count, 300)
        alerts = TopicReader(self._settings, self._settings.alerts_topic)
        for _ in range(10):
            alerts.read_records()
        assert (
            len({alert["claim"] for alert in alerts.records.values()}) == len(alerts.records) + alerts.duplicate_count
        )

    def _send_and_wait_for_work(self, send_posts, role):
        records_before = read_metric(self._ports[role], "records_in_total")
        send_posts()
        with suppress(AssertionError):  # the role before it may still be recovering
            wait_until(lambda: read_metric(self._ports[role], "records_in_total") > records_before, 10)
        time.sleep(self._random.random() / 10)

    def _get_worker_pid(self, role):
        return wait_until(lambda: list_worker_pids(self._services[role]))[0]

    def _kill_worker(self, send_posts, role):
        self._send_and_wait_for_work(send_posts, role)
        os.kill(self._get_worker_pid(role), signal.SIGKILL)

    def _freeze_worker(self, send_posts):
        """Stop a worker for longer than its session, so that it resumes as a member that the group has expelled."""
        role = self._random.choice(["triage", "verify"])
        self._send_and_wait_for_work(send_posts, role)
        os.kill(pid := self._get_worker_pid(role), signal.SIGSTOP)
        try:
            time.sleep(self._settings.session_seconds + 2)
        finally:
            os.kill(pid, signal.SIGCONT)

    def _rebalance_group(self, send_posts):
        """Add a second worker, and remove it while both have work."""
        role, port = self._random.choice(["triage", "verify"]), allocate_ports()
        service = self._start_service("--port", port, roles=[role])
        wait_until_ready(port + ROLE_NAMES.index(role))
        self._send_and_wait_for_work(send_posts, role)
        stop_service(service)

    def _restart_leader(self, send_posts, *, is_clean):
        """Stop the leader of a claims partition, and start it again once every partition has another leader."""
        wait_until(
            lambda: all(len(partition["isr_nodes"]) == 3 for partition in describe_partitions(self._settings)), 180
        )
        claims_partitions = describe_partitions(self._settings, self._settings.claims_topic)
        node_id = self._random.choice(claims_partitions)["leader_id"]
        node = self._cluster.nodes[node_id]
        self._send_and_wait_for_work(send_posts, "triage")
        node.stop() if is_clean else node.kill()
        wait_until(
            lambda: all(
                partition["leader_id"] not in (node_id, -1) for partition in describe_partitions(self._settings)
            )
        )
        node.start()
        node.wait_until_ready()
