import threading
from dataclasses import replace

import pytest

from claimwatch.errors import ClaimwatchError
from streams.kafka.messages import InputMessage
from streams.worker.crash_tracker import CrashTracker, acquire_crash_tracker

POISON, HEALTHY = (InputMessage("posts", 0, offset, None, b"{}", 1_700_000_000.123) for offset in (0, 1))


def simulate_crash(directory, *messages):
    with CrashTracker(directory).track_in_flight(messages):
        CrashTracker(directory).record_crash()
    return CrashTracker(directory)


def test_crash_tracker_marks_poison_message_after_two_isolated_crashes(tmp_path):
    for _ in range(3):
        tracker = simulate_crash(tmp_path, POISON, HEALTHY)
    assert tracker.has_crash_history(POISON)
    assert not simulate_crash(tmp_path, POISON).is_poison_message(POISON)
    tracker = simulate_crash(tmp_path, POISON)
    assert [tracker.is_poison_message(message) for message in (POISON, HEALTHY)] == [True, False]
    assert not tracker.has_crash_history(replace(POISON, timestamp=1_800_000_000.0))
    tracker.clear_crash_counts()
    assert not CrashTracker(tmp_path).has_crash_history(POISON)


def test_crash_with_another_lane_in_flight_is_not_isolated(tmp_path):
    for _ in range(3):
        with CrashTracker(tmp_path).track_in_flight([HEALTHY]):
            thread = threading.Thread(target=simulate_crash, args=(tmp_path, POISON))
            thread.start()
            thread.join()
    tracker = CrashTracker(tmp_path)
    assert [(tracker.has_crash_history(m), tracker.is_poison_message(m)) for m in (POISON, HEALTHY)] == [
        (True, False)
    ] * 2


def test_state_files_of_the_release_are_read(tmp_path):
    (tmp_path / "held.json").write_text('[["posts",0,0,1700000000.123]]')
    (tmp_path / "crashes.json").write_text('[[["posts",0,0,1700000000.123],1]]')
    CrashTracker(tmp_path).record_crash()
    assert CrashTracker(tmp_path).is_poison_message(POISON)


def test_truncated_state_files_implicate_no_message(tmp_path):
    with simulate_crash(tmp_path, POISON).track_in_flight([POISON]):
        for path in tmp_path.iterdir():
            path.write_bytes(path.read_bytes()[:-3])
        CrashTracker(tmp_path).record_crash()
    assert not CrashTracker(tmp_path).has_crash_history(POISON)


def test_concurrent_workers_get_separate_directories_and_a_successor_reuses_one(tmp_path):
    with acquire_crash_tracker(tmp_path, "verify") as first, acquire_crash_tracker(tmp_path, "verify") as second:
        assert first.directory != second.directory
    with acquire_crash_tracker(tmp_path, "verify") as successor:
        assert successor.directory == first.directory


def test_unwritable_state_directory_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ClaimwatchError, match="--state"), acquire_crash_tracker(tmp_path / "file", "verify"):
        pass
