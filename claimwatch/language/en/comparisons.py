"""Parses English claims that depend on several values: a comparison, a change over time, or an extreme."""

import re
from dataclasses import dataclass
from datetime import date

from claimwatch.language.en.quantities import (
    DECREASE_PATTERN,
    INCREASE_PATTERN,
    ExtractedQuantities,
    extract_quantities,
)
from claimwatch.quantities.amounts import Amount
from claimwatch.quantities.units import COUNT_UNIT


@dataclass(frozen=True, slots=True)
class ComparedMeasure:
    """A measure by which two subjects are compared.

    `words` are its search terms. A value must be convertible to `unit`, unless that is None. `sentence_template`
    renders the value `{figure}` of the subject `{of}` as a sentence.
    """

    words: str
    unit: str | None
    sentence_template: str


@dataclass(frozen=True, slots=True)
class ComparisonClaim:
    """A claim that `left_subject` has more (`sign` 1) or less (`sign` -1) of a measure than `right_subject`.

    `measures` are those that its adjective can mean, the most likely first.
    """

    left_subject: str
    right_subject: str
    sign: int
    measures: tuple[ComparedMeasure, ...]


@dataclass(frozen=True, slots=True)
class ChangeClaim:
    """A claim that `subject` increased (`sign` 1) or decreased (`sign` -1) from `start_year` to `end_year`.

    An `end_year` of None means the latest year. `amount` or `factor` is the size of the change, if the claim has one.
    """

    subject: str
    sign: int
    start_year: int
    end_year: int | None
    amount: Amount | None
    factor: float | None


@dataclass(frozen=True, slots=True)
class ExtremeClaim:
    """A claim that `subject` had its maximum (`sign` 1) or minimum (`sign` -1) in `year`, or else in the latest year.

    The range starts at `since_year`, or covers `year_count` years, or with neither is the whole series. `level` is the
    claimed value, if any.
    """

    subject: str
    sign: int
    year: int | None
    since_year: int | None
    year_count: int | None
    level: Amount | None


_AREA = ComparedMeasure("area", "kilometer**2", "{of} has an area of {figure}.")
_POPULATION = ComparedMeasure("population", COUNT_UNIT, "{of} has a population of {figure}.")
# A key has the comparatives that mean more, and then those that mean less.
_MEASURES_BY_ADJECTIVES = {
    ("bigger|larger", "smaller"): (_AREA, _POPULATION),
    ("more populous|more populated", "less populous|less populated"): (_POPULATION,),
    ("longer", "shorter"): (ComparedMeasure("long length", "meter", "{of} is {figure} long."),),
    ("taller|higher", "lower"): (ComparedMeasure("high tall height elevation", "meter", "{of} is {figure} high."),),
    ("deeper", "shallower"): (ComparedMeasure("deep depth", "meter", "{of} is {figure} deep."),),
    ("heavier", "lighter"): (ComparedMeasure("weighs weight mass", "kilogram", "{of} weighs {figure}."),),
}
_ADVERB = r"(?:(?:much|far|slightly|a lot|way|actually|still|now) )?"
_COMPARATIVE = r"(?:(?P<positive>more|higher|larger|bigger|greater)|fewer|less|lower|smaller)"
_ADJECTIVE_COMPARISON = re.compile(
    rf"(?P<left>.+?) (?:is|are) {_ADVERB}(?P<adjective>(?:more |less )?\w+) than (?P<right>.+)"
)
_MEASURE_COMPARISONS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<left>.+?) ha(?:s|ve) (?:an? )?{_ADVERB}{_COMPARATIVE} (?P<measure>[A-Za-z -]+?)"
        r" than (?P<right>\D+?)(?: does| has| do)?",
        rf"(?P<left>.+?)['’]s? (?P<measure>.+?) (?:is|are) {_ADVERB}{_COMPARATIVE}"
        r" than (?:that of )?(?P<right>\D+?)(?:['’]s?)?",
        rf"(?:The )?(?P<measure>.+?) (?:in|of) (?P<left>.+?) (?:is|are) {_ADVERB}{_COMPARATIVE}"
        r" than (?:(?:that )?(?:in|of) )(?P<right>\D+)",
    )
]
_FACTORS = {"doubled": 2.0, "tripled": 3.0, "quadrupled": 4.0, "halved": 0.5}
_CHANGE = re.compile(
    rf"(?P<subject>.+?) (?:(?:has|have|had|is|are|was|were|went|gone) )*"
    r"(?P<hedge>more than |nearly |almost )?"
    rf"(?:(?P<positive>{INCREASE_PATTERN})|{DECREASE_PATTERN}|(?P<factor>{'|'.join(_FACTORS)}))"
    r"(?: (?:by|sharply|slightly|again|to|and))*"
)
_EXTREME = re.compile(
    rf"(?P<subject>.+?) (?:(?:has|have|had|is|are|was|were|now|hit|reached|stands|stood|at|to"
    rf"|{INCREASE_PATTERN}|{DECREASE_PATTERN}) )+"
    r"(?:(?:the|its|their) (?:(?P<positive>highest)|lowest)"
    r"(?: level| rate| point| figure)?(?: it has been| it['’]s been)?"
    r"(?P<ever> ever| on record| in history)?|an? (?P<record>record|all-time|new record) (?:(?P<high>high)|low))"
    r"(?: (?:in|for|of))*"
)


