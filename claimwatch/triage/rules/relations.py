"""Rules on the relations that the encoder predicts."""

from dataclasses import dataclass

from claimwatch.language.en.negation import is_negated
from claimwatch.rules import Override, Rule
from claimwatch.syntax.tree import DependencyTree, Mention


@dataclass(frozen=True, slots=True)
class RelationInput:
    tree: DependencyTree
    subject: Mention
    object: Mention


def drop_negated_relation(relation: RelationInput) -> Override[None] | None:
    """Check the path between the mentions. The classifier was trained on an encyclopedia, which has few negations."""
    path = relation.tree.find_path(relation.subject.words[-1], relation.object.words[-1])
    return Override(None) if any(is_negated(relation.tree, word) for word in path) else None


NEGATED_RELATION = Rule(
    "negated_relation",
    "heuristic",
    "A predicted relation was dropped from the facts, because the sentence negates it.",
    drop_negated_relation,
)
