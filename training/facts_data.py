"""Build rows for the encoder's syntax and fact heads: trees, entities and relations. Offsets are in characters.

Run as a step, this module prints the sentences for `generate/entities.py` to label.
"""

import argparse
import gzip
import random
import re
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

import orjson

from claimwatch.evaluation.dataset_formats import KNOWLEDGENET_RELATIONS, join_tokens, to_character_span
from claimwatch.language.en.words import PRONOUNS, find_word_spans
from training.data import Row, TrainingRun, parse_arguments

Entity = tuple[int, int, str]

MODEL_LABELLED_COUNT = 22_000
HELD_OUT_FOLD = 4
_SUBTYPES = {"nsubj:pass", "aux:pass", "nmod:poss", "acl:relcl", "obl:agent", "compound:prt", "nmod:desc"}
_KNOWLEDGENET_PIDS = [relation.pid for relation in KNOWLEDGENET_RELATIONS.values()]
_DOCRED_TYPES = {"PER": "person", "ORG": "organisation", "LOC": "place", "TIME": "date", "NUM": "quantity"}


def read_tree_rows(run: TrainingRun) -> Iterator[Row]:
    """Yield rows whose `tree` has a tag, a head and a label for each word of `find_word_spans`.

    The root is its own head.
    """
    for name in sorted({"ud-english-ewt", "ud-english-gum-open"} - run.excluded_datasets):
        with gzip.open(run.data_directory / f"detection/{name}/train.conllu.gz", "rt") as file:
            yield from filter(None, map(parse_tree_row, file.read().strip().split("\n\n")))


def parse_tree_row(conllu: str) -> Row | None:
    """Convert the sentence `conllu` to a row, or return None if it cannot be aligned or is unsuitable."""
    lines = conllu.split("\n")
    text = next(line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))
    tokens = [line.split("\t") for line in lines if line.partition("\t")[0].isdigit()]
    token_starts, offset = [], 0
    for token in tokens:
        if (offset := text.find(token[1], offset)) < 0:
            return None
        token_starts.append(offset)
        offset += len(token[1])
    word_starts = [start for start, _ in find_word_spans(text)]
    word_to_token = [bisect_right(token_starts, start) - 1 for start in word_starts]
    # A treebank token that starts inside a word ("can|not") maps to that word.
    token_to_word = [
        word_to_token.index(token_index) if token_index in word_to_token else bisect_right(word_starts, start) - 1
        for token_index, start in enumerate(token_starts)
    ]
    tree = []
    for index, word_token in enumerate(word_to_token):
        tag, head, label = tokens[word_token][4], int(tokens[word_token][6]) - 1, tokens[word_token][7]
        if token_to_word[word_token] != index:
            tree.append((tag, token_to_word[word_token], "goeswith"))
            continue
        while head >= 0 and token_to_word[head] == index:
            head, label = int(tokens[head][6]) - 1, tokens[head][7]
        tree.append(
            (tag, token_to_word[head] if head >= 0 else index, label if label in _SUBTYPES else label.split(":")[0])
        )
    return {"text": text, "tree": tree} if 1 < len(word_starts) <= 80 and "http" not in text else None


def read_docred_rows(run: TrainingRun) -> Iterator[Row]:
    """Yield Re-DocRED rows.

    Each item of `pairs` has two spans and the properties that hold between them. `asked` lists the annotated
    properties.
    """
    documents = run.read_dataset("detection/redocred/dev")
    # KnowledgeNet's "employee or member of" is broader than Re-DocRED's "employer".
    annotated_pids = sorted({fact["pid"] for document in documents for fact in document["facts"]} - {"P108"})
    for document in documents:
        for sentence_index, tokens in enumerate(document["sentences"]):
            text, starts = join_tokens(tokens)
            mentions = [
                (index, to_character_span(tokens, starts, mention["span"]), _DOCRED_TYPES.get(entity["type"], "other"))
                for index, entity in enumerate(document["entities"])
                for mention in entity["mentions"]
                if mention["sentence"] == sentence_index
            ]
            pairs = [
                (
                    head_span,
                    tail_span,
                    [
                        fact["pid"]
                        for fact in document["facts"]
                        if (fact["head"], fact["tail"]) == (head_index, tail_index)
                    ],
                )
                for (head_index, head_span, _), (tail_index, tail_span, _) in permutations(mentions, 2)
            ]
            entities = [(*span, entity_type) for _, span, entity_type in mentions]
            yield {
                "text": text,
                "entities": entities,
                "pairs": pairs,
                "asked": annotated_pids,
                "unknown": _KNOWLEDGENET_PIDS,
                "complete": True,
            }


