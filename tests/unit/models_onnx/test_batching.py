from hypothesis import given, settings
from hypothesis import strategies as st

from models_onnx.batching import BatchLimits, build_batches, compute_padded_length

LENGTHS = st.lists(st.integers(1, 512), min_size=1, max_size=60)


@settings(max_examples=60)
@given(LENGTHS, st.integers(1, 4000), st.booleans())
def test_build_batches_puts_every_index_in_one_batch_within_the_limits(lengths, token_budget, is_batch_invariant):
    batches = list(
        build_batches(lengths, BatchLimits(token_budget=token_budget, is_batch_invariant=is_batch_invariant))
    )
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        widths = [compute_padded_length(lengths[index], is_batch_invariant=is_batch_invariant) for index in batch]
        assert lengths[batch[0]] == max(lengths[index] for index in batch)
        assert len(batch) == 1 or widths[0] * len(batch) <= token_budget
        assert len(set(widths)) == 1 or not is_batch_invariant


def test_build_batches_fills_the_token_budget():
    limits = BatchLimits(token_budget=40, is_batch_invariant=False)
    assert list(build_batches([5, 20, 8, 17, 6], limits)) == [[1, 3], [2, 4, 0]]
