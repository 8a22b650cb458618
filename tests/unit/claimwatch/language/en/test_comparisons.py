from datetime import date

import pytest

from claimwatch.language.en.comparisons import ChangeClaim, ExtremeClaim, parse_series_claim

REFERENCE_DATE = date(2026, 6, 15)


@pytest.mark.parametrize(
    ("text", "sign", "measure_words"),
    [
        ("Spain has more airports than Italy.", 1, ["airports"]),
        ("Spain is smaller than Italy.", -1, ["area", "population"]),
    ],
)
def test_parse_series_claim_returns_the_subjects_sign_and_measures_of_a_comparison(text, sign, measure_words):
    claim = parse_series_claim(text, REFERENCE_DATE)
    assert (claim.left_subject, claim.right_subject, claim.sign) == ("Spain", "Italy", sign)
    assert [measure.words for measure in claim.measures] == measure_words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Debt fell in 2020.", ChangeClaim("Debt", -1, 2019, 2020, None, None)),
        ("Debt has doubled since 2010.", ChangeClaim("Debt", 1, 2010, None, None, 2.0)),
        ("Debt is at its lowest in 20 years.", ExtremeClaim("Debt", -1, None, None, 20, None)),
        ("Debt hit a record high in 2020.", ExtremeClaim("Debt", 1, 2020, None, None, None)),
        ("Debt fell in May 2020.", None),
        ("Debt has nearly doubled since 2010.", None),
    ],
)
def test_parse_series_claim_parses_unhedged_changes_and_extremes_in_calendar_years(text, expected):
    assert parse_series_claim(text, REFERENCE_DATE) == expected
