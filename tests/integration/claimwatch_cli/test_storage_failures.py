import json
import shutil
import sys
from pathlib import Path

import pytest
from file_damage import DAMAGE_FUNCTIONS, run_failing_command

from claimwatch import Document, FactCheck
from claimwatch.errors import ClaimwatchError
from claimwatch.evidence.store import EvidenceStore
from claimwatch.inference.registry import load_adapter
from claimwatch_cli.speeches import write_output_file

CLAIM = "The capital of Australia is Sydney."
requires_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


@pytest.mark.parametrize(
    "arguments",
    [
        ["evidence", "info"],
        ["evidence", "search", "capital"],
        ["evidence", "add", "sample"],
        ["evidence", "remove", "australia"],
        ["check", "--text", CLAIM],
        ["verify", "--text", CLAIM],
    ],
    ids=" ".join,
)
def test_each_command_reports_a_damaged_store(executable, sample_store, tmp_path, arguments):
    store_path = shutil.copytree(sample_store, tmp_path / "store")
    DAMAGE_FUNCTIONS["truncated"](store_path / "index/meta.json")
    assert f"{store_path} is damaged" in run_failing_command(executable, *arguments, "--evidence", store_path)


@pytest.mark.parametrize("arguments", [["models", "export"], ["analyze", "--text", CLAIM]], ids=" ".join)
def test_each_command_reports_a_damaged_model(executable, pipeline, tmp_path, arguments):
    source_directory = pipeline.models.graph_cache.ensure_graph(load_adapter("triage"), "int8")
    model_directory = shutil.copytree(source_directory, tmp_path / source_directory.name)
    DAMAGE_FUNCTIONS["truncated"](model_directory / "model.bin")
    assert f"Delete {model_directory}," in run_failing_command(executable, *arguments, "--cache", tmp_path)


@requires_full_device
@pytest.mark.parametrize("arguments", [["--help"], ["export", "-"], ["analyze", "--text", CLAIM]], ids=" ".join)
def test_each_command_reports_a_full_standard_output(executable, arguments):
    with open("/dev/full", "wb") as stdout:
        line = run_failing_command(executable, *arguments, stdout=stdout, input=b"", env={"PYTHONUNBUFFERED": ""})
    assert "No space left on device" in line and "Free disk space" in line


def test_a_partial_unbuffered_write_is_reported(executable, tmp_path):
    with (tmp_path / "verdicts.csv").open("wb") as stdout:
        options = {"stdout": stdout, "input": b"", "max_file_bytes": 20, "env": {"PYTHONUNBUFFERED": "1"}}
        assert "The output is incomplete" in run_failing_command(executable, "export", "-", **options)


@requires_full_device
def test_a_full_output_file_is_reported(tmp_path):
    with pytest.raises(ClaimwatchError, match=r"No space left on device\. Free disk space"):
        write_output_file(Path("/dev/full"), b"{}")


def test_a_failed_write_keeps_the_previous_output_file(tmp_path):
    path = tmp_path / "segmenter.json"
    write_output_file(path, b"previous")
    script = (
        "import pathlib, sys; from claimwatch_cli.speeches import write_output_file\n"
        "try: write_output_file(pathlib.Path(sys.argv[1]), bytes(100))\n"
        "except Exception as error: sys.exit(f'Error: {error}')"
    )
    assert "Free disk space" in run_failing_command(sys.executable, "-c", script, path, max_file_bytes=50)
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"previous")]


@pytest.mark.parametrize(
    ("max_file_bytes", "field"), [(0, "text"), (1_000, "text"), (5_000, "text"), (0, "claim"), (5_000, "claim")]
)
def test_evidence_add_on_a_full_disk_keeps_the_store(executable, tmp_path, max_file_bytes, field):
    store = EvidenceStore(tmp_path)
    store.add([Document(id="0", text="The mill opened in 1850."), FactCheck(id="check", claim="The mill is new.")])
    expected_info = store.info()
    records = "\n".join(json.dumps({"id": str(index), field: f"Page {index} has word{index}."}) for index in range(900))
    options = {"input": records.encode(), "max_file_bytes": max_file_bytes}
    line = run_failing_command(executable, "evidence", "add", "-", "--evidence", tmp_path, **options)
    assert "Its contents are unchanged" in line and "disk space" in line
    assert EvidenceStore(tmp_path).info() == expected_info


def test_a_store_that_could_not_be_created_is_created_on_retry(executable, run_cli, tmp_path):
    arguments = ["evidence", "add", "sample", "--evidence", tmp_path]
    assert "Free disk space" in run_failing_command(executable, *arguments, max_file_bytes=100)
    run_cli(*arguments)
    assert EvidenceStore(tmp_path).search("Canberra")


def test_a_model_build_on_a_full_disk_leaves_no_partial_directory(executable, tmp_path):
    line = run_failing_command(executable, "models", "export", "--cache", tmp_path, max_file_bytes=2_000_000)
    assert "Cannot build a model" in line and "Free disk space" in line
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == []
