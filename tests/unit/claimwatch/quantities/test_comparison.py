import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwatch.language.en.quantities import extract_quantities
from claimwatch.quantities.comparison import compare_amounts


def parse_amount(text):
    (quantity,) = extract_quantities(f"it is {text} in all").quantities
    return quantity.amount


def compare_texts(claimed, evidence, drift=0.0):
    return compare_amounts(parse_amount(claimed), parse_amount(evidence), drift)


def format_rounded(value, digit_count):
    """Format `value` with `digit_count` significant digits and a scale word."""
    rounded = float(f"{value:.{digit_count}g}")
    scale, word = next(pair for pair in ((1e9, "billion"), (1e6, "million"), (1e3, "thousand")) if rounded >= pair[0])
    return f"{rounded / scale:g} {word}"


@pytest.mark.parametrize(
    ("claimed", "evidence", "expected"),
    [
        ("8.4 million", "8,412,000", "agrees"),
        ("8,412,000", "8.4 million", "close"),
        ("84 million", "8,412,000", "differs"),
        ("more than eight million", "8,412,000", "agrees"),
        ("fewer than 5 million", "8,412,000", "differs"),
        ("8 million", "over 7.6 million", "close"),
        ("about 1.5 miles", "2.4 km", "agrees"),
        ("2.4 miles", "2.4 km", "differs"),
        ("8,848 m", "8,849 metres", "close"),
        ("ten", "nine", "differs"),
        ("thousands", "more than 4,000", "agrees"),
        ("50 °F", "10 °C", "agrees"),
        ("5%", "5 percentage points", None),
        ("$5", "€5", None),
        ("5 kg", "5 km", None),
    ],
)
def test_compare_amounts_returns_the_outcome_for_rounded_hedged_and_converted_values(claimed, evidence, expected):
    assert compare_texts(claimed, evidence) == expected


def test_compare_amounts_with_drift_treats_a_different_value_as_close():
    assert (compare_texts("9.4 million", "8,412,000"), compare_texts("9.4 million", "8,412,000", 0.15)) == (
        "differs",
        "close",
    )


@given(st.integers(1000, 10**11), st.integers(1, 4), st.sampled_from(["", "about ", "roughly "]))
def test_compare_amounts_matches_a_value_with_its_rounded_form(value, digit_count, hedge):
    assert compare_texts(hedge + format_rounded(value, digit_count), f"{value:,}") in (
        {"agrees", "close"} if digit_count < 2 else {"agrees"}
    )
    assert compare_texts(f"{value:,}", hedge + format_rounded(value, digit_count)) in {"agrees", "close"}


@given(
    st.integers(1, 10**6),
    st.integers(2, 5),
    st.sampled_from(
        [("km", "miles", 0.621371), ("feet", "metres", 0.3048), ("kg", "lb", 2.20462), ("ha", "acres", 2.47105)]
    ),
)
def test_compare_amounts_matches_a_value_with_its_unit_conversion(value, digit_count, units):
    source_unit, target_unit, factor = units
    converted = f"{float(f'{value * factor:.{digit_count}g}'):,.10g} {target_unit}"
    original = f"{value:,} {source_unit}"
    assert {compare_texts(converted, original), compare_texts(original, converted)} <= {"agrees", "close"}


@given(st.integers(2, 9), st.integers(2, 9), st.integers(2, 9))
def test_compare_amounts_agrees_for_one_value_in_words_and_in_digits(hundreds, tens, ones):
    ones_words = "_ _ two three four five six seven eight nine".split()
    tens_words = "_ _ twenty thirty forty fifty sixty seventy eighty ninety".split()
    words = f"{ones_words[hundreds]} hundred and {tens_words[tens]}-{ones_words[ones]} thousand"
    assert (
        compare_texts(words, f"{hundreds}{tens}{ones},000")
        == compare_texts(f"{hundreds}{tens}{ones}k", words)
        == "agrees"
    )


@given(st.integers(2, 10**10), st.sampled_from(["{:,}", "{:,} km", "${:,}", "{:,}%"]))
def test_compare_amounts_differs_for_values_a_factor_of_ten_apart(value, template):
    assert (
        compare_texts(template.format(10 * value), template.format(value))
        == compare_texts(template.format(value), template.format(10 * value))
        == "differs"
    )
