"""Passages: runs of consecutive sentences of a document, which are the unit of indexing and search."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import orjson

from claimwatch.evidence.formatting import EvidenceCandidate
from claimwatch.language.en.analyzer import analyze_terms
from claimwatch.language.en.detokenizer import detokenize_text
from claimwatch.language.en.names import strip_disambiguation
from claimwatch.language.sentences import split_long_span, split_sentences
from claimwatch.records import Document

# About one paragraph, so that the cost of a search hit does not depend on the length of its document.
MAX_PASSAGE_CHARS = 900

_WIKI_HEADING = re.compile(r"=+ .* =+")


@dataclass(frozen=True)
class Passage:
    """`sentences` has each sentence's number in the document, and its text. `is_first` marks the first passage."""

    doc_id: str
    title: str
    url: str | None
    date: str | None
    popularity: float
    is_first: bool
    sentences: list[tuple[int, str]]

    @classmethod
    def from_json(cls, content: bytes) -> Self:
        fields = orjson.loads(content)
        return cls(is_first=fields.pop("opens"), **fields)

    def to_json(self) -> bytes:
        """Serialize the passage with the keys of store format 1."""
        fields = {
            "doc_id": self.doc_id,
            "title": self.title,
            "url": self.url,
            "date": self.date,
            "popularity": self.popularity,
            "opens": self.is_first,
            "sentences": self.sentences,
        }
        return orjson.dumps(fields)

    @cached_property
    def title_terms(self) -> frozenset[str]:
        """The terms of the title, without a disambiguation suffix such as "(film)"."""
        return frozenset(analyze_terms(strip_disambiguation(detokenize_text(self.title))))

    @cached_property
    def full_title_terms(self) -> frozenset[str]:
        return frozenset(analyze_terms(detokenize_text(self.title)))

    @cached_property
    def sentence_terms(self) -> list[frozenset[str]]:
        return [frozenset(analyze_terms(text)) for _, text in self.sentences]

    def to_evidence(self, position: int, score: float, abbreviation: str = "") -> EvidenceCandidate:
        """Return the sentence at `position` in `sentences` as evidence."""
        sentence_number, text = self.sentences[position]
        return EvidenceCandidate(
            doc_id=self.doc_id,
            sentence=sentence_number,
            title=self.title,
            text=text,
            url=self.url,
            date=self.date,
            score=score,
            abbreviation=abbreviation,
        )


def split_passages(document: Document) -> list[Passage]:
    """Split `document` into passages, in order. The pieces of an overlong sentence share its number."""
    sentence_groups: list[list[tuple[int, str]]] = []
    group_chars = 0
    for sentence_number, text in number_sentences(document):
        if not sentence_groups or group_chars + len(text) > MAX_PASSAGE_CHARS:
            sentence_groups.append([])
            group_chars = 0
        sentence_groups[-1].append((sentence_number, text))
        group_chars += len(text)
    return [
        Passage(document.id, document.title, document.url, document.date, document.popularity, index == 0, sentences)
        for index, sentences in enumerate(sentence_groups)
    ]


def number_sentences(document: Document) -> Iterator[tuple[int, str]]:
    """Yield each sentence except headings with its index, split into pieces of at most `MAX_SENTENCE_CHARS`."""
    for sentence_number, sentence in enumerate(document.sentences or split_sentences(document.text)):
        if not _WIKI_HEADING.fullmatch(sentence):
            for start, end in split_long_span(sentence, 0, len(sentence)):
                yield sentence_number, sentence[start:end]
