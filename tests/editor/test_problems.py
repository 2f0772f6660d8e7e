"""Errors while typing, and what half-typed files must leave alone."""

import subprocess
import sys

import pytest
from lsprotocol import types as lsp

from benchmarks.lsp_client import Editor
from tests.editor.marks import at_cursor, codes, printed, shown, titles, units

ORDERS, STEP = "models/sources/shop/orders.yml", "models/sources/shop/load.yml"
ERROR = lsp.DiagnosticSeverity.Error
TOP, RISKY, FAULTY = "models/top.sql", "models/risky.sql", "models/faulty.sql"
QUERY = """---
materialization: table
---
WITH o AS (SELECT * FROM smelt.sources.shop.orders WHERE coupon <> 'é')
SELECT o.order_id, "customer_id" /* all */ FROM o
"""
JOINED = (
    "SELECT t.order_id FROM smelt.top AS t\nJOIN smelt.sources.shop.addresses USING (customer_id)"
)
REFUSED = """---
refresh: incremental
grain: partition
timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}
---
SELECT order_date, LAG(total) OVER (ORDER BY placed_at) AS previous FROM smelt.sources.shop.orders
"""
LOADER = (
    'external_step:\n  produces: [smelt.sources.shop.orders]\n  command: [load, "{run_date}"]\n'
)


@pytest.fixture
def shop(repo, editor):
    """Below `top`, one model has a risk and another an error."""
    repo.write({TOP: QUERY, RISKY: "SELECT order_id FROM smelt.top", STEP: LOADER})
    repo.write({FAULTY: "SELECT\n  nothing\nFROM smelt.top"})
    repo.commit()
    repo.write({RISKY: JOINED})
    editor.type(TOP, QUERY)
    editor.until(lambda: editor.diagnostics(FAULTY))
    return repo


@pytest.mark.parametrize(
    ("path", "text", "code", "line"),
    [
        (STEP, LOADER.replace("run_date", "today"), "MalformedExternalStep", 3),
        (STEP, LOADER.replace("orders", "odors"), "MalformedExternalStep", 2),
        ("models/sources/new.yml", "columns:\n  - {name: a, type: INTEGRE}", "SourceTypeError", 2),
        ("smelt.yml", "name: shop\npath: [models]\n", "MalformedConfig", 2),
        ("models/new.sql", "SELECT 1\nFROM smelt.tpo", "UndefinedModelRef", 2),
        ("models/new.sql", "SELECT 1,\r\n2 +\r\n", "SqlSyntaxError", 2),
        ("models/new.sql", "---\nrefresh: often\n---\nSELECT 1", "MalformedFrontmatter", 2),
        ("models/new.sql", "SELECT '\ud83d'", "UnreadableFile", 1),
        ("models/new.sql", "SELECT * FROM 'a.csv'", "NotFullyAnalysed", 1),
        ("models/new.sql", REFUSED, "MaintenanceReachNotDerivable", 6),
        (TOP, "SELECT 1 AS order_id\nFROM smelt.risky", "CircularDependency", 2),
    ],
)
def test_a_mistake_is_marked_on_its_line(path, text, code, line, shop, editor):
    editor.type(path, text)

    assert (code, line) in codes(editor, path)


def test_errors_in_closed_files_follow_an_edit_above_them(shop, editor):
    assert codes(editor, FAULTY) == [("UndeclaredColumn", 2)]

    editor.type(TOP, QUERY.replace("o.order_id", "o.order_id, 1 AS nothing"))
    editor.until(lambda: not editor.diagnostics(FAULTY))

    shop.write({"models/later.sql": "SELECT gone FROM smelt.top"})
    editor.lenses(TOP)
    editor.until(lambda: editor.diagnostics("models/later.sql"))

    shop.write({"models/later.sql": None})
    editor.lenses(TOP)
    assert codes(editor, "models/later.sql") == []


def test_a_new_buffer_is_a_model_before_it_is_saved(shop, editor):
    editor.type("models/reader.sql", "SELECT one FROM smelt.new")
    assert ("UndefinedModelRef", 1) in codes(editor, "models/reader.sql")

    editor.type("models/new.sql", "SELECT 1 AS one")
    editor.until(lambda: not editor.diagnostics("models/reader.sql"))


def test_an_error_in_a_function_shows_at_its_call(shop, editor):
    editor.type("functions/plus.sql", "smelt.define plus(a) AS (\n  a + 1\n)")
    editor.type("models/new.sql", "SELECT 1,\n  smelt.functions.plus([1]) AS two")

    assert ("InvalidSql", 2) in codes(editor, "models/new.sql")


@pytest.mark.parametrize("path", [TOP, STEP, "smelt.yml", ORDERS])
def test_a_half_typed_file_leaves_the_findings_of_others(path, shop, editor):
    whole = (shop.project / path).read_text()
    findings = editor.diagnostics(RISKY), editor.diagnostics(FAULTY), titles(editor, RISKY)
    assert all(findings)
    editor.type(path, whole)

    for length in range(1, len(whole), len(whole) // 12):
        half = whole[:length]
        editor.type(path, half)
        for request in ("hover", "completion", "definition"):
            at_cursor(editor, path, f"{half}‸", request)
        editor.lenses(path)
        is_broken = any(one.severity == ERROR for one in editor.diagnostics(path))
        if is_broken or path != TOP:  # The start of a query may be a valid one.
            assert editor.diagnostics(FAULTY), half
            assert titles(editor, RISKY), half
        editor.type(path, whole)
        editor.until(lambda: editor.diagnostics(FAULTY) == findings[1])

    assert (
        editor.diagnostics(RISKY),
        editor.diagnostics(FAULTY),
        titles(editor, RISKY),
    ) == findings


def test_once_a_broken_file_is_saved_the_command_line_rules(shop, editor):
    editor.type(TOP, "SELECT (")
    assert titles(editor, RISKY) == ["1 risk(s), 0 costlier vs main"]

    shop.write({TOP: "SELECT ("})
    assert shown(editor) == printed(shop)


def test_a_file_of_no_project_gets_no_findings(editor, tmp_path):
    editor.root = tmp_path

    assert at_cursor(editor, "notes.sql", "SELECT smelt.‸", "completion") is None
    assert (editor.lenses("notes.sql"), editor.diagnostics("notes.sql")) == ([], [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_positions_count_in_the_editors_units(encoding, repo):
    capabilities = lsp.ClientCapabilities(general=lsp.GeneralClientCapabilities())
    capabilities.general.position_encodings = [encoding]
    path, above, start = "models/größe 😀.sql", "-- a\u2028b\x0c 😀\r\n", "SELECT 'é😀名', "
    text = f"{above}{start}‸{{}} FROM smelt.sources.shop.orders"
    span = lsp.Range(*(lsp.Position(1, units(start, encoding) + extra) for extra in (0, 5)))

    with Editor(repo.project, capabilities) as editor:
        hover = at_cursor(editor, path, text.format("total"), "hover", encoding)
        editor.type(path, text.format("totel").replace("‸", ""))

        assert (hover.range, "DECIMAL(10,2)" in hover.contents.value) == (span, True)
        assert [d.range for d in editor.diagnostics(path) if d.code == "UndeclaredColumn"] == [span]


def test_a_missing_extra_names_the_command_that_installs_it():
    script = "import sys; sys.modules['pygls'] = None; from smelt.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "lsp"], capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (2, "")
    assert "pip install 'pygls" in done.stderr
