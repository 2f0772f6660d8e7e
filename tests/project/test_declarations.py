from datetime import date, timedelta

import pytest

from smelt.diagnostics import Location, SmeltError
from smelt.project.columns import Column

CLOCK = "timeseries: {event_time_column: d, partition_column: d, granularity: day}\n"
SOURCE = "columns: [{name: Id, type: int8, nullable: no}, {name: D, type: date}]\n"


def model(frontmatter):
    return f"---\n{frontmatter}---\nSELECT 1\n"


def test_discovery_goes_by_content_and_folder(load):
    project = load(
        {
            "setup.sql": "CREATE TABLE t (a INT)",
            "models/marts/usage.SQL": "SELECT 1",
            "models/.hidden.sql": "",
            "models/notes.md": "",
            "models/lookup.yml": "- not: an entity",
            "models/sources.yml": SOURCE,
            "models/sources/rides.yaml": '{"columns": [{"name": "a", "type": "INT"}]}',
            "models/load.yml": "external_step: {produces: smelt.sources.rides, command: [x]}",
            "seeds/tariffs.csv": "a\n1\n",
            "seeds/tariffs.yml": "description: Prices",
            "tests/all.sql": "smelt.test t AS (SELECT 1) EXPECT ()\nsmelt.check c AS (SELECT 1)",
        }
    )
    assert {name: entry.kind for name, entry in project.entries.items()} == {
        "load": "step",
        "marts.usage": "model",
        "seeds.tariffs": "seed",
        "sources.rides": "source",
        "tests.c": "check",
        "tests.t": "test",
    }
    assert project.diagnostics() == []
    assert {"smelt.yml", "seeds/tariffs.yml"} <= project.files.keys()


def test_the_first_matching_path_is_dropped_from_names(load):
    config = "name: x\npaths: [./sql/marts/, sql, seeds]\n"
    files = {"sql/marts/a.sql": "", "sql/b/c.sql": "", "seeds/d.csv": ""}
    assert list(load({"smelt.yml": config, **files}).entries) == ["a", "b.c", "d"]


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_bom_and_other_newlines_change_nothing(load, newline):
    files = {"models/m.sql": model(CLOCK), "models/s.yml": SOURCE, "seeds/t.csv": "a,b\n1,x\n"}
    clean = load(files)
    saved = load({path: "\ufeff" + text.replace("\n", newline) for path, text in files.items()})
    assert (saved.entries, saved.files) == (clean.entries, clean.files)


def test_a_broken_file_is_an_entry_that_raises_and_keeps_its_edges(load):
    project = load(
        {"models/a.sql": b"SELECT 1\n-- caf\xe9\nFROM smelt.b", "models/b.sql": "SELECT 1"}
    )
    with pytest.raises(SmeltError, match=r"models/a.sql:2: byte 0xe9 is not UTF-8"):
        project.model("a")
    assert project.graph.children("b") == {"a"}
    assert project.diagnostics(["b"]) == []


def test_a_conflict_breaks_both_sides(load):
    project = load({"models/a/b.sql": "SELECT 1", "models/a_b.sql": "SELECT 1"})
    for name in project.entries:
        with pytest.raises(SmeltError, match="DuplicateEmittedName"):
            project.model(name)


@pytest.mark.parametrize(
    ("text", "line", "materialization"),
    [
        ("SELECT 1", 1, "view"),
        ("\n--- \nmaterialization: Table\n---\t\nSELECT 1", 5, "table"),
        ("-- Licence\n\n---\nmaterialization: table\n---\nSELECT 1", 6, "table"),
        ("---\n# nothing yet\n---\nSELECT 1", 4, "view"),
        ("---\n-- a banner\n---\nSELECT 1", 1, "view"),
        ("--- the query ---\nSELECT 1", 1, "view"),
    ],
)
def test_frontmatter_is_told_from_comments(load, text, line, materialization):
    found = load({"models/m.sql": text}).model("m")
    assert (found.first_line, found.settings.materialization) == (line, materialization)
    assert found.sql == "\n".join(text.split("\n")[line - 1 :])


