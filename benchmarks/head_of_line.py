"""The time from a short post to its verdict through Apache Kafka, while the service processes one long record."""

import argparse
import statistics
import tempfile
import time
from contextlib import closing
from itertools import count

import orjson

from benchmarks.long_records import SHAPES
from benchmarks.service import Service, run_service
from claimwatch import Pipeline, Post, sample
from claimwatch.importers.files import read_evidence
from claimwatch.readers.files import raise_on_rejected
from streams.kafka.consumer import create_assigned_consumer, poll_messages
from streams.kafka.producer import RecordProducer

POST_INTERVAL_SECONDS = 0.5
MIN_POST_COUNT = 10
_years = count(1000)


def measure_latencies(service: Service, long_record: Post | None) -> list[float]:
    """Send `long_record`, then one short post at a time until both roles are idle. Return each post's seconds."""
    settings, latencies = service.settings, list[float]()
    with (
        closing(create_assigned_consumer(settings, [settings.verdicts_topic])) as consumer,
        RecordProducer(settings) as producer,
    ):
        if long_record:
            producer.send_post(long_record)
            producer.flush()
        while len(latencies) < MIN_POST_COUNT or _has_lag(service):
            # Each claim is new and has evidence, so it passes through every model.
            post = Post(id=str(year := next(_years)), text=f"The Titanic sank in {year}.")
            start_time = time.monotonic()
            producer.send_post(post)
            while all(
                orjson.loads(message.value or b"")["source_id"] != post.id for message in poll_messages(consumer)
            ):
                service.supervisor.restart_exited_workers()
            latencies.append(time.monotonic() - start_time)
            time.sleep(POST_INTERVAL_SECONDS)
    return latencies


def _has_lag(service: Service) -> bool:
    return any(service.read_metric(role, "claimwatch_lag_records") for role in ("triage", "verify"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", default=["post", "speech", "text-source"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as store_directory:
        Pipeline(evidence=store_directory).evidence.add(raise_on_rejected(read_evidence(sample.EVIDENCE_PATH)))
        # With one partition, every short post is behind the long record.
        with run_service(evidence=store_directory, partitions=1, metrics_seconds=0.5) as service:
            print(f"{'long record':20} {'posts':>6} {'median s':>9} {'maximum s':>10} {'total s':>8}")
            for shape in ("none", *options.shapes):
                start_time = time.monotonic()
                latencies = measure_latencies(service, None if shape == "none" else SHAPES[shape](1.0))
                summary = f"{len(latencies):6} {statistics.median(latencies):9.2f} {max(latencies):10.2f}"
                print(f"{shape:20} {summary} {time.monotonic() - start_time:8.0f}", flush=True)


if __name__ == "__main__":
    main()
