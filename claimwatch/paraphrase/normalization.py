"""Normalizes claim text for search and for exact comparison."""

import re

_TOKEN_PATTERN = re.compile(r"[-−]?\d+(?:[.,]\d+)*|[^\W\d]+|[%$€£¥<>]")
_LINK_PATTERN = re.compile(r"https?://\S+|\bpic\.twitter\.com/\S+")
_TAG_PATTERN = re.compile(r"[#@](\w+)")
_WORD_BOUNDARY_PATTERN = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])|_")


def is_same_claim_text(left: str, right: str) -> bool:
    """Return whether the texts have the same words and numbers in the same order, ignoring case and punctuation."""
    return normalize_claim_key(left) == normalize_claim_key(right)


def normalize_claim_key(text: str) -> str:
    return " ".join(_TOKEN_PATTERN.findall(text.casefold()))


def normalize_query(text: str) -> str:
    """Remove the links from `text`, and split its hashtags and mentions into words."""
    text = _LINK_PATTERN.sub(" ", text)
    text = _TAG_PATTERN.sub(lambda tag: _WORD_BOUNDARY_PATTERN.sub(" ", tag[1]), text)
    return " ".join(text.split())