def test_a_section_does_not_change_with_its_neighbours(load):
    section = "--- name: b ---\nowner: me\n---\nSELECT 2\n"
    alone = load({"models/x/m.sql": section})
    other = "--- name: {} ---\n---\nSELECT 1\n"
    among = load({"models/x/m.sql": f"{other.format('a')}{section}\n\n{other.format('c')}"})
    assert among.entries["x.b"].text == alone.entries["x.b"].text
    assert (among.model("x.b").first_line, among.model("x.b").locate("owner").line) == (7, 5)


@pytest.mark.parametrize(
    ("written", "grain"),
    [
        (CLOCK, "partition"),
        ("unique_key: id\n", "key"),
        ("grain: key\n", "key"),
        (CLOCK + "unique_key: [id]\n", "key"),
        (CLOCK + "unique_key: [id, d]\n", "key"),
        (CLOCK + "unique_key: [id, D]\ngrain: partition\n", "partition"),
        (CLOCK + "materialization: view\n", None),
    ],
)
def test_grain(load, written, grain):
    settings = load({"models/m.sql": model(f"refresh: incremental\n{written}")}).model("m").settings
    expected = ("table", "incremental") if grain else ("view", "full")
    assert (settings.grain, settings.materialization, settings.refresh) == (grain, *expected)


def test_frontmatter_beats_smelt_yml_which_beats_defaults(load):
    config = """\
name: x
default_materialization: table
maintenance:
  scan_bounds: {on_violation: error, per_source: {a: {allow_full_scan: true}, b: }}
models:
  m:
    materialization: ephemeral
    unique_key: id
    tags: [one, two]
"""
    own = """\
materialization: view
tags: [three, one]
maintenance: {scan_bounds: {require: none, per_source: {a: {max_lookback: 1 day}}}}
"""
    project = load({"smelt.yml": config, "models/m.sql": model(own), "models/n.sql": "SELECT 1"})
    found = project.model("m")
    settings, bounds = found.settings, found.settings.maintenance.scan_bounds
    assert (settings.materialization, settings.unique_key) == ("view", ("id",))
    assert settings.tags == ("one", "two", "three")
    assert (bounds.require, bounds.on_violation, list(bounds.per_source)) == (
        "none",
        "error",
        ["a", "b"],
    )
    assert bounds.per_source["a"].allow_full_scan
    assert bounds.per_source["a"].max_lookback == timedelta(days=1)
    assert project.model("n").settings.materialization == "table"
    assert [found.locate(key) for key in ("tags", "unique_key", "owner")] == [
        Location("models/m.sql", 3),
        Location("smelt.yml", 8),
        Location("models/m.sql", 6),
    ]


def test_settings_are_equal_however_they_are_spelled(load):
    project = load(
        {
            "models/a.sql": model("unique_key: id\ncolumns: {id: {tests: [unique]}}\n"),
            "models/b.sql": model(
                "columns:\n  id:\n    tests:\n    - unique\nunique_key: [id]\ngrain:\ntags:\n"
            ),
        }
    )
    assert len({project.model(name).settings for name in "ab"}) == 1


def test_scalars_stay_as_typed(load):
    written = """\
tags: [on, no, 007]
maintenance: {cells: [{columns: [off], on: backfill}]}
columns: {a: {default: 1.10, tests: [{accepted_values: [yes, 01]}]}}
"""
    settings = load({"models/m.sql": model(written)}).model("m").settings
    (cell,), column = settings.maintenance.cells, settings.columns["a"]
    assert (settings.tags, cell.columns, cell.on) == (("on", "no", "007"), ("off",), "backfill")
    assert column.default == "1.10"
    assert (column.tests[0].kind, column.tests[0].accepted_values) == (
        "accepted_values",
        ("yes", "01"),
    )


