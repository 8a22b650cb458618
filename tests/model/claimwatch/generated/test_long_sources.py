import json

import pytest

from claimwatch import Generated
from claimwatch.generated.fact_comparison import SENTENCES_PER_FACT
from claimwatch.language.sentences import MAX_SENTENCE_CHARS
from models_onnx.model import Model


def format_sentence(index):
    return f"The council of Dorval spent ${1000 + index} on repairs."


@pytest.fixture
def encoded_texts(monkeypatch):
    """The texts that are sent to the triage encoder."""
    texts, tag_tokens = [], Model.tag_tokens

    def record_texts(model, batch, **options):
        texts.extend(batch)
        return tag_tokens(model, batch, **options)

    monkeypatch.setattr(Model, "tag_tokens", record_texts)
    return texts


@pytest.mark.parametrize("sentence_count", [300, 3000])
def test_triage_encodes_only_the_retrieved_sentences_of_a_long_source(pipeline, encoded_texts, sentence_count):
    source = [*map(format_sentence, range(sentence_count)), "Ida Brell was born in Bergen."]
    text = f"{format_sentence(250)} Ida Brell was born in Oslo."
    (triaged,) = pipeline.triage.process_batch([Generated(id="1", text=text, source=(" ".join(source),))])
    (job,) = triaged.jobs
    assert len(encoded_texts) <= 2 + SENTENCES_PER_FACT * sum(len(claim.facts) for claim in job.claims)
    assert [comparison.source_object for comparison in job.compared if not comparison.agrees] == ["Bergen"]
    assert any(comparison.agrees and "1250" in comparison.source_object for comparison in job.compared)


def test_triage_splits_a_long_json_list_before_encoding_it(pipeline, encoded_texts):
    source = json.dumps({"council of Dorval spent": list(range(300))})
    pipeline.triage.process_batch([Generated(id="1", text=format_sentence(0), source=(source,))])
    assert len(encoded_texts) > 1
    assert max(map(len, encoded_texts)) <= MAX_SENTENCE_CHARS
