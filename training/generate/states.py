"""Generate pairs about states and their periods: offices, memberships, sets, sole holders, roles and qualifiers."""

from collections.abc import Iterator

from claimwatch.records import Label
from training.generate.pair import NOT_ENOUGH_INFO, REFUTED, SUPPORTED, GeneratedPair, TemplateSampler

OFFICES = "president|prime minister|mayor|governor|chancellor|king|queen|finance minister|chief justice|head coach|CEO"
BLOCS = "Union|Alliance|Pact|League|Treaty Organization|Trade Area|Council|Community"
# Entity type, evidence templates and claim templates of a one-to-many relation: one member implies nothing of another.
SET_TEMPLATES = (
    ("GPE", "{m} is a member of the {g} Alliance|the {g} Alliance includes {m}, among others", "{m} is in the {g} Alliance|{m} is a member of the {g} Alliance"),
    ("GPE", "{m} was one of the first signatories of the Treaty of {g}|{m} signed the Treaty of {g}", "{m} signed the Treaty of {g}|{m} was a signatory of the Treaty of {g}"),
    ("GPE", "{g} borders {m} to the north|{g} shares a long border with {m}", "{g} borders {m}|{m} is a neighbour of {g}"),
    ("GPE", "{g} exports grain to {m}|{m} is a major buyer of grain from {g}", "{g} sells grain to {m}"),
    ("GPE", "the {g} River flows through {m}|{m} lies on the {g} River", "the {g} River passes through {m}"),
    ("GPE", "{m} is a city in {g}|cities in {g} include {m}", "{m} is a city in {g}|{m} is in {g}"),
    ("PERSON", "{m} is a co-founder of {g} Systems|{m} was among the founders of {g} Systems", "{m} co-founded {g} Systems|{m} is a founder of {g} Systems"),
    ("PERSON", "{m} has won the {g} Prize|winners of the {g} Prize include {m}", "{m} won the {g} Prize|{m} is a {g} Prize winner"),
    ("PERSON", "{m} played for {g} United|{m} is a former {g} United player", "{m} played for {g} United"),
    ("LANGUAGE", "{m} is one of the official languages of {g}|{m} is widely spoken in {g}", "people speak {m} in {g}"),
)  # fmt: skip
UNIQUE_ROLES = (
    "the capital|the largest city|the highest mountain|the longest river|the busiest airport|the oldest university"
)


