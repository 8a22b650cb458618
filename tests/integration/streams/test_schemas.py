import json
from pathlib import Path

import jsonschema

from claimwatch import Speech, sample, to_json
from claimwatch.errors import InvalidRecordError
from streams.kafka.messages import InputMessage, build_dead_letter
from streams.observability.metrics import Metrics
from streams.tools.schemas import OUTPUT_TYPES

SCHEMA_DIRECTORY = Path(__file__).parents[3] / "docs" / "schemas"


def test_real_outputs_fit_their_schemas(run_cli, pipeline):
    lines = [
        line
        for command in (["demo", "--once"], ["analyze", sample.FEED_PATH])
        for line in run_cli(*command).stdout.splitlines()
    ]
    lines += [
        to_json(pipeline.locate(Speech(id="1", text="Fares rose.", speech_id="1"), "fares")),
        build_dead_letter(
            "triage", InputMessage("posts", 0, 0, None, b"{"), InvalidRecordError("not_json", "no"), "dead"
        )
        .outputs[0]
        .value,
        Metrics("verify", 1).serialize(),
    ]
    records = [json.loads(line) for line in lines]
    assert {record["type"] for record in records} == OUTPUT_TYPES.keys()
    for record in records:
        jsonschema.validate(
            record, json.loads((SCHEMA_DIRECTORY / f"{record['type']}.{record['schema']}.json").read_text())
        )
