from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from streams.kafka.messages import InputMessage
from streams.kafka.offsets import OffsetTracker
from streams.worker.lanes import LANE_COUNT, MAX_QUEUED_BYTES, LaneQueues, QueuedMessage

SHORT, MEDIUM, LONG = 100, 20_000, 100_000


def create_message(offset, size, keys=(), work_bytes=0):
    message = InputMessage("posts", 0, offset, None, bytes(size), work_bytes=work_bytes)
    return QueuedMessage(message, OffsetTracker(), frozenset(keys))


def fill_queues(messages, batch_size=1000, batch_bytes=200_000):
    queues = LaneQueues(batch_size, batch_bytes)
    for message in messages:
        queues.add_message(message)
    return queues


def test_lane_depends_on_the_larger_of_the_size_and_the_work_header():
    assert [create_message(0, size).lane for size in (SHORT, MEDIUM, LONG)] == [0, 1, 2]
    assert create_message(0, SHORT, work_bytes=LONG).lane == 2


@given(sizes=st.lists(st.integers(64_001, 300_000), min_size=1))
def test_batches_are_full_bounded_in_bytes_and_in_order(sizes):
    queues, batches = fill_queues(create_message(*pair) for pair in enumerate(sizes)), []
    while queues.has_messages(2):
        batches.append([queued.message.size for queued in queues.take_batch(2)])
    assert [size for batch in batches for size in batch] == sizes
    assert all(len(batch) == 1 or sum(batch) <= 200_000 for batch in batches)
    assert all(sum(batch) + next_batch[0] > 200_000 for batch, next_batch in pairwise(batches))


@given(
    specs=st.lists(st.tuples(st.sampled_from([SHORT, MEDIUM, LONG]), st.sets(st.sampled_from("abc"), max_size=2))),
    random=st.randoms(),
)
def test_messages_that_share_a_key_never_overtake_or_overlap_across_lanes(specs, random):
    messages = [create_message(offset, size, keys) for offset, (size, keys) in enumerate(specs)]
    queues, in_flight, finished_offsets = fill_queues(messages, batch_size=2), {}, set()
    while lanes := [lane for lane in range(LANE_COUNT) if lane in in_flight or queues.has_messages(lane)]:
        if (lane := random.choice(lanes)) in in_flight:
            queues.finish_batch(batch := in_flight.pop(lane))
            finished_offsets |= {queued.message.offset for queued in batch}
            continue
        in_flight[lane] = batch = queues.take_batch(lane)
        allowed_offsets = set(finished_offsets)
        for queued in batch:
            predecessors = (m for m in messages[: queued.message.offset] if m.ordering_keys & queued.ordering_keys)
            assert {predecessor.message.offset for predecessor in predecessors} <= allowed_offsets
            allowed_offsets.add(queued.message.offset)
    assert len(finished_offsets) == len(messages)


def test_reserved_key_blocks_other_lanes_until_it_is_released():
    queues = fill_queues([])
    with queues.reserve_keys(0, ["speech"]):
        queues.add_message(create_message(0, LONG, ["speech"]))
        assert not queues.has_messages(2)
    assert queues.has_messages(2)


def test_capacity_is_bounded_by_short_messages_and_by_total_bytes():
    assert not fill_queues([create_message(0, SHORT)] * 20, batch_size=10).has_capacity()
    assert fill_queues([create_message(0, LONG)] * 20, batch_size=10).has_capacity()
    assert not fill_queues([create_message(0, LONG)] * (MAX_QUEUED_BYTES // LONG)).has_capacity()
