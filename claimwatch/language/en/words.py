"""Word tokenization for the parser and the taggers, in training and in inference."""

import re
from collections.abc import Sequence

from claimwatch.records import Span

_WORD = re.compile(
    r"(?:[^\W\d_]\.){2,}"  # U.S.
    r"|\d+(?:[.,:]\d+)+\w*"  # 8.4M
    r"|\bn['’]t\b"  # as treebanks tokenize it
    r"|(?<=\w)['’](?i:s|t|d|m|re|ve|ll)\b"
    r"|\w+(?:(?<=\b[OD])['’]\w+)?"  # O'Brien
    r"|\S"
)
# The entity tagger does not mark pronouns, but they can be the subject or the object of a fact.
PRONOUNS = frozenset("i me my we us our he him his she her it its they them their who whose which".split())


def find_word_spans(text: str) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text)]


def find_overlapping_words(word_spans: Sequence[Span], span: Span) -> range:
    """Return the indices of the `word_spans` that overlap `span`."""
    indices = [index for index, (start, end) in enumerate(word_spans) if start < span[1] and span[0] < end]
    return range(indices[0], indices[-1] + 1) if indices else range(0)
