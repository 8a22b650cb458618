"""Run each role as a process, and restart it when it exits."""

import logging
import math
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from typing import Self

from claimwatch.errors import ClaimwatchError
from claimwatch.settings import Settings
from models_onnx.threads import count_usable_cores
from streams.kafka.topics import ROLE_NAMES
from streams.worker.crash_tracker import CrashTracker, acquire_crash_tracker
from streams.worker.shutdown import HANG_TIMEOUT_FACTOR, PERMANENT_FAILURE_STATUS

log = logging.getLogger(__name__)

MAX_BACKOFF_SECONDS = 15.0
DRAIN_TIMEOUT_SECONDS = 25.0


class _WorkerProcess:
    """One worker, through all its restarts."""

    _process: subprocess.Popen[bytes]
    _start_time: float
    _restart_time: float | None

    def __init__(self, role: str, settings: Settings, crash_tracker: CrashTracker) -> None:
        self._role, self._settings, self._crash_tracker, self._backoff_seconds = role, settings, crash_tracker, 0.5
        self._start_process()

    def restart_if_exited(self) -> None:
        now, status = time.monotonic(), self._process.poll()
        hang_timeout = HANG_TIMEOUT_FACTOR * self._settings.stall_seconds
        if status is None and self._crash_tracker.get_in_flight_seconds() > hang_timeout:
            log.error("The %s worker has hung, and is being killed.", self._role)
            status = self._kill_process()
        if status == PERMANENT_FAILURE_STATUS:
            raise ClaimwatchError(
                f"The {self._role} worker stopped for the reason above. Unfinished records will be read again."
            )
        if status is not None and self._restart_time is None:
            was_stable = now - self._start_time > 2 * MAX_BACKOFF_SECONDS
            self._backoff_seconds = 1.0 if was_stable else min(2 * self._backoff_seconds, MAX_BACKOFF_SECONDS)
            self._restart_time = now + self._backoff_seconds
            log.warning(
                "The %s worker exited with status %d. Restarting in %.0f s.", self._role, status, self._backoff_seconds
            )
        if self._restart_time is not None and now >= self._restart_time:
            self._kill_process()
            self._start_process()

    def request_stop(self) -> None:
        self._process.terminate()

    def wait_for_exit(self, deadline: float) -> None:
        try:
            self._process.wait(deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            log.warning("The %s worker did not finish in time. Its batch will be read again.", self._role)
            self._kill_process()
            self._crash_tracker.clear_in_flight()  # the stop ended this batch, so it is not a crash
        if self._kill_process() == 0:
            self._crash_tracker.clear_in_flight()
            self._crash_tracker.clear_crash_counts()

    def _start_process(self) -> None:
        self._restart_time, self._start_time = None, time.monotonic()
        self._crash_tracker.record_crash()  # at the first start too: a record may have killed the whole container
        # -P keeps a directory named "streams" or "export" in the working directory from shadowing the packages. In its
        # own process session, a worker receives no SIGINT from the terminal.
        command = [
            sys.executable,
            "-P",
            "-m",
            "streams.service.process",
            self._role,
            str(self._crash_tracker.directory),
        ]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stderr, start_new_session=True)
        assert self._process.stdin
        with suppress(BrokenPipeError):  # it has exited already, which `restart_if_exited` handles
            self._process.stdin.write(self._settings.serialize_with_secrets() + b"\n")
            self._process.stdin.flush()

    def _kill_process(self) -> int:
        self._process.kill()
        with suppress(BrokenPipeError), self._process:  # closes its pipe, and waits
            pass
        return self._process.wait()


class Supervisor:
    """Starts the workers on entry. On exit, each finishes its batches in flight and commits them."""

    def __init__(self, settings: Settings, roles: Iterable[str]) -> None:
        self._worker_settings = [
            (role, _derive_worker_settings(settings, index))
            for role in dict.fromkeys(roles)
            for index in range(1 if role == "monitor" else settings.workers)
        ]
        self._workers: list[_WorkerProcess] = []

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            crash_trackers = [
                stack.enter_context(acquire_crash_tracker(settings.state.expanduser(), role))
                for role, settings in self._worker_settings
            ]
            stack.callback(self._stop_workers)
            for (role, settings), crash_tracker in zip(self._worker_settings, crash_trackers, strict=True):
                self._workers.append(_WorkerProcess(role, settings, crash_tracker))
            self._exit_stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exit_stack.close()

    def restart_exited_workers(self) -> None:
        """Call this often. The delay before a restart grows while a worker keeps failing."""
        for worker in self._workers:
            worker.restart_if_exited()

    def _stop_workers(self) -> None:
        for worker in self._workers:
            worker.request_stop()
        deadline = time.monotonic() + DRAIN_TIMEOUT_SECONDS
        for worker in self._workers:
            worker.wait_for_exit(deadline)


def _derive_worker_settings(settings: Settings, index: int) -> Settings:
    """Divide the cores among a role's workers, and give worker `index` the ports after those of the previous one."""
    threads = settings.threads or math.ceil(count_usable_cores() / settings.workers)
    port = settings.port and settings.port + len(ROLE_NAMES) * index
    return settings.model_copy(update={"threads": threads, "port": port})
