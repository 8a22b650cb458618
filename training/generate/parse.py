"""Parse Wikipedia sentences with spaCy, and extract short statements from them.

This file imports nothing from the project, so it runs in an environment that has only spaCy. Standard input and output
are JSON Lines. Each row gains the `statements` and `entities` of its `text`.
"""

import json
import random
import sys
from collections.abc import Iterator
from typing import Any

import spacy

_PRONOUNS = {"he", "she", "it"}
_ALWAYS_DROPPED = {"advcl", "parataxis", "dep", "intj", "mark"}
_OPTIONALLY_DROPPED = {"appos", "relcl", "acl"}
_HEDGES = {"if", "unless", "according", "would", "may", "might", "could", "allegedly", "reportedly", "whether"}


def extract_statements(sentence: Any, page_name: str, rng: random.Random) -> Iterator[dict[str, Any]]:
    """Yield the main clause of `sentence` and its coordinated verbs, each as a subject and a shortened predicate."""
    root = next(token for token in sentence if token.dep_ == "ROOT")
    subject = next((child for child in root.children if child.dep_ in {"nsubj", "nsubjpass"}), None)
    if subject is None or root.pos_ not in {"VERB", "AUX"} or _HEDGES & {token.lower_ for token in sentence}:
        return
    if subject.lower_ in _PRONOUNS:
        subject_text, is_named = page_name, True
    elif subject.pos_ in {"PROPN", "NOUN"} and subject.left_edge.lower_ not in {"this", "these", "such", "other"}:
        subject_text = _join_tokens(_prune_subtree(subject, rng, 1.0))
        is_named = subject.pos_ == "PROPN"
        if is_named and subject_text in page_name.split():
            subject_text = page_name
        elif subject.left_edge.lower_ in {"his", "her", "its"}:
            subject_text, is_named = f"{page_name}'s {subject_text.partition(' ')[2]}", False
    else:
        return
    for verb in (root, *(conjunct for conjunct in root.conjuncts if conjunct.tag_ in {"VBD", "VBZ"})):
        if verb is not root and any(child.dep_.startswith("nsubj") for child in verb.children):
            continue
        tokens = [
            token for token in _prune_subtree(verb, rng, 0.7, is_clause_root=True) if not subject.is_ancestor(token)
        ]
        tokens_after_subject = [token for token in tokens if token.i > subject.i]
        fronted = _join_tokens([token for token in tokens if token.i < subject.i])
        predicate = _join_tokens(tokens_after_subject)
        if fronted.lower().startswith(("in ", "on ", "since ", "during ", "from ", "by ", "as of ")):
            predicate += f" {fronted[0].lower()}{fronted[1:]}"
        if 3 <= len(predicate.split()) <= 28 and len(subject_text.split()) <= 10:
            yield {
                "subject": subject_text,
                "predicate": predicate,
                "named": is_named,
                "present": verb.tag_ in {"VBZ", "VBP"},
            }


def _prune_subtree(head: Any, rng: random.Random, drop_probability: float, is_clause_root: bool = False) -> list[Any]:
    """Return the tokens under `head` in order, dropping each optional modifier with `drop_probability`."""
    tokens = [head]
    for child in head.children:
        is_side_clause = is_clause_root and (
            child.dep_ in {"cc", "conj"} or (child.dep_ == "prep" and rng.random() < 0.12)
        )
        if (
            (child.dep_ in _ALWAYS_DROPPED and is_clause_root)
            or is_side_clause
            or (child.dep_ in _OPTIONALLY_DROPPED and rng.random() < drop_probability)
        ):
            continue
        tokens += _prune_subtree(child, rng, drop_probability)
    return sorted(tokens, key=lambda token: token.i)


def _join_tokens(tokens: list[Any]) -> str:
    text = " ".join("".join(f"{token.text}{token.whitespace_}" for token in tokens).replace(",", ", ").split())
    for pattern, replacement in (("( )", ""), ("()", ""), (" ,", ","), (",,", ","), ("  ", " ")):
        text = text.replace(pattern, replacement)
    parts = text.split(", ")
    joined = parts[0]
    for part in parts[1:]:  # restores thousands separators
        is_thousands_group = joined[-1:].isdigit() and part[:3].isdigit() and not part[3:4].isdigit()
        joined += ("," if is_thousands_group else ", ") + part
    return joined.strip(" ,.;:")


def main() -> None:
    nlp = spacy.load(sys.argv[1] if len(sys.argv) > 1 else "en_core_web_sm", exclude=["lemmatizer"])
    rng = random.Random(0)
    rows = ((row["text"], row) for row in map(json.loads, sys.stdin))
    for sentence, row in nlp.pipe(rows, as_tuples=True, batch_size=128):
        row["statements"] = list(extract_statements(sentence, row["name"], rng))
        row["entities"] = [(entity.text, entity.label_) for entity in sentence.ents]
        print(json.dumps(row, ensure_ascii=False))


if __name__ == "__main__":
    main()
