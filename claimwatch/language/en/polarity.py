"""Patterns for modality, hedges and voice, as the table lookup and the paraphrase filters detect them."""

import re

from claimwatch.language.en.proper_names import CAPITALIZED_WORD_REGEX

# A modal, a condition or an increment: the claim does not state the level of a statistic.
MODAL_OR_INCREMENT_PATTERN = re.compile(r"\b(?:will|would|could|if|more\b(?! than))\b", re.IGNORECASE)
# A debunk, an attribution, a modal or a question: the author does not commit to the statement.
HEDGE_PATTERN = re.compile(
    r"\b(?:false(?:ly)?|fake[ds]?|hoax|myth|debunk\w*|untrue|baseless|unfounded|rumou?rs?|misinformation|conspiracy|lies?"
    r"|satire|fact.?check\w*|wrong(?:ly)?|den(?:y|ies|ied)|alleg\w+|claim(?:s|ed|ing)?|may|might|could|if|whether)\b|\?",
    re.IGNORECASE,
)

PASSIVE_VOICE_PATTERN = re.compile(r"\b(?:is|are|was|were|be|been|being|got) (?:\w+ ){1,3}?by\b")
NAMED_AGENT_PATTERN = re.compile(rf"\bby (?:the )?{CAPITALIZED_WORD_REGEX}")
ROLE_MARKER_PATTERN = re.compile(r"\b(?:of|in|to|from|for|by|than|with|against|on|at)\b|['’]s\b")
DATE_PHRASE_PATTERN = re.compile(r"\b(?:in|on) (?:[A-Z]\w+ )?\d{4}\b", re.IGNORECASE)
