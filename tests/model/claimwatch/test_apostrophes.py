"""A curly apostrophe gives the same records as a straight one, in a claim, in evidence and in a source."""

from itertools import product

import pytest

from claimwatch import Document, Generated, Pipeline, Verdict
from claimwatch.records import to_json

EVIDENCE = {
    "Orvania": "Orvania's capital is Marsk. Orvania doesn't have a coastline. Orvania's population is 4 million.",
    "Ida O'Brell": "Ida O'Brell founded Keld Motors in 1952. She didn't win the Marsk Prize.",
}
CLAIMS = [
    "Orvania's capital is Marsk.",
    "Orvania's capital isn't Marsk.",
    "Orvania doesn't have a coastline.",
    "Orvania's population is 9 million.",
    "Orvania's population isn't 9 million.",
    "Ida O'Brell didn't found Keld Motors in 1952.",
    "It isn't true that Ida O'Brell won the Marsk Prize.",
    "Orvania's minister said that Ida O'Brell won the Marsk Prize.",
    "Keld Motors'll hire 500 workers, and we don't know why.",
    "Ida O'Brell founded Keld Motors. It's the farmers' supplier. She didn't win the Marsk Prize.",
]


def serialize_records(records):
    return [to_json(record).decode().replace("’", "'") for record in records]


@pytest.fixture(scope="module")
def pipelines(pipeline, tmp_path_factory):
    """Map each apostrophe to a pipeline whose evidence is written with it."""
    pipelines = {}
    for apostrophe in "'’":
        pipelines[apostrophe] = Pipeline(evidence=tmp_path_factory.mktemp("store"), model_registry=pipeline.models)
        pipelines[apostrophe].evidence.add(
            Document(id=str(index), title=title.replace("'", apostrophe), text=text.replace("'", apostrophe))
            for index, (title, text) in enumerate(EVIDENCE.items())
        )
    return pipelines


def summarize_verdicts(records):
    return [
        (record.span, record.claim.replace("’", "'"), record.stance, record.label, record.reason, record.confidence)
        for record in records
        if isinstance(record, Verdict)
    ]


def test_check_gives_the_same_verdicts_for_either_apostrophe_in_claims_and_evidence(pipelines):
    straight, *others = (
        summarize_verdicts(evidence_pipeline.check([text.replace("'", apostrophe) for text in CLAIMS], everything=True))
        for evidence_pipeline, apostrophe in product(pipelines.values(), "'’")
    )
    assert {"supported", "refuted"} <= {label for _, _, _, label, _, _ in straight}
    assert {"asserts", "reports", "denies"} == {stance for _, _, stance, *_ in straight}
    assert others == [straight] * 3


def test_check_gives_the_same_verdicts_for_either_apostrophe_in_generated_text_and_source(pipeline):
    text, source = " ".join(CLAIMS[:6]), " ".join(EVIDENCE.values())
    straight, *others = (
        summarize_verdicts(
            pipeline.check(
                [Generated(id="1", text=text.replace("'", in_text), source=(source.replace("'", in_source),))]
            )
        )
        for in_text, in_source in product("'’", repeat=2)
    )
    assert len(straight) == 6
    assert others == [straight] * 3


def test_analyze_gives_the_same_sentences_with_spans_into_the_text_as_written(pipeline):
    text = " ".join(CLAIMS)
    curly_text = text.replace("'", "’")
    straight, curly = (list(pipeline.analyze([Generated(id="1", text=variant)])) for variant in (text, curly_text))
    assert len(curly) == 12
    assert [sentence.text for sentence in curly] == [curly_text[slice(*sentence.span)] for sentence in curly]
    assert serialize_records(curly) == serialize_records(straight)
