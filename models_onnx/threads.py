"""The thread pool that runs inference, and the number of cores that the process may use."""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# A pool thread serves one caller for this long, and then the next caller in line. Submitting each item to the executor
# on its own would also be fair, but that handover can cost as much as a small batch.
TIME_SLICE_SECONDS = 0.05


class WorkQueue(Generic[T, R]):
    """One caller's items, to which the threads of a pool apply `function`. Use `ThreadPool.open_queue` to create one.

    `unfinished_count` is the number of items that were put and whose results have not been taken.
    """

    def __init__(self, executor: Executor, thread_count: int, function: Callable[[T], R]) -> None:
        self.unfinished_count = 0
        self._executor = executor
        self._thread_count = thread_count
        self._function = function
        # Guards every attribute below. It is entered directly, because Ctrl-C inside `Condition.__enter__` leaks it.
        self._lock = threading.RLock()
        self._condition = threading.Condition(self._lock)
        self._pending_items: deque[T] = deque()
        self._results: list[tuple[T, R]] = []
        self._error: BaseException | None = None
        self._awaited_count = 0
        self._time_slice_count = 0  # running, or waiting in the executor
        self._running_count = 0

    def put_items(self, items: Sequence[T]) -> None:
        self.unfinished_count += len(items)
        with self._lock:
            self._pending_items.extend(items)
            for _ in range(min(self._thread_count - self._time_slice_count, len(items))):
                self._executor.submit(self._run_time_slice)
                self._time_slice_count += 1

    def take_results(self, min_count: int) -> list[tuple[T, R]]:
        """Wait for `min_count` results, and return all finished (item, result) pairs. Raise an item's error instead."""
        with self._lock:
            self._awaited_count = min_count
            self._condition.wait_for(self._can_take_results)
            if self._error is not None:
                raise self._error
            results, self._results = self._results, []
        self.unfinished_count -= len(results)
        return results

    def cancel_items(self) -> None:
        """Discard the items that have not started, and wait for those that have."""
        with self._lock:
            self._pending_items.clear()
            self._awaited_count = 0
            self._condition.wait_for(lambda: not self._running_count)

    def _can_take_results(self) -> bool:
        return self._error is not None or len(self._results) >= self._awaited_count

    def _run_time_slice(self) -> None:
        deadline = time.monotonic() + TIME_SLICE_SECONDS
        try:
            while self._run_next_item():
                if time.monotonic() >= deadline:
                    self._executor.submit(self._run_time_slice)  # behind the time slices of other callers
                    return
        except BaseException as error:  # includes a Rust panic, which is not an Exception
            with self._lock:
                if self._error is None:
                    self._error = error
                self._condition.notify()

    def _run_next_item(self) -> bool:
        """Run one pending item. If there is none, or an item has failed, end the time slice and return False."""
        with self._lock:
            if self._error is not None or not self._pending_items:
                self._time_slice_count -= 1
                return False
            item = self._pending_items.popleft()
            self._running_count += 1
        results = []
        try:
            results.append((item, self._function(item)))
        finally:
            with self._lock:
                self._results += results
                self._running_count -= 1
                if self._can_take_results():
                    self._condition.notify()
        return True


class ThreadPool:
    """Runs at most `thread_count` items at a time. Concurrent callers alternate, so a long call blocks no short one."""

    def __init__(self, thread_count: int, name: str) -> None:
        self.thread_count = thread_count
        self._executor = ThreadPoolExecutor(thread_count, thread_name_prefix=name)

    @contextmanager
    def open_queue(self, function: Callable[[T], R]) -> Iterator[WorkQueue[T, R]]:
        """Yield a queue for one calling thread. On exit, even by an error or Ctrl-C, none of its items is running."""
        queue = WorkQueue(self._executor, self.thread_count, function)
        try:
            yield queue
        finally:
            queue.cancel_items()

    def map_items(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Return the result of `function` for each of `items`, in order."""

        def run_item(index: int) -> R:
            return function(items[index])

        with self.open_queue(run_item) as queue:
            queue.put_items(range(len(items)))
            results = dict(queue.take_results(len(items)))
        return [results[index] for index in range(len(items))]


def count_usable_cores(cgroup_directory: Path = Path("/sys/fs/cgroup")) -> int:
    """Return the number of cores in the process's affinity mask, capped by the CPU quota in `cgroup_directory`."""
    core_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for filenames in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # cgroup v2, then v1
        try:
            quota, period = " ".join((cgroup_directory / name).read_text() for name in filenames).split()
        except OSError:
            continue
        if quota not in {"max", "-1"}:
            return max(1, min(core_count, math.ceil(int(quota) / int(period))))
    return core_count
