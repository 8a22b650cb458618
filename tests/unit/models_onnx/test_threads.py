import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_onnx.threads import ThreadPool, count_usable_cores


@settings(max_examples=30)
@given(st.lists(st.integers(), max_size=60), st.integers(1, 4))
def test_map_items_preserves_the_order(items, thread_count):
    assert ThreadPool(thread_count, "test").map_items(str, items) == [str(item) for item in items]


def test_map_items_starts_nothing_after_an_error_and_leaves_nothing_running():
    started_items, finished_items = [], []

    def process_item(item):
        started_items.append(item)
        if item == 1:
            raise KeyError(item)
        time.sleep(0.05)
        finished_items.append(item)

    with pytest.raises(KeyError):
        ThreadPool(2, "test").map_items(process_item, range(1000))
    assert len(started_items) < 1000
    assert sorted(finished_items) == sorted(set(started_items) - {1})


def test_count_usable_cores_is_capped_by_the_cgroup_quota(tmp_path):
    unlimited_count = count_usable_cores(tmp_path)
    (tmp_path / "cpu").mkdir()
    (tmp_path / "cpu/cpu.cfs_quota_us").write_text("50000\n")
    (tmp_path / "cpu/cpu.cfs_period_us").write_text("100000\n")
    assert count_usable_cores(tmp_path) == 1
    (tmp_path / "cpu/cpu.cfs_quota_us").write_text("-1\n")
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert count_usable_cores(tmp_path) == unlimited_count
    (tmp_path / "cpu.max").write_text("100000 100000\n")
    assert count_usable_cores(tmp_path) == 1
