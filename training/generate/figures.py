"""Generate pairs about quantities: rounding, bounds, scales, units, periods, parts of a total and comparisons."""

from collections.abc import Iterator

from claimwatch.records import Label
from training.generate.pair import NOT_ENOUGH_INFO, REFUTED, SUPPORTED, GeneratedPair, TemplateSampler

# Subject suffixes, evidence templates, claim templates, and the minimum and maximum power of ten of the value.
COUNT_TEMPLATES = (
    ("", "{s} has a population of {v}|the population of {s} is {v}|it is home to {v} people|the last census recorded {v} inhabitants|with {v} residents, it is a major centre of trade|Population: {v}",
     "{s} has {v} people|{v} people live in {s}|the population of {s} is {v}|{s} has {v} inhabitants|there are {v} residents in {s}|{s} is home to {v} people", 4, 9),
    ("", "{s} covers {v} square kilometres|it has an area of {v} square kilometres|Total area: {v} sq km",
     "{s} spans {v} square kilometres|the area of {s} is {v} square km|{s} is {v} square kilometres in size", 2, 7),
    ("", "its gross domestic product is ${v}|{s} has a GDP of ${v}|GDP: ${v}", "the economy of {s} is worth ${v}|{s}'s GDP is ${v}|{s} has a ${v} economy", 9, 13),
    ("", "{s} receives {v} tourists a year|it attracts {v} visitors annually", "{v} tourists visit {s} every year|{s} gets {v} visitors a year", 5, 8),
    (" Motors| Airlines| Bank| Steel| Foods", "{s} employs {v} people|the company has a workforce of {v}|it has {v} employees worldwide",
     "{v} people work for {s}|{s} has {v} employees|{s} has {v} staff", 2, 6),
    (" Dam| Airport| Metro| Stadium| Canal", "{s} was built at a cost of ${v}|construction cost ${v}|it was completed late, for ${v}",
     "{s} cost ${v}|building {s} cost ${v}|${v} was spent on building {s}", 6, 11),
    (" Stadium| Arena| Theatre", "{s} seats {v} spectators|it has a capacity of {v}", "{s} holds {v} people|{s} has {v} seats", 3, 5),
    (" University| College| Academy", "{s} enrols {v} students|it has {v} students", "{v} students attend {s}|{s} has {v} students", 2, 5),
    (" earthquake| flood| famine| epidemic", "the {s} killed {v} people|its death toll was {v}", "{v} people died in the {s}|the {s} claimed {v} lives", 2, 6),
)  # fmt: skip
RATE_MEASURES = (
    "unemployment|inflation|the poverty rate|economic growth|the literacy rate|voter turnout|the interest rate"
    "|the obesity rate|home ownership|the vaccination rate|the smoking rate|the budget deficit"
)
SUBGROUPS = "among women|among young people|among immigrants|in rural areas|among pensioners|in the capital"
KILOMETRES_PER_UNIT = {"kilometres": 1.0, "km": 1.0, "miles": 1.609344, "metres": 0.001, "feet": 0.0003048}


def format_number(value: float, rng: TemplateSampler) -> str:
    for power, word, abbreviation in ((12, "trillion", "T"), (9, "billion", "bn"), (6, "million", "M")):
        scaled = value / 10**power
        if scaled >= 1 and round(scaled, 2) == round(scaled, 9) and (power > 6 or rng.random() < 0.8):
            return f"{scaled:g}{abbreviation}" if rng.random() < 0.15 else f"{scaled:g} {word}"
    return f"{value:,.0f}" if value >= 1000 else f"{value:g}"


def round_significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def sample_value_phrase(value: float, rng: TemplateSampler) -> tuple[str, Label]:
    """Return a correct or an incorrect paraphrase of `value`, with its label."""
    lower_bound, upper_bound = (
        round_significant(value * rng.uniform(*bounds), rng.choice((1, 2))) for bounds in ((0.4, 0.93), (1.1, 2.2))
    )
    lower_bound, upper_bound = (
        min(lower_bound, round_significant(value * 0.92, 2)),
        max(upper_bound, round_significant(value * 1.08, 2)),
    )
    distant_value = round_significant(value * rng.choice((rng.uniform(0.1, 0.65), rng.uniform(1.5, 6))), 2)
    over, under = (
        rng.choose_option("more than|over|at least|above"),
        rng.choose_option("less than|under|fewer than|below"),
    )
    approximator = rng.choose_option("about |around |roughly |approximately |some ||")
    options: list[tuple[str, Label]] = [
        (format_number(value, rng), SUPPORTED),
        (approximator + format_number(round_significant(value, 2), rng), SUPPORTED),
        (f"{approximator or 'about '}{format_number(round_significant(value, rng.choice((2, 3))), rng)}", SUPPORTED),
        (f"{over} {format_number(lower_bound, rng)}", SUPPORTED),
        (f"{under} {format_number(upper_bound, rng)}", SUPPORTED),
        (f"between {format_number(lower_bound, rng)} and {format_number(upper_bound, rng)}", SUPPORTED),
        (f"{over} {format_number(round_significant(upper_bound * 1.2, 2), rng)}", REFUTED),
        (f"{under} {format_number(round_significant(lower_bound * 0.85, 2), rng)}", REFUTED),
        (approximator + format_number(distant_value, rng), REFUTED),
        (format_number(distant_value, rng), REFUTED),
        (
            format_number(
                round_significant(value * rng.choice((0.1, 10, 10, 1000 if value > 1e5 else 100)), rng.choice((2, 3))),
                rng,
            ),
            REFUTED,
        ),
    ]
    return rng.choice(options)


