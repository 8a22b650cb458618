"""The definition of negation. Each wider or narrower use is derived here from `NEGATORS` and `NEGATIVE_PRONOUNS`."""

import re
from collections.abc import Iterable

from claimwatch.syntax.tree import AUXILIARY_LABELS, DependencyTree

_NEGATIVE_ADVERBS = frozenset(("not", "never", "cannot"))
_NEGATIVE_DETERMINER = "no"
# The tokens of the contraction: "did n't" in a treebank, and "didn 't" from `find_word_spans`.
_CONTRACTION_TOKENS = frozenset(("n't", "'t"))

# A negator modifies the word that it negates. A negative pronoun negates its clause as the subject or the object.
NEGATORS = _NEGATIVE_ADVERBS | _CONTRACTION_TOKENS | {_NEGATIVE_DETERMINER}
NEGATIVE_PRONOUNS = frozenset(("none", "nobody", "nothing", "neither"))
NEGATIVE_WORDS = NEGATORS | NEGATIVE_PRONOUNS

# It includes the irregular stems of "can't", "won't" and "shan't", which are not words.
CONTRACTION_REGEX = r"(?:\b(?:ca|wo|sha))?n['’]t\b"
# "Not more than 5" and "no fewer than 5" state a bound, and deny nothing.
_BOUND_PATTERN = re.compile(r"\bnot? (?=(?:more|less|fewer) than\b)", re.IGNORECASE)


def _build_word_regex(words: Iterable[str]) -> str:
    return rf"\b(?:{'|'.join(sorted(set(words) - _CONTRACTION_TOKENS))})\b"


def _compile_negation_pattern(words: Iterable[str]) -> re.Pattern[str]:
    return re.compile(f"{_build_word_regex(words)}|{CONTRACTION_REGEX}", re.IGNORECASE)


_NEGATOR_PATTERN = _compile_negation_pattern(NEGATORS)
_NEGATIVE_ADVERB_PATTERN = _compile_negation_pattern(_NEGATIVE_ADVERBS)
_NEGATIVE_SUBJECT_PATTERN = re.compile(_build_word_regex(NEGATIVE_PRONOUNS | {_NEGATIVE_DETERMINER}), re.IGNORECASE)
_NEGATIVE_WORD_PATTERN = _compile_negation_pattern(NEGATIVE_WORDS)
_POLARITY_REVERSAL_PATTERN = _compile_negation_pattern(NEGATIVE_WORDS | {"without"})
# The NLI calibration was fitted with these words. Its weights must be fitted again if they change.
_CALIBRATION_PATTERN = _compile_negation_pattern(NEGATORS | {"none", "only"})


def has_negator(text: str) -> bool:
    return _NEGATOR_PATTERN.search(text) is not None


def strip_negators(text: str) -> str:
    """Return `text` with a space in place of each negator."""
    return _NEGATOR_PATTERN.sub(" ", text)


def has_negated_predicate(text: str) -> bool:
    """Return whether `text` has a negative adverb or starts with a negative subject. A bound does not count."""
    text = _BOUND_PATTERN.sub("", text)
    return bool(_NEGATIVE_ADVERB_PATTERN.search(text) or _NEGATIVE_SUBJECT_PATTERN.match(text))


def has_negative_word(text: str) -> bool:
    """Return whether `text` has any of `NEGATIVE_WORDS`. A bound does not count."""
    return _NEGATIVE_WORD_PATTERN.search(_BOUND_PATTERN.sub("", text)) is not None


def count_polarity_reversals(text: str) -> int:
    """Count the negative words of `text` and "without". That of a bound counts, because it reverses the bound."""
    return len(_POLARITY_REVERSAL_PATTERN.findall(text))


def has_calibration_negation(text: str) -> bool:
    """Return the `negated` feature of the NLI calibration."""
    return _CALIBRATION_PATTERN.search(text) is not None


def is_negated(tree: DependencyTree, word: int) -> bool:
    """Return whether a negator modifies `word`, or is contracted with one of its auxiliaries."""
    return any(tree.lowercase_words[child] in NEGATORS for child in tree.get_children(word)) or any(
        tree.lowercase_words[clitic] in _CONTRACTION_TOKENS
        for auxiliary in tree.get_children(word, *AUXILIARY_LABELS)
        for clitic in tree.get_children(auxiliary)
    )
