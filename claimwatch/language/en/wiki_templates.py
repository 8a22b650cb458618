"""The section names and templates of English Wikipedia, and the English text that each template renders."""

import calendar
import re
from collections.abc import Callable, Sequence

APPENDIX_HEADING_PATTERN = re.compile(
    r"^==\s*(?:see also|references|notes|external links|further reading|related pages|other websites)\s*==",
    re.MULTILINE | re.IGNORECASE,
)
DISAMBIGUATION_TEMPLATE_PATTERN = re.compile(
    r"\{\{\s*(?:disambig\w*|dab|hndis|geodis|[\w ]+ disambiguation)\s*[|}]", re.IGNORECASE
)
# Citations, maintenance tags and pronunciations. Removing one does not change the meaning of its sentence.
IGNORED_TEMPLATE_PATTERN = re.compile(
    r"cit|sfn|harv|efn|refn|rp$|r$|ref|note|#tag|cn$|fact$|clarif|dubious|when$|who$|which$|by whom|according to|anchor"
    r"|ipa|respell|pron|audio|lang-|langx|zh$|coord|flagicon|.* needed|.*[ -]inline|.*verif|better source|dead link"
    r"|update|vague|inflation-fn|use |pp|short desc|inflation/fn"
)
# Links to media, to categories and to other languages.
NON_PROSE_LINK_PATTERN = re.compile(r"(?:file|image|category|media|[a-z]{2,3}):", re.IGNORECASE)
NUMBER_ARGUMENT_PATTERN = re.compile(r"[-−+]?[\d,.]+(?:\+?\d*/\d+)?")

PUNCTUATION_TEMPLATES = {
    "nbsp": " ",
    "ndash": "–",
    "mdash": "—",
    "snd": " – ",
    "spaced ndash": " – ",
    "spnd": " – ",
    "'": "'",
    "'s": "'s",
}
CURRENCY_TEMPLATES = {
    "us$": "US$",
    "usd": "US$",
    "gbp": "£",
    "euro": "€",
    "eur": "€",
    "a$": "A$",
    "aud": "A$",
    "inr": "₹",
}
# The arguments of {{convert}}.
UNIT_NAMES = {
    "km2": "square kilometres",
    "sqkm": "square kilometres",
    "m2": "square metres",
    "sqmi": "square miles",
    "sqft": "square feet",
    "m3": "cubic metres",
    "km3": "cubic kilometres",
    "cuft": "cubic feet",
    "ha": "hectares",
    "acre": "acres",
    "mi": "miles",
    "ft": "feet",
    "in": "inches",
    "nmi": "nautical miles",
    "t": "tonnes",
    "C": "°C",
    "F": "°F",
    "lb": "pounds",
    "ly": "light-years",
    "L": "litres",
    "kn": "knots",
}
SCALE_PREFIXES = {"e3": "thousand ", "e6": "million ", "e9": "billion "}
RANGE_WORDS = {"to": "to", "-": "to", "–": "to", "and": "and", "or": "or", "by": "by", "x": "by", "to(-)": "to"}

TemplateRenderer = Callable[[Sequence[str]], str]


def find_template_renderer(name: str) -> TemplateRenderer | None:
    """Return the function that renders the positional arguments of the template `name`, if it is known."""
    return next((renderer for pattern, renderer in _RENDERERS if pattern.fullmatch(name)), None)


def _render_conversion(arguments: Sequence[str]) -> str:
    """Render the original measurement of {{convert}}. The converted value adds no information."""
    words = []
    for index, argument in enumerate(arguments):
        if NUMBER_ARGUMENT_PATTERN.fullmatch(argument) or argument in RANGE_WORDS:
            words.append(f"{int(argument):,}" if argument.isdecimal() else RANGE_WORDS.get(argument, argument))
            continue
        scale = SCALE_PREFIXES.get(argument[:2], "")
        unit = argument[2:] if scale else argument
        words.append(scale + UNIT_NAMES.get(unit, unit))
        has_minor_unit = (  # as in "5 ft 11 in"
            len(arguments) > index + 2
            and NUMBER_ARGUMENT_PATTERN.fullmatch(arguments[index + 1])
            and arguments[index + 2] in {"in", "oz", "lb"}
        )
        if not has_minor_unit:
            break
    return " ".join(words)


def _render_date(arguments: Sequence[str]) -> str:
    year, month, day = [*arguments[:3], "", ""][:3]
    if not year.isdecimal():
        return year
    month_name = calendar.month_name[int(month)] if month.isdecimal() and int(month) <= 12 else month
    return " ".join(filter(None, (day.lstrip("0") if month_name else "", month_name, year)))


def _render_fraction(arguments: Sequence[str]) -> str:
    """Render a denominator, a numerator and a denominator, or a whole number followed by both."""
    return " ".join([*arguments[:-2], "/".join(["1", *arguments][-2:])])


_RENDERERS: list[tuple[re.Pattern[str], TemplateRenderer]] = [
    (re.compile(pattern), renderer)
    for pattern, renderer in (
        ("convert|cvt", _render_conversion),
        (
            "(?:birth|death|start|end|film)[ -]date(?: and age)?|(?:birth|death) year(?: and age)?|date|dts|bda|dda",
            _render_date,
        ),
        ("oldstyledate(?:dy)?", lambda arguments: ", ".join(arguments[:2])),
        ("as of", lambda arguments: f"As of {_render_date(arguments)}"),
        ("circa|c\\.", lambda arguments: f"about {arguments[0]}"),
        ("frac|sfrac|fraction", _render_fraction),
        ("lang|transl|transliteration|script", lambda arguments: arguments[-1]),
        ("chem2?", "".join),
        (
            "nowrap|nobr|small|smaller|big|em|strong|sic|abbr|nts|nihongo|ill|flag|math|mvar|sc|angbr|vanchor",
            lambda arguments: arguments[0],
        ),
        ("hms|uss|ss|rms|mv", lambda arguments: arguments[0]),
    )
]
