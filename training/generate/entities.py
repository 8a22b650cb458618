"""Label entities with spaCy.

This file imports nothing from the project, so it runs in an environment that has only spaCy. Standard input has one
JSON string per line. Standard output has its `text`, and its `entities` as [start, end, type].
"""

import json
import sys

import spacy

SPACY_LABELS_BY_TYPE = {
    "person": "PERSON",
    "organisation": "ORG",
    "place": "GPE LOC FAC NORP",
    "date": "DATE TIME",
    "quantity": "CARDINAL MONEY PERCENT QUANTITY",
    "other": "EVENT LANGUAGE LAW PRODUCT WORK_OF_ART",
}


def main() -> None:
    nlp = spacy.load(sys.argv[1] if len(sys.argv) > 1 else "en_core_web_sm", enable=["ner"])
    type_by_label = {
        label: entity_type for entity_type, labels in SPACY_LABELS_BY_TYPE.items() for label in labels.split()
    }
    for sentence in nlp.pipe(map(json.loads, sys.stdin), batch_size=128):
        entities = []
        for entity in sentence.ents:
            trimmed = entity[int(entity[0].lower_ == "the") : len(entity) - int(entity[-1].lower_ in {"'s", "’s"})]
            if len(trimmed) and entity.label_ in type_by_label:
                entities.append((trimmed.start_char, trimmed.end_char, type_by_label[entity.label_]))
        print(json.dumps({"text": sentence.text, "entities": entities}, ensure_ascii=False))


if __name__ == "__main__":
    main()
