"""Generate rows that distinguish opinions and statements about private persons from statements of public fact."""

import random
import re
from collections.abc import Iterator

from training.data import Row

_EVALUATIVE_ADJECTIVES = (
    "beautiful ugly boring wonderful awful terrible amazing overrated underrated disgusting gorgeous lovely pathetic "
    "ridiculous stupid brilliant evil charming delicious annoying fantastic horrible inspiring magical dreadful silly "
    "fascinating dull cool cute hilarious shameful disgraceful admirable despicable awesome breathtaking lame useless "
    "incompetent exciting romantic depressing adorable outrageous unfair impressive embarrassing talented tedious"
).split()
_EVALUATIVE_NOUNS = (
    "a disgrace|a joke|a masterpiece|a genius|an idiot|a national treasure|a disaster|a mess|a waste of time|a legend"
    "|an embarrassment|a gem|garbage|a clown|a hero|pure magic|the worst|the best|a must-see|a nightmare|paradise"
    "|a fool|a coward|a blessing|a total failure|a dump|an inspiration|a delight|trash|perfection"
).split("|")
_EVALUATIVE_PREDICATES = (
    "sucks|rocks|deserves better|deserves more respect|has no taste|has lost its charm|looks stunning".split("|")
)
_INTENSIFIERS = "|||so |really |absolutely |just |truly |totally |incredibly |pretty |way too ".split("|")
_SUPERLATIVES = ["best", "worst", "greatest", "coolest", "nicest"]
_SUPERLATIVE_SCOPES = (
    "ever|of all time|in the world|on earth|in history|around|I know|in Europe|in America|on the planet".split("|")
)
_RELATION_NOUNS = (
    "mother father mom dad son daughter brother sister wife husband friend neighbor grandmother grandfather uncle aunt "
    "cousin boss colleague roommate girlfriend boyfriend kid baby dog cat teacher landlord nephew niece patient guest"
).split()
_ANONYMOUS_SUBJECTS = (
    "This young man|This brave woman|This little girl|This veteran|A friend of mine|A man I met|A woman from our church"
    "|One of my students|The lady next door|This remarkable mother|Our guest tonight|A guy at work|This officer"
).split("|")
_BIOGRAPHY_TEMPLATES = (
    "is {age} years old|was diagnosed with cancer in {year}|lost a job in {year}|has {few} children"
    "|pays ${sum} a month for insulin|served {few} tours in Iraq|opened a bakery in {year}|died at the age of {age}"
    "|works {few} jobs|earns ${sum} a week|graduated in {year}|moved to Ohio {few} years ago|turned {age} today"
    "|spent {few} years in prison|was born at just 23 weeks|owns {few} houses|ran a marathon in {few} hours"
).split("|")


def generate_voice_rows(pages: list[Row], claims: list[str], rng: random.Random, count: int) -> Iterator[Row]:
    """Yield labelled rows from `pages` (parsed Wikipedia sentences) and `claims` (statements of public fact)."""
    statements = [
        (row["name"], statement)
        for row in pages
        for statement in row["statements"]
        if statement["subject"] == row["name"]
    ]
    people = {row["name"] for row in pages if re.match(r"(He|She) ", row["text"]) and len(row["name"].split()) == 2}
    biographies = [(name, statement["predicate"]) for name, statement in statements if name in people]
    categories = [
        (subject, match[1])
        for subject, statement in statements
        if (match := re.match(r"is an? (?:\S+ ){0,2}?([a-z]+) (?:in|of|who|by)\b", statement["predicate"]))
    ]
    mononyms = sorted({row["name"] for row in pages if re.match(r"(He|She) ", row["text"]) and " " not in row["name"]})
    first_names = [name.split()[0] for name in sorted(people)]
    common_first_names = sorted(
        {name for name in first_names if first_names.count(name) > 1}
        - {person.split()[1] for person in people}
        - {*mononyms}
    )
    for claim in rng.sample(claims, min(len(claims), 2 * count)):
        yield _make_row(claim, factual=1, personal=0)
    for _ in range(count):
        yield _make_row(_generate_opinion(*rng.choice(categories), rng), factual=0, worthy=0, personal=0)
        name, predicate = rng.choice(biographies)
        if rng.random() < 0.4:
            slot_ranges = {"age": (5, 101), "year": (1970, 2026), "few": (2, 9), "sum": (100, 990)}
            predicate = rng.choice(_BIOGRAPHY_TEMPLATES).format(
                **{key: rng.randint(*bounds) for key, bounds in slot_ranges.items()}
            )
        yield _make_row(f"{_sample_private_subject(common_first_names, rng)} {predicate}.", factual=1, personal=1)
        yield _make_row(
            f"{rng.choice([name, name.split()[1], rng.choice(mononyms)])} {predicate}.", factual=1, personal=0
        )


def infer_personal_label(row: Row) -> dict[str, int]:
    """Return the `personal` label of a real, teacher-labelled `row` if its words determine it, or else no label."""
    if re.search(rf"\b[Mm]y (?:\w+ )?(?:{'|'.join(_RELATION_NOUNS)})\b", row["text"]):
        return {"personal": 1}
    is_impersonal = not re.search(r"\b(?:i|my|me|he|she|his|her|him)\b", row["text"], re.IGNORECASE)
    return {"personal": 0} if is_impersonal and row["labels"]["worthy"] > 0.6 else {}


def _generate_opinion(name: str, category: str, rng: random.Random) -> str:
    adjective = rng.choice(_EVALUATIVE_ADJECTIVES)
    predicate = rng.choice(
        [
            f"is {rng.choice(_INTENSIFIERS)}{adjective}",
            f"is the most {adjective} {category} {rng.choice(_SUPERLATIVE_SCOPES)}",
            f"is the {rng.choice(_SUPERLATIVES)} {category} {rng.choice(_SUPERLATIVE_SCOPES)}",
            f"{rng.choice(['is', 'was'])} {'an' if adjective[0] in 'aeiou' else 'a'} {adjective} {category}",
            f"{rng.choice(['is', 'was'])} {rng.choice(_EVALUATIVE_NOUNS)}",
            f"is {rng.choice(['better', 'worse', 'nicer', f'more {adjective}'])} than any other {category}",
            rng.choice(_EVALUATIVE_PREDICATES),
        ]
    )
    return f"{name} {predicate}{rng.choice(['.', '.', '!', ''])}"


def _sample_private_subject(first_names: list[str], rng: random.Random) -> str:
    name, relative = rng.choice(first_names), f"{rng.choice(['My', 'My', 'Our'])} {rng.choice(_RELATION_NOUNS)}"
    return rng.choice(
        [
            name,
            name,
            relative,
            f"{relative} {name}",
            f"{name}'s {rng.choice(_RELATION_NOUNS)}",
            rng.choice(_ANONYMOUS_SUBJECTS),
        ]
    )


def _make_row(text: str, **labels: int) -> Row:
    return {"text": text, "labels": labels}
