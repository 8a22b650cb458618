"""Fit the topic boundary heads: the English one on annotated meetings, and the Japanese one without labels."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from claimwatch.evaluation.speeches import Meeting, compute_mean_errors, read_meetings, read_minutes, transcribe_turns
from claimwatch.language.en.speakers import normalize_speaker_key
from claimwatch.pipeline import Pipeline
from claimwatch.records import to_json
from claimwatch.speeches.bootstrap import fit_segmenter_head
from claimwatch.speeches.segmentation import (
    MIN_SEGMENT_SENTENCES,
    SegmenterHead,
    SegmenterState,
    extract_boundary_features,
    get_default_segmenter_path,
    has_boundary_cue,
)
from training.data import parse_arguments

FOLD_COUNT = 5
# A boundary may be announced one turn early, so no sentence within this many turns of one is a negative example.
BOUNDARY_MARGIN_TURNS = 2


@dataclass(frozen=True)
class BoundaryCandidate:
    """The start of a sentence. `state.length` depends on the predicted boundaries, and is set during prediction."""

    turn: int
    state: SegmenterState
    speaker: str
    text: str
    features: set[str]


def extract_candidates(pipeline: Pipeline, meeting: Meeting) -> list[BoundaryCandidate]:
    candidates, state = [], SegmenterState()
    for sentence in transcribe_turns(pipeline, meeting.turns):
        speaker = normalize_speaker_key(sentence.speaker)
        candidates.append(
            BoundaryCandidate(
                int(sentence.source_id),
                state,
                speaker,
                sentence.text,
                extract_boundary_features(state, speaker, sentence.text),
            )
        )
        state = state.advance_sentence(speaker, sentence.text, starts_segment=False)
    return candidates


def fit_boundary_weights(meetings: Sequence[tuple[Meeting, list[BoundaryCandidate]]]) -> dict[str, float]:
    """Fit feature weights on `meetings` by multiple-instance learning.

    The annotations mark turns, not sentences, so each iteration takes the highest-scoring sentence near an annotated
    turn as the boundary.
    """
    candidates: list[BoundaryCandidate] = []
    bags: list[list[int]] = []  # for each annotated boundary, the indices of its candidates
    negatives: list[int] = []
    for meeting, meeting_candidates in meetings:
        numbered, start_turns = list(enumerate(meeting_candidates, len(candidates))), meeting.get_segment_starts()
        for start in start_turns:
            nearby = [(index, candidate) for index, candidate in numbered if candidate.turn in (start - 1, start)]
            bags.append(
                [index for index, candidate in nearby if candidate.turn == start][:3]
                + [index for index, candidate in nearby if candidate.turn < start][-3:]
            )
        negatives += [
            index
            for index, candidate in numbered
            if all(abs(candidate.turn - start) > BOUNDARY_MARGIN_TURNS for start in start_turns)
        ]
        candidates += meeting_candidates
    vectorizer = CountVectorizer(analyzer=lambda candidate: candidate.features, min_df=8)
    features = vectorizer.fit_transform(candidates)
    feature_names = vectorizer.get_feature_names_out()
    # Cue phrases and speaker order generalize to other assemblies better than words, so they are regularized less.
    scale = np.array([1.0 if " head " in name or " tail " in name else 3.0 for name in feature_names])
    features, bags = features.multiply(scale).tocsr(), [bag for bag in bags if bag]
    positives = [bag[0] for bag in bags]
    for _ in range(3):
        model = LogisticRegression(C=0.015, class_weight={1: 10}, max_iter=300)
        model.fit(features[positives + negatives], [1] * len(positives) + [0] * len(negatives))
        scores = model.decision_function(features)
        positives = [max(bag, key=scores.__getitem__) for bag in bags]
    weights = zip(feature_names, (model.coef_[0] * scale).tolist(), strict=True)
    return {name: round(weight, 2) for name, weight in weights if abs(weight) >= 0.03}


def predict_segment_starts(head: SegmenterHead, scored: Sequence[tuple[BoundaryCandidate, float, bool]]) -> set[int]:
    start_turns, length = set(), 0
    for candidate, score, may_be_cued in scored:
        is_cued = may_be_cued and has_boundary_cue(
            replace(candidate.state, length=length), candidate.speaker, candidate.text
        )
        if is_cued or (length >= MIN_SEGMENT_SENTENCES and head.exceeds_threshold(score, length)):
            start_turns.add(candidate.turn)
            length = 0
        length += 1
    return start_turns - {0}


def main() -> None:
    run, _ = parse_arguments(argparse.ArgumentParser(description=__doc__))
    pipeline = Pipeline()
    meetings = read_meetings([run.get_dataset_path(f"detection/qmsum-committee/{split}") for split in ("train", "dev")])
    rows = [(meeting, extract_candidates(pipeline, meeting)) for meeting in meetings]
    scored = []
    heads = [
        SegmenterHead(
            weights=fit_boundary_weights([row for index, row in enumerate(rows) if index % FOLD_COUNT != fold]),
            threshold=0,
        )
        for fold in range(FOLD_COUNT)
    ]
    for index, (_, candidates) in enumerate(rows):
        cue_flags = (
            has_boundary_cue(replace(candidate.state, length=100), candidate.speaker, candidate.text)
            for candidate in candidates
        )
        scored.append(
            [
                (candidate, heads[index % FOLD_COUNT].score_features(candidate.features), has_cue)
                for candidate, has_cue in zip(candidates, cue_flags, strict=True)
            ]
        )
    trial_heads = [
        SegmenterHead(weights={}, threshold=doubled_threshold / 2 + 4.5 * length_weight, length_weight=length_weight)
        for doubled_threshold, length_weight in product(range(2, 16), (0.0, 0.5, 1.0, 1.5))
    ]
    errors = [
        compute_mean_errors(meetings, [predict_segment_starts(head, meeting_scores) for meeting_scores in scored])
        for head in trial_heads
    ]
    best_index = min(range(len(trial_heads)), key=lambda index: errors[index].pk + errors[index].window_diff / 2)
    print("cross-validation:", errors[best_index], trial_heads[best_index])
    get_default_segmenter_path("en").write_bytes(
        to_json(trial_heads[best_index].model_copy(update={"weights": fit_boundary_weights(rows)}))
    )

    days = read_minutes(run.get_dataset_path("detection/poliinfo-segmentation/minutes_partial")).values()
    head = fit_segmenter_head(transcribe_turns(pipeline, turns) for turns in days)
    # In an assembly with prepared speeches, even a one-sentence answer is a segment.
    turn_weights = {f"turn after {size}": 100.0 for size in range(6)}
    get_default_segmenter_path("ja").write_bytes(
        to_json(head.model_copy(update={"weights": {**head.weights, **turn_weights}}))
    )


if __name__ == "__main__":
    main()
