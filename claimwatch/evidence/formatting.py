"""Formats evidence as model input. A verdict cites the text as it was stored."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from claimwatch.language.en.detokenizer import detokenize_text
from claimwatch.records import Evidence


@dataclass(frozen=True, slots=True, kw_only=True)
class EvidenceCandidate(Evidence):
    """Retrieved evidence. `abbreviation` is set if the claim refers to the document by one, such as "US"."""

    abbreviation: str = ""


def to_citation(item: Evidence, score: float) -> Evidence:
    """Return a plain `Evidence` with the public fields of `item`, and `score` rounded."""
    public_fields = {field.name: getattr(item, field.name) for field in fields(Evidence)}
    public_fields["score"] = round(score, 3)
    return Evidence(**public_fields)


def format_premise(evidence: Sequence[Evidence]) -> str:
    """Join `evidence` into one text: for each document, its title and then its sentences in document order."""
    items_by_source: dict[tuple[str, str | None], list[Evidence]] = {}
    for item in evidence:
        items_by_source.setdefault(item.source_key, []).append(item)
    return " ".join(_format_document(items) for items in items_by_source.values())


def _format_document(items: list[Evidence]) -> str:
    body = " ".join(detokenize_text(item.text) for item in sorted(items, key=lambda item: item.sentence))
    first_item = items[0]
    if not first_item.title:
        return body
    title = detokenize_text(first_item.title)
    if isinstance(first_item, EvidenceCandidate) and first_item.abbreviation:
        return f"{title} ({first_item.abbreviation}): {body}"
    return f"{title}: {body}"
