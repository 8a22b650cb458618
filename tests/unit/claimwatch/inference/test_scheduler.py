import os
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fake_models import CPU_LIMITS, GPU_LIMITS, WINDOW_SIZE, FakeModels, compute_checksum
from hypothesis import given, settings
from hypothesis import strategies as st

from claimwatch.inference.model_requests import EmbedRequest, RankRequest
from claimwatch.inference.scheduler import MAX_ACTIVE_CPU_TASKS, run_request, run_tasks
from models_onnx.batching import BatchLimits, compute_padded_length

TIMEOUT_SECONDS = 20
# Few distinct passages, so that tasks share inputs. The longest have several windows.
PASSAGES = st.builds(str.__mul__, st.sampled_from("abc"), st.sampled_from([1, 2, 9, 30, 300]))
STEPS = st.tuples(st.sampled_from(["matcher", "reranker"]), st.lists(PASSAGES, max_size=4))
TASK_STEPS = st.lists(st.lists(STEPS, max_size=4), max_size=12)
LIMITS = st.builds(BatchLimits, token_budget=st.integers(1, 1000), is_batch_invariant=st.booleans())


def rank_in_steps(steps):
    """Yield a request for each step. Its query depends on the previous results, so a misrouted result shows."""
    query, history = "query", []
    for model_name, passages in steps:
        scores = yield RankRequest(model_name, [(query, passage) for passage in passages])
        query = str(sum(scores) % 3)
        history.append(scores)
    return history


def run_without_scheduler(task):
    scores = None
    while True:
        try:
            texts = ["|".join(pair) for pair in task.send(scores).inputs]
        except StopIteration as stop:
            return stop.value
        scores = [
            max(compute_checksum(text[start : start + WINDOW_SIZE]) for start in range(0, len(text), WINDOW_SIZE))
            for text in texts
        ]


def create_tasks(count, prefix="passage"):
    return [rank_in_steps([("matcher", [f"{prefix} {index:05}"])]) for index in range(count)]


@settings(max_examples=50)
@given(TASK_STEPS, LIMITS, st.integers(1, 3))
def test_run_tasks_returns_the_results_of_running_each_task_alone(task_steps, limits, thread_count):
    results = run_tasks(list(map(rank_in_steps, task_steps)), FakeModels(limits, thread_count))
    assert results == [run_without_scheduler(rank_in_steps(steps)) for steps in task_steps]


@settings(max_examples=50)
@given(TASK_STEPS, LIMITS)
def test_batches_respect_the_limits_of_the_backend(task_steps, limits):
    models = FakeModels(limits)
    run_tasks(list(map(rank_in_steps, task_steps)), models)
    assert set(models) == {name for steps in task_steps for name, passages in steps if passages}
    for batch in (batch for backend in models.values() for batch in backend.batches):
        widths = [compute_padded_length(len(text), is_batch_invariant=limits.is_batch_invariant) for text in batch]
        assert widths[0] == max(widths)
        assert len(batch) == 1 or widths[0] * len(batch) <= limits.token_budget
        assert len(set(widths)) == 1 or not limits.is_batch_invariant


@pytest.mark.parametrize("limits", [CPU_LIMITS, GPU_LIMITS])
def test_equal_inputs_are_computed_once_whether_pending_or_finished(limits):
    def repeat_request(index):
        request = RankRequest("matcher", [("query", f"passage {index % 7}")] * 2)
        return (yield request) + (yield request)

    models = FakeModels(limits)
    results = run_tasks([repeat_request(index) for index in range(300)], models)
    assert results == [[compute_checksum(f"query|passage {index % 7}")] * 4 for index in range(300)]
    counts = Counter(text for batch in models["matcher"].batches for text in batch)
    assert list(counts.values()) == [1] * 7


@pytest.mark.parametrize("seed", range(2))
def test_rare_requests_fill_the_token_budget_of_a_gpu(seed):
    rng, models = random.Random(seed), FakeModels(GPU_LIMITS)

    def create_steps(index):
        passage = f"{index:05}".ljust(96)
        rare_steps = [("verifier-base", [passage])] if rng.random() < 0.3 else []
        return [("verifier-small", [passage]), *rare_steps]

    run_tasks([rank_in_steps(create_steps(index)) for index in range(2500)], models)
    for name in ("verifier-small", "verifier-base"):
        token_counts = [sum(map(len, batch)) for batch in models[name].batches]
        full_counts = [count for count in token_counts if count > 0.9 * GPU_LIMITS.token_budget]
        assert sum(full_counts) > 0.7 * sum(token_counts)


def test_busy_cpu_threads_receive_full_batches():
    models, all_started = FakeModels(), threading.Event()
    models["matcher"].compute_logits = lambda text: [all_started.wait(TIMEOUT_SECONDS), 0, 0]

    def signal_start():
        all_started.set()
        yield RankRequest("matcher", [])

    run_tasks([*create_tasks(114), signal_start()], models)
    # Four single inputs occupy the two threads. The rest have a padded length of 20, so 11 fill the budget.
    assert Counter(map(len, models["matcher"].batches)) == {1: 4, 11: 10}


