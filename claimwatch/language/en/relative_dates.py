"""Rewrites relative dates as absolute dates."""

from datetime import date

from claimwatch.language.en.periods import extract_periods


def resolve_relative_dates(text: str, reference_date: date | None) -> str:
    """Replace each relative period in `text`: with a `reference_date` in 2026, "last year" becomes "in 2025"."""
    relative_periods = [period for period in extract_periods(text, reference_date) if period.form == "relative"]
    for period in reversed(relative_periods):
        start, end = period.span
        preposition = period.preposition or ("on" if period.first_day == period.last_day else "in")
        text = f"{text[:start]}{preposition if start else preposition.capitalize()} {period.format_date()}{text[end:]}"
    return text
