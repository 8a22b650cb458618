"""Parses dates and times in common notations. An ambiguous value is rejected."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

# These differ in year, month and day. A component that the text omits therefore differs between the two parses.
_PARSE_DEFAULTS = datetime(2000, 1, 1), datetime(2001, 3, 3)
_UNIX_TIME = re.compile(r"\d{9,13}(\.\d+)?")


class InvalidDateError(ValueError):
    """The text is not a date. An ambiguous date raises a plain `ValueError`."""


def parse_time(value: object) -> datetime:
    """Return `value` in UTC. Text with no time zone is UTC, and a long number is Unix seconds or milliseconds."""
    timestamp = value if isinstance(value, datetime) else _parse_datetime(str(value))[0]
    try:
        return timestamp.astimezone(UTC) if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError(f'"{value}" is out of range') from None


def parse_date(value: object) -> str:
    """Return an ISO date with the precision of `value`: "2022", "2022-10" or "2022-10-03"."""
    timestamp, component_count = _parse_datetime(str(value))
    return "-".join(timestamp.date().isoformat().split("-")[:component_count])


def _parse_datetime(text: str) -> tuple[datetime, int]:
    """Return the time in `text`, and how many of year, month and day it specifies."""
    text = text.strip()
    if _UNIX_TIME.fullmatch(text):
        unix_time = float(text)
        return datetime.fromtimestamp(unix_time / 1000 if unix_time > 1e11 else unix_time, UTC), 3
    with suppress(ValueError):
        return datetime.fromisoformat(text), 3
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            parsed, control = (parser.parse(text, default=default) for default in _PARSE_DEFAULTS)
            day_first = parser.parse(text, default=_PARSE_DEFAULTS[0], dayfirst=not text[:4].isdigit())
    except parser.UnknownTimezoneWarning:
        raise ValueError(f'"{text[:60]}" has an ambiguous time zone; use an offset such as -05:00') from None
    except (ValueError, OverflowError):
        raise InvalidDateError(f'"{text[:60]}" is not a date; write it as 2026-03-31 or 2026-03-31T12:00:00Z') from None
    if parsed.year != control.year:
        raise ValueError(f'"{text[:60]}" has no year')
    if day_first != parsed:
        raise ValueError(f'"{text[:60]}" could be {parsed:%Y-%m-%d} or {day_first:%Y-%m-%d}; write the year first')
    return parsed, 1 + (parsed.month == control.month) + (parsed.day == control.day)
