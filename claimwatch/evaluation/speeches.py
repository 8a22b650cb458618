"""Scores segmentation and `locate` on meetings with annotated topics."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import Literal

from claimwatch.errors import ClaimwatchError
from claimwatch.evaluation.metrics import compute_f1, compute_segmentation_errors
from claimwatch.evaluation.rows import read_typed_rows
from claimwatch.evaluation.text_tiling import find_text_tiling_starts
from claimwatch.pipeline import Pipeline
from claimwatch.records import Post
from claimwatch.speeches.passage_search import PassageLocator
from claimwatch.speeches.transcript import TranscriptSentence

InclusiveRange = tuple[int, int]

_ALL_DATES = ""


@dataclass(frozen=True, slots=True)
class Turn:
    text: str
    speaker: str | None = None
    line: int = 0
    date: str = ""


@dataclass(frozen=True, slots=True)
class AnnotatedSpans:
    """A topic, or the `answer` to a query. `spans` are the ranges of turn indices that contain it."""

    spans: list[InclusiveRange]
    answer: str = ""


@dataclass(frozen=True, slots=True)
class Meeting:
    turns: list[Turn]
    topics: Sequence[AnnotatedSpans] = ()
    queries: Sequence[AnnotatedSpans] = ()

    def get_segment_starts(self) -> set[int]:
        return {first for topic in self.topics for first, _ in topic.spans} - {0}


@dataclass(frozen=True, slots=True)
class LocateQuery:
    speaker: str
    summary: str
    lines: InclusiveRange


@dataclass(frozen=True, slots=True)
class Exchange:
    """A row in the format of NTCIR-14 PoliInfo."""

    date: str
    question: LocateQuery
    answer: LocateQuery
    subtopic: str = ""


@dataclass(frozen=True, slots=True)
class SegmentationErrors:
    pk: float
    window_diff: float
    segments: int


@dataclass(frozen=True, slots=True, kw_only=True)
class SegmentScores:
    """The errors are in turns, and averaged over meetings. Two baselines receive the gold number of segments."""

    type: Literal["segment_scores"] = "segment_scores"
    meetings: int
    segments: int
    methods: dict[str, SegmentationErrors]


@dataclass(frozen=True, slots=True, kw_only=True)
class LocateScores:
    """The scores are micro-averaged over the turns or lines of all summaries."""

    type: Literal["locate_scores"] = "locate_scores"
    summaries: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, slots=True)
class _LocateCase:
    """A `summary` to locate in `transcript`, which `locator` indexes."""

    locator: PassageLocator
    transcript: list[TranscriptSentence]
    summary: str
    speaker: str | None
    gold_turn_indices: set[int]

    def predict_turn_indices(self, penalty: float | None) -> set[int]:
        location = self.locator.locate_passage(self.summary, self.speaker, penalty)
        if not location:
            return set()
        passage = self.transcript[location.sentences[0] : location.sentences[1] + 1]
        return {int(sentence.source_id) for sentence in passage if not self.speaker or sentence.speaker == self.speaker}


def evaluate_segments(pipeline: Pipeline, paths: Sequence[Path]) -> SegmentScores:
    meetings = [meeting for meeting in read_meetings(paths) if meeting.get_segment_starts()]
    if not meetings:
        raise ClaimwatchError('Scoring requires a meeting with at least two "topics".')
    starts_by_method = defaultdict[str, list[set[int]]](list)
    for meeting in meetings:
        for method, starts in _predict_segment_starts(pipeline, meeting).items():
            starts_by_method[method].append(starts)
    return SegmentScores(
        meetings=len(meetings),
        segments=sum(len(meeting.get_segment_starts()) + 1 for meeting in meetings),
        methods={method: compute_mean_errors(meetings, starts) for method, starts in starts_by_method.items()},
    )


def _predict_segment_starts(pipeline: Pipeline, meeting: Meeting) -> dict[str, set[int]]:
    """Return, for each method, the indices of the turns of `meeting` that start a segment."""
    texts, boundary_count = [turn.text for turn in meeting.turns], len(meeting.get_segment_starts())
    even_starts = {round(len(texts) * number / (boundary_count + 1)) for number in range(1, boundary_count + 1)}
    return {
        "claimwatch": find_segment_start_turns(transcribe_turns(pipeline, meeting.turns)),
        "TextTiling": find_text_tiling_starts(texts),
        "TextTiling, told how many": find_text_tiling_starts(texts, boundary_count),
        "even splitting, told how many": even_starts,
    }


def compute_mean_errors(meetings: Sequence[Meeting], predicted_starts: Sequence[set[int]]) -> SegmentationErrors:
    errors = [
        compute_segmentation_errors(starts, meeting.get_segment_starts(), len(meeting.turns))
        for meeting, starts in zip(meetings, predicted_starts, strict=True)
    ]
    return SegmentationErrors(
        pk=round(mean(pk for pk, _ in errors), 4),
        window_diff=round(mean(window_diff for _, window_diff in errors), 4),
        segments=sum(len(starts) + 1 for starts in predicted_starts),
    )


def evaluate_locate(
    pipeline: Pipeline, paths: Sequence[Path], minutes_path: Path | None, penalty: float | None = None
) -> LocateScores:
    """Score the summaries in `paths`, which are meetings or, with `minutes_path`, exchanges in those minutes."""
    cases = _iter_minutes_cases(pipeline, paths, minutes_path) if minutes_path else _iter_meeting_cases(pipeline, paths)
    results = [(case.predict_turn_indices(penalty), case.gold_turn_indices) for case in cases]
    if not results:
        raise ClaimwatchError("The files have no summaries to locate.")
    precision, recall, f1 = compute_f1(
        correct_count=sum(len(predicted & gold) for predicted, gold in results),
        predicted_count=sum(len(predicted) for predicted, _ in results),
        gold_count=sum(len(gold) for _, gold in results),
    )
    return LocateScores(summaries=len(results), precision=precision, recall=recall, f1=f1)


def read_meetings(paths: Sequence[Path]) -> list[Meeting]:
    return read_typed_rows(paths, Meeting)


def read_minutes(path: Path) -> dict[str, list[Turn]]:
    """Return the turns of each date, in line order."""
    turns_by_date: dict[str, list[Turn]] = {}
    for turn in sorted(read_typed_rows([path], Turn), key=lambda turn: turn.line):
        turns_by_date.setdefault(turn.date, []).append(turn)
    return turns_by_date


def transcribe_turns(pipeline: Pipeline, turns: Sequence[Turn]) -> list[TranscriptSentence]:
    """Return the sentences of `turns`. The `source_id` of each is the index of its turn."""
    posts = (Post(id=str(index), text=turn.text, author=turn.speaker) for index, turn in enumerate(turns))
    return pipeline.build_transcript(posts)


def find_segment_start_turns(transcript: Sequence[TranscriptSentence]) -> set[int]:
    starts = {
        int(sentence.source_id) for previous, sentence in pairwise(transcript) if sentence.segment != previous.segment
    }
    return starts - {0}


def _iter_meeting_cases(pipeline: Pipeline, paths: Sequence[Path]) -> Iterator[_LocateCase]:
    for meeting in read_meetings(paths):
        transcript = transcribe_turns(pipeline, meeting.turns)
        locator = PassageLocator(transcript)
        for query in meeting.queries:
            gold_indices = {index for first, last in query.spans for index in range(first, last + 1)}
            yield _LocateCase(locator, transcript, query.answer, None, gold_indices)


def _iter_minutes_cases(pipeline: Pipeline, paths: Sequence[Path], minutes_path: Path) -> Iterator[_LocateCase]:
    """Yield the cases of NTCIR-14 PoliInfo: the date and the speaker are inputs, and line numbers are only for scoring.

    If the speaker has no lines on the date, all dates are searched.
    """
    turns_by_date = read_minutes(minutes_path)
    turns_by_date[_ALL_DATES] = [turn for turns in turns_by_date.values() for turn in turns]
    transcripts = {date: transcribe_turns(pipeline, turns) for date, turns in turns_by_date.items()}
    locators = {date: PassageLocator(transcript) for date, transcript in transcripts.items()}
    dated_speakers = {(date, turn.speaker) for date, turns in turns_by_date.items() for turn in turns}
    for exchange in read_typed_rows(paths, Exchange):
        for query in (exchange.question, exchange.answer):
            date = exchange.date if (exchange.date, query.speaker) in dated_speakers else _ALL_DATES
            speaker = query.speaker if (date, query.speaker) in dated_speakers else None
            first_line, last_line = query.lines
            gold_indices = {
                index for index, turn in enumerate(turns_by_date[date]) if first_line <= turn.line <= last_line
            }
            summary = f"{exchange.subtopic} {query.summary}"
            yield _LocateCase(locators[date], transcripts[date], summary, speaker, gold_indices)
