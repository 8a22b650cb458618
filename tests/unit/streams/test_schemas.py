import copy
import json
from pathlib import Path

import pytest

from streams.tools.schemas import OUTPUT_TYPES, find_breaking_changes, generate_schema

SCHEMA_DIRECTORY = Path(__file__).parents[3] / "docs" / "schemas"


def load_published_schema(name):
    return json.loads(
        (SCHEMA_DIRECTORY / f"{name}.{generate_schema(name)['properties']['schema']['default']}.json").read_text()
    )


@pytest.mark.parametrize("name", OUTPUT_TYPES)
def test_no_change_breaks_a_published_schema(name):
    assert find_breaking_changes(load_published_schema(name), generate_schema(name)) == []
    assert load_published_schema(name) == generate_schema(name), "Run: python -m streams.tools.schemas"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda schema: schema["properties"].update(extra={"type": "string"}), []),
        (lambda schema: schema["properties"].pop("claim"), ["verdict.claim is gone"]),
        (lambda schema: schema["properties"]["label"]["enum"].append("disputed"), ["verdict.label has new values"]),
        (
            lambda schema: schema["$defs"]["Evidence"]["properties"]["score"].update(type="string"),
            ["verdict.evidence[].score has another type"],
        ),
        (
            lambda schema: schema["properties"].update(id=schema["properties"]["author"]),
            ["verdict.id may now be {'type': 'null'}"],
        ),
    ],
)
def test_a_breaking_change_is_distinguished_from_an_added_field(change, expected):
    changed = copy.deepcopy(generate_schema("verdict"))
    change(changed)
    assert find_breaking_changes(generate_schema("verdict"), changed) == expected
