from itertools import pairwise

import numpy as np
import pytest

from claimwatch import sample
from claimwatch.importers.files import read_evidence
from claimwatch.inference.model_requests import RankRequest
from claimwatch.inference.scheduler import run_request
from claimwatch.language.sentences import split_sentences
from models_onnx.errors import InputTooLongError

SENTENCES = [text for document in read_evidence(sample.EVIDENCE_PATH) for text in split_sentences(document.text)]


@pytest.mark.parametrize("name", ["matcher", "reranker", "verifier-small", "verifier-base"])
def test_logits_on_the_cpu_do_not_depend_on_the_batch(pipeline, name):
    model, pairs = pipeline.models[name], list(pairwise(SENTENCES[:17]))
    single_logits = np.concatenate([model.classify_pairs([pair], windowed_index=1) for pair in pairs])
    assert np.abs(single_logits - model.classify_pairs(pairs, windowed_index=1)).max() < 1e-4
    assert np.abs(single_logits[:, 0] - run_request(RankRequest(name, pairs), pipeline.models)).max() < 1e-4


def test_classify_pairs_scores_evidence_past_the_length_limit(pipeline):
    model, claim = pipeline.models["reranker"], "The Titanic sank in 1912."
    filler = "Bread rises as yeast turns sugar into gas. " * 150
    logits = model.classify_pairs([(claim, filler), (claim, filler + claim * 3)], windowed_index=1)
    filler_logit, evidence_logit = logits[:, 0]
    assert evidence_logit > filler_logit + 3


def test_classify_pairs_rejects_an_overlong_member_that_is_not_windowed(pipeline):
    with pytest.raises(InputTooLongError, match="too long"):
        pipeline.models["reranker"].classify_pairs([("word " * 600, "evidence")], windowed_index=1)


def test_tag_tokens_returns_every_token_of_a_long_text(pipeline):
    (outputs,) = pipeline.models["triage"].tag_tokens(["a.b," * 400])
    assert len(outputs.tokens) == len(outputs.encoding) == 1600


def test_literal_special_token_is_tokenized_as_text(pipeline):
    assert pipeline.models["reranker"].count_tokens("[SEP]") > 1
