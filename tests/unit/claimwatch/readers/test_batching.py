import threading

import pytest

from claimwatch.readers.batching import read_batches


def test_read_batches_yields_all_items_in_order_within_batch_size():
    batches = list(read_batches(range(250), 100))
    assert [item for batch in batches for item in batch] == list(range(250))
    assert max(map(len, batches)) <= 100


def test_read_batches_flushes_when_input_stalls_and_raises_after_earlier_items():
    first_batch_received = threading.Event()

    def generate_items():
        yield 1
        assert first_batch_received.wait(30)
        yield 2
        raise OSError("connection lost")

    batches = filter(None, read_batches(generate_items(), 100))
    assert next(batches) == [1]
    first_batch_received.set()
    assert next(batches) == [2]
    with pytest.raises(OSError, match="connection lost"):
        next(batches)
