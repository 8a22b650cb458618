"""Makes input text safe to write to a terminal."""

import re

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def sanitize_text(text: object) -> str:
    """Replace the control and bidirectional characters of `text`, which a terminal would interpret."""
    return _CONTROL_CHARACTER.sub("\ufffd", str(text))
