"""The schemas are current, and agree with the loader on the shape of a file."""

import json
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from jsonschema import Draft7Validator
from referencing import Registry, Resource

from smelt.cli import cli
from smelt.project.entries import Kind
from smelt.project.loader import Project
from smelt.project.tree import DirectoryTree
from tests.support.repo import SHOP

ROOT = Path(__file__).parents[2]
SHIPPED = {file.name: file.read_text() for file in (ROOT / "schemas").glob("*.json")}
SOURCE = "models/sources/new.yml"
COLUMNS = "columns: [{name: id, type: INT}]\n"
STEP = "external_step:\n  produces: smelt.sources.shop.orders\n"


def violations(path, text):
    schemas = {name: Resource.from_contents(json.loads(text)) for name, text in SHIPPED.items()}
    name = "smelt" if path == "smelt.yml" else "source-or-step"
    schema, registry = schemas[f"{name}.schema.json"], Registry().with_resources(schemas.items())
    validator = Draft7Validator(schema.contents, registry=registry)
    return [error.message for error in validator.iter_errors(yaml.safe_load(text))]


def test_the_shipped_schemas_are_current(tmp_path):
    CliRunner().invoke(cli, ["lsp", "--write-schemas", str(tmp_path)], catch_exceptions=False)

    written = {file.name: file.read_text() for file in tmp_path.iterdir()}
    assert written == SHIPPED, "run `smelt lsp --write-schemas schemas`"
    for text in written.values():
        Draft7Validator.check_schema(json.loads(text))


@pytest.mark.parametrize(
    "root", [SHOP, *sorted(file.parent for file in ROOT.glob("examples/*/smelt.yml"))]
)
def test_the_example_projects_fit(root):
    entries = Project(DirectoryTree(root)).entries.values()
    paths = [entry.path for entry in entries if entry.kind in (Kind.SOURCE, Kind.STEP)]

    for path in ("smelt.yml", *paths):
        assert violations(path, (root / path).read_text()) == [], path


@pytest.mark.parametrize(
    ("path", "text", "is_valid"),
    [
        ("smelt.yml", "name: 2024\npaths: models\nstate:\npython: x\nvars: {a: 1, b: }", True),
        ("smelt.yml", "name: a\ntargets: {p: {type: trino, port: '${P}', tls: '${T}'}}", True),
        ("smelt.yml", "name: a\nmodels: {m: , n: {materialization: Table, tags: x}}", True),
        ("smelt.yml", "name: a\nmodels: {m: {columns: {c: , d: {tests: [unique]}}}}", True),
        ("smelt.yml", "name: a\nmodels: {m: {materialisation: table}}", False),
        ("smelt.yml", "name: a\ntargets: {p: {type: trino, port: high}}", False),
        ("smelt.yml", "name: a\ntargets: {p: {type: trino, port: 70000}}", False),
        ("smelt.yml", "paths: [models]", False),
        (SOURCE, COLUMNS + "mutation_profile: APPEND_ONLY\nunique_key: id\nwatermark: x", True),
        (SOURCE, COLUMNS + "mutation_profile: {kind: append_only, lateness: 2 Days}", True),
        (SOURCE, COLUMNS + "name: {dev: raw.people}", True),
        (SOURCE, COLUMNS + "mutation_profile: appended", False),
        (SOURCE, COLUMNS + "source_lateness: soon", False),
        (SOURCE, "columns: []", False),
        (SOURCE, STEP + "  command: [sleep, 1]", True),
        (SOURCE, STEP + "  command: sleep 1", False),
        (SOURCE, STEP + "  command: []", False),
        (SOURCE, STEP + "  command: [a]\n" + COLUMNS, False),
    ],
)
def test_the_schema_and_the_loader_agree(path, text, is_valid, repo):
    repo.write({"models/m.sql": "SELECT 1 AS c, 2 AS d", path: text})

    assert (not violations(path, text), repo.smelt("list").exit_code == 0) == (is_valid, is_valid)
