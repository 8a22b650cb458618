"""The dependency tree of a sentence (Universal Dependencies, with Penn Treebank tags), and its entities."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from claimwatch.records import EntityType, Span

ENTITY_TYPES: tuple[EntityType, ...] = get_args(EntityType)
SUBJECT_LABELS = ("nsubj", "nsubj:pass", "csubj")
AUXILIARY_LABELS = ("aux", "aux:pass", "cop")
FINITE_TAGS = frozenset(("VBD", "VBZ", "VBP", "MD"))
_TRIMMED_PUNCTUATION = frozenset(",;:.!?-–—/|…")
_PARENTHETICAL_DELIMITERS = frozenset(",(—–:")
# Empty brackets and doubled commas, which remain when a phrase is rendered without one of its branches.
_ORPHANED_PUNCTUATION = re.compile(r"\( ?\)|(?<=,) ?,")


@dataclass(frozen=True, slots=True)
class Mention:
    """A range of word indices. `type` is None for a pronoun."""

    words: range
    type: EntityType | None


@dataclass(frozen=True)
class DependencyTree:
    """A parsed sentence. A word is represented by its index into `spans`, `tags`, `heads` and `labels`.

    The root is its own head. `arc_probabilities` has the parser's probability for the head of each word.
    """

    text: str
    spans: Sequence[Span]
    tags: Sequence[str]
    heads: Sequence[int]
    labels: Sequence[str]
    arc_probabilities: Sequence[float]
    entities: Sequence[Mention]

    @cached_property
    def lowercase_words(self) -> list[str]:
        return [self.text[start:end].lower().replace("’", "'") for start, end in self.spans]

    @cached_property
    def root(self) -> int:
        return next(word for word, head in enumerate(self.heads) if word == head)

    def get_children(self, word: int, *labels: str) -> list[int]:
        """Return the children of `word` that have one of `labels`, or all of its children if `labels` is empty."""
        children = self._children[word]
        return [child for child in children if self.labels[child] in labels] if labels else children

    def find_child(self, word: int, *labels: str) -> int | None:
        """Return the first child of `word` that has one of `labels`."""
        return next((child for child in self._children[word] if self.labels[child] in labels), None)

    def find_subject_child(self, word: int) -> int | None:
        return self.find_child(word, *SUBJECT_LABELS)

    def get_subtree(self, word: int, excluded_branches: Container[int] = ()) -> list[int]:
        """Return `word` and its descendants in order, without the subtrees whose roots are in `excluded_branches`."""
        subtree = [word]
        for head in subtree:
            subtree += [child for child in self._children[head] if child not in excluded_branches]
        return sorted(subtree)

    def get_verb_group(self, predicate: int) -> list[int]:
        """Return `predicate`, followed by its auxiliaries and its copula."""
        return [predicate, *self.get_children(predicate, *AUXILIARY_LABELS)]

    def get_parenthetical_children(self, word: int) -> list[int]:
        """Return the clauses and appositions of `word` that commas, dashes or brackets delimit."""
        modifiers = self.get_children(word, "acl:relcl", "acl", "appos", "parataxis")
        return [modifier for modifier in modifiers if self.is_parenthetical(modifier)]

    def get_core_noun_phrase(self, noun: int) -> list[int]:
        """Return the phrase of `noun` without its preposition and its parentheticals."""
        leading_markers = [child for child in self.get_children(noun, "case", "cc", "mark") if child < noun]
        return self.trim_punctuation(self.get_subtree(noun, {*self.get_parenthetical_children(noun), *leading_markers}))

    def is_parenthetical(self, word: int) -> bool:
        first_word = self.get_subtree(word)[0]
        return any(
            self.lowercase_words[index] in _PARENTHETICAL_DELIMITERS for index in (first_word, max(0, first_word - 1))
        )

    def is_title_case(self, word: int) -> bool:
        """Return whether `word` is capitalized and is not the first word, as in the title of a song."""
        return word > 0 and self.text[slice(*self.spans[word])].istitle()

    def is_verb(self, word: int) -> bool:
        return self.tags[word].startswith("VB")

    def is_finite(self, word: int) -> bool:
        return any(self.tags[verb] in FINITE_TAGS for verb in self.get_verb_group(word))

    def find_path(self, source: int, target: int) -> list[int]:
        """Return the words on the path between `source` and `target`, both included."""
        source_path, target_path = self._get_path_to_root(source), self._get_path_to_root(target)
        ancestor = next(word for word in source_path if word in target_path)
        return [*source_path[: source_path.index(ancestor) + 1], *target_path[: target_path.index(ancestor)]]

    def find_entity(self, word: int) -> Mention | None:
        return next((entity for entity in self.entities if word in entity.words), None)

    def trim_punctuation(self, words: Iterable[int]) -> list[int]:
        """Return `words` without leading and trailing punctuation."""
        trimmed = list(words)
        while trimmed and self.lowercase_words[trimmed[-1]] in _TRIMMED_PUNCTUATION:
            trimmed.pop()
        start = 0
        while start < len(trimmed) and self.lowercase_words[trimmed[start]] in _TRIMMED_PUNCTUATION:
            start += 1
        return trimmed[start:]

    def get_span(self, words: Sequence[int]) -> Span:
        return self.spans[words[0]][0], self.spans[words[-1]][1]

    def render_phrase(self, words: Iterable[int | str], replacements: Mapping[int, str] | None = None) -> str:
        """Return the text of `words` as written, with `replacements` applied. A string in `words` is inserted."""
        phrase, previous_word = "", -2
        for word in words:
            if isinstance(word, str):
                phrase, previous_word = phrase + ("" if word[0] in "',." else " ") + word, -2
                continue
            start, end = self.spans[word]
            word_text = replacements[word] if replacements and word in replacements else self.text[start:end]
            is_attached = (
                self.spans[previous_word][1] == start if previous_word == word - 1 else word_text in {",", ")"}
            )
            phrase, previous_word = phrase + ("" if is_attached else " ") + word_text, word
        return " ".join(_ORPHANED_PUNCTUATION.sub("", phrase).split())

    def _get_path_to_root(self, word: int) -> list[int]:
        path = [word]
        while path[-1] != self.root:
            path.append(self.heads[path[-1]])
        return path

    @cached_property
    def _children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.heads]
        for word, head in enumerate(self.heads):
            if word != head:
                children[head].append(word)
        return children
