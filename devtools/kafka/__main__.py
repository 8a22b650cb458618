"""Run a one-node Apache Kafka on loopback until Ctrl-C. Its topics are kept for the next run on the same port."""

import argparse
import signal
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

from devtools.kafka.cluster import HOST, KafkaCluster, find_free_port
from devtools.kafka.java import KafkaSetupError, download_jars


def run_broker(port: int, directory: Path) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise KafkaSetupError(f"Cannot listen on {HOST}:{port}: {error.strerror}. Set another KAFKA_PORT.") from None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with KafkaCluster(directory, [(port, find_free_port())]) as cluster:
        (node,) = cluster.nodes
        print(f"Apache Kafka is ready at {cluster.address}. Ctrl-C stops it.")
        print(f"Data and log: {node.log_path.parent}\nJars: {download_jars()}", flush=True)
        with suppress(KeyboardInterrupt):
            while node.is_running:
                time.sleep(0.5)
            raise KafkaSetupError(f"Kafka exited. See {node.log_path}.")
        node.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=9092)
    options = parser.parse_args()
    try:
        run_broker(options.port, Path(f"runs/kafka-{options.port}").resolve())
    except KafkaSetupError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
