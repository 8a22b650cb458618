from datetime import UTC, datetime

import pytest

from claimwatch import Document, FactCheck, Pipeline, Post

FACT_CHECKS = [
    FactCheck(id="buy", claim="Norvik Motors bought Halden Steel in 2021.", rating="False"),
    FactCheck(id="crime", claim="Burglaries in Eastport rose by 40 percent in 2023.", rating="Pants on Fire!"),
    FactCheck(id="garlic", claim="Eating garlic cures influenza.", rating="False", publisher="The Desk"),
    FactCheck(id="ferry", claim="The Eastport ferry carried 2 million passengers in 2022.", rating="True"),
    FactCheck(id="half", claim="Says the Westmoor dam cost twice its budget.", rating="Half True"),
    FactCheck(id="jobs", claim="We created a million jobs.", rating="False", claimant="Mayor Quill"),
    FactCheck(id="mayor", claim="Ada Quill is the mayor of Eastport.", rating="False", date="2012-05-01"),
]


@pytest.fixture(scope="module")
def fact_check_pipeline(pipeline, tmp_path_factory):
    new_pipeline = Pipeline(evidence=tmp_path_factory.mktemp("checks"), model_registry=pipeline.models)
    new_pipeline.evidence.add(FACT_CHECKS)
    return new_pipeline


@pytest.mark.parametrize(
    ("claim", "label", "fact_check_id"),
    [
        ("EATING GARLIC CURES INFLUENZA!!", "refuted", "garlic"),
        ("Influenza can be cured by eating garlic.", "refuted", "garlic"),
        ("Halden Steel was bought by Norvik Motors in 2021.", "refuted", "buy"),
        ("In 2021 Norvik Motors acquired Halden Steel.", "refuted", "buy"),
        ("In 2023, burglaries in Eastport went up 40%.", "refuted", "crime"),
        ("In 2022, two million passengers rode the Eastport ferry.", "supported", "ferry"),
    ],
)
def test_verify_takes_the_label_of_a_clear_rating_for_any_paraphrase(fact_check_pipeline, claim, label, fact_check_id):
    (verdict,) = fact_check_pipeline.verify(claim)
    assert (verdict.label, verdict.basis, verdict.fact_checks[0].id) == (label, "fact_check", fact_check_id)


@pytest.mark.parametrize(
    ("claim", "fact_check_id"),
    [
        ("Halden Steel bought Norvik Motors in 2021.", "buy"),
        ("Norvik Motors was bought by Halden Steel in 2021.", "buy"),
        ("Norvik Motors bought Halden Steel in 2019.", "buy"),
        ("Burglaries in Eastport rose by 4 percent in 2023.", "crime"),
        ("Burglaries in Eastport fell by 40 percent in 2023.", "crime"),
        ("Burglaries in Eastport rose in 2023.", "crime"),
        ("Eating garlic does not cure influenza.", "garlic"),
        ("The story that eating garlic cures influenza is a hoax.", "garlic"),
        ("The Eastport ferry carried 2 million passengers in 2022, and sank twice.", "ferry"),
        ("The Westmoor dam cost twice its budget.", "half"),
        ("Ada Quill is the mayor of Eastport.", "mayor"),
    ],
)
def test_verify_lists_a_related_fact_check_without_deciding_by_it(fact_check_pipeline, claim, fact_check_id):
    (verdict,) = fact_check_pipeline.verify(claim)
    assert (verdict.label, verdict.basis) == ("not_enough_info", "store")
    assert [listed.id for listed in verdict.fact_checks] == [fact_check_id]


def test_verify_lists_no_fact_check_for_an_unrelated_claim(fact_check_pipeline):
    assert next(fact_check_pipeline.verify("The Westmoor orchestra toured Japan in 2018.")).fact_checks == ()


@pytest.mark.parametrize(
    "post",
    [
        "It is a myth that eating garlic cures influenza.",
        "Eating garlic cures influenza. That's false.",
        "No, eating garlic does not cure influenza.",
        "Some people claim that eating garlic cures influenza.",
    ],
)
def test_check_lists_the_fact_check_but_does_not_accuse_a_debunking_post(fact_check_pipeline, post):
    verdicts = list(fact_check_pipeline.check(post, everything=True))
    assert verdicts[0].fact_checks[0].id == "garlic"
    assert ("refuted", "asserts") not in {(verdict.label, verdict.stance) for verdict in verdicts}


def test_verify_decides_an_author_dependent_claim_only_for_its_claimant(fact_check_pipeline):
    posts = [Post(id="1", text="We created a million jobs.", author=name) for name in ("QUILL", "Senator Oak", None)]
    assert [verdict.label for verdict in fact_check_pipeline.verify(posts)] == [
        "refuted",
        "not_enough_info",
        "not_enough_info",
    ]


def test_verify_applies_an_old_fact_check_to_a_claim_of_the_same_time(fact_check_pipeline):
    old_post = Post(id="1", text="Ada Quill is the mayor of Eastport.", time=datetime(2012, 6, 1, tzinfo=UTC))
    assert next(fact_check_pipeline.verify(old_post)).label == "refuted"


def test_verify_prefers_the_latest_fact_check_to_documents_and_earlier_fact_checks(make_pipeline):
    claim = "The Westmoor dam opened in 1962."
    new_pipeline = make_pipeline(Document(id="dam", title="Westmoor dam", text="The Westmoor dam opened in 1961."))
    assert next(new_pipeline.verify(claim)).label == "refuted"
    new_pipeline.evidence.add([FactCheck(id="old", claim=claim, rating="false", date="2024-01-01")])
    new_pipeline.evidence.add([FactCheck(id="new", claim=claim, rating="true", date="2024-02-01")])
    verdicts = new_pipeline.verify([claim, claim.lower()])
    assert [(verdict.label, verdict.fact_checks[0].id) for verdict in verdicts] == [("supported", "new")] * 2
    new_pipeline.evidence.add([FactCheck(id="undated", claim=claim, rating="false")])
    assert next(new_pipeline.verify(claim)).reason == "conflicting"
    assert new_pipeline.evidence.remove(["old", "new", "undated", "none"]) == ["old", "new", "undated"]
    assert next(new_pipeline.verify(claim)).basis == "store"