def test_task_code_overlaps_with_inference_on_every_thread():
    models, barrier = FakeModels(thread_count=2), threading.Barrier(3, timeout=TIMEOUT_SECONDS)
    models["matcher"].compute_logits = lambda text: [barrier.wait(), 0, 0]

    def wait_for_both_batches():
        barrier.wait()
        yield RankRequest("matcher", [])

    run_tasks([*create_tasks(2), wait_for_both_batches()], models)
    assert len(models["matcher"].thread_ids - {threading.get_ident()}) == 2


def test_number_of_active_tasks_is_bounded():
    active_indexes, active_counts = set(), []
    models, limit_reached = FakeModels(), threading.Event()
    models["matcher"].compute_logits = lambda text: [limit_reached.wait(TIMEOUT_SECONDS), 0, 0]

    def count_active_tasks(index):
        active_indexes.add(index)
        active_counts.append(len(active_indexes))
        if len(active_indexes) == MAX_ACTIVE_CPU_TASKS:
            limit_reached.set()
        yield RankRequest("matcher", [("query", str(index))])
        active_indexes.remove(index)

    run_tasks([count_active_tasks(index) for index in range(4 * MAX_ACTIVE_CPU_TASKS)], models)
    assert max(active_counts) == MAX_ACTIVE_CPU_TASKS


class Panic(BaseException):
    """The kind of exception that a Rust library raises."""


@pytest.mark.parametrize(
    ("origin", "error_type"), [("task", KeyError), ("model", KeyError), ("model", Panic), ("signal", KeyboardInterrupt)]
)
def test_failure_propagates_and_leaves_nothing_running(origin, error_type):
    models, started_texts, finished_texts = FakeModels(thread_count=1 if origin == "signal" else 2), [], []

    def compute_logits(text):
        if "poison" in text and origin == "model":
            raise error_type
        if "poison" in text and origin == "signal":
            time.sleep(
                0.3
            )  # until the scheduler waits: an interrupt inside ThreadPoolExecutor.submit can leak its lock
            os.kill(os.getpid(), signal.SIGINT)
        started_texts.append(text)
        time.sleep(0.002)
        finished_texts.append(text)
        return [0, 0, 0]

    def fail_after_request():
        yield RankRequest("matcher", [("query", "poison")])
        if origin == "task":
            raise error_type

    models["matcher"].compute_logits = compute_logits
    tasks = [fail_after_request(), *create_tasks(2000)]
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores SIGINT
    try:
        with pytest.raises(error_type):
            run_tasks(tasks, models)
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    finished_count = len(finished_texts)
    assert len(started_texts) == finished_count < 2000
    assert all(task.gi_frame is None for task in tasks)
    assert run_request(RankRequest("reranker", [("a", "b")]), models) == [compute_checksum("a|b")]
    assert len(started_texts) == finished_count


def test_short_call_finishes_while_a_long_call_occupies_the_pool():
    models, long_call_started, short_call_finished = FakeModels(thread_count=1), threading.Event(), threading.Event()

    def compute_logits_slowly(text):
        long_call_started.set()
        short_call_finished.wait(0.01)
        return [0, 0, 0]

    models["matcher"].compute_logits = compute_logits_slowly
    long_request = RankRequest("matcher", [("query", f"{index:0110}") for index in range(500)])
    with ThreadPoolExecutor(1) as executor:
        long_call = executor.submit(run_request, long_request, models)
        assert long_call_started.wait(TIMEOUT_SECONDS)
        steps = [("reranker", ["a" * length for length in range(1, 60)]), ("reranker", ["b"])]
        assert run_tasks([rank_in_steps(steps)], models) == [run_without_scheduler(rank_in_steps(steps))]
        long_batch_count = len(models["matcher"].batches)
        short_call_finished.set()
        assert len(long_call.result()) == 500
    assert long_batch_count < 100


def test_embed_request_returns_the_normalized_mean_over_all_windows():
    models = FakeModels()
    models["embedder"].compute_logits = lambda text: [[3, 0]] if text[0] == "a" else [[0, 4]]
    (vector,) = run_request(EmbedRequest(["a" * WINDOW_SIZE + "b"]), models)
    assert vector == pytest.approx(np.array([0.6, 0.8]))


@pytest.mark.parametrize(("limits", "expected_on_caller"), [(CPU_LIMITS, True), (GPU_LIMITS, False)])
def test_tokenization_runs_on_the_pool_only_for_a_gpu_and_its_error_propagates(limits, expected_on_caller):
    def raise_thread_id(pairs, *, windowed_index):
        raise ValueError(threading.get_ident())

    models = FakeModels(limits)
    models["matcher"].tokenize_pairs = raise_thread_id
    with pytest.raises(ValueError) as error:
        run_tasks(create_tasks(3), models)
    assert (error.value.args == (threading.get_ident(),)) is expected_on_caller
