import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from file_damage import DAMAGE_FUNCTIONS

from claimwatch import Document, FactCheck, StoreError
from claimwatch.errors import StoreMissingError
from claimwatch.evidence.overlay import EvidenceOverlay, EvidenceUpdate
from claimwatch.evidence.store import EvidenceStore

DOCUMENTS = [Document(id=str(index), title=f"River {index}", text=f"River {index} has fish.") for index in range(300)]
FACT_CHECKS = [FactCheck(id=f"check{index}", claim=f"River {index} is dry.") for index in range(3)]
SEGMENT_PATTERNS = [f"index/*.{suffix}" for suffix in ("del", "fast", "fieldnorm", "idx", "pos", "store", "term")]


@pytest.fixture(scope="module")
def template_path(tmp_path_factory):
    store = EvidenceStore(tmp_path_factory.mktemp("template"))
    store.add([*DOCUMENTS, *FACT_CHECKS])
    store.remove(["3"])
    return store.path


@pytest.fixture
def store(template_path, tmp_path):
    return EvidenceStore(shutil.copytree(template_path, tmp_path / "store"))


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def assert_damage_error(operation, expected_text=""):
    with pytest.raises(StoreError, match=r"is damaged .*Restore it .*claimwatch evidence add") as raised:
        operation()
    assert not isinstance(raised.value, StoreMissingError)
    assert "\n" not in str(raised.value)
    assert expected_text in str(raised.value)


@pytest.mark.parametrize("damage", DAMAGE_FUNCTIONS)
@pytest.mark.parametrize("pattern", ["store.json", "fact-checks.jsonl", "index/meta.json", *SEGMENT_PATTERNS])
def test_every_operation_reports_a_damaged_file_and_modifies_nothing(store, pattern, damage):
    (path,) = store.path.glob(pattern)
    DAMAGE_FUNCTIONS[damage](path)
    files_before = read_files(store.path)
    overlay = EvidenceOverlay(store)
    overlay.apply_updates([EvidenceUpdate("0", None, 1)], 1)
    operations = [lambda: store.search("fish"), lambda: store.add(DOCUMENTS[:1]), lambda: store.remove(["1"])]
    for operation in (*operations, store.info, overlay.get_snapshot):
        assert_damage_error(operation, pattern.split("/")[0])
    assert read_files(store.path) == files_before


@pytest.mark.parametrize("damage", ["emptied", "truncated"])
def test_damaged_managed_file_list_is_reported(store, damage):
    DAMAGE_FUNCTIONS[damage](store.path / "index/.managed.json")
    assert_damage_error(store.info, ".managed.json")


@pytest.mark.parametrize("content", ["[]", "{}", "null", '{"format": 1, "fact_checks_min_bytes": "x"}'])
def test_marker_with_invalid_structure_is_reported(store, content):
    (store.path / "store.json").write_text(content)
    assert_damage_error(store.info, "store.json")


@pytest.mark.parametrize("suffix", ["fast", "store", "term"])
def test_overwritten_segment_bytes_raise_store_error_from_a_panic_or_a_search(store, suffix):
    (path,) = store.path.glob(f"index/*.{suffix}")
    with path.open("r+b") as file:
        file.write(b"\xff" * ((path.stat().st_size - 130) // 2))  # leaves tantivy's footer intact
    assert_damage_error(lambda: store.search("river fish"))


def test_invalid_query_is_not_reported_as_damage(store):
    index = store.get_snapshot().index
    assert index.search_passages({"fish": 1.0}, 0) == []
    for operation in (
        index.get_document_frequency,
        index.is_document_name,
        lambda text: index.search_passages({text: 1.0}, 1),
    ):
        with pytest.raises(ValueError):
            operation("\ud800")


def test_fact_checks_truncated_at_a_line_boundary_are_reported_by_an_open_store(store):
    assert len(store.get_snapshot().fact_checks) == 3
    path = store.path / "fact-checks.jsonl"
    path.write_bytes(path.read_bytes().splitlines(keepends=True)[0])
    assert_damage_error(store.get_snapshot, "fact-checks.jsonl: truncated")


def test_marker_without_size_opens_and_gains_size_at_next_change(store):
    (store.path / "store.json").write_text('{"format":1}')
    assert (store.info().documents, store.info().fact_checks) == (299, 3)
    store.add(DOCUMENTS[:1])
    (store.path / "fact-checks.jsonl").write_bytes(b"")
    assert_damage_error(store.info)


def test_reader_sees_no_damage_while_fact_checks_are_added_and_removed(store):
    def update_fact_checks():
        writer = EvidenceStore(store.path)
        for _ in range(5):
            writer.remove(check.id for check in FACT_CHECKS)
            writer.add(FACT_CHECKS)

    counts = set()
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(update_fact_checks)
        while not future.done():
            counts.add(len(store.get_snapshot().fact_checks))
        future.result()
    assert counts | {0, len(store.get_snapshot().fact_checks)} == {0, 3}


def test_missing_or_empty_store_raises_store_missing_error(tmp_path):
    store = EvidenceStore(tmp_path / "store")
    with pytest.raises(StoreMissingError, match="no evidence store"):
        store.get_snapshot()
    store.add([])
    with pytest.raises(StoreMissingError, match="is empty"):
        store.get_snapshot()


def test_input_read_error_is_not_reported_as_write_failure(store, tmp_path):
    with pytest.raises(FileNotFoundError):
        store.add(Document(id=name, text=(tmp_path / name).read_text()) for name in ["absent.txt"])
