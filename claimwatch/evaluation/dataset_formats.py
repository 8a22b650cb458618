"""Conventions of the public data sets, for both evaluation and training."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# CaRB's scorer accepts either order of the arguments for a relation that contains one of these.
CARB_REPORTING_VERBS = ("said", "told", "added", "adds", "says")

# The Treebank tokens that follow the previous token with no space.
_ATTACHED_TOKEN = re.compile(r"[,.;:!?%)]+|n't|'(s|re|ve|ll|d|m)")


class KnowledgeNetRelation(NamedTuple):
    """A Wikidata property, and the types of its subject and object. With `inverse`, KnowledgeNet swaps the two."""

    pid: str
    types: tuple[str, str]
    inverse: bool = False


KNOWLEDGENET_RELATIONS = {
    "CEO": KnowledgeNetRelation("P169", ("organisation", "person")),
    "CHILD_OF": KnowledgeNetRelation("P40", ("person", "person"), inverse=True),
    "DATE_FOUNDED": KnowledgeNetRelation("P571", ("organisation", "date")),
    "DATE_OF_BIRTH": KnowledgeNetRelation("P569", ("person", "date")),
    "DATE_OF_DEATH": KnowledgeNetRelation("P570", ("person", "date")),
    "EDUCATED_AT": KnowledgeNetRelation("P69", ("person", "organisation")),
    "EMPLOYEE_OR_MEMBER_OF": KnowledgeNetRelation("P108", ("person", "organisation")),
    "FOUNDED_BY": KnowledgeNetRelation("P112", ("organisation", "person")),
    "HEADQUARTERS": KnowledgeNetRelation("P159", ("organisation", "place")),
    "NATIONALITY": KnowledgeNetRelation("P27", ("person", "place")),
    "PLACE_OF_BIRTH": KnowledgeNetRelation("P19", ("person", "place")),
    "PLACE_OF_RESIDENCE": KnowledgeNetRelation("P551", ("person", "place")),
    "POLITICAL_AFFILIATION": KnowledgeNetRelation("P102", ("person", "organisation")),
    "SPOUSE": KnowledgeNetRelation("P26", ("person", "person")),
    "SUBSIDIARY_OF": KnowledgeNetRelation("P749", ("organisation", "organisation")),
}


def join_tokens(tokens: Sequence[str]) -> tuple[str, list[int]]:
    """Return the Treebank `tokens` as detokenized text, and the offset of each token in it."""
    text, token_offsets = "", []
    for token in tokens:
        if text and text[-1] not in "($" and not _ATTACHED_TOKEN.fullmatch(token):
            text += " "
        token_offsets.append(len(text))
        text += '"' if token in {"``", "''"} else token
    return text, token_offsets


def to_character_span(
    tokens: Sequence[str], token_offsets: Sequence[int], token_span: Sequence[int]
) -> tuple[int, int]:
    """Convert the half-open `token_span` to a character span of the text that `join_tokens` returns."""
    first_index, last_index = token_span[0], token_span[1] - 1
    return token_offsets[first_index], token_offsets[last_index] + len(tokens[last_index])
