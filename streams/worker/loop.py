"""The loop of a role that works in a consumer group: consume, process, produce, commit."""

import asyncio
import logging
import signal
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any, ClassVar, cast

import faust
from aiokafka.errors import KafkaError
from faust.exceptions import ProducerSendError
from faust.types import TP

from claimwatch.inference.registry import ModelRegistry
from streams.kafka.connection import BrokerError, convert_broker_error
from streams.kafka.faust_patches import Consumer, create_app
from streams.kafka.messages import InputMessage, OutputMessage, ProcessingResult
from streams.observability.health import Health
from streams.observability.metrics import Metrics, PartitionLag
from streams.worker.lanes import LANE_COUNT, LaneQueues, QueuedMessage
from streams.worker.processor import BatchProcessor
from streams.worker.shutdown import HANG_TIMEOUT_FACTOR, exit_on_error

log = logging.getLogger(__name__)

PROBE_INTERVAL_SECONDS = 2
PERIODIC_TASK_SECONDS = 0.25


class Worker:
    """The agent queues each message in a lane. Each lane processes one batch at a time, on a thread of its own.

    A subclass keeps state through `prepare_batch`, `send_results` and `run_periodic_tasks`.
    """

    # The lanes whose batches are finished before partitions are given up. A batch of the last lane can outlast the
    # group's rebalance timeout, so by default the next owner processes it again.
    drained_lanes: ClassVar[range] = range(LANE_COUNT - 1)

    def __init__(self, processor: BatchProcessor[Any], models: ModelRegistry, metrics: Metrics, health: Health) -> None:
        self.settings, self.metrics, self.health = processor.settings, metrics, health
        self._processor, self._models = processor, models
        self.app = create_app(self.settings, processor.role, processor.batch_size, tempfile.gettempdir())
        self.consumer = cast(Consumer, self.app.consumer)
        self.queues = LaneQueues(processor.batch_size, processor.batch_bytes)
        self._queues_changed, self._stop_requested = asyncio.Condition(), asyncio.Event()
        self._lane_locks = [asyncio.Lock() for _ in range(LANE_COUNT)]
        self._lag_start_times: dict[TP, float] = {}
        for topic in processor.get_topics():
            metrics.count_expired(topic, 0)
        self.consumer.wait_for_capacity = self._wait_for_capacity
        self.consumer.on_records_expired = self._report_expired
        self.app.on_partitions_assigned.connect(self._handle_assignment)
        self.app.on_partitions_revoked.connect(self._handle_revocation)
        channel = self.app.topic(*processor.get_topics(), allow_empty=True, acks=False)
        self.app.agent(channel, name=processor.role, concurrency=1)(self._consume_stream)

    async def run(self) -> None:
        """Work until SIGTERM, then finish the batches in flight, commit them and return."""
        try:
            await self._run_until_stopped()
        except (KafkaError, ProducerSendError) as error:
            cause = error.__cause__ if isinstance(error, ProducerSendError) else error
            raise convert_broker_error(self.settings, cause or error) from error

    async def prepare_batch(self, messages: Sequence[InputMessage]) -> None:
        """Bring the state that `messages` need up to date. Lanes call this concurrently."""

    async def run_periodic_tasks(self) -> bool:
        """Do the work that is due between batches of the first lane, and return whether more is waiting."""
        return False

    def update_gauges(self) -> None:
        self.metrics.update_model_metrics(self._models)

    def get_assigned_partitions(self, topic: str) -> set[int]:
        return {partition.partition for partition in self.consumer.assignment() if partition.topic == topic}

    async def send_results(self, results: Sequence[ProcessingResult]) -> None:
        await self.send_messages([output for result in results for output in result.outputs])

    async def send_messages(self, outputs: Sequence[OutputMessage]) -> None:
        """Return once the broker has acknowledged every one of `outputs`. An outage of any length is waited out."""
        await asyncio.gather(*[await self._enqueue_output(output) for output in outputs])

    async def _enqueue_output(self, output: OutputMessage) -> Awaitable[object]:
        """The producer retries a queued message for ever, but times out while it waits for metadata or buffer space."""
        key = output.key.encode() if output.key else None
        while True:
            try:
                return await self.app.producer.send(
                    output.topic, key, output.value, output.partition, None, output.headers
                )
            except ProducerSendError:
                if self.health.is_broker_up:
                    raise
            await asyncio.sleep(PROBE_INTERVAL_SECONDS)

    async def _run_until_stopped(self) -> None:
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._stop_requested.set)
        start_task = asyncio.create_task(self.app.start())
        loops = self._probe_broker(), self._publish_metrics_periodically(), self._schedule_periodic_tasks(start_task)
        tasks = [start_task, *map(asyncio.create_task, (*loops, *map(self._run_lane, range(LANE_COUNT))))]
        draining_task: asyncio.Task[None] | None = None
        while not (draining_task and draining_task.done()):
            await asyncio.sleep(0.1)
            if self.app.crashed or self.app.should_stop:
                raise self.app.crash_reason or RuntimeError("Faust stopped.")
            for task in filter(asyncio.Task.done, tasks):
                task.result()
            if self._stop_requested.is_set() and not draining_task:
                if not start_task.done():  # it is still waiting for its group, and has done nothing
                    return
                draining_task = asyncio.create_task(self._drain_and_leave())
        draining_task.result()

    async def _drain_and_leave(self) -> None:
        self.health.is_ready = False
        async with self._lock_lanes(self.drained_lanes):
            await self.consumer.commit()
            await self._publish_metrics()
            await self.consumer.leave_group()

    async def _consume_stream(self, stream: faust.StreamT[Any]) -> None:
        # `take` acknowledges in a `finally`, and Faust restarts an agent that raises, past the failed batch. So this
        # uses `noack_take`, and no exception leaves it: the process ends, and the next one reads the batch again.
        try:
            processor = self._processor
            async for events in cast(faust.Stream[Any], stream).noack_take(
                processor.batch_size, processor.batch_seconds
            ):
                for record in (event.message for event in events):
                    if tracker := self.consumer.accept_delivery(record.tp, record.offset):
                        message = InputMessage.from_record(record, record.timestamp, record.headers or ())
                        self.queues.add_message(QueuedMessage(message, tracker, processor.get_ordering_keys(message)))
                await self._notify_queue_change()
        except Exception as error:
            exit_on_error(error)

    async def _run_lane(self, lane: int) -> None:
        while True:
            async with self._queues_changed:
                await self._queues_changed.wait_for(lambda: self.queues.has_messages(lane))
                queues, batch = self.queues, self.queues.take_batch(lane)
                self._queues_changed.notify_all()
            messages = [queued.message for queued in batch]
            async with self._lock_lanes(range(LANE_COUNT) if self._processor.needs_isolation(messages) else [lane]):
                if self._stop_requested.is_set():
                    return
                if queues is self.queues:  # otherwise the partitions were revoked while it waited for the lock
                    await self._process_batch(messages)
                    # 3. Only then may the offsets be committed.
                    for queued in batch:
                        queued.tracker.mark_finished(queued.message.offset)
                    queues.finish_batch(batch)
                    self.health.record_progress()
            await self._notify_queue_change()

    async def _process_batch(self, messages: Sequence[InputMessage]) -> None:
        await self.prepare_batch(messages)
        # 1. Process off the event loop, which must stay free for the broker.
        start_time = time.monotonic()
        results = await asyncio.to_thread(self._processor.process_messages, messages)
        processed_time = time.monotonic()
        # 2. Send, and wait until the broker has every output.
        await self.send_results(results)
        self.metrics.count_messages(messages, results)
        self.metrics.observe_duration("process", processed_time - start_time)
        self.metrics.observe_duration("send", time.monotonic() - processed_time)

    async def _schedule_periodic_tasks(self, start_task: asyncio.Task[None]) -> None:
        await asyncio.wait([start_task])
        while True:
            async with self._lane_locks[0]:
                has_more = self.health.is_ready and not self.app.rebalancing and await self.run_periodic_tasks()
            await self._notify_queue_change()
            await asyncio.sleep(0.01 if has_more else PERIODIC_TASK_SECONDS)

    async def _handle_assignment(self, *_: object, **__: object) -> None:
        self.health.is_ready = not self._stop_requested.is_set()

    async def _handle_revocation(self, *_: object, **__: object) -> None:
        """Drop the queued messages, which the next owner fetches again, then finish and commit those in flight."""
        self.queues = LaneQueues(self._processor.batch_size, self._processor.batch_bytes)
        await self._notify_queue_change()
        async with self._lock_lanes(self.drained_lanes):
            await self.consumer.commit()

    @asynccontextmanager
    async def _lock_lanes(self, lanes: Iterable[int]) -> AsyncIterator[None]:
        """Wait for the batches in flight in `lanes`. The slowest lane is locked first, so the others keep working."""
        async with AsyncExitStack() as stack:
            for lane in sorted(lanes, reverse=True):
                await stack.enter_async_context(self._lane_locks[lane])
            yield

    async def _wait_for_capacity(self) -> None:
        async with self._queues_changed:
            await self._queues_changed.wait_for(lambda: self.queues.has_capacity())

    async def _notify_queue_change(self) -> None:
        async with self._queues_changed:
            self._queues_changed.notify_all()

    async def _probe_broker(self) -> None:
        """Keep the health state and the gauges current, however long a batch takes."""
        while True:
            await asyncio.sleep(min(PROBE_INTERVAL_SECONDS, self.settings.metrics_seconds))
            await self.consumer.raise_group_error()
            if self.app.rebalancing or not self.health.is_ready:  # an endless wait for the group is a stall
                self.health.update_status(is_broker_up=await self.consumer.is_broker_reachable(), has_work=True)
            else:
                await self._update_lag()
            if (seconds := self.health.get_stalled_seconds()) > HANG_TIMEOUT_FACTOR * self.settings.stall_seconds:
                raise BrokerError(f"The broker answers, but this worker has finished no record for {seconds:.0f} s.")
            self.update_gauges()

    async def _update_lag(self) -> None:
        lags = await self.consumer.fetch_lags(self.consumer.assignment())
        self.health.update_status(is_broker_up=lags is not None, has_work=any((lags or {}).values()))
        if lags is None:
            self.metrics.update_lag(None)
            return
        # A record that has not been fetched has no timestamp yet, so it has waited since its lag was first seen.
        now = time.time()
        self._lag_start_times = {
            partition: self.consumer.get_oldest_timestamp(partition) or self._lag_start_times.get(partition, now)
            for partition, lag in lags.items()
            if lag
        }
        self.metrics.update_lag(
            PartitionLag(partition.topic, lag, self._lag_start_times.get(partition, now))
            for partition, lag in lags.items()
        )

    def _report_expired(self, topic: str, record_count: int) -> None:
        log.error("Retention removed %d records of %s before they were read.", record_count, topic)
        self.metrics.count_expired(topic, record_count)

    async def _publish_metrics_periodically(self) -> None:
        while True:
            await asyncio.sleep(self.settings.metrics_seconds)
            if self.health.is_ready and self.health.is_broker_up:
                with suppress(KafkaError, ProducerSendError):  # the next record has the same counts, and more
                    await self._publish_metrics()

    async def _publish_metrics(self) -> None:
        self.update_gauges()
        await self.send_messages(
            [OutputMessage(self.settings.metrics_topic, self.metrics.role, self.metrics.serialize())]
        )
