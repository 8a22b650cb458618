"""Rewrites a claim with another amount or date, for the verifier."""

import re

from claimwatch.quantities.amounts import Amount
from claimwatch.quantities.periods import Period

_PAST_FORMS = {"is": "was", "are": "were", "has": "had", "have": "had", "stands": "stood"}
_PRESENT_VERB_PATTERN = re.compile(rf"\b(?:{'|'.join(_PAST_FORMS)})\b")
_TOTAL_PHRASE_PATTERN = re.compile(r"a total of |,? (?:in total|in all|altogether|now)\b")


def rewrite_in_past_tense(claim: str, period: Period) -> str:
    """Turn "Inflation is 4%." into "Inflation was 4% in 2025."."""
    past_claim = _PRESENT_VERB_PATTERN.sub(lambda verb: _PAST_FORMS[verb[0]], claim, 1)
    return f"{past_claim.rstrip('.! ')} in {period.format_date()}."


def rewrite_without_amount(claim: str, amount: Amount) -> str:
    """Turn "It treated 235 patients in total." into "It treated some patients."."""
    last_word = amount.text.split()[-1]
    placeholder = "some" if not amount.unit else f"some {last_word}" if last_word.isalpha() else "some money"
    start, end = amount.span
    return _TOTAL_PHRASE_PATTERN.sub("", claim[:start] + placeholder + claim[end:])


def format_date_phrase(date_text: str, period: Period) -> str:
    return f"{'on' if period.first_day == period.last_day else 'in'} {date_text}"


def format_row_hypothesis(subject: str, amount: Amount, year: int) -> str:
    return f"{subject} was {amount.text} in {year}."
