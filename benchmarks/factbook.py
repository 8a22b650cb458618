"""Generates true and false claims about country statistics from the World Factbook, and verifies them against it."""

import argparse
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice

from claimwatch import Pipeline, Post
from claimwatch.importers.files import read_evidence
from claimwatch.readers.files import raise_on_rejected
from training.data import Row, parse_arguments

COUNTRIES_DATASET = "corpora/world-factbook/countries"
# A year after the Factbook's last edition.
CLAIM_TIME = datetime(2027, 1, 2, tzinfo=UTC)
# Maps a field's path, in which "*" is the latest year, to its claim templates. Those at even indices were used in
# development, and the others are held out. {c} is the country, {y} the year, {n} the number, {N} the number at the
# start of a sentence, and {d} the number in dollars.
TEMPLATES = {
    "People and Society/Population/total": "{c} has a population of {n}.|{c} is home to {n} people."
    "|The population of {c} is {n}.|{N} people live in {c}.|In {y}, {c} had {n} inhabitants.|{c} has {n} residents.",
    "Geography/Area/total ": "{c} covers {n} square kilometres.|The area of {c} is {n} sq km."
    "|{c} has a total area of {n} km².|{c} spans {n} square kilometers.",
    "Geography/Coastline": "{c} has {n} km of coastline.|The coastline of {c} runs for {n} kilometres.",
    "People and Society/Life expectancy at birth/total population": "Life expectancy in {c} is {n} years."
    "|People in {c} can expect to live {n} years.|In {y}, life expectancy at birth in {c} was {n} years."
    "|The average life expectancy in {c} stands at {n} years.",
    "People and Society/Median age/total": "The median age in {c} is {n} years.|{c} has a median age of {n}.",
    "People and Society/Total fertility rate": "Women in {c} have {n} children on average."
    "|The fertility rate in {c} is {n} children per woman.",
    "People and Society/Urbanization/urban population": "{N}% of people in {c} live in cities."
    "|In {y}, {n} percent of {c}'s population was urban.",
    "Economy/Unemployment rate/*": "Unemployment in {c} was {n}% in {y}.|{c}'s jobless rate stood at {n} percent in {y}."
    "|In {y}, {n}% of the workforce in {c} was unemployed.|The unemployment rate in {c} is {n}%.",
    "Economy/Inflation rate (consumer prices)/*": "Inflation in {c} was {n}% in {y}.|{c} recorded inflation of {n}% in {y}."
    "|Consumer prices in {c} rose {n} percent in {y}.|In {y}, {c}'s inflation rate hit {n} per cent.",
    "Economy/Real GDP growth rate/*": "{c}'s economy grew by {n}% in {y}.|GDP growth in {c} was {n} percent in {y}.",
    "Economy/Real GDP per capita/*": "GDP per capita in {c} was {d} in {y}.|{c} has a GDP per person of {d}.",
    "Economy/Exports/*": "{c} exported {d} worth of goods and services in {y}.|{c}'s exports totalled {d} in {y}.",
    "Military and Security/Military expenditures/*": "{c} spent {n}% of its GDP on the military in {y}."
    "|Defence spending in {c} was {n}% of GDP in {y}.",
}
_FIELD_VALUE = re.compile(
    r"\$?(?P<number>[\d,.]+)(?: (?P<scale>million|billion|trillion))?[^(]*(?:\((?P<year>\d{4})(?: est\.)?\))?\s*"
)
_SCALES = {"trillion": 1e12, "billion": 1e9, "million": 1e6}


def generate_claims(countries: list[Row], generator: random.Random, *, held_out: bool) -> Iterator[tuple[str, bool]]:
    """Yield claims, each with whether it is true.

    A true claim is exact or rounded. A false claim is wrong by at least a third or, for an age, by at least a fifth.
    """
    while True:
        country, path, is_true = (
            generator.choice(countries),
            generator.choice(list(TEMPLATES)),
            generator.random() < 0.5,
        )
        template = generator.choice(TEMPLATES[path].split("|")[int(held_out) :: 2])
        match = _FIELD_VALUE.fullmatch(get_field_text(country, path))
        if not match or ("{y}" in template and not match["year"]) or re.search(r"[,(]|Ocean", country["title"]):
            continue
        value = float(match["number"].replace(",", "")) * _SCALES.get(match["scale"], 1)
        if not is_true:
            is_age = " age" in path or "Life" in path
            value *= generator.choice((0.7, 0.8, 1.25) if is_age else (0.3, 0.5, 0.65, 1.6, 2, 3))
        if value >= 1 and not ("Urban" in path and value > 100):
            hedge, number = format_value(value, generator)
            amounts = {"n": hedge + number, "N": (hedge + number).capitalize(), "d": f"{hedge}${number}"}
            yield template.format(c=country["title"], y=match["year"], **amounts), is_true


def get_field_text(country: Row, path: str) -> str:
    """Return the text of the field of `country` at `path`, or "" if it has none."""
    field = country["fields"]
    for key in path.split("/"):
        field = next(iter(field.values()), {}) if key == "*" else field.get(key, {})
    return field.get("text", "") if isinstance(field, dict) else ""


def format_value(value: float, generator: random.Random) -> tuple[str, str]:
    """Return a random hedge, which may be empty, and `value` rounded to suit it."""
    hedge = generator.choice(["", "", "about ", "roughly ", "around "])
    if hedge or value >= 1e5:
        digit_count = 2 if hedge else generator.choice([3, 4])
        value = float(f"{value:.{digit_count}g}")
    for scale_word, scale in _SCALES.items():
        if value >= scale:
            return hedge, f"{value / scale:g} {scale_word}"
    return hedge, f"{value:,.0f}" if value >= 100 else f"{round(value, 1):g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300, help="the number of claims")
    parser.add_argument("--development", action="store_true", help="use the development templates")
    run, options = parse_arguments(parser)
    countries, generator = run.read_dataset(COUNTRIES_DATASET), random.Random(options.development)
    claims = list(islice(generate_claims(countries, generator, held_out=not options.development), options.count))
    counts = Counter[tuple[bool, str]]()
    with tempfile.TemporaryDirectory() as store_directory:
        pipeline = Pipeline(evidence=store_directory)
        pipeline.evidence.add(raise_on_rejected(read_evidence(run.get_dataset_path(COUNTRIES_DATASET))))
        verdicts = pipeline.verify(Post(id="", text=text, time=CLAIM_TIME) for text, _ in claims)
        for (text, is_true), verdict in zip(claims, verdicts, strict=True):
            counts[is_true, verdict.label] += 1
            if verdict.label != ("supported" if is_true else "refuted"):
                print(
                    is_true, verdict.reason or verdict.label, text, "|", *[item.text for item in verdict.evidence[:1]]
                )
    print(f"correct: {(counts[True, 'supported'] + counts[False, 'refuted']) / len(claims):.1%} of {len(claims)}")
    print(f"true but refuted: {counts[True, 'refuted']} of {sum(is_true for _, is_true in claims)}")
    print(f"false but supported: {counts[False, 'supported']}")


if __name__ == "__main__":
    main()