def test_source(load):
    rest = """\
unique_key: id
referential_integrity: [ID]
mutation_profile:
  kind: append_only
  lateness: 2 Hours
  key_recurrence: {key: id, window: 1 day}
retention: 1 month
name: {dev: 'lake."Raw.Data".rides'}
"""
    source = load({"models/sources/rides.yml": SOURCE + CLOCK + rest}).source("sources.rides")
    assert source.columns == (Column("Id", "BIGINT", False), Column("D", "DATE"))
    assert source.unique_key == source.referential_integrity == ("Id",)
    assert source.mutation_profile.key_recurrence.key == ("Id",)
    assert (source.timeseries.partition_column, source.mutation) == ("D", "append_only")
    assert (source.lateness, source.retention) == (timedelta(hours=2), timedelta(days=30))
    assert source.relation("dev", "main") == ("lake", "Raw.Data", "rides")
    assert source.relation("prod", "main") == ("main", "sources_rides")
    assert source.locate("mutation_profile", "kind").line == 6


def test_yaml_anchors_and_merges(load):
    text = "columns:\n- &key {name: a, type: INT, nullable: false}\n- {<<: *key, name: b}\n"
    assert load({"models/s.yml": text}).source("s").columns[1] == Column("b", "INTEGER", False)


def test_step(load):
    text = "external_step:\n  produces: [smelt.S]\n  command: [x, 5, '{{{run_date}}}..{run_end}']\n"
    project = load({"models/s.yml": SOURCE, "models/load.yml": text})
    step = project.step("load")
    assert (step.produces, project.graph.parents("s")) == (("s",), {"load"})
    assert step.argv(date(2026, 1, 1), date(2026, 1, 2)) == ["x", "5", "{2026-01-01}..2026-01-02"]
    with pytest.raises(SmeltError, match="ExternalStepNotInvocable"):
        step.argv(None, None)


def test_checks_keep_their_own_frontmatter(load):
    text = """\
-- smelt.check commented AS (SELECT 1)
smelt.check a AS (SELECT ')' FROM smelt.m); -- (done)

---
description: It's only a warning
severity: warn
---
smelt.check b AS
(SELECT 2)
"""
    project = load({"tests/c.sql": text})
    found = [project.check(name) for name in project.entries]
    assert [(check.sql, check.first_line, check.severity) for check in found] == [
        ("SELECT ')' FROM smelt.m", 2, "error"),
        ("SELECT 2", 9, "warn"),
    ]
    assert project.graph.references("tests.a") == {"m"}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("TRUE|false", "BOOLEAN"),
        ("2026-01-31", "DATE"),
        ("2026-02-30", "VARCHAR"),
        ("2026-01-31|2026-01-31 10:00:00.5", "TIMESTAMP"),
        ("0| -12 ", "BIGINT"),
        ("007|12", "VARCHAR"),
        ("+4412345", "VARCHAR"),
        ("12345678901234567890", "VARCHAR"),
        ("100|0.25", "DECIMAL(5,2)"),
        ("0.12345", "DOUBLE"),
        ("1e3", "DOUBLE"),
        ("", "VARCHAR"),
    ],
)
def test_seed_types(load, values, expected):
    rows = "".join(f"x,{value}\n" for value in values.split("|"))
    column = load({"seeds/s.csv": f"a,b\n{rows}"}).seed("seeds.s").columns[1]
    assert (column.type, column.nullable) == (expected, not values)


@pytest.mark.parametrize(
    "text",
    [
        'id,city\n1,"Leeds, UK"\n2,',
        "id;city\n1;Leeds, UK\n2;\n",
        "id\tcity\n1\tLeeds, UK\n2\t\n",
        "sep=;\nid;city\n1;Leeds, UK\n2;\n",
        'id, city\n1, "Leeds, UK"\n2, \n',
        '\nid,city,\n1,"Leeds, UK",\n\n2,,\n,,\n',
    ],
)
def test_a_seed_as_people_save_it(load, text):
    seed = load({"seeds/s.csv": text}).seed("seeds.s")
    assert seed.columns == (Column("id", "BIGINT", False), Column("city", "VARCHAR"))
    assert list(seed.rows()) == [("1", "Leeds, UK"), ("2", None)]


def test_a_sidecar_types_columns_in_any_order(load):
    sidecar = "materialization: ephemeral\ncolumns: [{name: B}, {name: a, type: text}]"
    seed = load({"seeds/s.csv": "a,b\n1,2\n", "seeds/s.yml": sidecar}).seed("seeds.s")
    assert seed.columns == (Column("a", "VARCHAR"), Column("b", "BIGINT"))
    assert seed.materialization == "ephemeral"
