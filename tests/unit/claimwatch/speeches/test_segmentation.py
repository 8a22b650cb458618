import random
from itertools import groupby

import pytest

from claimwatch import ClaimwatchError, Speech
from claimwatch.evaluation.metrics import compute_segmentation_errors
from claimwatch.records import to_json
from claimwatch.rules import Trace
from claimwatch.speeches.bootstrap import fit_segmenter_head
from claimwatch.speeches.segmentation import Segmenter, SegmenterHead, SegmenterState
from claimwatch.speeches.transcript import TranscriptSentence, segment_transcript

NOUNS = "roads schools parks drains ferries libraries markets bridges clinics taxes".split()


def segment_sentences(sentences, segmenter_path=None):
    speech = Speech(id="1", text=" ".join(sentences), speech_id="s", speaker="Mayor")
    return list(segment_transcript([speech], Segmenter(segmenter_path), lambda _: []))


def generate_motion(rng):
    body = [f"The {rng.choice(NOUNS)} need more {rng.choice(NOUNS)}." for _ in range(rng.randint(3, 5))]
    return [f"Hear my motion on {rng.choice(NOUNS)}.", *body, f"So I rest on {rng.choice(NOUNS)}."]


def generate_transcript(rng, turn_count):
    return [
        TranscriptSentence(str(turn), "ABC"[turn % 3], None, text, 0)
        for turn in range(turn_count)
        for _ in range(rng.randint(1, 3))
        for text in generate_motion(rng)
    ]


def test_monologue_without_cue_phrases_is_segmented_at_a_term_shift():
    first_topic = [f"Hospitals hired {count} more nurses." for count in range(2, 9)]
    second_topic = "Farmers across every northern county lost wheat, barley and cattle during last winter's floods."
    assert [sentence.segment for sentence in segment_sentences([*first_topic, second_topic])] == [0] * 7 + [1]


def test_turning_to_a_person_does_not_start_a_segment():
    sentences = ["Wages rose by 3 percent.", "Factories are hiring.", "I will turn to you in a moment."]
    assert [sentence.segment for sentence in segment_sentences(sentences)] == [0, 0, 0]


@pytest.mark.parametrize(("threshold", "expected_rules"), [(1.0, ["segment_cues"]), (0.0, [])])
def test_cue_is_traced_only_if_the_head_predicts_no_boundary(tmp_path, threshold, expected_rules):
    path, trace = tmp_path / "segmenter.json", Trace()
    path.write_bytes(to_json(SegmenterHead(weights={}, threshold=threshold)))
    state = Segmenter(path).advance_state(SegmenterState(length=2), "orr", "Let me turn to our hospitals.", trace)
    assert (state.segment, [step.name for step in trace.steps]) == (1, expected_rules)


def test_fitted_head_finds_boundaries_inside_a_turn(tmp_path):
    rng, path = random.Random(0), tmp_path / "segmenter.json"
    path.write_bytes(to_json(fit_segmenter_head([generate_transcript(rng, 90)])))
    motions = [generate_motion(rng) for _ in range(4)]
    sentences = segment_sentences([text for motion in motions for text in motion], path)
    segments = groupby(sentences, key=lambda sentence: sentence.segment)
    assert [[sentence.text for sentence in segment] for _, segment in segments] == motions


def test_fitting_rejects_too_few_speaker_changes():
    with pytest.raises(ClaimwatchError, match=r"have 3 speaker changes .* needs 20"):
        fit_segmenter_head([generate_transcript(random.Random(0), 4)])


def test_segmentation_errors_count_windows_that_are_wrongly_split_or_joined():
    assert compute_segmentation_errors({4}, {4}, 8) == (0, 0)
    assert compute_segmentation_errors(set(), {4}, 8) == pytest.approx((2 / 6, 2 / 6))
    assert compute_segmentation_errors({3, 4}, {4}, 8) == pytest.approx((1 / 6, 2 / 6))
