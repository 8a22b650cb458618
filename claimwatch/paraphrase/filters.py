"""Lexical filters that reject a paraphrase before the verifier sees it. They catch errors that the verifier makes."""

import re
from itertools import combinations

from claimwatch.language.en.analyzer import analyze_terms
from claimwatch.language.en.antonyms import ANTONYMS
from claimwatch.language.en.apostrophes import normalize_apostrophes
from claimwatch.language.en.negation import count_polarity_reversals
from claimwatch.language.en.polarity import (
    DATE_PHRASE_PATTERN,
    HEDGE_PATTERN,
    NAMED_AGENT_PATTERN,
    PASSIVE_VOICE_PATTERN,
    ROLE_MARKER_PATTERN,
)
from claimwatch.language.en.quantities import extract_quantities
from claimwatch.quantities.amounts import Amount
from claimwatch.quantities.comparison import compare_amounts

MAX_PARAPHRASE_CHARS = 600
# The test for swapped roles is cubic in the number of shared terms.
MAX_SHARED_TERMS = 25


def passes_paraphrase_filters(premise: str, hypothesis: str) -> bool:
    """Return whether `premise` could entail `hypothesis`, by length, polarity and quantities."""
    return (
        is_within_length_limit(premise, hypothesis)
        and not has_different_polarity(premise, hypothesis)
        and has_matching_quantities(premise, hypothesis)
    )


def is_within_length_limit(premise: str, hypothesis: str) -> bool:
    return max(len(premise), len(hypothesis)) <= MAX_PARAPHRASE_CHARS


def has_different_polarity(premise: str, hypothesis: str) -> bool:
    """Return whether the texts differ by a negation, an antonym or swapped roles, or `premise` has more hedges."""
    return (
        count_polarity_reversals(premise) % 2 != count_polarity_reversals(hypothesis) % 2
        or len(HEDGE_PATTERN.findall(premise)) > len(HEDGE_PATTERN.findall(hypothesis))
        or _has_antonym(premise, hypothesis)
        or _has_swapped_roles(premise, hypothesis)
    )


def has_matching_quantities(premise: str, hypothesis: str) -> bool:
    """Return whether `premise` has every amount of `hypothesis`, and a period within each of its periods."""
    stated, required = extract_quantities(premise), extract_quantities(hypothesis)
    has_amounts = all(
        any(is_equivalent_amount(required_quantity.amount, quantity.amount) for quantity in stated.quantities)
        for required_quantity in required.quantities
    )
    return has_amounts and all(
        any(period.is_within(required_period) for period in stated.periods) for required_period in required.periods
    )


def is_equivalent_amount(left: Amount, right: Amount) -> bool:
    """Compare in both directions: "over 3 million" can be true where "5 million" is false, and the reverse."""
    return compare_amounts(left, right) == "agrees" == compare_amounts(right, left)


def _has_antonym(premise: str, hypothesis: str) -> bool:
    premise_words, hypothesis_words = (set(re.findall(r"[a-z]+", text.lower())) for text in (premise, hypothesis))
    new_words = hypothesis_words - premise_words
    return any(ANTONYMS.get(word) in new_words for word in premise_words - hypothesis_words)


def _has_swapped_roles(premise: str, hypothesis: str) -> bool:
    """Return whether two terms have changed sides around a third. Between active and passive voice, they must."""
    undated_texts = [DATE_PHRASE_PATTERN.sub("", normalize_apostrophes(text)) for text in (premise, hypothesis)]
    premise_terms, hypothesis_terms = (
        [term for term in analyze_terms(text) if term.isalpha()] for text in undated_texts
    )
    shared_terms = [term for term in dict.fromkeys(premise_terms) if term in hypothesis_terms][:MAX_SHARED_TERMS]
    positions = map(hypothesis_terms.index, shared_terms)
    is_reversed = any(first > middle > last for first, middle, last in combinations(positions, 3))
    if bool(PASSIVE_VOICE_PATTERN.search(premise)) != bool(PASSIVE_VOICE_PATTERN.search(hypothesis)):
        return (
            not is_reversed
            and len(shared_terms) >= 3
            and premise_terms[0] == hypothesis_terms[0]
            and NAMED_AGENT_PATTERN.search(premise + hypothesis) is not None
        )
    # "Canberra is the capital of Australia" and "Australia's capital is Canberra" have different role markers.
    premise_markers, hypothesis_markers = (sorted(ROLE_MARKER_PATTERN.findall(text.lower())) for text in undated_texts)
    return is_reversed and premise_markers == hypothesis_markers
