import json
import os
import pty
import re
import subprocess
import sys

from claimwatch import sample, to_json
from claimwatch.readers.files import read_posts


def parse_records(process):
    return [json.loads(line) for line in process.stdout.splitlines()]


def run_on_terminal(*command):
    controller_fd, terminal_fd = pty.openpty()
    subprocess.run(command, stdout=terminal_fd, check=True, timeout=120, env=os.environ | {"COLUMNS": "200"})
    os.close(terminal_fd)
    with os.fdopen(controller_fd, "rb") as terminal:
        return terminal.read1(65_536).decode()


def test_check_of_a_file_or_stdin_matches_the_python_api(run_cli, pipeline, sample_store):
    expected = b"".join(to_json(result) + b"\n" for result in pipeline.check(read_posts(sample.FEED_PATH)))
    assert b'"type":"verdict"' in expected
    assert run_cli("check", sample.FEED_PATH, "--evidence", sample_store).stdout == expected
    assert run_cli("check", "-", "--evidence", sample_store, stdin=sample.FEED_PATH.read_bytes()).stdout == expected


def test_help_imports_no_model_or_kafka_library():
    script = (
        "import sys; from claimwatch_cli.main import cli; cli(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "Commands:" in output
    assert {"faust", "kafka", "numpy", "onnxruntime", "rich", "tokenizers"}.isdisjoint(output.splitlines()[-1].split())


def test_analyze_with_an_invalid_line_processes_the_others_and_exits_with_1(run_cli):
    process = run_cli("analyze", stdin=b'{"id": "a", "text": "One."}\n{"id": \n{"id": "b", "text": "Two."}', status=1)
    assert [record["source_id"] for record in parse_records(process)] == ["a", "b"]
    assert b"standard input line 2: not JSON" in process.stderr


def test_verify_without_a_store_suggests_evidence_add(run_cli, tmp_path):
    process = run_cli("verify", "--text", "The Titanic sank.", "--evidence", tmp_path / "none", status=1)
    assert b"claimwatch evidence add" in process.stderr


def test_evidence_commands_add_search_and_remove_documents(run_cli, tmp_path):
    store_option = "--evidence", tmp_path / "store"
    run_cli("evidence", "add", "sample", *store_option)
    assert parse_records(run_cli("evidence", "search", "iceberg", *store_option))[0]["doc_id"] == "titanic"
    assert (
        b"Not in the store: nothing"
        in run_cli("evidence", "remove", "titanic", "nothing", *store_option, status=1).stderr
    )
    (store_info,) = parse_records(run_cli("evidence", "info", *store_option))
    assert store_info["documents"] == len(sample.EVIDENCE_PATH.read_bytes().splitlines()) - 1


def test_verify_works_offline_after_the_models_are_built(run_cli, sample_store):
    process = run_cli(
        "verify", "--text", "The Titanic sank in 1912.", "--evidence", sample_store, env={"HF_HUB_OFFLINE": "1"}
    )
    assert parse_records(process)[0]["label"] == "supported"
    graph_directories = {model["name"]: model["built"] for model in parse_records(run_cli("models", "info"))}
    assert "triage" in graph_directories
    assert all(graph_directories.values())


def test_verify_on_a_terminal_does_not_interpret_markup_or_escapes_in_the_claim(executable, sample_store):
    claim = "The Berlin Wall fell in 1995 [bold]\x1b]ltitle\x07"
    output = run_on_terminal(executable, "verify", "--text", claim, "--evidence", sample_store)
    assert "REFUTED" in output
    assert "9 November 1989" in output
    assert "[bold]" in output
    assert "\x1b]" not in output


def test_check_on_a_terminal_marks_the_unsupported_sentence_of_a_generated_text(executable, tmp_path):
    row = {
        "text": "The canal opened in 1914. It is 820 km long.",
        "source": "The canal opened in 1914. It is 82 km long.",
    }
    (tmp_path / "answer.json").write_text(json.dumps(row))
    output = re.sub(r"\x1b\[[\d;]*m", "", run_on_terminal(executable, "check", tmp_path / "answer.json"))
    assert "The canal opened in 1914. [✘ It is 820 km long.]" in output
