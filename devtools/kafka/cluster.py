"""A KRaft cluster on loopback. Each node is a broker and a controller, and can be restarted with its data."""

import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from devtools.kafka.java import KafkaSetupError, build_java_command

HOST = "127.0.0.1"
CLUSTER_ID = "Y2xhaW13YXRjaC1rYWZrYQ"
START_TIMEOUT_SECONDS = 180
STOP_TIMEOUT_SECONDS = 30


class KafkaNode:
    """One server process. `properties` is its whole configuration, and `directory` holds its data and its log."""

    def __init__(self, directory: Path, port: int, properties: Mapping[str, object]) -> None:
        self.port, self.log_path = port, directory / "server.log"
        self._data_directory, self._properties_path = directory / "data", directory / "server.properties"
        self._process: subprocess.Popen[bytes] | None = None
        directory.mkdir(parents=True, exist_ok=True)
        lines = (f"{name}={value}\n" for name, value in {**properties, "log.dirs": self._data_directory}.items())
        self._properties_path.write_text("".join(lines))

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        """Start the process, and format its storage first if it is new. `wait_until_ready` waits for it."""
        with self.log_path.open("ab") as log_file:
            if not (self._data_directory / "meta.properties").exists():
                arguments = "format", "--cluster-id", CLUSTER_ID, "--config", self._properties_path
                command = build_java_command("kafka.tools.StorageTool", *arguments)
                subprocess.run(command, stdout=log_file, stderr=log_file)
            command = build_java_command("kafka.Kafka", self._properties_path, log_level="warn")
            self._process = subprocess.Popen(command, stdout=log_file, stderr=log_file)

    def wait_until_ready(self) -> None:
        """Wait for the client port. A broker opens it once it has registered with the controller and is unfenced."""
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while self.is_running and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection((HOST, self.port)):
                return
            time.sleep(0.1)
        raise KafkaSetupError(f"Kafka did not start on port {self.port}:\n{self.log_path.read_text()[-2000:]}")

    def stop(self) -> None:
        """Shut down cleanly, which moves this node's leaderships to the other nodes first."""
        if self._process:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(STOP_TIMEOUT_SECONDS)
        self.kill()

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


class KafkaCluster:
    """Starts its nodes on entry, and kills them on exit.

    `ports` has a client port and a controller port for each node. `extra_listeners` maps a security protocol to a
    port, for a cluster of one node. `overrides` are further broker properties.
    """

    def __init__(
        self,
        directory: Path,
        ports: Sequence[tuple[int, int]],
        overrides: Mapping[str, object] = {},
        extra_listeners: Mapping[str, int] = {},
    ) -> None:
        self.address = ",".join(f"{HOST}:{client_port}" for client_port, _ in ports)
        voters = ",".join(f"{node_id}@{HOST}:{controller_port}" for node_id, (_, controller_port) in enumerate(ports))
        self.nodes = []
        for node_id, (client_port, controller_port) in enumerate(ports):
            listeners = {"PLAINTEXT": client_port, **extra_listeners, "CONTROLLER": controller_port}
            properties = {
                "node.id": node_id,
                "process.roles": "broker,controller",
                "controller.quorum.voters": voters,
                "controller.listener.names": "CONTROLLER",
                "listeners": ",".join(f"{name}://{HOST}:{port}" for name, port in listeners.items()),
                "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL",
                "offsets.topic.replication.factor": len(ports),
                "offsets.topic.num.partitions": 3,
                "transaction.state.log.replication.factor": len(ports),
                "transaction.state.log.num.partitions": 1,
                "transaction.state.log.min.isr": len(ports) // 2 + 1,
                "min.insync.replicas": len(ports) // 2 + 1,
                "group.initial.rebalance.delay.ms": 0,
                "log.cleaner.dedupe.buffer.size": 16 * 2**20,
            }
            self.nodes.append(KafkaNode(directory / f"node-{node_id}", client_port, {**properties, **overrides}))

    def __enter__(self) -> Self:
        try:
            for node in self.nodes:
                node.start()
            for node in self.nodes:
                node.wait_until_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for node in self.nodes:
            node.kill()


def find_free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        port: int = server.getsockname()[1]
        return port
