"""Online topic segmentation, by a linear head on the words around each sentence gap, and by cue phrases.

The segment of a sentence is final when the sentence arrives, because its verdict cannot wait for later sentences.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal

import orjson
from pydantic import BaseModel, ConfigDict, Field

from claimwatch.errors import ClaimwatchError, InvalidRecordError
from claimwatch.inference.registry import WEIGHTS_DIRECTORY
from claimwatch.language.detection import detect_language
from claimwatch.language.en.analyzer import analyze_terms
from claimwatch.language.en.topic_cues import CONTINUATION_PATTERN
from claimwatch.language.protocol import LanguageCode
from claimwatch.language.topic_cues import TOPIC_CLOSING_PATTERN, TOPIC_HINT_PATTERN, TOPIC_OPENING_PATTERN
from claimwatch.records.validation import validate_record
from claimwatch.rules import Override, Rule, Trace
from claimwatch.speeches.stored_keys import with_stored_keys

# The window of Yong et al. (2019): this many tokens at the start of a sentence, and at its end.
WINDOW_TOKENS = 10
MAX_RECENT_SPEAKERS = 16
MAX_RECENT_TERMS = 90
# The minimum for English, so that "Let's move on. Let's talk about jobs." starts one segment and not two.
MIN_SEGMENT_SENTENCES = 2
# The first turn of a speech, or a turn this long, is a monologue. In a monologue a topic hint starts a segment.
MIN_MONOLOGUE_SENTENCES = 25
# In a turn this long, so does a sentence with enough terms, if nearly all are new. Tuned on Wikipedia's sections.
MIN_LONG_MONOLOGUE_SENTENCES = 60
MIN_TERM_SHIFT_TERMS, MAX_KNOWN_TERM_FRACTION = 8, 0.1
# A hint or a term shift is ignored until the current segment has this many sentences.
MIN_HINTED_SEGMENT_SENTENCES = 6

_MIN_SENTENCES_BY_LANGUAGE: dict[LanguageCode, int] = {"en": MIN_SEGMENT_SENTENCES, "ja": 1}
# The keys are parts of the feature names in segmenter files.
_CUE_PATTERNS = {"opens": TOPIC_OPENING_PATTERN, "hints": TOPIC_HINT_PATTERN, "closes": TOPIC_CLOSING_PATTERN}


@with_stored_keys
@dataclass(frozen=True, slots=True)
class SegmenterState:
    """The position in a speech: `length` sentences into `segment`, and `turn_length` into the current turn.

    `recent_speakers` has the latest speaker first, each with the number of their last turn. `chair_key` is the first
    speaker. `recent_terms` has the latest content terms, separated by spaces.
    """

    segment: int = 0
    sentence_count: int = 0
    length: int = 0
    turn_length: int = 0
    turn_count: int = 0
    chair_key: str = ""
    recent_speakers: tuple[tuple[str, int], ...] = ()
    previous_sentence: str = ""
    recent_terms: str = ""

    @property
    def speaker_key(self) -> str | None:
        return self.recent_speakers[0][0] if self.recent_speakers else None

    def is_new_turn(self, speaker_key: str) -> bool:
        return self.speaker_key != speaker_key

    def advance_sentence(self, speaker_key: str, sentence: str, *, starts_segment: bool) -> "SegmenterState":
        """Return the state after `sentence`."""
        is_new_turn = self.is_new_turn(speaker_key)
        other_speakers = (entry for entry in self.recent_speakers[:MAX_RECENT_SPEAKERS] if entry[0] != speaker_key)
        terms = [*self.recent_terms.split(), *_extract_content_terms(sentence)]
        return SegmenterState(
            segment=self.segment + starts_segment,
            sentence_count=self.sentence_count + 1,
            length=1 if starts_segment else self.length + 1,
            turn_length=1 if is_new_turn else self.turn_length + 1,
            turn_count=self.turn_count + is_new_turn,
            chair_key=self.chair_key if self.recent_speakers else speaker_key,
            recent_speakers=((speaker_key, self.turn_count + 1), *other_speakers)
            if is_new_turn
            else self.recent_speakers,
            previous_sentence=sentence,
            recent_terms=" ".join(terms[-MAX_RECENT_TERMS:]),
        )


class SegmenterHead(BaseModel):
    """A linear classifier of sentence gaps. Its JSON form, with the aliases as keys, is a segmenter file.

    A gap is a boundary if the sum of its features' `weights`, plus `length_weight` times the logarithm of the segment's
    length, reaches `threshold`.
    """

    model_config = ConfigDict(frozen=True, populate_by_name=True)

    type: Literal["segmenter"] = "segmenter"
    schema_version: Literal[1] = Field(default=1, validation_alias="schema", serialization_alias="schema")
    weights: Mapping[str, float]
    threshold: float = Field(validation_alias="least", serialization_alias="least")
    length_weight: float = Field(default=0.0, validation_alias="impatience", serialization_alias="impatience")

    def score_features(self, features: set[str]) -> float:
        return math.fsum(self.weights.get(feature, 0.0) for feature in features)

    def exceeds_threshold(self, score: float, segment_length: int) -> bool:
        return score + self.length_weight * math.log(segment_length) >= self.threshold


class Segmenter:
    """Uses the segmenter file at `path`, or without one the packaged head for the language of each sentence."""

    def __init__(self, path: Path | None = None) -> None:
        self._custom_head = path and _read_head(path.expanduser())

    def advance_state(
        self, state: SegmenterState, speaker_key: str, sentence: str, trace: Trace | None = None
    ) -> SegmenterState:
        """Return the state after `sentence`. If only a cue starts a segment there, record that in `trace`."""
        starts_segment = self._predict_boundary(state, speaker_key, sentence) or bool(
            (trace or Trace()).apply_rule(SEGMENT_CUES, SentenceGap(state, speaker_key, sentence))
        )
        return state.advance_sentence(speaker_key, sentence, starts_segment=starts_segment)

    def _predict_boundary(self, state: SegmenterState, speaker_key: str, sentence: str) -> bool:
        if not _has_minimum_length(state, sentence):
            return False
        head = self._custom_head or _load_default_head(detect_language(sentence).code)
        score = head.score_features(extract_boundary_features(state, speaker_key, sentence))
        return head.exceeds_threshold(score, state.length)


@dataclass(frozen=True, slots=True)
class SentenceGap:
    """The position before `sentence`."""

    state: SegmenterState
    speaker_key: str
    sentence: str


def apply_segment_cues(gap: SentenceGap) -> Override[None] | None:
    return Override(None) if has_boundary_cue(gap.state, gap.speaker_key, gap.sentence) else None


SEGMENT_CUES = Rule(
    "segment_cues",
    "heuristic",
    "A cue phrase, or a change of vocabulary in a long monologue, starts a segment that the segmenter did not predict.",
    apply_segment_cues,
)


def has_boundary_cue(state: SegmenterState, speaker_key: str, sentence: str) -> bool:
    if not _has_minimum_length(state, sentence):
        return False
    if TOPIC_OPENING_PATTERN.match(sentence):
        return True
    if state.is_new_turn(speaker_key) or state.length < MIN_HINTED_SEGMENT_SENTENCES:
        return False
    monologue_length = math.inf if state.turn_count == 1 else state.turn_length
    if monologue_length >= MIN_MONOLOGUE_SENTENCES and TOPIC_HINT_PATTERN.match(sentence):
        return True
    return monologue_length >= MIN_LONG_MONOLOGUE_SENTENCES and _has_term_shift(state, sentence)


def extract_boundary_features(state: SegmenterState, speaker_key: str, sentence: str) -> set[str]:
    return (
        extract_opening_features(sentence)
        | extract_closing_features(state.previous_sentence)
        | _extract_turn_features(state, speaker_key)
    )


def extract_opening_features(sentence: str) -> set[str]:
    return {f"this {feature}" for feature in _extract_lexical_features(sentence)}


def extract_closing_features(previous_sentence: str) -> set[str]:
    return {f"last {feature}" for feature in _extract_lexical_features(previous_sentence)}


def get_default_segmenter_path(language_code: str) -> Path:
    return WEIGHTS_DIRECTORY / f"segmenter-{language_code}.json"


def _extract_lexical_features(sentence: str) -> set[str]:
    """Return the unigrams and bigrams at each end of `sentence`, and the kinds of cue phrase in it."""
    tokens = detect_language(sentence).tokenize_sentence(sentence)
    head, tail = ["^", *tokens[:WINDOW_TOKENS]], [*tokens[-WINDOW_TOKENS:], "$"]
    return {
        *(f"head {ngram}" for ngram in (*head[1:], *map(" ".join, pairwise(head)))),
        *(f"tail {ngram}" for ngram in (*tail[:-1], *map(" ".join, pairwise(tail)))),
        *(f"cue {name}" for name, pattern in _CUE_PATTERNS.items() if pattern.search(sentence)),
    }


def _extract_turn_features(state: SegmenterState, speaker_key: str) -> set[str]:
    """Return turn-taking features. In a committee, a topic often starts when the chair calls a long-silent member."""
    role = "chair" if speaker_key == state.chair_key else "member"
    if not state.is_new_turn(speaker_key):
        return {f"{role} goes on {state.turn_length.bit_length()}"}
    last_turn = dict(state.recent_speakers).get(speaker_key)
    silence = "ever" if last_turn is None else (state.turn_count - last_turn).bit_length()
    previous_role = "chair" if state.speaker_key == state.chair_key else "member"
    return {
        f"turn after {min(state.turn_length.bit_length(), 5)}",
        f"{role} after {previous_role}",
        f"{role} silent for {silence}",
    }


def _has_term_shift(state: SegmenterState, sentence: str) -> bool:
    terms = set(_extract_content_terms(sentence))
    known_count = len(terms.intersection(state.recent_terms.split()))
    return (
        len(terms) >= MIN_TERM_SHIFT_TERMS
        and known_count <= MAX_KNOWN_TERM_FRACTION * len(terms)
        and not CONTINUATION_PATTERN.match(sentence)
    )


def _extract_content_terms(sentence: str) -> list[str]:
    return [term for term in analyze_terms(sentence) if len(term) > 3 and term.isascii()]


def _has_minimum_length(state: SegmenterState, sentence: str) -> bool:
    """Return whether the current segment is long enough to end before `sentence`."""
    return state.length >= _MIN_SENTENCES_BY_LANGUAGE[detect_language(sentence).code]


@cache
def _load_default_head(language_code: LanguageCode) -> SegmenterHead:
    return _read_head(get_default_segmenter_path(language_code))


def _read_head(path: Path) -> SegmenterHead:
    try:
        return validate_record(SegmenterHead, orjson.loads(path.read_bytes()))
    except OSError as error:
        raise ClaimwatchError(f"Cannot read the segmenter {path}: {error.strerror}.") from None
    except (orjson.JSONDecodeError, InvalidRecordError) as error:
        raise ClaimwatchError(f"{path} is not a file that `claimwatch fit-segmenter` wrote: {error}") from None
