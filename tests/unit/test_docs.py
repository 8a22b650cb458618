import importlib.util
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import click
import pytest

from claimwatch import Settings
from claimwatch.rule_registry import MONITORING_RULES, TRIAGE_RULES, VERIFICATION_RULES
from claimwatch_cli.main import cli
from streams import catalogue

ROOT_DIRECTORY = Path(__file__).parents[2]
PAGES = [*ROOT_DIRECTORY.glob("*.md"), *(ROOT_DIRECTORY / "docs").glob("*.md")]


def read_page(name):
    return (ROOT_DIRECTORY / "docs" / name).read_text()


def list_anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.model
@pytest.mark.usefixtures("pipeline")  # builds the models
def test_python_example_prints_the_documented_output(tmp_path):
    code, expected_output = re.findall(r"```\w+\n(.*?)```", read_page("python.md"), re.DOTALL)
    process = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    assert process.stdout == expected_output


def test_settings_page_has_the_declared_description_and_default_of_every_setting():
    rows = re.findall(r"^\| `(\w+)` \|(.*)\| (.*) \|$", read_page("settings.md"), re.MULTILINE)
    expected_descriptions = {name: field.description for name, field in Settings.model_fields.items()}
    assert {name: description for name, _, description in rows} == expected_descriptions
    for name, documented_default, _ in rows:
        field = Settings.model_fields[name]
        if not field.default_factory:
            assert documented_default.strip(" `") == ("" if field.default in (None, ()) else str(field.default)), name


def test_metrics_page_matches_the_metric_definitions():
    assert read_page("metrics.md") == catalogue.render_page()


@pytest.mark.parametrize(
    ("heading", "rules"),
    [("Triage", TRIAGE_RULES), ("Verification", VERIFICATION_RULES), ("Monitoring", MONITORING_RULES)],
    ids=["triage", "verification", "monitoring"],
)
def test_rules_page_lists_every_rule_in_order_with_its_kind_and_description(heading, rules):
    section = read_page("rules.md").split(f"\n### {heading}\n")[1].split("\n#")[0]
    rows = [line for line in section.splitlines() if line.startswith("| `")]
    assert rows == [f"| `{rule.name}` | {rule.kind} | {rule.description} |" for rule in rules]


def test_architecture_page_has_one_table_for_each_layer_contract():
    contracts = tomllib.loads((ROOT_DIRECTORY / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    expected_tables = [
        [layer.split(" | ") for layer in contract["layers"]] for contract in contracts if contract["type"] == "layers"
    ]
    section = read_page("architecture.md").split("\n## Layers\n")[1].split("\n#")[0]
    tables = [
        [re.findall(r"\w+", row.split("|")[1]) for row in block.strip().splitlines()[2:]]
        for block in section.split("\n\n")
        if block.startswith("|")
    ]
    assert sorted(tables) == sorted(expected_tables)


def test_example_commands_and_their_flags_exist():
    examples = [
        example
        for page in PAGES
        for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
        for example in re.findall(r"(?:^| )claimwatch ([^|#\n]+)", block.replace("\\\n", " "), re.MULTILINE)
    ]
    assert examples
    for example in examples:
        command, words = cli, example.split()
        while isinstance(command, click.Group):
            assert words[0] in command.commands, example
            command = command.commands[words.pop(0)]
        known_flags = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
        assert {word for word in words if re.fullmatch(r"--?[a-z][a-z-]*", word)} <= known_flags, example


def test_source_paths_and_modules_in_the_docs_exist():
    packages = "benchmarks|claimwatch|claimwatch_cli|devtools|docker|export|models_onnx|streams|tests|training"
    text = "\n".join(page.read_text() for page in PAGES if page.name != "CHANGELOG.md")
    paths = re.findall(rf"`((?:{packages})/[\w./-]*)`", text)
    modules = re.findall(rf"python -m ((?:{packages})(?:\.\w+)+)", text)
    assert paths
    assert modules
    assert [path for path in paths if not (ROOT_DIRECTORY / path).exists()] == []
    assert [module for module in modules if not importlib.util.find_spec(module)] == []


def test_relative_links_refer_to_existing_files_and_headings():
    link_pattern = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
    links = [(page, *link) for page in PAGES for link in link_pattern.findall(page.read_text())]
    assert links
    broken_links = []
    for page, path, anchor in links:
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in list_anchors(target)):
            broken_links.append(f"{page.name}: {path}#{anchor}")
    assert broken_links == []
