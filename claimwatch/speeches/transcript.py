"""Splits a whole transcript into sentences and segments without scoring it, for passage search and for fitting."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from claimwatch.records import Post, Speech
from claimwatch.speeches.fragments import SentenceStartFinder
from claimwatch.speeches.segmentation import Segmenter
from claimwatch.speeches.state import SpeechTracker


@dataclass(frozen=True, slots=True)
class TranscriptSentence:
    source_id: str
    speaker: str | None
    start: float | None
    text: str
    segment: int


def segment_transcript(
    records: Iterable[Post], segmenter: Segmenter, find_starts: SentenceStartFinder
) -> Iterator[TranscriptSentence]:
    """Yield the sentences of `records` as one speech. Speech ids are ignored: rows of speaker and text have none."""
    tracker = SpeechTracker(0, segmenter)
    for fragment in _convert_to_speech(records):
        for completed in tracker.append_fragment(fragment, find_starts) or ():
            record = completed.fragment.record
            for (start, end), segment in zip(completed.fragment.spans, completed.segments, strict=True):
                text = record.text[start:end]
                yield TranscriptSentence(record.id, record.speaker, record.start, text, segment.segment_index)


def _convert_to_speech(records: Iterable[Post]) -> Iterator[Speech]:
    for index, record in enumerate(records):
        start, pause = (record.start, record.pause or record.final) if isinstance(record, Speech) else (None, True)
        yield Speech(
            id=record.id,
            text=record.text,
            speech_id="",
            seq=index,
            speaker=record.speaker_or_author,
            start=start,
            pause=pause,
        )
    yield Speech(id="", text="", speech_id="", final=True)