def generate_office_pairs(rng: TemplateSampler) -> Iterator[GeneratedPair]:
    person, successor, location, office = (
        rng.sample_name("PERSON"),
        rng.sample_name("PERSON"),
        rng.sample_name(),
        rng.choose_option(OFFICES),
    )
    start_year = rng.randint(1950, 2016)
    end_year = min(2025, start_year + rng.randint(3, 25))
    slots = {"p": person, "q": successor, "o": f"{office} of {location}", "a": start_year, "b": end_year}
    slots |= {"n": rng.randint(4, 20), "z": start_year - rng.randint(35, 60)}
    ended_evidence = [(person, rng.render_template(
        "{p} served as {o} from {a} to {b}|{p} was {o} from {a} until his death in {b}|she was {o} between {a} and {b}"
        "|{p} (born {z}) is a lawyer and author who served as the {n}th {o} from {a} to {b}"
        "|{p} is a former politician who was the {n}th {o} from {a} to {b}"
        "|{p} is a retired politician who was the {o} from {a} until {b}|{p} became {o} in {a} and resigned in {b}", **slots))]  # fmt: skip
    successor_evidence = [(successor, rng.render_template(
        "{q} has been {o} since {b}|{q} is the current {o}, in office since {b}|{q} has served as {o} since {b}"
        "|{q} is a politician serving as {o} since {b}", **slots))]  # fmt: skip
    second_term_evidence = [
        (
            person,
            rng.render_template(
                "{p} has been {o} since {c}, and also held the post from {a} to {b}", c=end_year + 2, **slots
            ),
        )
    ]
    present_templates = "{x} is the {o}|{x} is {o}|the {o} is {x}|{x} is the current {o}|{x} is still {o}"
    year_in_term, year_outside_term = (
        rng.randint(start_year + 1, end_year - 1),
        rng.choice((start_year - rng.randint(2, 9), end_year + rng.randint(2, 9))),
    )
    yield from rng.sample((
        GeneratedPair("ended", rng.render_template(present_templates, x=person, **slots), ended_evidence, REFUTED),
        GeneratedPair("ended", rng.render_template(present_templates, x=person, **slots), rng.sample(ended_evidence + successor_evidence, 2), REFUTED),
        GeneratedPair("latest period", rng.render_template(present_templates, x=successor, **slots), rng.sample(ended_evidence + successor_evidence, 2), SUPPORTED),
        GeneratedPair("latest period", rng.render_template(present_templates, x=person, **slots), second_term_evidence, SUPPORTED),
        GeneratedPair("latest period", rng.render_template(present_templates, x=person, **slots), successor_evidence, REFUTED),
        GeneratedPair("ended", rng.render_template(present_templates, x=successor, **slots), ended_evidence, NOT_ENOUGH_INFO),
        GeneratedPair("ended", rng.render_template("{p} was {o}|{p} is a former {o}|{p} is no longer {o}|{p} used to be {o}", **slots), ended_evidence, SUPPORTED),
        GeneratedPair("bounded", rng.render_template("{p} was {o} in {y}", y=year_in_term, **slots), ended_evidence, SUPPORTED),
        GeneratedPair("bounded", rng.render_template("{p} was {o} in {y}", y=year_outside_term, **slots), ended_evidence, REFUTED),
        GeneratedPair("bounded", rng.render_template("{p} was {o}|{p} was {o} in {y}|{p} once served as {o}", y=year_in_term, **slots), successor_evidence, NOT_ENOUGH_INFO),
    ), 4)  # fmt: skip


def generate_membership_pairs(rng: TemplateSampler) -> Iterator[GeneratedPair]:
    start_year = rng.randint(1945, 2005)
    slots = {
        "c": rng.sample_name(),
        "g": f"the {rng.sample_name()} {rng.choose_option(BLOCS)}",
        "a": start_year,
        "b": rng.randint(start_year + 2, 2025),
    }
    former_templates = "{c} belonged to {g} from {a} to {b}|it joined {g} in {a} and withdrew in {b}|{c} left {g} in {b}|it was part of {g} until {b}"
    member_templates = (
        "{c} has been a member of {g} since {a}|it joined {g} in {a}|it is a member of {g} and the United Nations"
    )
    applicant_templates = "{c} applied to join {g} in {b}|it hopes to join {g}|{c} is a candidate for membership of {g}"
    present_claim = rng.render_template(
        "{c} is a member of {g}|{c} is in {g}|{c} belongs to {g}|{c} is part of {g}", **slots
    )
    past_claim = rng.render_template("{c} was once in {g}|{c} is no longer in {g}|{c} is not a member of {g}", **slots)
    options: list[tuple[str, str, Label]] = [
        (present_claim, former_templates, REFUTED),
        (present_claim, member_templates, SUPPORTED),
        (present_claim, applicant_templates, NOT_ENOUGH_INFO),
        (past_claim, former_templates, SUPPORTED),
    ]
    for claim, evidence_templates, label in rng.sample(options, 2):
        yield GeneratedPair(
            "ended", claim, [(str(slots["c"]), rng.render_template(evidence_templates, **slots))], label
        )