def read_fewrel_rows(run: TrainingRun) -> Iterator[Row]:
    for name in ("corpora/fewrel-train-sample/train", "detection/fewrel/val_wiki"):
        rows = run.read_dataset(name)
        annotated_pids = sorted({row["facts"][0]["pid"] for row in rows})
        for row in rows:
            text, starts = join_tokens(row["tokens"])
            head_span, tail_span = (
                to_character_span(row["tokens"], starts, entity["mentions"][0]["span"]) for entity in row["entities"]
            )
            yield {"text": text, "pairs": [(head_span, tail_span, [row["facts"][0]["pid"]])], "asked": annotated_pids}


def read_knowledgenet_rows(run: TrainingRun, tagged_entities: dict[str, list[Entity]]) -> Iterator[Row]:
    """Yield KnowledgeNet rows. An annotated argument replaces each entity of `tagged_entities` that it overlaps."""
    for row in run.read_dataset("detection/knowledgenet/train"):
        if row["fold"] == HELD_OUT_FOLD or row.get("in_test"):
            continue
        text, facts, argument_types = row["text"], [], dict[Any, str]()
        for fact in row["facts"]:
            relation = KNOWLEDGENET_RELATIONS[fact["relation"]]
            spans = (tuple(fact["subject_chars"]), tuple(fact["object_chars"]))[:: -1 if relation.inverse else 1]
            facts.append((*spans, relation.pid))
            argument_types |= dict(zip(spans, relation.types, strict=True))
        pronouns = [span for span in find_word_spans(text) if text[slice(*span)].lower() in PRONOUNS]
        entities = [(*span, entity_type) for span, entity_type in argument_types.items() if span not in pronouns]
        entities += [
            entity for entity in tagged_entities[text] if not any(_has_overlap(entity, span) for span in argument_types)
        ]
        mentions = sorted({*(entity[:2] for entity in entities), *pronouns})
        pairs = [
            (
                head_span,
                tail_span,
                [
                    pid
                    for subject_span, object_span, pid in facts
                    if _has_overlap(subject_span, head_span) and _has_overlap(object_span, tail_span)
                ],
            )
            for head_span, tail_span in permutations(mentions, 2)
        ]
        annotated_pids = [KNOWLEDGENET_RELATIONS[name].pid for name in row["annotated_relations"]]
        yield {
            "text": text,
            "entities": entities,
            "pairs": pairs,
            "asked": annotated_pids,
            "unknown": _KNOWLEDGENET_PIDS,
        }


def read_tagged_entities(run: TrainingRun) -> dict[str, list[Entity]]:
    return {row["text"]: [tuple(entity) for entity in row["entities"]] for row in run.load_rows("entities")}


def _has_overlap(left: Sequence[Any], right: Sequence[Any]) -> bool:
    return bool(left[0] < right[1] and right[0] < left[1])


def main() -> None:
    run, _ = parse_arguments(argparse.ArgumentParser(description=__doc__))
    # spaCy depends on capitalization, so it labels only edited text. The uncased encoder generalizes to posts.
    edited_texts = [
        row["text"] for row in run.load_rows("triage-taught") if re.fullmatch(r"[A-Z](\S+ ){4,60}\S+\.", row["text"])
    ]
    texts_with_entities = [text for text in edited_texts if re.search(r" [A-Z\d]", text)]
    texts = random.Random(0).sample(texts_with_entities, min(MODEL_LABELLED_COUNT, len(texts_with_entities)))
    texts += [row["text"] for row in run.read_dataset("detection/knowledgenet/train") if row["fold"] != HELD_OUT_FOLD]
    sys.stdout.buffer.writelines(orjson.dumps(text, option=orjson.OPT_APPEND_NEWLINE) for text in texts)


if __name__ == "__main__":
    main()