def generate_count_pairs(rng: TemplateSampler) -> Iterator[GeneratedPair]:
    template_row = rng.choice(COUNT_TEMPLATES)
    suffixes, evidence_templates, claim_templates, min_power, max_power = template_row
    suffix = rng.choose_option(suffixes)
    subject, distractor = rng.sample_name() + suffix, rng.sample_name() + suffix
    value = round(
        round_significant(10 ** rng.uniform(min_power, max_power), rng.choice((2, 3, 3 if max_power > 9 else 7)))
    )
    evidence = [(subject, rng.render_template(evidence_templates, s=subject, v=format_number(value, rng)))]
    if rng.random() < 0.4:
        evidence.append(
            (
                distractor,
                rng.render_template(
                    evidence_templates,
                    s=distractor,
                    v=format_number(round(round_significant(value * rng.uniform(0.2, 5), 3)), rng),
                ),
            )
        )
    for _ in range(2):
        quantity, label = sample_value_phrase(value, rng)
        yield GeneratedPair("figure", rng.render_template(claim_templates, s=subject, v=quantity), evidence, label)
    quantity, _ = sample_value_phrase(value, rng)
    other_subject = rng.choice(
        (rng.sample_name() + suffix, f"{rng.choose_option('North|South|New|Greater|East')} {subject}")
    )
    other_measure_templates = rng.choice([entry for entry in COUNT_TEMPLATES[:5] if entry is not template_row])[2]
    close_quantity = format_number(round(round_significant(value * rng.uniform(1.08, 1.15), 2)), rng)
    year = rng.randint(1950, 2022)
    dated_evidence = [(subject, f"In {year}, {evidence[0][1][0].lower()}{evidence[0][1][1:]}")]
    yield rng.choice((
        GeneratedPair("other subject", rng.render_template(claim_templates, s=other_subject, v=quantity), evidence, NOT_ENOUGH_INFO),
        GeneratedPair("other measure", rng.render_template(other_measure_templates, s=subject, v=quantity), evidence, NOT_ENOUGH_INFO),
        GeneratedPair("no subject", rng.render_template(claim_templates, s=rng.choose_option("this place|our country|the area|my town"), v=quantity), evidence, NOT_ENOUGH_INFO),
        GeneratedPair("other period", rng.render_template(claim_templates, s=subject, v=quantity)[:-1] + f" as of {year + rng.randint(4, 25)}.", dated_evidence, NOT_ENOUGH_INFO),
        GeneratedPair("old figure", rng.render_template(claim_templates, s=subject, v=close_quantity), dated_evidence, NOT_ENOUGH_INFO),
        GeneratedPair("lower bound", rng.render_template(claim_templates, s=subject, v=close_quantity), [(subject, rng.render_template(evidence_templates, s=subject, v=f"over {format_number(value, rng)}"))], NOT_ENOUGH_INFO),
    ))  # fmt: skip


