import pytest

from claimwatch.language.en.clauses import split_clauses
from tests.unit.claimwatch.syntax.hand_built import build_tree


@pytest.mark.parametrize(
    ("conjunction", "arc_probability", "expected"),
    [
        ("and", 0.8, ["Orr won Oslo", "Orr lost Bergen"]),
        ("and", 0.79, ["Orr won Oslo and lost Bergen"]),
        ("or", 0.8, ["Orr won Oslo or lost Bergen"]),
    ],
)
def test_sentence_is_split_only_at_a_confident_entailing_conjunction(conjunction, arc_probability, expected):
    annotation = f"Orr|NNP|nsubj|1 won|VBD|root|1 Oslo|NNP|obj|1 {conjunction}|CC|cc|4 lost|VBD|conj|1 Bergen|NNP|obj|4"
    tree = build_tree(annotation, arc_probability)
    assert [tree.render_phrase(clause) for clause in split_clauses(tree)] == expected
