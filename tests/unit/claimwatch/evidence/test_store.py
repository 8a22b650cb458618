import pytest

from claimwatch import Document, StoreError
from claimwatch.evidence.store import EvidenceStore
from claimwatch.readers.parsing import parse_document

MILL = Document(id="mill", title="Old Mill", text="The mill opened in 1850. It ground wheat.")


@pytest.fixture
def store(tmp_path):
    return EvidenceStore(tmp_path / "store")


def test_search_in_missing_or_empty_store_raises_with_import_command(store):
    with pytest.raises(StoreError, match=r"no evidence store.*claimwatch evidence add"):
        store.search("mill")
    store.add([MILL])
    assert store.remove(["mill", "other"]) == ["mill"]
    with pytest.raises(StoreError, match=r"empty.*claimwatch evidence add"):
        store.search("mill")


def test_add_replaces_all_passages_of_existing_id_for_open_readers(store):
    store.add([Document(id="mill", text="It ground wheat. " * 300)])
    reader = EvidenceStore(store.path)
    version = reader.info().version
    assert store.add([Document(id="mill", text="It ground barley.")]).replaced == 1
    assert [item.text for item in reader.search("ground")] == ["It ground barley."]
    assert reader.info().version != version


def test_add_keeps_one_edition_for_each_snapshot_date(store):
    rows = [("2018", "It grinds wheat."), ("2024", "It grinds rye."), ("2018", "It grinds oats.")]
    assert (
        store.add(parse_document({"id": "mill", "snapshot": date, "text": text}) for date, text in rows).replaced == 1
    )
    assert {(item.date, item.text) for item in store.search("grinds")} == set(rows[1:])
    store.remove(["mill"])
    assert store.info().documents == 0


def test_add_rolls_back_when_its_input_raises(store):
    def generate_then_fail():
        yield Document(id="mill", text="It ground barley.")
        raise OSError("disk full")

    store.add([MILL])
    with pytest.raises(OSError, match="disk full"):
        store.add(generate_then_fail())
    assert [item.text for item in store.search("ground")][:1] == ["It ground wheat."]
    assert store.add([Document(id="next", text="A later import works.")]).documents == 1


def test_store_with_later_format_version_is_rejected(store):
    store.add([MILL])
    (store.path / "store.json").write_text('{"format": 99}')
    with pytest.raises(StoreError, match="format 99"):
        store.search("mill")


def test_store_is_not_created_in_non_empty_directory_or_at_a_file(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(StoreError, match="other files"):
        EvidenceStore(tmp_path).add([MILL])
    with pytest.raises(StoreError, match="Cannot create"):
        EvidenceStore(tmp_path / "notes.txt").add([MILL])