def generate_rate_pairs(rng: TemplateSampler) -> Iterator[GeneratedPair]:
    location, measure, year = rng.sample_name(), rng.choose_option(RATE_MEASURES), rng.randint(1985, 2026)
    current_rate = round(rng.uniform(2, 14) if rng.random() < 0.7 else rng.uniform(15, 60), 1)
    previous_rate = round(current_rate * rng.choice((rng.uniform(0.55, 0.8), rng.uniform(1.25, 1.6))), 1)
    evidence_templates = (
        "{m} in {p} was {v}% in {y}|in {y}, {m} stood at {v} percent|{m}: {v}% ({y})|{p} recorded {m} of {v}% in {y}"
    )
    claim_templates = "{m} in {p} was {v}% in {y}|in {y}, {m} in {p} hit {v} percent|{m} reached {v}% in {p} in {y}"
    evidence = [
        (location, rng.render_template(evidence_templates, m=measure, p=location, v=rate, y=rate_year))
        for rate, rate_year in ((previous_rate, year - 1), (current_rate, year))
    ]
    wrong_rate = round(current_rate * rng.choice((0.3, 0.5, 2, 3)), 1)
    any_rate, claims_increase = rng.choice((current_rate, wrong_rate)), rng.random() < 0.5
    verb = rng.choose_option("rose|went up|increased|climbed" if claims_increase else "fell|went down|dropped|declined")
    other_measure = rng.choice([name for name in RATE_MEASURES.split("|") if name != measure])
    subgroup_measure = f"{measure} {rng.choose_option(SUBGROUPS)}"

    def render_claim(value: float, claim_measure: str = measure, claim_year: int = year) -> str:
        return rng.render_template(claim_templates, m=claim_measure, p=location, v=f"{value:g}", y=claim_year)

    yield from rng.sample((
        GeneratedPair("period", render_claim(current_rate), evidence, SUPPORTED),
        GeneratedPair("period", render_claim(previous_rate, claim_year=year - 1), evidence, SUPPORTED),
        GeneratedPair("period", render_claim(rng.choice((previous_rate, wrong_rate))), evidence, REFUTED),
        GeneratedPair("other period", render_claim(any_rate, claim_year=year + rng.choice((-9, -5, -3, -2, 1, 2, 6))), evidence, NOT_ENOUGH_INFO),
        GeneratedPair("other measure", render_claim(any_rate, other_measure), evidence, NOT_ENOUGH_INFO),
        GeneratedPair("part of a total", render_claim(any_rate, subgroup_measure), evidence, NOT_ENOUGH_INFO),
        GeneratedPair("part of a total", render_claim(any_rate), [(location, rng.render_template(evidence_templates, m=subgroup_measure, p=location, v=current_rate, y=year))], NOT_ENOUGH_INFO),
        GeneratedPair("no subject", rng.render_template("{m} is {v}%|{m} hit {v} percent in {y}|we brought {m} to {v}%", m=measure, v=any_rate, y=year), evidence, NOT_ENOUGH_INFO),
        GeneratedPair("direction", rng.render_template("{m} in {p} {d} in {y}|in {y}, {m} {d} in {p}", m=measure, p=location, d=verb, y=year), evidence, SUPPORTED if claims_increase == (current_rate > previous_rate) else REFUTED),
        GeneratedPair("latest figure", rng.render_template("{m} in {p} is {v}%", m=measure, p=location, v=f"{current_rate * 5:.0f}" if current_rate < 15 else f"{current_rate / 6:.0f}"), evidence[1:], REFUTED),
        GeneratedPair("record", rng.render_template("{m} in {p} is at a record low|{m} in {p} is the highest in {n} years", m=measure, p=location, n=rng.randint(10, 60)), evidence[1:], NOT_ENOUGH_INFO),
    ), 4)  # fmt: skip


def generate_length_pairs(rng: TemplateSampler) -> Iterator[GeneratedPair]:
    suffix = rng.choose_option("River|Canal|Railway|Highway|Tunnel|Pipeline|Viaduct")
    subject = f"{rng.sample_name()} {suffix}"
    evidence_unit, claim_unit = rng.choose_option("kilometres|km|miles"), rng.choice(list(KILOMETRES_PER_UNIT))
    value = round_significant(
        10 ** rng.uniform(0, 1.2 if claim_unit in {"metres", "feet"} else 3.6), rng.choice((2, 3))
    )
    evidence = [
        (
            subject,
            rng.render_template(
                "the {s} is {v} {u} long|it runs for {v} {u}", s=subject, v=format_number(value, rng), u=evidence_unit
            ),
        )
    ]
    converted = value * KILOMETRES_PER_UNIT[evidence_unit] / KILOMETRES_PER_UNIT[claim_unit]
    claim_values: dict[Label, float] = {
        SUPPORTED: converted,
        REFUTED: value if abs(converted / value - 1) > 0.3 else converted * 2.5,
    }
    for label, claim_value in claim_values.items():
        claim_templates = "the {s} is about {v} {u} long|the {s} stretches roughly {v} {u}|the {s} is {v} {u} in length"
        yield GeneratedPair(
            "unit",
            rng.render_template(
                claim_templates, s=subject, v=format_number(round_significant(claim_value, 2), rng), u=claim_unit
            ),
            evidence,
            label,
        )


def generate_comparison_pairs(rng: TemplateSampler) -> Iterator[GeneratedPair]:
    index = rng.randrange(3)
    _, evidence_templates, _, min_power, max_power = COUNT_TEMPLATES[index]
    greater_phrases, smaller_phrases = (
        ("has more people than|is more populous than|has a bigger population than", "has fewer people than"),
        ("is larger than|is bigger than|covers more land than", "is smaller than"),
        ("has a larger economy than|has a higher GDP than", "has a smaller economy than"),
    )[index]
    names, size, claims_greater = (
        [rng.sample_name(), rng.sample_name()],
        10 ** rng.uniform(min_power, max_power),
        rng.random() < 0.5,
    )
    sizes = rng.sample((size, size * rng.uniform(1.3, 12)), 2)
    evidence = [
        (
            name,
            rng.render_template(evidence_templates, s=name, v=format_number(round(round_significant(value, 3)), rng)),
        )
        for name, value in zip(names, sizes, strict=True)
    ]
    claim = f"{names[0]} {rng.choose_option(greater_phrases if claims_greater else smaller_phrases)} {names[1]}."
    yield GeneratedPair(
        "comparison", claim, rng.sample(evidence, 2), SUPPORTED if claims_greater == (sizes[0] > sizes[1]) else REFUTED
    )
    if rng.random() < 0.5:
        yield GeneratedPair("comparison", claim, [rng.choice(evidence)], NOT_ENOUGH_INFO)
