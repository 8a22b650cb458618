import pytest

from claimwatch.records.dates import parse_date, parse_time


@pytest.mark.parametrize(
    "value",
    [
        "2024-05-13T12:00:00Z",
        "2024-05-13 14:00+02:00",
        "13 May 2024 12:00",
        "5/13/2024 12:00",
        1715601600,
        1715601600000,
    ],
)
def test_parse_time_returns_same_utc_time_for_each_notation(value):
    assert parse_time(value).isoformat() == "2024-05-13T12:00:00+00:00"


@pytest.mark.parametrize(
    ("value", "message"), [("01/02/2024", "could be"), ("3 May", "no year"), ("soon", "not a date")]
)
def test_parse_time_rejects_ambiguous_or_invalid_value(value, message):
    with pytest.raises(ValueError, match=message):
        parse_time(value)


def test_parse_date_preserves_precision():
    assert [parse_date(date) for date in (2022, "Oct 2022", "2022/10/03")] == ["2022", "2022-10", "2022-10-03"]
