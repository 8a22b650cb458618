"""Joins the fragments of a speech into sentences. An open sentence stays pending until the next fragment."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

from claimwatch.language.en.markup import TRAILING_ABBREVIATION_PATTERN
from claimwatch.language.sentences import find_sentence_spans, split_long_span
from claimwatch.records import Span, Speech

# Unpunctuated text is split once this many words are pending.
MAX_PENDING_WORDS = 40
# It is not split within this many words of its end, because the sentence there may continue.
MIN_LOOKAHEAD_WORDS = 8

_SENTENCE_END = re.compile(r"(?:[.!?…。！？]|--|—)[\"'”’)\]]*$|^[(\[].*[)\]]$")
_PUNCTUATION = re.compile(r"[.!?;:,。、](?!\d)(?<![A-Z]\.)")

# Returns the offset of each sentence after the first, in a text that has no punctuation.
SentenceStartFinder = Callable[[str], list[int]]


@dataclass(frozen=True, slots=True)
class PendingFragment:
    """The unfinished end of a record. `record.text` is the original text from `offset`. Both fields are stored."""

    record: Speech
    offset: int = 0


@dataclass(frozen=True, slots=True)
class JoinedFragment:
    """The sentences that start in one record.

    `record.text` is padded on the left and extended to the end of the last sentence, so `spans` are offsets from the
    start of the original text.
    """

    record: Speech
    spans: list[Span]


def join_fragments(
    fragments: Sequence[PendingFragment], find_starts: SentenceStartFinder, *, flush: bool
) -> tuple[list[JoinedFragment], list[PendingFragment]]:
    """Return the complete sentences of `fragments`, and the fragments that stay pending. With `flush`, none stays."""
    text = " ".join(fragment.record.text for fragment in fragments)
    spans = find_sentence_spans(text)
    if spans:
        spans[-1:] = _split_unpunctuated_span(text, spans[-1], find_starts, flush=flush)
    is_open = bool(spans) and not flush and not _is_complete_sentence(text[slice(*spans[-1])])
    open_span = spans.pop() if is_open else None

    fragment_starts = [0, *accumulate(len(fragment.record.text) + 1 for fragment in fragments)]
    joined_fragments = [
        _build_joined_fragment(fragments[index], fragment_starts[index], text, list(fragment_spans))
        for index, fragment_spans in groupby(spans, key=lambda span: bisect_right(fragment_starts, span[0]) - 1)
    ]
    if open_span is None:
        return joined_fragments, []
    index = bisect_right(fragment_starts, open_span[0]) - 1
    first, consumed_chars = fragments[index], open_span[0] - fragment_starts[index]
    remainder = replace(first.record, text=first.record.text[consumed_chars:])
    later_fragments = [fragment for fragment in fragments[index + 1 :] if fragment.record.text.strip()]
    return joined_fragments, [PendingFragment(remainder, first.offset + consumed_chars), *later_fragments]


def _split_unpunctuated_span(text: str, span: Span, find_starts: SentenceStartFinder, *, flush: bool) -> list[Span]:
    """Split `span` with `find_starts` if it has no punctuation, and either `flush` is set or it is long enough."""
    start, end = span
    sentence = text[start:end]
    if _PUNCTUATION.search(sentence) or not (flush or len(sentence.split()) >= MAX_PENDING_WORDS):
        return [span]
    offsets = [
        offset for offset in find_starts(sentence) if flush or len(sentence[offset:].split()) >= MIN_LOOKAHEAD_WORDS
    ]
    boundaries = [start, *(start + offset for offset in offsets), end]
    return [trimmed for boundary_pair in pairwise(boundaries) for trimmed in split_long_span(text, *boundary_pair)]


def _is_complete_sentence(sentence: str) -> bool:
    return _SENTENCE_END.search(sentence) is not None and not TRAILING_ABBREVIATION_PATTERN.search(sentence)


def _build_joined_fragment(
    fragment: PendingFragment, fragment_start: int, text: str, spans: Sequence[Span]
) -> JoinedFragment:
    """Convert `spans` from offsets in the joined `text`, where `fragment` begins at `fragment_start`."""
    shift = fragment.offset - fragment_start
    record = replace(fragment.record, text=" " * fragment.offset + text[fragment_start : spans[-1][1]])
    return JoinedFragment(record, [(start + shift, end + shift) for start, end in spans])
