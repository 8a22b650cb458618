"""Compares the throughput of the service and of `check`, then measures end-to-end latency at a fraction of it."""

import argparse
import random
import time
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from typing import Any

import numpy as np
import orjson
from confluent_kafka import Consumer, Producer, TopicPartition

from benchmarks.service import Service, run_service
from claimwatch import Pipeline, Post
from streams.kafka.topics import ROLE_NAMES
from training.data import TrainingRun, parse_arguments
from training.stores import open_corpus_index

TWEETS_PER_CLAIM = 19
WARM_UP_POST_COUNT = 300


def build_feed(run: TrainingRun) -> list[Post]:
    """Return distinct posts: background tweets, and one in twenty a FEVER claim that the store can decide."""
    tweets = [row["text"] for row in run.read_dataset("corpora/tweets-background/posts")]
    claims = [row["claim"] for row in run.read_dataset("verification/fever/dev")[-len(tweets) // TWEETS_PER_CLAIM :]]
    texts = list(dict.fromkeys(tweets + claims))
    random.Random(0).shuffle(texts)
    return [Post(id=str(index), text=text) for index, text in enumerate(texts)]


def schedule_posts(posts: Sequence[Post], start_time: float, rate: float | None) -> deque[tuple[float, Post]]:
    """Return each of `posts` with its send time: Poisson arrivals at `rate` per second, or else all at `start_time`."""
    generator, send_time, schedule = random.Random(0), start_time, deque[tuple[float, Post]]()
    for post in posts:
        send_time += generator.expovariate(rate) if rate else 0.0
        schedule.append((send_time, post))
    return schedule


def measure_latencies(
    service: Service, posts: Sequence[Post], verdict_count: int, rate: float | None
) -> tuple[float, list[float]]:
    """Send `posts` at `rate`, and wait for `verdict_count` verdicts. Return the total seconds and each one's latency.

    A latency runs from the post's scheduled send time until a consumer receives the verdict. The clients are
    librdkafka's, which use the least CPU time on the cores that are measured.
    """
    settings = service.settings
    client_config: dict[str, Any] = {"bootstrap.servers": settings.broker, "log_level": 0}
    consumer_config = client_config | {"group.id": "none", "enable.auto.commit": False, "fetch.wait.max.ms": 30}
    producer, latencies, send_times = Producer(client_config), list[float](), dict[str, float]()
    with closing(Consumer(consumer_config)) as consumer:
        consumer.assign([TopicPartition(settings.verdicts_topic, index, 0) for index in range(settings.partitions)])
        producer.list_topics(settings.posts_topic)  # connects before the timer starts
        while consumer.poll(1):  # skips the verdicts of earlier phases
            pass
        start_time = time.monotonic()
        schedule = schedule_posts(posts, start_time, rate)
        while len(latencies) < verdict_count:
            while schedule and schedule[0][0] <= time.monotonic():
                send_time, post = schedule.popleft()
                producer.produce(settings.posts_topic, orjson.dumps({"id": post.id, "text": post.text}), post.id)
                send_times[post.id] = send_time
            if message := consumer.poll(max(0.0, schedule[0][0] - time.monotonic()) if schedule else 1):
                latencies.append(time.monotonic() - send_times[orjson.loads(message.value() or b"")["source_id"]])
            elif not schedule:
                service.supervisor.restart_exited_workers()
        return time.monotonic() - start_time, latencies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--roles", nargs="+", choices=ROLE_NAMES, default=ROLE_NAMES)
    parser.add_argument("--posts", type=int, default=10_000, help="the number of posts in each of the two phases")
    parser.add_argument("--load", type=float, default=0.5, help="the fraction of the throughput for the latency phase")
    run, options = parse_arguments(parser)
    open_corpus_index(run, "fever")
    feed, store_directory = build_feed(run), run.work_directory / "stores/fever"
    if (max_count := (len(feed) - WARM_UP_POST_COUNT) // 2) < options.posts:
        parser.error(f"--posts must be at most {max_count} for this feed")
    posts = iter(feed)
    warm_up_posts, throughput_posts, latency_posts = (
        list(islice(posts, post_count)) for post_count in (WARM_UP_POST_COUNT, options.posts, options.posts)
    )

    pipeline = Pipeline(evidence=store_directory)
    warm_up_verdict_count = len(list(pipeline.check(warm_up_posts)))
    start_time = time.monotonic()
    throughput_verdict_count = len(list(pipeline.check(throughput_posts)))
    offline_rate = options.posts / (time.monotonic() - start_time)
    latency_verdict_count = sum(len(result.jobs) for result in pipeline.triage.process_batch(latency_posts))
    print(f"check  {offline_rate:6.0f} posts/s, {throughput_verdict_count} verdicts", flush=True)

    with run_service(options.roles, evidence=store_directory) as service:
        measure_latencies(service, warm_up_posts, warm_up_verdict_count, rate=None)
        elapsed_seconds, _ = measure_latencies(service, throughput_posts, throughput_verdict_count, rate=None)
        service_rate = options.posts / elapsed_seconds
        print(f"Kafka  {service_rate:6.0f} posts/s, {service_rate / offline_rate:.0%} of that", flush=True)
        load_rate = service_rate * options.load
        _, latencies = measure_latencies(service, latency_posts, latency_verdict_count, load_rate)
        median, p99 = np.percentile(latencies, [50, 99]) * 1000
        print(f"at     {load_rate:6.0f} posts/s, post to verdict takes {median:.0f} ms, and {p99:.0f} ms at p99")
        print(", ".join(f"{role} {service.read_megabytes(role)} MB" for role in options.roles))


if __name__ == "__main__":
    main()
