"""Reads labelled claims and their corpora in the format of FEVER."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from claimwatch.errors import InvalidRecordError
from claimwatch.readers.files import read_json
from claimwatch.readers.parsing import normalize_fields, parse_document
from claimwatch.records import Document, Label
from claimwatch.records.dates import parse_time

SentenceReference = tuple[str, int]

LABEL_ALIASES: dict[str, Label] = {
    **dict.fromkeys(("supports", "supported", "true"), "supported"),
    **dict.fromkeys(("refutes", "refuted", "false"), "refuted"),
    **dict.fromkeys(("not enough info", "nei", "disputed", "conflicting"), "not_enough_info"),
}
# Sentences with an unknown line number are searchable, and are numbered from here so that none matches gold evidence.
FIRST_UNNUMBERED_INDEX = 1000


@dataclass(frozen=True, slots=True)
class LabelledClaim:
    """Each set of sentences in `evidence` is sufficient to decide the claim."""

    claim: str
    label: Label
    evidence: tuple[frozenset[SentenceReference], ...] = ()
    time: datetime | None = None


def read_claims(path: Path) -> list[LabelledClaim]:
    return list(read_json(path, _parse_labelled_claim))


def read_corpus(path: Path) -> Iterator[Document]:
    return read_json(path, _parse_corpus_document)


def _parse_labelled_claim(value: object) -> LabelledClaim:
    fields = normalize_fields(value)
    claim = fields.get("claim", fields.get("text"))
    label = LABEL_ALIASES.get(str(fields.get("label")).strip().lower().replace("_", " "))
    if not isinstance(claim, str) or label is None:
        raise InvalidRecordError(
            "invalid", f'needs a "claim", and a "label" that is one of: {", ".join(LABEL_ALIASES)}'
        )
    try:
        # FEVER's original files have two annotation ids before each page and line, and nulls for no evidence.
        evidence_sets = (
            frozenset((str(doc_id), int(line)) for *_, doc_id, line in group if doc_id is not None)
            for group in fields.get("evidence", ())
        )
        time = parse_time(fields["time"]) if "time" in fields else None
        return LabelledClaim(claim, label, tuple(filter(None, evidence_sets)), time)
    except (TypeError, ValueError) as error:
        raise InvalidRecordError(
            "invalid", f'"evidence" must be [[[doc_id, line], ...], ...], and "time" a date: {error}'
        ) from None


def _parse_corpus_document(value: object) -> Document:
    fields = normalize_fields(value)
    if not (unnumbered_sentences := fields.get("unnumbered")):
        return parse_document(fields)
    numbered_sentences = fields.get("sentences", [])
    document = parse_document(fields | {"sentences": [*numbered_sentences, *unnumbered_sentences]})
    padding = [""] * (FIRST_UNNUMBERED_INDEX - len(numbered_sentences))
    return replace(document, sentences=(*numbered_sentences, *padding, *unnumbered_sentences))
