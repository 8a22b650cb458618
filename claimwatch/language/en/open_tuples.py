"""Extracts open tuples from a dependency tree: (subject, relation, object) in the words of the sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from claimwatch.language.en.negation import NEGATORS
from claimwatch.language.en.predicates import RELATIVE_PRONOUNS, find_modified_noun_phrase, find_subject
from claimwatch.syntax.tree import AUXILIARY_LABELS, SUBJECT_LABELS, DependencyTree

MIN_APPOSITION_PROBABILITY = 0.6

_PREDICATE_LABELS = frozenset(("root", "conj", "acl:relcl", "acl", "advcl", "ccomp", "parataxis"))
_COMPLEMENT_LABELS = ("obj", "iobj", "obl", "obl:agent", "xcomp", "ccomp", "advcl", "advmod")
# The dependents of a nominal or adjectival predicate that belong to its clause, and not to its phrase.
_CLAUSE_LABELS = (*SUBJECT_LABELS, *AUXILIARY_LABELS, *"mark cc advcl parataxis discourse expl vocative obl".split())


@dataclass(frozen=True, slots=True)
class OpenTuple:
    """Each field holds word indices. A string in `relation` is a form of "be" that the sentence omits."""

    predicate: int
    subject: Sequence[int]
    relation: Sequence[int | str]
    object: Sequence[int]


def extract_open_tuples(tree: DependencyTree) -> Iterator[OpenTuple]:
    """Yield a tuple for each copular predicate, verb and apposition of `tree` that has a subject and an object."""
    copular_predicates = {head for head, label in zip(tree.heads, tree.labels, strict=True) if label == "cop"}
    for word, label in enumerate(tree.labels):
        if word in copular_predicates:
            open_tuple = _build_copular_tuple(tree, word)
        elif tree.is_verb(word) and label in _PREDICATE_LABELS:
            open_tuple = _build_verbal_tuple(tree, word)
        elif label == "appos" and _is_descriptive_apposition(tree, word):
            open_tuple = OpenTuple(word, find_modified_noun_phrase(tree, word), ["is"], tree.get_core_noun_phrase(word))
        else:
            continue
        if open_tuple.subject and open_tuple.object:
            yield open_tuple


def _is_descriptive_apposition(tree: DependencyTree, word: int) -> bool:
    return (
        tree.arc_probabilities[word] >= MIN_APPOSITION_PROBABILITY
        and tree.tags[word].startswith("NN")
        and tree.lowercase_words[tree.get_subtree(word)[0]] != "("
    )


def _build_verbal_tuple(tree: DependencyTree, verb: int) -> OpenTuple:
    relation, complements, last_verb = _collect_auxiliaries(tree, verb), [], verb
    while True:  # a chain of verbs, such as "began to sell", is one relation
        relation += [last_verb, *tree.get_children(last_verb, "compound:prt", "goeswith")]
        complements += [child for child in tree.get_children(last_verb, *_COMPLEMENT_LABELS) if child not in relation]
        next_verb = next((child for child in tree.get_children(last_verb, "xcomp") if tree.is_verb(child)), None)
        if next_verb is None or tree.find_child(last_verb, "obj", "iobj") is not None:
            break
        complements.remove(next_verb)
        relation += [word for word in tree.get_children(next_verb, "mark", *AUXILIARY_LABELS) if word < next_verb]
        last_verb = next_verb
    phrases = _collect_complement_phrases(tree, verb, complements)
    if _has_relativized_object(tree, verb, last_verb) and (noun_phrase := find_modified_noun_phrase(tree, verb)):
        phrases.insert(0, noun_phrase)
    if phrases and _has_leading_preposition(tree, phrases[0]):
        relation.append(phrases[0].pop(0))
    is_bare_participle = (
        tree.tags[verb] in {"VBN", "VBG"} and tree.labels[verb] in {"acl", "advcl"} and relation[0] == verb
    )
    omitted_copula = ["was" if tree.tags[verb] == "VBN" else "is"] if is_bare_participle else []
    return OpenTuple(verb, find_subject(tree, verb), [*omitted_copula, *relation], list(chain.from_iterable(phrases)))


def _has_relativized_object(tree: DependencyTree, verb: int, last_verb: int) -> bool:
    """Return whether the object is the noun that the clause of `verb` modifies: "the army that Charles raised"."""
    subject = tree.find_subject_child(verb)
    if tree.labels[verb] != "acl:relcl" or subject is None:
        return False
    if tree.lowercase_words[tree.get_subtree(subject)[0]] in RELATIVE_PRONOUNS:
        return False
    return tree.find_child(last_verb, "obj") in {None, tree.get_subtree(verb)[0]}


def _has_leading_preposition(tree: DependencyTree, phrase: Sequence[int]) -> bool:
    return len(phrase) > 1 and tree.labels[phrase[0]] == "case"


def _build_copular_tuple(tree: DependencyTree, predicate: int) -> OpenTuple:
    relation = _collect_auxiliaries(tree, predicate)
    coordinated_clauses = [
        child
        for child in tree.get_children(predicate, "conj")
        if tree.is_verb(child) or tree.find_child(child, "cop", *SUBJECT_LABELS) is not None
    ]
    excluded_branches = {
        *tree.get_children(predicate, *_CLAUSE_LABELS),
        *relation,
        *coordinated_clauses,
        *tree.get_parenthetical_children(predicate),
        *(child for child in tree.get_children(predicate) if child < relation[-1]),
    }
    predicate_phrase = tree.trim_punctuation(tree.get_subtree(predicate, excluded_branches))
    if _has_leading_preposition(tree, predicate_phrase):
        relation.append(predicate_phrase.pop(0))
    adjuncts = _collect_complement_phrases(tree, predicate, tree.get_children(predicate, "obl", "advcl"))
    return OpenTuple(predicate, find_subject(tree, predicate), relation, list(chain(predicate_phrase, *adjuncts)))


def _collect_auxiliaries(tree: DependencyTree, predicate: int) -> list[int]:
    """Return the auxiliaries of `predicate` and the adverbs among them. A conjunct may share those of its head."""
    auxiliaries, head = tree.get_children(predicate, *AUXILIARY_LABELS), tree.heads[predicate]
    subject = tree.find_subject_child(predicate)
    is_parallel_conjunct = tree.labels[predicate] == "conj" and tree.tags[predicate] == tree.tags[head]
    if is_parallel_conjunct and not auxiliaries and subject is None:
        return _collect_auxiliaries(tree, head) if tree.is_verb(head) else []
    start = min([*auxiliaries, predicate]) if subject is None or subject > predicate else subject
    end = predicate if tree.is_verb(predicate) else max(auxiliaries, default=predicate) + 2
    adverbs = [child for child in tree.get_children(predicate, "advmod") if start < child < end]
    if not tree.is_verb(predicate):
        adverbs = [adverb for adverb in adverbs if tree.lowercase_words[adverb] in {*NEGATORS, "also"}]
    return sorted(
        word for child in (*auxiliaries, *adverbs) for word in tree.get_subtree(child) if tree.labels[word] != "punct"
    )


def _collect_complement_phrases(tree: DependencyTree, predicate: int, complements: Sequence[int]) -> list[list[int]]:
    """Return the phrases of `complements`: first those that follow `predicate`, and then the fronted ones."""
    phrases = []
    for complement in sorted(complements, key=lambda word: (word < predicate, word)):
        label, is_fronted = tree.labels[complement], complement < predicate
        is_separate_clause = label == "advcl" and (
            is_fronted or tree.find_subject_child(complement) is not None or tree.is_parenthetical(complement)
        )
        is_fronted_adverb = label == "advmod" and is_fronted
        if is_separate_clause or is_fronted_adverb or tree.lowercase_words[complement] in RELATIVE_PRONOUNS:
            continue
        if phrase := tree.trim_punctuation(tree.get_subtree(complement, tree.get_parenthetical_children(complement))):
            phrases.append(phrase)
    return phrases
