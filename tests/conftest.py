import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from wiki_export import wiki_xml  # noqa: F401 (a fixture)

from claimwatch import Pipeline, sample
from claimwatch.evidence.store import EvidenceStore
from claimwatch.importers.files import read_evidence
from claimwatch.readers.files import raise_on_rejected
from export.cache import GraphCache

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

TIERS = ("unit", "model", "integration")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark each test with the tier of its directory, unless it has a tier marker of its own."""
    for item in items:
        if not any(item.get_closest_marker(tier) for tier in TIERS):
            directory = item.path.relative_to(Path(__file__).parent).parts[0]
            item.add_marker(directory if directory in TIERS else "integration")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Fail a unit test that loads a model, in its own body or in a fixture of any scope."""
    with pytest.MonkeyPatch.context() as patch:
        if item.get_closest_marker("unit"):
            patch.setattr(GraphCache, "ensure_graph", reject_model)
        return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Fail a unit test that requests `pipeline`, whose models an earlier test may have loaded."""
    if item.get_closest_marker("unit") and "pipeline" in item.fixturenames:
        reject_model()


def reject_model(*_):
    pytest.fail("A unit test must not load a model. Move it to tests/model/.", pytrace=False)


@pytest.fixture(scope="session", autouse=True)
def isolated_settings(tmp_path_factory):
    """Hide the developer's store and claimwatch.toml. The model cache stays shared, because it is slow to build."""
    home_directory = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home_directory)
        patch.setenv("XDG_DATA_HOME", str(home_directory))
        patch.setenv("XDG_STATE_HOME", str(home_directory / "state"))
        patch.setenv("CLAIMWATCH_DEVICE", "cpu")
        for name in os.environ.keys() & {"CLAIMWATCH_EVIDENCE", "CLAIMWATCH_BROKER"}:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def sample_store(tmp_path_factory):
    store_directory = tmp_path_factory.mktemp("store")
    EvidenceStore(store_directory).add(raise_on_rejected(read_evidence(sample.EVIDENCE_PATH)))
    return store_directory


@pytest.fixture(scope="session")
def pipeline(sample_store):
    shared_pipeline = Pipeline(evidence=sample_store)
    shared_pipeline.models.validate_models()
    return shared_pipeline


@pytest.fixture
def make_pipeline(pipeline, tmp_path):
    """Return a function that creates a pipeline over `documents`, and shares the loaded models."""

    def create_pipeline(*documents, **overrides):
        new_pipeline = Pipeline(evidence=tmp_path / "store", model_registry=pipeline.models, **overrides)
        new_pipeline.evidence.add(documents)
        return new_pipeline

    return create_pipeline


@pytest.fixture(scope="session")
def executable(pipeline):
    return str(Path(sys.executable).with_name("claimwatch"))


@pytest.fixture(scope="session")
def run_cli(executable):
    """Return a function that runs the installed command, and asserts that it exits with `status`."""

    def run_command(*arguments, stdin=b"", status=0, env=None):
        command = [executable, *map(str, arguments)]
        process = subprocess.run(command, input=stdin, capture_output=True, timeout=240, env=os.environ | (env or {}))
        assert process.returncode == status, process.stderr.decode()
        assert b"Traceback" not in process.stderr
        return process

    return run_command
