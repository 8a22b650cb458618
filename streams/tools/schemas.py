"""A JSON Schema for each output record, from its type. `python -m streams.tools.schemas` writes docs/schemas/."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from claimwatch.records import Alert, Report, Sentence, Verdict
from claimwatch.speeches.passage_search import Location
from streams.kafka.messages import DeadLetter
from streams.observability.metrics import MetricsRecord

Schema = dict[str, Any]

OUTPUT_TYPES: dict[str, type] = {
    "verdict": Verdict,
    "report": Report,
    "alert": Alert,
    "sentence": Sentence,
    "location": Location,
    "dead_letter": DeadLetter,
    "metrics": MetricsRecord,
}


class _SchemaGenerator(GenerateJsonSchema):
    """Every field is always written, so every field is required. Titles would only repeat docs/records.md."""

    def field_is_required(self, *_: object, **__: object) -> bool:
        return True

    def field_title_should_be_set(self, *_: object) -> bool:
        return False


@dataclass(frozen=True, slots=True)
class _SchemaComparison:
    old_root: Schema
    new_root: Schema

    def compare_nodes(self, path: str, old: Schema, new: Schema) -> Iterator[str]:
        old, new = _resolve_reference(self.old_root, old), _resolve_reference(self.new_root, new)
        if "anyOf" in old or "anyOf" in new:
            for option in new.get("anyOf", [new]):
                if all(any(self.compare_nodes(path, old_option, option)) for old_option in old.get("anyOf", [old])):
                    yield f"{path} may now be {option}"
            return
        for key in ("type", "const", "format", "minItems", "maxItems"):
            if key in old and old[key] != new.get(key):
                yield f"{path} has another {key}"
        if "enum" in old and not set(new.get("enum", [new.get("const")])) <= set(old["enum"]):
            yield f"{path} has new values"
        yield from self._compare_children(path, old, new)

    def _compare_children(self, path: str, old: Schema, new: Schema) -> Iterator[str]:
        for name, old_property in old.get("properties", {}).items():
            if new_property := new.get("properties", {}).get(name):
                yield from self.compare_nodes(f"{path}.{name}", old_property, new_property)
            else:
                yield f"{path}.{name} is gone"
        for key in ("items", "additionalProperties"):
            if key in old:
                yield from self.compare_nodes(f"{path}[]", old[key], new.get(key, {}))
        for old_item, new_item in zip(old.get("prefixItems", ()), new.get("prefixItems", ()), strict=False):
            yield from self.compare_nodes(f"{path}[]", old_item, new_item)


def generate_schema(name: str) -> Schema:
    schema = TypeAdapter(OUTPUT_TYPES[name]).json_schema(mode="serialization", schema_generator=_SchemaGenerator)
    for definition in (schema, *schema.get("$defs", {}).values()):
        definition.pop("description", None)
    return {"$schema": _SchemaGenerator.schema_dialect, **schema, "title": name}


def find_breaking_changes(old: Schema, new: Schema) -> list[str]:
    """Return what could break a consumer of `old` in records of `new`. An added field breaks nothing."""
    return list(_SchemaComparison(old, new).compare_nodes(old["title"], old, new))


def write_schemas(output_directory: Path) -> None:
    """Exit instead of writing a breaking change over a schema of the same number."""
    for name in OUTPUT_TYPES:
        schema = generate_schema(name)
        path = output_directory / f"{name}.{schema['properties']['schema']['default']}.json"
        if path.exists() and (changes := find_breaking_changes(orjson.loads(path.read_bytes()), schema)):
            sys.exit(f"{'; '.join(changes)}. Undo that, or raise the record's `schema`.")
        path.write_bytes(orjson.dumps(schema, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def _resolve_reference(root: Schema, node: Schema) -> Schema:
    definition: Schema = root["$defs"][node["$ref"].split("/")[-1]] if "$ref" in node else node
    return definition


if __name__ == "__main__":
    write_schemas(Path("docs/schemas"))
