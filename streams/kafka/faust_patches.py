"""A Faust app that loses no record. Every use of Faust's and aiokafka's private APIs is here, with its reason."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import faust
from aiokafka import TopicPartition
from aiokafka.errors import KafkaError, NoOffsetForPartitionError, OffsetOutOfRangeError
from faust.exceptions import ConsumerNotStarted
from faust.transport.consumer import RecordMap
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from claimwatch.settings import Settings
from streams.kafka.connection import get_bootstrap_servers, is_permanent_error
from streams.kafka.messages import MAX_MESSAGE_BYTES
from streams.kafka.offsets import OffsetTracker
from streams.kafka.security import build_faust_credentials
from streams.kafka.topics import get_group_name

T = TypeVar("T")

FETCH_WAIT_MS = 50
MAX_POLL_INTERVAL_SECONDS = 2**31 // 1000
PROBE_TIMEOUT_SECONDS = 3
COMMIT_TIMEOUT_SECONDS = 10
# Faust hands a fetched record to the agent within milliseconds, unless it has dropped it.
DELIVERY_TIMEOUT_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class _FetchResult:
    """`assignment` is aiokafka's object for the generation in which `records` were fetched."""

    assignment: Any
    records: RecordMap
    positions: dict[TP, int]
    expired_counts: dict[TP, int]


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    """aiokafka's consumer has its own thread and event loop. The coroutines of this class run there."""

    def _create_worker_consumer(self, transport: driver.Transport) -> Any:
        consumer = super()._create_worker_consumer(transport)
        # Faust fixes these at 1,500 ms and at reading aborted transactions, and has no setting for either.
        consumer._fetch_max_wait_ms = FETCH_WAIT_MS
        consumer._isolation_level = "read_committed"
        return consumer

    async def fetch_records(self, partitions: set[TP], timeout: float) -> _FetchResult:
        """Fetch, and read the positions with no `await` in between, so that they belong to the same assignment."""
        consumer, records, expired_counts = self._ensure_consumer(), {}, {}
        try:
            records = dict(await self._fetch_records(consumer, partitions, timeout=timeout))
        except NoOffsetForPartitionError as error:  # a new group has missed nothing
            await self._seek_to_log_start(error.args[0])
        except OffsetOutOfRangeError as error:
            for partition, offset in error.args[0].items():
                expired_counts[TP(*partition)] = max(0, await self._seek_to_log_start(partition) - offset)
        assignment = consumer._subscription.subscription.assignment
        states = {TP(*partition): assignment.state_value(partition) for partition in assignment.tps}
        positions = {partition: state.position for partition, state in states.items() if state.has_valid_position}
        return _FetchResult(assignment, records, positions, expired_counts)

    async def seek_in_assignment(self, assignment: Any, partition: TP, offset: int) -> None:
        if assignment.active:  # a later assignment starts from the committed offset
            self._ensure_consumer().seek(TopicPartition(*partition), offset)

    async def raise_group_error(self) -> None:
        self._ensure_consumer()._coordinator.check_errors()

    async def leave_group(self) -> None:
        coordinator = self._ensure_consumer()._coordinator
        # Without this, aiokafka rejoins at once. Its own `close` waits for a rebalance, which waits for the worker.
        coordinator._closing.set_result(None)
        await coordinator._maybe_leave_group()

    async def _seek_to_log_start(self, partition: TopicPartition) -> int:
        """Return the new position, or 0 if the broker did not answer. The next fetch then raises again."""
        consumer = self._ensure_consumer()
        assignment = consumer._subscription.subscription.assignment
        try:
            start_offset: int = (await consumer.beginning_offsets([partition]))[partition]
        except KafkaError as error:
            if is_permanent_error(error):
                raise
            return 0
        await self.seek_in_assignment(assignment, TP(*partition), start_offset)
        return start_offset


