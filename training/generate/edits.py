"""Generate pairs by editing real statements: hearsay, other subjects, dropped qualifiers and changed details."""

import re
from collections.abc import Iterator

from claimwatch.language.en.antonyms import ANTONYMS
from claimwatch.records import Label
from training.data import Row
from training.generate.pair import NOT_ENOUGH_INFO, REFUTED, SUPPORTED, GeneratedPair, TemplateSampler, format_sentence

HEARSAY_TEMPLATES: dict[Label, str] = {
    NOT_ENOUGH_INFO: "it has been rumoured that {p}|according to an unverified report, {p}|some writers claim that {p}, though this is disputed"
    "|{w} alleged that {p}|legend has it that {p}|it is unclear whether {p}|one theory holds that {p}, while others disagree"
    "|{c} maintains that {p}, a position that most other countries reject|supporters say that {p}; opponents deny it"
    "|{w} believed that {p}|{w} thought that {p}|it is often said that {p}|a more doubtful question is whether {p}"
    "|there has been speculation that {p}|in the novel's imagined world, {p}|scholars debate whether {p}"
    "|the government of {c} and a few allies take the view that {p}|posts on social media asserted that {p}",
    REFUTED: "it was once believed that {p}, but this is now known to be wrong|a common misconception is that {p}"
    "|it is a myth that {p}|{w} falsely claimed that {p}|reports that {p} turned out to be a hoax"
    "|early authors wrote that {p}, an idea that has since been disproved|the notion that {p} has been debunked"
    "|rumours spread that {p}, but an inquiry showed them to be untrue|conspiracy theorists wrongly insist that {p}",
    SUPPORTED: "records confirm that {p}|it is well established that {p}|{w} proved that {p}|an inquiry found that {p}"
    "|although it was long doubted, it is now known that {p}|studies have shown that {p}|few people realise that {p}"
    "|official figures show that {p}|despite rumours to the contrary, {p}",
}
_QUALIFIER = re.compile(
    r"\b(?:dwarf|vice|deputy|former(?! [A-Z])|fictional|proposed|alleged|acting|honorary|self-proclaimed|mythical|unofficial"
    r"|supposed|would-be|failed|planned|assistant|semi|quasi|pseudo|candidate for|nominated for)[ -]"
    r"|(?<=the )(?:second|third|fourth|fifth|sixth|tenth)[ -](?=\w+est\b|most\b)"
)
_SCOPE = re.compile(r"(?:\w+est|most \w+|first|only) [\w -]{3,40}?( (?:in|of) (?:the )?[A-Z][\w ]+)$")
_GENERIC_PREDICATE = re.compile(
    r"(?:is|was) (?:an?|born|founded|located|built|released|established) |(?:has|had|died|covers) "
)
_DEFINITION = re.compile(r"\b(is|was) an? ((?:[\w-]+ ){0,3}[\w-]+)")
# A claim template, and a group of mutually exclusive categories.
CATEGORIES = (
    ("{} {} a {}", "mammal|bird|reptile|amphibian|insect|arachnid|crustacean|mollusc|fish|fungus|tree"),
    ("{} {} a {}", "planet|star|comet|galaxy|asteroid|constellation|natural satellite"),
    ("{} {} a {}", "river|lake|desert|strait|waterfall|volcano"),
    ("{} {} a {}", "country|city|village|continent"),
    ("{} {} a {}", "novel|opera|painting|video game|symphony|sculpture"),
    ("{} {} {}", "French|German|Italian|Russian|Japanese|Chinese|Indian|Brazilian|Swedish|Polish|Spanish|Dutch|Greek"),
    ("{} {} in {}", "Africa|Asia|Europe|Oceania"),
)
_YEAR = re.compile(r"\bin (1[0-9]\d\d|20[0-2]\d)\b(?![-–/])")


def is_usable_statement(row: Row, statement: Row) -> bool:
    """Return whether `statement` is complete, and its subject is not an unreliable resolution of a pronoun."""
    text = f"{statement['subject']} {statement['predicate']}"
    is_subject_inferred = row["name"] in statement["subject"] and row["name"].split()[-1] not in row["text"]
    is_malformed = re.search(
        r"[()\[\]:;\"]|,.*,.*,|^(he|she|it|they)\b|\b(as|of|to|the|in|by|and)$", statement["predicate"]
    )
    return not is_malformed and "(" not in text and ")" not in text and not (is_subject_inferred and row["line"] > 6)


def generate_hearsay_pair(claim: str, title: str, rng: TemplateSampler) -> GeneratedPair:
    label = rng.choice([*HEARSAY_TEMPLATES, NOT_ENOUGH_INFO])
    clause = claim.rstrip(".")
    clause = clause[0].lower() + clause[1:] if clause.split()[0] in {"The", "A", "An", "There", "In"} else clause
    return GeneratedPair(
        "hearsay",
        claim,
        [
            (
                title,
                rng.render_template(
                    HEARSAY_TEMPLATES[label], p=clause, w=rng.sample_name("PERSON"), c=rng.sample_name()
                ),
            )
        ],
        label,
    )


