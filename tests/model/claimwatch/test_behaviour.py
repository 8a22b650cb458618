"""Small model-labelled cases of the kinds that fact-checking systems fail on. No model was trained on them.

A case has either the `verdict` that one of its claims must get, or the reason for which its sentence is `skipped`.
"""

import json
from pathlib import Path

import pytest

from claimwatch import Pipeline
from claimwatch.readers.parsing import parse_document, parse_post

CASES = [json.loads(line) for line in Path(__file__).with_name("behaviour.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def behaviour_pipeline(pipeline, tmp_path_factory):
    new_pipeline = Pipeline(evidence=tmp_path_factory.mktemp("cases"), model_registry=pipeline.models)
    new_pipeline.evidence.add(parse_document(document) for case in CASES for document in case["evidence"])
    return new_pipeline


def parse_case_post(case):
    return parse_post({"text": case["post"], "time": case["time"]}, 0)


@pytest.mark.parametrize("case", [case for case in CASES if "skipped" not in case], ids=lambda case: case["id"])
def test_check_gives_the_expected_verdict_and_no_other_decision(behaviour_pipeline, case):
    verdicts = behaviour_pipeline.check(parse_case_post(case), everything=True)
    outcomes = [{"stance": verdict.stance, "label": verdict.label, "reason": verdict.reason} for verdict in verdicts]
    expected = case["verdict"]
    assert expected in outcomes
    # A compound sentence with a false part can also have a true part.
    is_accusation = (expected["stance"], expected["label"]) == ("asserts", "refuted")
    allowed_labels = {"not_enough_info", "supported"} if is_accusation else {"not_enough_info"}
    assert {outcome["label"] for outcome in outcomes if outcome != expected} <= allowed_labels


@pytest.mark.parametrize("case", [case for case in CASES if "skipped" in case], ids=lambda case: case["id"])
def test_check_skips_the_sentence_for_the_expected_reason(behaviour_pipeline, case):
    post = parse_case_post(case)
    assert [sentence.skipped for sentence in behaviour_pipeline.analyze(post)] == [case["skipped"]]
    assert list(behaviour_pipeline.check(post, everything=True)) == []
