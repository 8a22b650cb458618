"""The topic cues of all languages. They apply to every sentence, because a short one may be misdetected."""

import re

from claimwatch.language.en import topic_cues as english
from claimwatch.language.ja import topic_cues as japanese

# Announces a new topic, and always starts a segment.
TOPIC_OPENING_PATTERN = re.compile(f"{english.OPENING_CUES}|{japanese.OPENING_CUES}", re.IGNORECASE)
# May announce a new topic. It starts a segment only in a monologue.
TOPIC_HINT_PATTERN = re.compile(f"{english.HINT_CUES}|{japanese.HINT_CUES}", re.IGNORECASE)
TOPIC_CLOSING_PATTERN = re.compile(f"{english.CLOSING_CUES}|{japanese.CLOSING_CUES}", re.IGNORECASE)