def parse_series_claim(claim: str, reference_date: date) -> ComparisonClaim | ChangeClaim | ExtremeClaim | None:
    """Parse `claim`, or return None if it has none of these forms. A change or an extreme must be in calendar years."""
    text = claim.rstrip(".! ")
    if " than " in text and (comparison := _parse_measure_comparison(text) or _parse_adjective_comparison(text)):
        return comparison
    extracted = extract_quantities(claim, reference_date)
    if not all(period.form in {"calendar", "run"} and period.is_whole_years for period in extracted.periods):
        return None
    since_years, years = list[int](), list[int]()
    for period in extracted.periods:
        if period.preposition == "since":
            since_years.append(period.first_day.year)
        else:
            years.extend(sorted({period.first_day.year, period.last_day.year}))
    since_year, frame = since_years[0] if since_years else None, _remove_quantities(text, extracted)
    return _parse_extreme(frame, extracted, years, since_year) or _parse_change(frame, extracted, years, since_year)


def _remove_quantities(text: str, extracted: ExtractedQuantities) -> str:
    """Return `text` without its amounts, periods and commas."""
    spans = [period.span for period in extracted.periods] + [quantity.amount.span for quantity in extracted.quantities]
    for start, end in sorted(spans, reverse=True):
        text = f"{text[:start]} {text[end:]}"
    return " ".join(text.replace(",", " ").split())


def _parse_extreme(
    frame: str, extracted: ExtractedQuantities, years: list[int], since_year: int | None
) -> ExtremeClaim | None:
    match = _EXTREME.fullmatch(frame)
    if not match or len(years) > 1:
        return None
    amounts = [quantity.amount for quantity in extracted.quantities]
    duration = next((in_years for amount in amounts if (in_years := amount.convert_to("year"))), None)
    if not (since_year or duration or match["ever"] or match["record"]):
        return None
    return ExtremeClaim(
        subject=match["subject"],
        sign=1 if match["positive"] or match["high"] else -1,
        year=years[0] if years else None,
        since_year=since_year,
        year_count=round(duration.value) if duration else None,
        level=next((amount for amount in amounts if not amount.convert_to("year")), None),
    )


def _parse_change(
    frame: str, extracted: ExtractedQuantities, years: list[int], since_year: int | None
) -> ChangeClaim | None:
    match = _CHANGE.fullmatch(frame)
    if not match or match["hedge"] or not (since_year or years):
        return None
    # The only amount that the claim may have is the size of the change.
    if [quantity.role for quantity in extracted.quantities] not in ([], ["change"]):
        return None
    factor = _FACTORS.get(match["factor"])
    return ChangeClaim(
        subject=match["subject"],
        sign=1 if match["positive"] or (factor or 0) > 1 else -1,
        # A change "in 2020" is relative to the previous year.
        start_year=since_year or (years[0] if len(years) > 1 else years[0] - 1),
        end_year=years[-1] if years else None,
        amount=extracted.quantities[0].amount if extracted.quantities else None,
        factor=factor,
    )


def _parse_measure_comparison(text: str) -> ComparisonClaim | None:
    """Parse a comparison that names its measure: "Spain has more airports than Italy"."""
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _MEASURE_COMPARISONS)), None)
    if not match:
        return None
    name = match["measure"].lower() if match["measure"].istitle() else match["measure"]
    is_count = re.search(rf"(?:more|fewer) {re.escape(name)}", text)
    template = f"{{of}} has {{figure}} {name}." if is_count else f"The {name} of {{of}} is {{figure}}."
    measure = {"area": _AREA, "people": _POPULATION}.get(name, ComparedMeasure(name, None, template))
    return ComparisonClaim(match["left"], match["right"], 1 if match["positive"] else -1, (measure,))


def _parse_adjective_comparison(text: str) -> ComparisonClaim | None:
    """Parse a comparison whose adjective implies its measure: "The Nile is longer than the Rhine"."""
    match = _ADJECTIVE_COMPARISON.fullmatch(text)
    if not match or re.search(r"\d", match["right"]):
        return None
    for (positive_adjectives, negative_adjectives), measures in _MEASURES_BY_ADJECTIVES.items():
        for sign, adjectives in ((1, positive_adjectives), (-1, negative_adjectives)):
            if match["adjective"] in adjectives.split("|"):
                return ComparisonClaim(match["left"], match["right"], sign, measures)
    return None
