"""Regular expressions for the English phrases that open, continue and close a topic."""

import re

_FILLER = r"^\W*(?:(?:okay|ok|all right|alright|right|well|so|and|but|now|then|next|finally|thank you|thanks)\b\W+)*"
# A chair who turns to a person has not changed the topic.
_TO_TOPIC = r"to (?!that|this|you|M(?:r|rs|s)\b|the (?:hon|next q|member)|(?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?)\.$)"
_TRANSITION = rf"(?:move on|move|turn|switch|shift|go on|come)(?: now| next)?(?: on)? {_TO_TOPIC}"
_TALK_ABOUT = (
    r"(?:talk|speak|say (?:a few words|a word|something))(?: to you| a (?:little )?(?:bit|moment)| now)? about"
)
_INTENTION = (
    r"(?:let me|let['’]?s|let us|(?:I|we)(?:['’]d| would) (?:now |also )?like to|I (?:now |also )?want to)(?: now)?"
)

OPENING_CUES = (
    rf"{_FILLER}(?:{_INTENTION} (?:{_TRANSITION}|move on\b|{_TALK_ABOUT}|address (?!that|this)"
    r"|change (?:the )?(?:subject|topic))"
    rf"|(?:I|we)(?:['’]ll| will| shall)?(?: now)? {_TRANSITION}"
    r"|(?:moving on|turning|switching)\b(?: now| next)?(?: to|,)|(?:that|this|which) brings (?:me|us) to"
    r"|(?:on )?to (?:another|a different|the next) (?:topic|subject|issue|item)"
    r"|(?:the|our|my) (?:next|second|third|final|last) (?:topic|subject|item|segment|theme)\b)"
    r"|^\W*(?:now|next|finally|lastly|second(?:ly)?|third(?:ly)?),? (?:on|as for|regarding)\b"
)
HINT_CUES = (
    r"^\W*(?:and |but |so |now,? )?(?:next,|finally,|lastly,|second(?:ly)?,|third(?:ly)?,|fourth(?:ly)?,"
    r"|when it comes to|as for|speaking of"
    r"|(?:on|regarding) (?:the (?:subject|question|issue|matter) of "
    r"|(?!the |what |that |this |our |my |a )[a-z ]{4,25},)"
    r"|(?:another|the next|(?:our|my) next) (?:\w+ )?(?:area|issue|priority|challenge|question))"
    r"|\bnext (?:set of )?questions?\b|\bmove on\b|\bsome questions\b"
)
CLOSING_CUES = r"\b(?:that concludes|so much for|that['’]s (?:all|it) (?:on|for|from)|(?:out of|your) time)\b"
# A sentence that starts with an anaphor or a conjunction continues the topic.
CONTINUATION_PATTERN = re.compile(
    r"\W*(?:he|she|it|they|his|her|their|th(?:at|is|ese|ose)|and|but|because|so)\b", re.IGNORECASE
)
