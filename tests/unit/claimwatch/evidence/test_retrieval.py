import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwatch import Document
from claimwatch.evidence.formatting import format_premise
from claimwatch.evidence.index import IndexSnapshot
from claimwatch.evidence.retrieval import retrieve_sentences
from claimwatch.evidence.second_hop import retrieve_second_hop

MILL = Document(id="mill", title="Old Mill", text="The mill opened in 1850. It ground wheat.")


@pytest.fixture(scope="module")
def mill_index():
    return IndexSnapshot.from_documents([MILL])


def retrieve_best_sentence(documents, claim):
    return retrieve_sentences(IndexSnapshot.from_documents(documents), claim, 5)[0]


def test_retrieval_counts_empty_sentences_in_sentence_number():
    assert retrieve_best_sentence([Document(id="a", sentences=("", "", "It ground wheat."))], "wheat").sentence == 2


def test_retrieval_finds_end_of_overlong_sentence():
    item = retrieve_best_sentence([Document(id="a", sentences=("and so on, " * 2000 + "it ground wheat",))], "wheat")
    assert item.sentence == 0
    assert item.text.endswith("it ground wheat")


@given(query=st.lists(st.sampled_from([*'+-:()[]{}^"~*\\/ \0é日', "AND", "OR", "NOT", "TO"])).map("".join))
def test_retrieval_treats_query_syntax_as_plain_text(mill_index, query):
    assert {item.doc_id for item in retrieve_sentences(mill_index, f"title:({query} wheat", 5)} == {"mill"}


@pytest.mark.parametrize("name", ["The US", "America", "The U.S.", "Columbia", "The FRA", "Uncle Sam"])
def test_retrieval_finds_document_by_alias_or_redirect(name):
    lead_text = "The United States, also known as Columbia (FRA), is a republic. Its capital is Washington."
    documents = [
        Document(id="fr", title="France", text="Its capital is Paris, a large capital."),
        Document(id="us", title="United States", text=lead_text, redirects=("Uncle Sam",)),
    ]
    assert retrieve_best_sentence(documents, f"{name} has a capital").doc_id == "us"


def test_retrieval_ranks_same_name_documents_by_terms_and_then_popularity():
    documents = [
        Document(id="band", title="Savages (band)", text="They are from London."),
        Document(id="film", title="Savages (2012 film)", text="Oliver Stone directed it.", popularity=5),
        Document(id="play", title="Savages (play)", text="Christopher Hampton wrote it.", popularity=90_000),
    ]
    assert retrieve_best_sentence(documents, "Savages is a German film.").doc_id == "film"
    assert retrieve_best_sentence(documents, "Savages is popular.").doc_id == "play"


def test_second_hop_finds_missing_terms_in_document_that_first_hop_names():
    index = IndexSnapshot.from_documents(
        [
            Document(id="tower", title="Brell Tower", text="Brell Tower stands in Ostrave."),
            Document(id="town", title="Ostrave", text="Ostrave is old. It is a fishing port."),
            Document(id="other", title="Marsk", text="Marsk is a fishing port."),
        ]
    )
    claim = "Brell Tower stands in a fishing port."
    item = retrieve_second_hop(index, claim, retrieve_sentences(index, claim, 1))
    assert (item.doc_id, item.sentence) == ("town", 1)


def test_format_premise_detokenizes_text_and_prefixes_title():
    text = "Oslo -LRB- -LSB- ˈʊʂlʊ -RSB- -RRB- is Norway 's capital , at 5 % ."
    item = retrieve_best_sentence([Document(id="a", title="Oslo", sentences=(text,))], "Oslo")
    assert (item.text, format_premise([item])) == (text, "Oslo: Oslo is Norway's capital, at 5%.")