class Consumer(driver.Consumer):
    """Commits only what its `OffsetTracker`s say is finished, and fetches again what Faust drops.

    Faust's own bookkeeping acknowledges records that it drops in a rebalance, and can commit past a gap.
    The worker sets `wait_for_capacity`, which delays each fetch, and `on_records_expired`.
    """

    _thread: _ConsumerThread
    wait_for_capacity: Callable[[], Awaitable[object]]
    on_records_expired: Callable[[str, int], None]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._tracked_assignment: Any = None
        self._trackers = defaultdict[TP, OffsetTracker](OffsetTracker)
        self._last_commits: dict[TP, int] = {}
        self._commit_lock = asyncio.Lock()

    def accept_delivery(self, partition: TP, offset: int) -> OffsetTracker | None:
        """Return the partition's tracker, or None for a record that is out of order or from an earlier assignment."""
        tracker = self._trackers[partition]
        is_current = self.flow_active and self._tracked_assignment.active
        return tracker if is_current and tracker.accept_delivery(offset) else None

    def get_oldest_timestamp(self, partition: TP) -> float | None:
        return self._trackers[partition].get_oldest_timestamp()

    async def fetch_lags(self, partitions: Collection[TP]) -> dict[TP, int] | None:
        """Return each partition's lag, or None unless the broker answers promptly."""
        consumer = self._thread._ensure_consumer()
        request = consumer.end_offsets([TopicPartition(*partition) for partition in partitions])
        try:
            end_offsets = await self._run_on_thread(request, PROBE_TIMEOUT_SECONDS)
        except (TimeoutError, KafkaError):
            return None
        return {partition: self._trackers[partition].compute_lag(end_offsets[partition]) for partition in partitions}

    async def is_broker_reachable(self) -> bool:
        """Request metadata. That needs no group, so it works during a rebalance."""
        try:
            await self._run_on_thread(self._thread._ensure_consumer().topics(), PROBE_TIMEOUT_SECONDS)
        except (TimeoutError, KafkaError, ConsumerNotStarted):
            return False
        return True

    async def raise_group_error(self) -> None:
        """Raise a pending error such as a missing group ACL. aiokafka waits for this call, which Faust never makes."""
        if self._thread._consumer and self._thread._consumer._coordinator:
            await self._run_on_thread(self._thread.raise_group_error())

    async def leave_group(self) -> None:
        """Leave, so that the other workers take over now instead of after the session timeout."""
        with suppress(TimeoutError):
            await self._run_on_thread(self._thread.leave_group(), PROBE_TIMEOUT_SECONDS)

    async def commit(self, *_: object, **__: object) -> bool:
        """Commit the finished offsets. Faust calls this on a timer, so a failed commit is tried again."""
        async with self._commit_lock:
            offsets = {
                partition: offset
                for partition in self.assignment() & self._trackers.keys()
                if (offset := self._trackers[partition].get_commit_offset())
                not in (None, self._last_commits.get(partition))
            }
            if not offsets or not self._tracked_assignment.active:
                return False
            request = self._thread._ensure_consumer().commit({TopicPartition(*p): offsets[p] for p in offsets})
            try:
                await self._run_on_thread(request, COMMIT_TIMEOUT_SECONDS)
            except (TimeoutError, KafkaError) as error:
                if is_permanent_error(error):
                    raise
                return False
            self._last_commits |= offsets
            return True

    async def perform_seek(self) -> None:
        """Do nothing. aiokafka starts each assignment at the committed offsets, and `_getmany` rewinds after a drop."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Do nothing. Faust logs a stall for every partition that waits in a backlog; /livez reports real stalls."""

    async def _getmany(self, active_partitions: set[TP] | None, timeout: float) -> RecordMap:
        await self.wait_for_capacity()
        for partition, tracker in list(self._trackers.items()):
            if tracker.is_delivery_stalled(DELIVERY_TIMEOUT_SECONDS):
                offset = tracker.rewind_undelivered()
                await self._run_on_thread(self._thread.seek_in_assignment(self._tracked_assignment, partition, offset))
        result = await self._run_on_thread(self._thread.fetch_records(active_partitions or set(), timeout))
        if result.assignment is not self._tracked_assignment:
            self._tracked_assignment, self._last_commits = result.assignment, {}
            self._trackers.clear()
        for partition, position in result.positions.items():
            records = ((record.offset, (record.timestamp or 0) / 1000) for record in result.records.get(partition, ()))
            self._trackers[partition].record_fetch(records, position)
        for partition, expired_count in result.expired_counts.items():
            if expired_count:
                self.on_records_expired(partition.topic, expired_count)
        self._read_offset.clear()  # Faust discards any record below the last offset that it passed on
        return result.records

    async def _run_on_thread(self, coroutine: Coroutine[Any, Any, T], timeout_seconds: float | None = None) -> T:
        """Unlike Faust's `call_thread`, this does not queue behind other calls, and a timeout cancels the call."""
        future = asyncio.run_coroutine_threadsafe(coroutine, self._thread.thread_loop)
        return await asyncio.wait_for(asyncio.wrap_future(future), timeout_seconds)

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)


class _Producer(driver.Producer):
    def _settings_extra(self) -> Mapping[str, Any]:
        """Faust enables idempotence only in its exactly-once mode, which sends outputs outside the transaction."""
        return {"acks": "all", "enable_idempotence": True}


class _Transport(driver.Transport):
    Consumer = Consumer
    Producer = _Producer


class _App(faust.App):
    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)

    def _new_producer_transport(self) -> _Transport:
        return _Transport(self.conf.broker_producer, self)


def create_app(settings: Settings, role: str, batch_size: int, data_directory: str) -> faust.App:
    return _App(
        get_group_name(settings, role),
        broker=[f"kafka://{server}" for server in get_bootstrap_servers(settings)],
        broker_credentials=build_faust_credentials(settings),
        datadir=data_directory,
        key_serializer="raw",
        value_serializer="raw",
        web_enabled=False,
        topic_allow_declare=False,
        topic_disable_leader=True,
        table_standby_replicas=0,  # with no tables, this selects Kafka's plain round-robin assignment
        consumer_auto_offset_reset="none",  # `fetch_records` seeks, and counts the records that expired
        broker_commit_interval=0.25,
        broker_heartbeat_interval=1.0,
        broker_session_timeout=settings.session_seconds,  # how long a killed worker's partitions wait
        broker_request_timeout=max(40.0, settings.session_seconds),
        # One fetch of a backlog can be hours of work. Past this interval aiokafka leaves the group, and will not rejoin
        # until Faust fetches, which Faust will not do until it has rejoined. The supervisor ends a worker that hangs.
        broker_max_poll_interval=MAX_POLL_INTERVAL_SECONDS,
        stream_buffer_maxsize=2 * batch_size,
        stream_recovery_delay=0.0,
        stream_wait_empty=False,  # the worker finishes its batches itself when partitions are revoked
        producer_compression_type="gzip",  # every client can read it
        producer_linger=0.005,
        producer_max_batch_size=131_072,
        producer_max_request_size=MAX_MESSAGE_BYTES + 40_000,
        producer_request_timeout=30.0,
    )