def generate_set_pairs(rng: TemplateSampler) -> Iterator[GeneratedPair]:
    entity_type, evidence_templates, claim_templates = rng.choice(SET_TEMPLATES)
    group, (member, other_member) = rng.sample_name(), rng.sample(rng.pool[entity_type], 2)
    evidence = [(rng.choice((group, member)), rng.render_template(evidence_templates, m=member, g=group))]
    yield GeneratedPair(
        "one of many", rng.render_template(claim_templates, m=other_member, g=group), evidence, NOT_ENOUGH_INFO
    )
    if rng.random() < 0.6:
        yield GeneratedPair("one of many", rng.render_template(claim_templates, m=member, g=group), evidence, SUPPORTED)


def generate_sole_holder_pairs(rng: TemplateSampler) -> Iterator[GeneratedPair]:
    slots = {"x": rng.sample_name(), "c": rng.sample_name(), "t": rng.choose_option(UNIQUE_ROLES)}
    other_holder, title = rng.sample_name(), rng.choice((slots["x"], slots["c"]))
    evidence = [
        (title, rng.render_template("{x} is {t} of {c}|{t} in {c} is {x}|{x}, {t} of {c}, lies in the east", **slots))
    ]
    claim_templates = "{y} is {t} of {c}|{t} in {c} is {y}"
    rank = slots["t"].removeprefix("the ")
    subregion = rng.choose_option("northern {c}|the west of {c}|mainland {c}|one province of {c}").format(**slots)
    lower_rank = f"the former {rank}" if rank == "capital" else f"the {rng.choose_option('second|third|fifth')}-{rank}"
    yield from rng.sample((
        GeneratedPair("sole holder", rng.render_template(claim_templates, y=slots["x"], **slots), evidence, SUPPORTED),
        GeneratedPair("sole holder", rng.render_template(claim_templates, y=other_holder, **slots), evidence, REFUTED),
        GeneratedPair("sole holder", rng.render_template("{y} is not {t} of {c}", y=other_holder, **slots), evidence, SUPPORTED),
        GeneratedPair("sole holder", rng.render_template("{x} is not {t} of {c}", **slots), evidence, REFUTED),
        GeneratedPair("other subject", rng.render_template(claim_templates, y=other_holder, t=slots["t"], c=rng.sample_name()), evidence, NOT_ENOUGH_INFO),
        GeneratedPair("qualifier", rng.render_template(claim_templates, y=slots["x"], **slots), [(title, rng.render_template("{x} is {t} in {n}|within {n}, {t} is {x}", n=subregion, **slots))], NOT_ENOUGH_INFO),
        GeneratedPair("qualifier", rng.render_template(claim_templates, y=slots["x"], **slots), [(title, rng.render_template("{x} is {n} of {c}", n=lower_rank, **slots))], REFUTED),
    ), 3)  # fmt: skip


def generate_role_pairs(rng: TemplateSampler) -> Iterator[GeneratedPair]:
    active, passive = rng.choice((
        ("defeated|beat", "lost to|was beaten by"), ("acquired|bought", "was sold to|was bought by"),
        ("invaded|attacked", "was invaded by"), ("sued", "was sued by"), ("succeeded|replaced", "was followed by"),
    ))  # fmt: skip
    entity_type, year = rng.choose_option("GPE|ORG|PERSON"), rng.randint(1800, 2025)
    first, second = rng.sample_name(entity_type), rng.sample_name(entity_type)
    evidence = [
        (
            first,
            rng.render_template(
                "{a} {v} {b} in {y}|in {y}, {a} {v} {b}", a=first, v=rng.choose_option(active), b=second, y=year
            ),
        )
    ]
    for verbs, swapped in rng.sample([(active, False), (active, True), (passive, False), (passive, True)], 2):
        claim_subject, claim_object = (second, first) if swapped else (first, second)
        claim = rng.render_template(
            "{a} {v} {b} in {y}", a=claim_subject, v=rng.choose_option(verbs), b=claim_object, y=year
        )
        yield GeneratedPair("roles", claim, evidence, SUPPORTED if swapped == (verbs == passive) else REFUTED)
