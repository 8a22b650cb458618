"""Extracts the prose of a wiki article. Only common templates that contain a quantity, a date or text are rendered."""

import re

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, Heading, HTMLEntity, Node, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from claimwatch.language.en.wiki_templates import (
    APPENDIX_HEADING_PATTERN,
    CURRENCY_TEMPLATES,
    IGNORED_TEMPLATE_PATTERN,
    NON_PROSE_LINK_PATTERN,
    NUMBER_ARGUMENT_PATTERN,
    PUNCTUATION_TEMPLATES,
    find_template_renderer,
)

# Replaces a template that cannot be rendered. The caller must drop its sentence, which could be false without it.
UNKNOWN_TEMPLATE_MARKER = "\ufffc"

_HEADING = re.compile(r"^==.*==\s*$", re.MULTILINE)
_HIDDEN_MARKUP = re.compile(
    r"<!--.*?-->|<ref\b[^<>]*?/>|<ref\b[^<>]*>.*?</ref\s*>|__[A-Z]+__", re.DOTALL | re.IGNORECASE
)
_EMPHASIS = re.compile(r"'{2,}")
_BLOCK_DELIMITER = re.compile(r"\{\{|\}\}|^:*\{\||^\|\}(?!\})", re.MULTILINE)
_PARENTHETICAL = re.compile(r" \([^()]*\)")
_FORMULA_TAGS = {"math", "chem", "ce"}
_NON_PROSE_TAGS = {"gallery", "table", "timeline", "imagemap", "score", "source", "syntaxhighlight", "ref"}
_SUPERSCRIPTS = {"2": "²", "3": "³"}


def extract_prose(wikitext: str, *, full_articles: bool) -> str:
    """Return the lead section, or with `full_articles` everything before the appendices, one paragraph per line."""
    end = (APPENDIX_HEADING_PATTERN if full_articles else _HEADING).search(wikitext)
    markup = _remove_blocks(_HIDDEN_MARKUP.sub("", wikitext[: end.start()] if end else wikitext))
    text = _render_wikicode(mwparserfromhell.parse(_EMPHASIS.sub("", markup), skip_style_tags=True))
    lines = (" ".join(line.split()) for line in _PARENTHETICAL.sub(_clean_parenthetical, text).splitlines())
    return "\n".join(line for line in lines if line)


def _remove_blocks(wikitext: str) -> str:
    """Remove tables, and templates on lines of their own. They are most of a page, and are slow to parse."""
    parts, depth, block_start, copy_start = [], 0, 0, 0
    for delimiter in _BLOCK_DELIMITER.finditer(wikitext):
        if "{" in delimiter[0]:
            if depth == 0:
                block_start = delimiter.start()
            depth += 1
            continue
        if depth == 0:
            continue
        depth -= 1
        if depth > 0:
            continue
        block_end = delimiter.end()
        starts_line = block_start in (0, copy_start) or wikitext[block_start - 1] == "\n"
        ends_line = wikitext[block_end : block_end + 3].lstrip(" ")[:1] in ("", "\n", "{")
        if starts_line and (ends_line or "\n" in wikitext[block_start:block_end]):
            parts.append(wikitext[copy_start:block_start])
            copy_start = block_end
    return "".join([*parts, wikitext[copy_start:]])


def _clean_parenthetical(parenthetical: re.Match[str]) -> str:
    """Remove the clauses of `parenthetical` that are empty or contain an unknown template."""
    clauses = (clause.strip(" ,") for clause in parenthetical[0][2:-1].split(";"))
    content = "; ".join(clause for clause in clauses if clause and UNKNOWN_TEMPLATE_MARKER not in clause)
    return f" ({content})" if content else ""


def _render_wikicode(wikicode: Wikicode | None) -> str:
    return "".join(map(_render_node, wikicode.nodes)) if wikicode else ""


def _render_node(node: Node) -> str:
    match node:
        case Text():
            return str(node.value)
        case HTMLEntity():
            return str(node.normalize())
        case Wikilink():
            if NON_PROSE_LINK_PATTERN.match(str(node.title)):
                return ""
            return _render_wikicode(node.text or node.title).lstrip(":")
        case ExternalLink():
            return _render_wikicode(node.title) if node.brackets else str(node.url)
        case Template():
            return _render_template(node)
        case Tag():
            return _render_tag(node)
        case Heading():
            return "\n"
    return ""


def _render_tag(tag: Tag) -> str:
    name = str(tag.tag).lower()
    if name in _FORMULA_TAGS:
        return UNKNOWN_TEMPLATE_MARKER
    if name in _NON_PROSE_TAGS:
        return ""
    if name == "br":
        return " "
    content = _render_wikicode(tag.contents)
    if name == "sup" and content[-1:].isdigit():
        return _SUPERSCRIPTS.get(content, f"^{content}")
    return content


def _render_template(template: Template) -> str:
    # A parser function such as {{formatnum:1234}} has its argument after a colon.
    name, _, function_argument = str(template.name).strip().lower().replace("_", " ").partition(":")
    if name in PUNCTUATION_TEMPLATES:
        return PUNCTUATION_TEMPLATES[name]
    if IGNORED_TEMPLATE_PATTERN.match(name):
        return ""
    if name == "formatnum":
        return _format_number(function_argument)
    arguments = [
        _render_wikicode(parameter.value).strip()
        for parameter in template.params
        if not parameter.showkey or str(parameter.name).isdigit()
    ]
    if name == "val" and arguments:
        options = {str(item.name).strip(): str(item.value).strip() for item in template.params if item.showkey}
        unit = options.get("u") or options.get("ul", "")
        return UNKNOWN_TEMPLATE_MARKER if "e" in options else f"{arguments[0]} {unit}".strip()
    if name in CURRENCY_TEMPLATES:
        return CURRENCY_TEMPLATES[name] + "".join(arguments[:1])
    renderer = find_template_renderer(name)
    return renderer(arguments) if renderer and any(arguments) else UNKNOWN_TEMPLATE_MARKER


def _format_number(argument: str) -> str:
    if argument.strip().isdecimal():
        return f"{int(argument):,}"
    return argument if NUMBER_ARGUMENT_PATTERN.fullmatch(argument.strip()) else UNKNOWN_TEMPLATE_MARKER
