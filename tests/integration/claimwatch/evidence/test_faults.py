import json
import resource
import subprocess

from claimwatch import Document, FactCheck
from claimwatch.evidence.store import EvidenceStore

MILL = Document(id="mill", title="Old Mill", text="The Old Mill opened in 1850.")


def build_json_lines(document_count):
    """Return `document_count` documents, the first of which replaces `MILL`, and one fact-check."""
    rows = (
        {"id": f"p{index}" if index else "mill", "text": f"Page {index} has word{index} and more{index}."}
        for index in range(document_count)
    )
    return "".join(f"{json.dumps(row)}\n" for row in (*rows, {"claim": "A new claim."})).encode()


def test_store_is_readable_during_import_and_unchanged_after_kill(executable, run_cli, tmp_path):
    store = EvidenceStore(tmp_path)
    store.add([MILL, FactCheck(id="check", claim="The mill is new.")])
    info_before = store.info()
    with subprocess.Popen(
        [executable, "evidence", "add", "-", "--evidence", tmp_path], stdin=subprocess.PIPE
    ) as import_process:
        import_process.stdin.write(build_json_lines(20_000))  # far larger than the pipe buffer, so most of it was read
        assert EvidenceStore(tmp_path).search("mill")[0].text == MILL.text
        assert b"another import" in run_cli("evidence", "remove", "mill", "--evidence", tmp_path, status=1).stderr
        import_process.kill()
    assert EvidenceStore(tmp_path).info().version == info_before.version
    run_cli("evidence", "add", "-", "--evidence", tmp_path, stdin=build_json_lines(3))
    assert (store.info().documents, store.info().fact_checks) == (3, 2)


def test_store_is_unchanged_after_import_fails_on_full_disk(executable, tmp_path):
    store = EvidenceStore(tmp_path)
    store.add([MILL])
    info_before = store.info()
    result = subprocess.run(
        [executable, "evidence", "add", "-", "--evidence", tmp_path],
        input=build_json_lines(20_000),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert (result.returncode, b"disk space" in result.stderr, b"Traceback" in result.stderr) == (1, True, False)
    assert EvidenceStore(tmp_path).info() == info_before
