import time
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimwatch import Speech

SENTENCES = [
    "Dr. Orr raised taxes by 4.5 percent.",
    "Was that fair?",
    "Unemployment has doubled since 2019.",
    "Thank you.",
]
TEXT = " ".join(SENTENCES)
PAUSE_SECONDS = 0.05


def build_fragments(*texts, speech_id="s", **fields):
    return [
        Speech(id=f"{speech_id}{index}", speech_id=speech_id, seq=index, text=text, **fields)
        for index, text in enumerate(texts)
    ]


def analyze_texts(pipeline, records, **options):
    return [sentence.text for sentence in pipeline.analyze(records, **options)]


@pytest.fixture
def new_pipeline(make_pipeline):
    return make_pipeline(pause_seconds=PAUSE_SECONDS)


@settings(max_examples=40)
@given(st.sets(st.integers(1, len(TEXT.split()) - 1)), st.sets(st.integers(0, 15)))
def test_fragment_boundaries_and_duplicates_change_no_sentence_or_score(pipeline, split_indices, duplicate_indices):
    words, boundaries = TEXT.split(), [0, *sorted(split_indices), None]
    records = build_fragments(*(" ".join(words[start:end]) for start, end in pairwise(boundaries)))
    other_records, feed = build_fragments(*["and so on"] * len(records), speech_id="other"), []
    for index, (record, other_record) in enumerate(zip(records, other_records, strict=True)):
        feed += [record, other_record, record] if index in duplicate_indices else [record, other_record]
    sentences = [sentence for sentence in pipeline.analyze(feed) if sentence.speech_id == "s"]
    expected = [(sentence.text, sentence.worthiness) for sentence in pipeline.analyze(build_fragments(TEXT))]
    assert [text for text, _ in expected] == SENTENCES
    assert [(sentence.text, sentence.worthiness) for sentence in sentences] == expected
    texts_by_id = {record.id: record.text for record in records}
    for sentence in sentences:
        first_part = texts_by_id[sentence.source_id][slice(*sentence.span)]
        assert first_part
        assert sentence.text.startswith(first_part)


def test_open_sentence_waits_for_the_next_call_or_a_pause(new_pipeline):
    first, second, third = build_fragments("Prices rose by", "a tenth. Wages", "fell.")
    assert analyze_texts(new_pipeline, first, more=True) == []
    assert analyze_texts(new_pipeline, second, more=True) == ["Prices rose by a tenth."]
    time.sleep(PAUSE_SECONDS + 0.01)
    assert analyze_texts(new_pipeline, [], more=True) == ["Wages"]
    assert analyze_texts(new_pipeline, third) == ["fell."]


def test_speaker_change_or_final_record_completes_a_sentence(new_pipeline):
    first, second, third = build_fragments("Prices rose by", "that is not", "so", speaker="Senator Orr")
    records = [first, replace(second, speaker="VARGA"), replace(third, speaker="Mr. Varga", final=True)]
    assert analyze_texts(new_pipeline, records, more=True) == ["Prices rose by", "that is not so"]
    assert analyze_texts(new_pipeline, records[-1], more=True) == []


def test_unpunctuated_captions_are_split_into_sentences(pipeline):
    sentences = (
        "we have created two million jobs since the election",
        "unemployment is at its lowest level in fifty years",
        "that is not what my opponent promised you",
        "he said that he would cut your taxes",
        "the deficit has doubled under this government",
        "i want to thank all of you for coming tonight",
    )
    words = " ".join(sentences).split()
    captions = [" ".join(words[start : start + 7]) for start in range(0, len(words), 7)]
    texts = analyze_texts(pipeline, build_fragments(*captions))
    assert " ".join(texts).split() == words
    assert len(texts) >= 3
    assert all(text.startswith(sentences) for text in texts)


def test_pronoun_resolves_to_a_name_in_an_earlier_record(pipeline):
    records = build_fragments("Marie Curie was a chemist.", "She was born", "in Warsaw.", speaker="Orr")
    *_, verdict = pipeline.check(records, everything=True)
    assert verdict.claim == "Marie Curie was born in Warsaw."


def test_speech_score_depends_on_earlier_sentences_and_not_on_later_ones(pipeline):
    def score_sentences(texts):
        return [sentence.worthiness for sentence in pipeline.analyze(build_fragments(*texts))]

    scores = score_sentences(SENTENCES)
    assert score_sentences(SENTENCES[:3]) == scores[:3]
    assert score_sentences(SENTENCES[2:3]) != scores[2:3]
    assert min(scores[0], scores[2]) > max(scores[1], scores[3])


def test_failed_batch_leaves_the_speech_state_unchanged(new_pipeline, monkeypatch):
    first, second = build_fragments("Prices rose by", "a tenth.")
    analyze_texts(new_pipeline, first, more=True)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("claimwatch.triage.stage.attach_facts", lambda *_: 1 / 0)
        analyze_texts(new_pipeline, second, more=True)
    assert analyze_texts(new_pipeline, second) == ["Prices rose by a tenth."]
