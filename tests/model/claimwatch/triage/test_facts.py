import pytest


def analyze_last_sentence(pipeline, text):
    return list(pipeline.analyze(text))[-1]


def test_wikidata_relation_has_its_property_and_replaces_the_open_tuple(pipeline):
    facts = analyze_last_sentence(
        pipeline, "Marie Curie was born in Warsaw and discovered two chemical elements."
    ).facts
    tuples = {(fact.subject, fact.relation, fact.object, fact.wikidata) for fact in facts}
    assert ("Marie Curie", "place of birth", "Warsaw", "P19") in tuples
    assert ("Marie Curie", "discovered", "two chemical elements", None) in tuples
    assert not any(fact.relation == "was born in" for fact in facts)


def test_open_tuple_keeps_its_negation(pipeline):
    for text in ("The council didn't approve the budget.", "The council did not approve the budget."):
        (fact,) = analyze_last_sentence(pipeline, text).facts
        assert fact.relation == text.removeprefix("The council ").removesuffix(" the budget.")


@pytest.mark.parametrize(("verb", "expected_properties"), [("was", ["P19"]), ("was not", [])])
def test_wikidata_relation_is_dropped_if_negated(pipeline, verb, expected_properties):
    facts = analyze_last_sentence(pipeline, f"Marie Curie {verb} born in Paris.").facts
    assert [fact.wikidata for fact in facts if fact.wikidata] == expected_properties


def test_entities_have_types_and_spans_into_the_original_text(pipeline):
    text = "Hello 🎉. Angela Merkel visited #France in May 2019 and pledged $40 million."
    entities = analyze_last_sentence(pipeline, text).entities
    assert {text[slice(*entity.span)]: entity.type for entity in entities} == {
        "Angela Merkel": "person",
        "France": "place",
        "May 2019": "date",
        "$40 million": "quantity",
    }


def test_event_has_the_same_arguments_in_active_and_passive_voice(pipeline):
    for text in ("Hi. The army closed the border on Monday.", "Hi. The border was closed by the army on Monday."):
        (event,) = analyze_last_sentence(pipeline, text).events
        arguments = {argument.role: text[slice(*argument.span)].lower() for argument in event.arguments}
        assert arguments == {"subject": "the army", "object": "the border", "time": "on monday"}


def test_verdict_facts_have_resolved_references(pipeline):
    verdict = list(pipeline.check("Marie Curie was a chemist. She was born in Warsaw.", everything=True))[-1]
    assert ("Marie Curie", "Warsaw") in {(fact.subject, fact.object) for fact in verdict.facts}


def test_event_factuality_shows_whether_the_author_says_it_happened(pipeline):
    text = "Hello. The firm announced that it failed to sell the factory."
    events = {event.text: event for event in analyze_last_sentence(pipeline, text).events}
    assert events["announced"].factuality > 2
    assert events["sell"].factuality < 0
    assert text[slice(*events["sell"].span)] == "sell"
