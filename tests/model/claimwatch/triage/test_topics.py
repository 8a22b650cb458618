import pytest

from claimwatch import Pipeline


@pytest.fixture(scope="module")
def topic_pipeline(sample_store):
    return Pipeline(evidence=sample_store, topics=["congestion charges", "school meals"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Congestion charges have been a great success, and cut traffic by 20 percent.", {"congestion charges": "for"}),
        ("Congestion charges are a disaster that has ruined 300 shops.", {"congestion charges": "against"}),
        ("The council's report on school meals was published in 2021.", {"school meals": "neither"}),
        ("The Berlin Wall fell in 1989.", {}),
    ],
)
def test_claim_gets_relevance_and_stance_on_unseen_topics(topic_pipeline, text, expected):
    verdict = next(topic_pipeline.check(text, everything=True))
    assert [result.topic for result in verdict.topics] == ["congestion charges", "school meals"]
    assert {result.topic: result.stance for result in verdict.topics if result.relevant} == expected
