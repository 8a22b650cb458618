import pytest

from claimwatch import Document, FactCheck
from claimwatch.evidence.index import IndexSnapshot
from claimwatch.evidence.overlay import EvidenceOverlay, EvidenceUpdate
from claimwatch.evidence.retrieval import retrieve_sentences
from claimwatch.evidence.store import EvidenceStore

OLD_MILL = Document(id="mill", title="Old Mill", text="The Old Mill opened in 1850.", date="2018", snapshot=True)
NEW_MILL = Document(id="mill", title="Old Mill", text="The Old Mill opened in 1860.")
FARM = Document(id="farm", title="Brell Farm", text="A farm has a mill.")
FERRY = Document(id="ferry", title="Marsk Ferry", text="The ferry runs daily.")
# Its passages outrank the farm's, and outnumber the limit of a search.
LONG_DOCUMENT = Document(id="long", title="Mills", sentences=("The mill opened. " * 40,) * 30)
UPDATES = [
    EvidenceUpdate("mill", NEW_MILL, 1),
    EvidenceUpdate("long", None, 2),
    EvidenceUpdate("check", None, 3),
    EvidenceUpdate("ferry", FERRY, 4),
    EvidenceUpdate("absent", None, 5),
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = EvidenceStore(tmp_path_factory.mktemp("store"))
    second_edition = Document(id="mill", title="Old Mill", text="It closed.", date="2024", snapshot=True)
    store.add([OLD_MILL, second_edition, LONG_DOCUMENT, FARM, FactCheck(id="check", claim="It is new.")])
    return store


@pytest.fixture(scope="module")
def snapshot(store):
    overlay = EvidenceOverlay(store)
    overlay.apply_updates(UPDATES, 5)
    return overlay.get_snapshot()


def test_overlay_replaces_and_hides_records_without_modifying_store(store, snapshot):
    results = retrieve_sentences(snapshot.index, "The Old Mill opened", 10)
    assert [item.text for item in results] == [NEW_MILL.text, FARM.text]
    assert snapshot.fact_checks == ()
    assert (store.info().documents, store.info().fact_checks) == (4, 1)


def test_layered_snapshot_counts_only_visible_documents(snapshot):
    assert snapshot.index.count_documents() == 3
    assert snapshot.index.count_documents({"farm", "ferry"}) == 1


@pytest.mark.parametrize(
    ("field", "term", "expected"),
    [
        ("id", "farm", True),
        ("id", "ferry", True),
        ("id", "mill", True),
        ("id", "long", False),
        ("id", "absent", False),
        ("body", "1860", True),
        ("body", "1850", False),
        ("edition", "2018 mill", False),
    ],
)
def test_layered_snapshot_has_only_terms_of_visible_documents(snapshot, field, term, expected):
    assert snapshot.index.has_term(field, term) is expected


def test_layered_snapshot_statistics_equal_those_of_one_index_when_nothing_is_hidden(tmp_path):
    store = EvidenceStore(tmp_path)
    store.add([FARM])
    overlay = EvidenceOverlay(store)
    overlay.apply_updates([EvidenceUpdate("mill", NEW_MILL, 1)], 1)
    for index in (overlay.get_snapshot().index, IndexSnapshot.from_documents([FARM, NEW_MILL])):
        assert (index.passage_count, index.count_documents(), index.get_document_frequency("mill")) == (2, 2, 2)
        assert [index.is_document_name(name) for name in ("brell farm", "old mill", "marsk")] == [True, True, False]
        assert index.compute_idf("mill") < index.compute_idf("farm") < index.compute_idf("ferry")


@pytest.mark.parametrize(
    ("limit", "restriction", "expected_ids"),
    [
        (1, {}, {"farm", "mill"}),
        (5, {"document_id": "long"}, set()),
        (5, {"document_id": "farm"}, {"farm"}),
        (5, {"document_name": "marsk ferry"}, {"ferry"}),
        (0, {}, set()),
        (-1, {}, set()),
    ],
)
def test_layered_snapshot_search_skips_hidden_passages(snapshot, limit, restriction, expected_ids):
    hits = snapshot.index.search_passages({"mill": 1.0, "open": 1.0}, limit, **restriction)
    assert {passage.doc_id for _, passage in hits} == expected_ids


def test_overlay_without_store_contains_only_its_updates(tmp_path):
    overlay = EvidenceOverlay(EvidenceStore(tmp_path / "missing"))
    overlay.apply_updates(UPDATES, 5)
    snapshot, revision = overlay.get_snapshot_with_revision()
    assert (snapshot.index.count_documents(), revision) == (2, 5)
