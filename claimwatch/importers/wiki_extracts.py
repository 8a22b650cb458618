"""Converts the Wikipedia extracts of WikiExtractor and of the FEVER data set to document fields."""

import re
from html import unescape
from urllib.parse import quote

from claimwatch.language.en.detokenizer import detokenize_text
from claimwatch.readers.input_stream import LocatedValues
from claimwatch.readers.lines import MAX_ITEM_BYTES, NumberedLines, SizeLimitError, split_chunks
from claimwatch.readers.parsing import Fields
from claimwatch.readers.text import read_whole_text

_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
# A sentence's number and text. Its links follow after another tab.
_FEVER_LINE = re.compile(r"^(\d{1,4})\t([^\t\n]*)", re.MULTILINE)


def read_wikiextractor(lines: NumberedLines) -> LocatedValues:
    """Read WikiExtractor's default format: one <doc> element for each article, whose first line repeats the title."""
    start_line, attributes, article, is_oversized = 0, dict[str, object](), bytearray(), False
    for line_number, line in lines:
        if isinstance(line, bytes) and line.startswith(b"<doc "):
            start_line, article, is_oversized = line_number, bytearray(), False
            attributes = {key: unescape(value) for key, value in _ATTRIBUTE.findall(line.decode(errors="replace"))}
        elif is_oversized:
            continue
        elif isinstance(line, SizeLimitError) or len(article) + len(line) > MAX_ITEM_BYTES:
            is_oversized = True
            error = SizeLimitError("article", start_line or line_number, MAX_ITEM_BYTES)
            yield f"line {error.line_number}", error
        elif not line.startswith(b"</doc>"):
            article += line + b"\n"
        elif (body := article.partition(b"\n")[2]).strip(b"\n"):  # a redirect has no text
            yield from ((f"line {start_line}", value) for _, value in read_whole_text(split_chunks(body), attributes))


def normalize_wiki_record(fields: Fields) -> Fields | None:
    """Convert a JSON record of FEVER (`lines`) or WikiExtractor (`revid`), and return any other `fields` unchanged.

    Both formats include pages with no text, such as redirects. The result for those is None.
    """
    if not fields.keys() & {"lines", "revid"}:
        return fields
    if not any(str(fields.get(key, "")).strip() for key in ("text", "sentences")):
        return None
    if isinstance(lines := fields.get("lines"), str) and isinstance(page_id := fields.get("id"), str):
        sentences_by_number = {int(number): sentence for number, sentence in _FEVER_LINE.findall(lines)}
        sentences = [sentences_by_number.get(number, "") for number in range(max(sentences_by_number, default=-1) + 1)]
        title = detokenize_text(page_id.replace("_", " "))
        return {"id": page_id, "title": title, "sentences": sentences, "url": build_wiki_url(title)}
    if "revid" in fields and isinstance(fields.get("text"), str):  # WikiExtractor leaves HTML entities in the text
        return fields | {"text": unescape(fields["text"])}
    return fields


def build_wiki_url(title: str, base_url: str = "https://en.wikipedia.org/wiki/") -> str:
    return base_url + quote(title.replace(" ", "_"), safe="/:(),'!*")
