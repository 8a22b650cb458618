"""Finds the passage of a transcript that a summary describes, after Yong et al. (2019).

The result is the range of segments that maximizes the IDF of the summary terms that it covers, minus λ·k·log(n), for
k terms in the summary and n sentences in the range.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby
from typing import Literal

from claimwatch.errors import ClaimwatchError
from claimwatch.language.detection import detect_language
from claimwatch.language.en.analyzer import analyze_terms
from claimwatch.language.ja.script import extract_japanese_terms, remove_japanese
from claimwatch.language.protocol import LanguageCode
from claimwatch.speeches.transcript import TranscriptSentence

# λ, tuned on the development meetings of QMSum (English) and the first 100 rows of PoliInfo (Japanese).
LENGTH_PENALTIES: dict[LanguageCode, float] = {"en": 1.0, "ja": 0.5}
MAX_LISTED_SPEAKERS = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Location:
    """A passage. `segments` and `sentences` hold the first and the last index, counted from 0.

    `source_id` and `start` are those of the first sentence. `coverage` is the IDF-weighted fraction of the summary's
    terms that the passage contains.
    """

    type: Literal["location"] = "location"
    schema: int = 1
    segments: tuple[int, int]
    sentences: tuple[int, int]
    source_id: str
    start: float | None
    speakers: tuple[str, ...]
    coverage: float
    text: str


class PassageLocator:
    def __init__(self, transcript: Sequence[TranscriptSentence]) -> None:
        self._sentences = transcript
        self._sentence_terms = [_extract_terms(sentence.text) for sentence in transcript]
        self._document_frequencies = Counter(chain.from_iterable(self._sentence_terms))

    def locate_passage(self, summary: str, speaker: str | None = None, penalty: float | None = None) -> Location | None:
        """Return the best passage, or None if no term of `summary` occurs. `penalty` overrides λ.

        With `speaker`, search only the turns whose label contains that name.
        """
        segments = self._group_segments(speaker)
        idf_by_term = {term: self._compute_idf(term) for term in _extract_terms(summary)}
        covered_terms = [
            set().union(*(self._sentence_terms[index] & idf_by_term.keys() for index in segment))
            for segment in segments
        ]
        if penalty is None:
            penalty = LENGTH_PENALTIES[detect_language(summary).code]
        sentence_counts = [len(segment) for segment in segments]
        best_range = find_best_segment_range(covered_terms, sentence_counts, idf_by_term, penalty * len(idf_by_term))
        if best_range is None:
            return None
        covered_idf = math.fsum(idf_by_term[term] for term in set().union(*covered_terms[best_range]))
        indices = list(chain.from_iterable(segments[best_range]))
        return self._build_location(indices, covered_idf / sum(idf_by_term.values()))

    def _group_segments(self, speaker: str | None) -> list[list[int]]:
        """Return the indices of the sentences of `speaker`, grouped by segment. Raise ClaimwatchError if none is."""
        name = _normalize_name(speaker)
        indices = [index for index, sentence in enumerate(self._sentences) if name in _normalize_name(sentence.speaker)]
        if speaker and not indices:
            speakers = list(dict.fromkeys(sentence.speaker or "nobody" for sentence in self._sentences))
            listed_speakers = ", ".join(speakers[:MAX_LISTED_SPEAKERS])
            raise ClaimwatchError(f"No speaker in this transcript matches {speaker}. Use one of: {listed_speakers}")
        return [list(group) for _, group in groupby(indices, key=lambda index: self._sentences[index].segment)]

    def _compute_idf(self, term: str) -> float:
        return math.log((len(self._sentences) + 1) / (self._document_frequencies[term] + 0.5))

    def _build_location(self, indices: Sequence[int], coverage: float) -> Location:
        passage, lines = [self._sentences[index] for index in indices], []
        for speaker, turn in groupby(passage, key=lambda sentence: sentence.speaker):
            text = " ".join(sentence.text for sentence in turn)
            lines.append(f"{speaker}: {text}" if speaker else text)
        return Location(
            segments=(passage[0].segment, passage[-1].segment),
            sentences=(indices[0], indices[-1]),
            source_id=passage[0].source_id,
            start=passage[0].start,
            speakers=tuple(dict.fromkeys(sentence.speaker for sentence in passage if sentence.speaker)),
            coverage=round(coverage, 3),
            text="\n".join(lines),
        )


def find_best_segment_range(
    covered_terms: Sequence[set[str]], sentence_counts: Sequence[int], idf_by_term: Mapping[str, float], penalty: float
) -> slice | None:
    """Return the range that maximizes the IDF of its `covered_terms`, minus `penalty` times the log of its length.

    An optimal range ends at a segment that adds a term, so each start has at most one candidate end for each term.
    """
    sentence_offsets = [0, *accumulate(sentence_counts)]
    next_segment_by_term: dict[str, int] = {}
    best_range, best_score = None, -math.inf
    for first in reversed([index for index, terms in enumerate(covered_terms) if terms]):
        next_segment_by_term |= dict.fromkeys(covered_terms[first], first)
        covered_idf = 0.0
        for last, term in sorted((last, term) for term, last in next_segment_by_term.items()):
            covered_idf += idf_by_term[term]
            score = covered_idf - penalty * math.log(sentence_offsets[last + 1] - sentence_offsets[first])
            if score >= best_score:
                best_range, best_score = slice(first, last + 1), score
    return best_range


def _extract_terms(text: str) -> set[str]:
    """Return the English and the Japanese terms of `text`, which may mix both scripts."""
    text = unicodedata.normalize("NFKC", text)
    return {*analyze_terms(remove_japanese(text)), *extract_japanese_terms(text)}


def _normalize_name(name: str | None) -> str:
    return "".join(unicodedata.normalize("NFKC", name or "").casefold().split())