def generate_edited_pairs(row: Row, statement: Row, rng: TemplateSampler) -> Iterator[GeneratedPair]:
    """Yield a pair for each edit that applies to `statement`."""
    subject, predicate, evidence = statement["subject"], statement["predicate"], [(row["title"], row["text"])]

    def make_pair(
        kind: str, label: Label, claim_predicate: str = predicate, claim_subject: str = subject
    ) -> GeneratedPair:
        return GeneratedPair(kind, format_sentence(f"{claim_subject} {claim_predicate}"), evidence, label)

    yield make_pair("restated", SUPPORTED)
    if match := _QUALIFIER.search(predicate):
        yield make_pair(
            "qualifier",
            REFUTED if match.group().startswith(("sec", "thi", "fou", "fif")) else NOT_ENOUGH_INFO,
            predicate.replace(match.group(), "", 1),
        )
    if (match := _SCOPE.search(predicate)) and "world" not in row["text"].lower() and "Earth" not in match[1]:
        yield make_pair(
            "qualifier",
            NOT_ENOUGH_INFO,
            predicate.removesuffix(match[1]) + rng.choose_option(" in the world| on Earth| ever"),
        )
    if re.search(r"one of the (\w+est|most \w+) \w+s\b", predicate):
        yield make_pair(
            "qualifier", NOT_ENOUGH_INFO, re.sub(r"one of the (\w+est|most \w+) (\w+)s\b", r"the \1 \2", predicate)
        )
    if match := _YEAR.search(predicate):
        year_phrase, label = _sample_year_phrase(int(match[1]), rng)
        yield make_pair("date", label, predicate.replace(match.group(), year_phrase))
    if statement["named"] and _GENERIC_PREDICATE.match(predicate):
        words = subject.split()
        words[rng.randrange(len(words))] = rng.sample_name().split()[0]
        other_subject = " ".join(words) if len(words) > 2 else rng.sample_name(rng.choose_option("PERSON|GPE|ORG"))
        yield make_pair(
            "other subject",
            NOT_ENOUGH_INFO,
            re.sub(r"\b(1\d\d)\d\b", rf"\g<1>{rng.randrange(10)}", predicate),
            other_subject,
        )
    if words_with_antonyms := [
        word for word in predicate.split() if word in ANTONYMS and ANTONYMS[word] not in row["text"]
    ]:
        word = rng.choice(words_with_antonyms)
        yield make_pair("antonym", REFUTED, re.sub(rf"\b{word}\b", ANTONYMS[word], predicate, count=1))


def generate_category_pairs(row: Row, page_rows: list[Row], rng: TemplateSampler) -> Iterator[GeneratedPair]:
    """Yield category claims from `row`, the first sentence of a page.

    The stated category is supported and a sibling category is refuted. Against a sentence of `page_rows` that does not
    state the category, the sibling is not enough info.
    """
    definition = _DEFINITION.search(row["text"])
    for template, group in CATEGORIES:
        mentioned_categories = [word for word in group.split("|") if re.search(rf"\b{word}s?\b", row["text"])]
        if (
            definition
            and len(mentioned_categories) == 1
            and re.search(rf"(?<!-)\b{mentioned_categories[0]}s?\b(?![-–])", definition[2])
        ):
            sibling = rng.choice([word for word in group.split("|") if word != mentioned_categories[0]])
            true_claim, false_claim = (
                format_sentence(re.sub(r" a (?=[aeiou])", " an ", template.format(row["name"], definition[1], word)))
                for word in (mentioned_categories[0], sibling)
            )
            yield GeneratedPair("category", true_claim, [(row["title"], row["text"])], SUPPORTED)
            yield GeneratedPair("category", false_claim, [(row["title"], row["text"])], REFUTED)
            neutral_texts = [
                page_row["text"]
                for page_row in page_rows
                if mentioned_categories[0] not in page_row["text"] and page_row["line"]
            ]
            if neutral_texts and rng.random() < 0.6:
                yield GeneratedPair(
                    "category",
                    false_claim,
                    [(row["title"], max(neutral_texts, key=lambda text: sibling in text))],
                    NOT_ENOUGH_INFO,
                )


def _sample_year_phrase(year: int, rng: TemplateSampler) -> tuple[str, Label]:
    wrong_year, year_offset = year + rng.choice((-1, 1)) * rng.randint(11, 60), rng.randint(2, 30)
    century = year // 100 + 1
    options: list[tuple[str, Label]] = [
        (f"in the {year // 10}0s", SUPPORTED),
        (f"in the {wrong_year // 10}0s", REFUTED),
        (f"in {year + rng.choice((-1, 1)) * rng.randint(1, 12)}", REFUTED),
        (f"before {year + year_offset}", SUPPORTED),
        (f"after {year - year_offset}", SUPPORTED),
        (f"before {year - year_offset}", REFUTED),
        (f"after {year + year_offset}", REFUTED),
    ]
    if 12 < century < 20 and year % 100:
        options += [
            (f"in the {century}th century", SUPPORTED),
            (f"in the {century + rng.choice((-1, 1))}th century", REFUTED),
        ]
    return rng.choice(options)
