"""Feeds the service at twice its capacity, reports its memory, drains it, and fails if a claim has no verdict."""

import argparse
import sys
import time
from collections.abc import Iterator
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

import orjson

from benchmarks.service import Service, run_service
from claimwatch import Post
from streams.kafka.messages import deserialize_job
from streams.kafka.producer import RecordProducer
from streams.kafka.topics import ROLE_NAMES
from training.data import TrainingRun, parse_arguments

# Limits that are reached early in the run, because memory is expected to grow until then.
MEMORY_LIMITS: dict[str, Any] = {"window_verdicts": 10_000, "recheck_claims": 5000}
TWEETS_PER_CLAIM = 4
INITIAL_POST_COUNT = 1000
REPORT_INTERVAL_MINUTES = 2


def generate_posts(run: TrainingRun) -> Iterator[Post]:
    """Return background tweets, which repeat, mixed with FEVER's claims, which do not."""
    tweets = cycle([row["text"] for row in run.read_dataset("corpora/tweets-background/posts")])
    claims = (row["claim"] for row in run.read_dataset("verification/fever/train"))
    return (Post(id=str(index), text=next(tweets if index % (TWEETS_PER_CLAIM + 1) else claims)) for index in count())


def compute_target_post_count(service: Service, verified_count: float) -> int:
    """Return twice the number of posts completed so far. This follows the capacity, which rises as the caches fill."""
    read_count = service.read_metric("triage", "claimwatch_records_in_total")
    routed_count = service.read_metric("triage", "claimwatch_records_processed_total")
    return INITIAL_POST_COUNT + round(2 * verified_count * read_count / (routed_count or 1))


def poll_progress(service: Service) -> Iterator[tuple[float, float]]:
    """Yield the elapsed seconds and the count of verified claims about once a second, and print a row periodically."""
    print(f"minute, claims verified, claims waiting, and MB of {', '.join(ROLE_NAMES)}", flush=True)
    start_time, next_report_minute = time.monotonic(), 0
    while True:
        elapsed_seconds = time.monotonic() - start_time
        verified_count = service.read_metric("verify", "claimwatch_records_in_total")
        if elapsed_seconds >= 60 * next_report_minute:
            lag = service.read_metric("verify", "claimwatch_lag_records")
            megabytes = map(service.read_megabytes, ROLE_NAMES)
            print(next_report_minute, round(verified_count), round(lag), *megabytes, flush=True)
            next_report_minute += REPORT_INTERVAL_MINUTES
        yield elapsed_seconds, verified_count
        time.sleep(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evidence", type=Path, required=True, help="a store of FEVER's pages")
    parser.add_argument("--minutes", type=float, default=30, help="the duration of the overload")
    run, options = parse_arguments(parser)
    posts = generate_posts(run)
    with (
        run_service(evidence=options.evidence, **MEMORY_LIMITS) as service,
        RecordProducer(service.settings) as producer,
    ):
        progress = poll_progress(service)
        for elapsed_seconds, verified_count in progress:
            if elapsed_seconds >= 60 * options.minutes:
                break
            for post in islice(posts, max(0, compute_target_post_count(service, verified_count) - producer.sent_count)):
                producer.send_post(post)
            producer.flush()
        jobs = service.wait_until_drained(producer.sent_count, progress.__next__)
        claim_ids = {getattr(deserialize_job(job), "id", None) for job in jobs}
        verdict_ids = [orjson.loads(value)["id"] for value in service.read_values(service.settings.verdicts_topic)]
    lost_count, duplicate_count = len(claim_ids - set(verdict_ids)), len(verdict_ids) - len(set(verdict_ids))
    print(
        f"{producer.sent_count} posts sent and read; "
        f"{len(claim_ids)} claims, {lost_count} lost, {duplicate_count} duplicates"
    )
    sys.exit(1 if lost_count else 0)


if __name__ == "__main__":
    main()
