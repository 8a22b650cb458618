"""Finds the subject and the arguments of a predicate, including implicit ones."""

from collections.abc import Iterator

from claimwatch.records import Role
from claimwatch.syntax.tree import SUBJECT_LABELS, DependencyTree

RELATIVE_PRONOUNS = frozenset({"who", "whom", "which", "that", "whose", "where", "when"})
_ROLES_BY_LABEL: dict[str, Role] = {
    "obj": "object",
    **dict.fromkeys(("ccomp", "xcomp"), "complement"),
    **dict.fromkeys(("iobj", "obl", "obl:agent", "nmod", "nmod:poss"), "other"),
}
_ROLES_BY_ENTITY_TYPE: dict[str | None, Role] = {"date": "time", "place": "place"}
_CLAUSE_LABELS = (*SUBJECT_LABELS, "cop", "aux", "advcl", "advmod", "obl", "conj", "parataxis", "expl")


def find_subject(tree: DependencyTree, predicate: int) -> list[int]:
    """Return the words of the subject of `predicate`: explicit, shared or controlled. Empty if it has none."""
    subject, label, head = tree.find_subject_child(predicate), tree.labels[predicate], tree.heads[predicate]
    if subject is not None:
        is_relative_pronoun = label == "acl:relcl" and tree.lowercase_words[subject] in RELATIVE_PRONOUNS
        return find_modified_noun_phrase(tree, predicate) if is_relative_pronoun else tree.get_core_noun_phrase(subject)
    if head == predicate:
        return []
    if label in {"acl", "acl:relcl"}:
        return find_modified_noun_phrase(tree, predicate)
    if label == "xcomp" and (controller := tree.find_child(head, "obj", "iobj")) is not None:
        return tree.get_core_noun_phrase(controller)
    return find_subject(tree, head) if label in {"conj", "xcomp", "advcl"} else []


def find_modified_noun_phrase(tree: DependencyTree, modifier: int) -> list[int]:
    """Return the noun phrase that `modifier`, a relative clause, a participle or an apposition, modifies."""
    noun = tree.heads[modifier]
    nominal_words = set(tree.get_subtree(noun, {modifier, *tree.get_children(noun, *_CLAUSE_LABELS)}))
    return tree.trim_punctuation(
        word for word in tree.get_core_noun_phrase(noun) if word in nominal_words and word < modifier
    )


def extract_arguments(tree: DependencyTree, event: int) -> Iterator[tuple[Role, list[int]]]:
    """Yield the role and words of each argument of `event`, a verb or a noun. A passive subject has the object role."""
    is_reduced_passive = tree.tags[event] == "VBN" and tree.labels[event] == "acl"
    is_passive = is_reduced_passive or tree.find_child(event, "aux:pass", "nsubj:pass") is not None
    is_predicate = tree.is_verb(event) or tree.find_subject_child(event) is not None
    if is_predicate and (subject := find_subject(tree, event)):
        yield "object" if is_passive else "subject", subject
    for child in tree.get_children(event, *_ROLES_BY_LABEL):
        if tree.labels[child] in {"obl:agent", "nmod:poss"}:
            yield "subject", tree.get_core_noun_phrase(child)
        elif words := tree.trim_punctuation(tree.get_subtree(child)):
            role = _ROLES_BY_LABEL[tree.labels[child]]
            if role == "other" and (entity := tree.find_entity(child)):
                role = _ROLES_BY_ENTITY_TYPE.get(entity.type, role)
            yield role, words
