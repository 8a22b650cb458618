"""Lexical features of a claim and its premise, for calibrating the NLI logits."""

import math

from claimwatch.language.en.analyzer import analyze_terms
from claimwatch.language.en.antonyms import ANTONYMS
from claimwatch.language.en.apostrophes import normalize_apostrophes
from claimwatch.language.en.calibration_patterns import LOWERCASE_WORD_PATTERN, NUMBER_PATTERN
from claimwatch.language.en.negation import has_calibration_negation


def compute_lexical_features(claim: str, premise: str) -> dict[str, float]:
    """Return the features by their keys in the calibration weights.

    The first four are 0 or 1. `unseen_words` is the fraction of the terms of `claim` that `premise` lacks.
    """
    claim_numbers, premise_numbers = _extract_numbers(claim), _extract_numbers(premise)
    claim_words, premise_words = _extract_words(claim), _extract_words(premise)
    premise_only_words = premise_words - claim_words
    claim_terms = set(analyze_terms(claim))
    return {
        "numbers_agree": float(bool(claim_numbers) and claim_numbers <= premise_numbers),
        "numbers_differ": float(bool(claim_numbers - premise_numbers) and bool(premise_numbers - claim_numbers)),
        "antonym": float(any(ANTONYMS.get(word) in premise_only_words for word in claim_words - premise_words)),
        "negated": float(has_calibration_negation(claim)),
        "unseen_words": len(claim_terms - set(analyze_terms(premise))) / (len(claim_terms) or 1),
        "length": math.log1p(len(claim_terms)) - 2,
    }


def _extract_numbers(text: str) -> set[str]:
    return {number.replace(",", "") for number in NUMBER_PATTERN.findall(text)}


def _extract_words(text: str) -> set[str]:
    return set(LOWERCASE_WORD_PATTERN.findall(normalize_apostrophes(text).lower()))
