"""Send one feed through Python, the command line and Apache Kafka. Time each, and fail unless all three agree."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.service import Service, run_service
from claimwatch import Pipeline, Post, to_json
from claimwatch.readers.files import raise_on_rejected, read_posts
from streams.kafka.producer import RecordProducer


def run_python(posts: Sequence[Post], evidence: Path) -> list[bytes]:
    return [to_json(record) for record in Pipeline(evidence=evidence).check(posts)]


def run_command_line(paths: Sequence[str], evidence: Path) -> list[bytes]:
    command = [str(Path(sys.executable).with_name("claimwatch")), "check", *paths, "--evidence", str(evidence)]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()


def run_kafka(posts: Sequence[Post], service: Service) -> list[bytes]:
    with RecordProducer(service.settings) as producer:
        for post in posts:
            producer.send_post(post)
    service.wait_until_drained(len(posts))
    return service.read_values(service.settings.verdicts_topic) + service.read_values(service.settings.reports_topic)


def check_accounting(service: Service, input_count: int, output_count: int) -> bool:
    """Print the workers' counters, and return whether they account for every input and output record."""
    is_complete = True
    for role, expected_count in (
        ("triage", input_count),
        ("verify", len(service.read_values(service.settings.claims_topic))),
    ):
        counts = {
            name: round(service.read_metric(role, f"claimwatch_records_{name}_total"))
            for name in ("in", "processed", "skipped", "dead")
        }
        print(f"{role:14} {', '.join(f'{name} {count:,}' for name, count in counts.items())}")
        is_complete &= expected_count == counts["in"] == counts["processed"] + counts["skipped"] + counts["dead"]
    published_count = sum(service.read_metric("verify", f"claimwatch_{name}_total") for name in ("verdicts", "reports"))
    return is_complete and published_count == output_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--evidence", type=Path, required=True)
    options = parser.parse_args()
    posts = [post for path in options.files for post in raise_on_rejected(read_posts(path)) if post]
    outputs = {}
    with run_service(evidence=options.evidence) as service:
        interfaces: dict[str, Callable[[], list[bytes]]] = {
            "Kafka": lambda: run_kafka(posts, service),
            "check": lambda: run_command_line(options.files, options.evidence),
            "Python": lambda: run_python(posts, options.evidence),
        }
        for name, run_interface in interfaces.items():
            start_time = time.perf_counter()
            outputs[name] = sorted(run_interface())
            print(f"{name:14} {time.perf_counter() - start_time:7.1f} s", flush=True)
        is_accounted = check_accounting(service, len(posts), len(outputs["Kafka"]))
    is_equal = outputs["Kafka"] == outputs["check"] == outputs["Python"]
    agreement = "the same" if is_equal else "DIFFERENT"
    print(f"{len(posts):,} records gave {len(outputs['check']):,} results, {agreement} in all three.")
    print(f"The metrics {'account' if is_accounted else 'DO NOT account'} for every record.")
    sys.exit(not (is_equal and is_accounted))


if __name__ == "__main__":
    main()
