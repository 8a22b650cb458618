from hypothesis import given
from hypothesis import strategies as st

from streams.kafka.offsets import OffsetTracker


def create_tracker(offsets, position):
    tracker = OffsetTracker()
    tracker.record_fetch([(offset, 1000.0 + offset) for offset in offsets], position)
    return tracker


@given(offsets=st.lists(st.integers(0, 60), unique=True), marker_count=st.integers(0, 3))
def test_commit_never_passes_an_unfinished_record_in_any_finishing_order(offsets, marker_count):
    position = max(offsets, default=-1) + 1 + marker_count
    tracker = create_tracker(sorted(offsets), position)
    for index, offset in enumerate(offsets):
        assert tracker.get_commit_offset() == min(offsets[index:])
        assert tracker.get_oldest_timestamp() == 1000 + min(offsets[index:])
        assert tracker.compute_lag(position + 5) == len(offsets) - index + 5
        tracker.mark_finished(offset)
    assert (tracker.get_commit_offset(), tracker.compute_lag(position)) == (position, 0)


def test_nothing_is_committed_before_the_first_fetch():
    assert OffsetTracker().get_commit_offset() is None


def test_records_after_a_dropped_one_are_refused_until_they_are_fetched_again():
    tracker = create_tracker([3, 5, 8], position=10)
    assert [tracker.accept_delivery(offset) for offset in (3, 3, 8)] == [True, False, False]
    assert (tracker.is_delivery_stalled(0), tracker.is_delivery_stalled(3600)) == (True, False)
    assert tracker.rewind_undelivered() == 5
    tracker.mark_finished(3)
    assert (tracker.get_commit_offset(), tracker.is_delivery_stalled(0)) == (5, False)
    tracker.record_fetch([(5, 0.0), (8, 0.0)], 10)
    assert [tracker.accept_delivery(offset) for offset in (5, 8)] == [True, True]
