import pytest

from smelt.diagnostics import SmeltError
from smelt.project.selectors import resolve_name, select


@pytest.mark.parametrize(
    ("sql", "read"),
    [
        ("FROM smelt.raw.Rides", True),
        ("FROM SMELT.RAW.RIDES", True),
        ('FROM "smelt"."raw"."Rides" r', True),
        ("FROM smelt . raw /* why */ .\n -- not\n rides", True),
        ("FROM -- built by smelt.\nsmelt.raw.rides", True),
        ("---\ndescription: it's\n---\nFROM smelt.raw.rides", True),
        ("SELECT '--', 1 AS \"it's\", E'\\'', a$b$c FROM smelt.raw.rides", True),
        ("-- smelt.raw.rides", False),
        ("/* /* nested */ smelt.raw.rides */", False),
        ("SELECT 'it''s smelt.raw.rides'", False),
        ("SELECT $a$ $$ smelt.raw.rides $a$", False),
        ("---\ndescription: like smelt.raw.rides\n---\nSELECT 1", False),
    ],
)
def test_candidate_and_exact_edges(load, sql, read):
    graph = load({"models/raw/Rides.sql": "SELECT 1", "models/m.sql": sql}).graph
    assert "raw.Rides" in graph.parents("m")
    assert graph.children("raw.Rides") == {"m"}
    assert graph.references("m") == ({"raw.Rides"} if read else set())


def test_odd_file_names_can_be_read(load):
    reader = 'FROM smelt."my-dir"."a b", smelt.caf\u00e9, smelt.order, unsmelt.x'
    names = ["my-dir/a b", "cafe\u0301", "order"]
    project = load({f"models/{name}.sql": "SELECT 1" for name in names} | {"models/m.sql": reader})
    assert project.graph.references("m") == {"my-dir.a b", "caf\u00e9", "order"}
    assert project.diagnostics() == []


def test_readers_of_a_deleted_model_are_found(load):
    graph = load({"models/a.sql": "FROM smelt.gone", "models/b.sql": "FROM smelt.a"}).graph
    assert graph.descendants(["Gone"]) == {"a", "b"}
    assert graph.parents("gone") == set()


def test_a_long_cycle(load):
    sections = (f"--- name: m{n} ---\n---\nFROM smelt.m{(n + 1) % 3000}\n" for n in range(3000))
    project = load({"models/all.sql": "".join(sections)})
    assert (
        project.graph.ancestors(["m0"]) == project.graph.descendants(["m0"]) == {*project.entries}
    )


@pytest.fixture
def project(load):
    return load(
        {
            "models/load.yml": "external_step: {produces: [smelt.raw], command: [x]}",
            "models/raw.yml": "columns: [{name: a, type: INT}]",
            "models/clean.sql": "---\ntags: [Core]\n---\nFROM smelt.raw",
            "models/marts/usage.sql": "FROM smelt.clean -- unlike smelt.usage",
            "models/marts/cost.sql": "FROM smelt.clean",
            "models/usage.sql": "FROM smelt.seeds.s",
            "seeds/s.csv": "a\n1\n",
            "tests/c.sql": "smelt.check c AS (FROM smelt.clean)",
        }
    )


@pytest.mark.parametrize(
    ("include", "exclude", "expected"),
    [
        ("", "", "load clean marts.usage marts.cost usage"),
        ("smelt.clean USAGE", "", "clean usage"),
        ("+marts.usage", "", "load raw clean marts.usage"),
        ("usage+", "", "usage"),
        ("+usage", "", "usage seeds.s"),
        ("load+", "marts.cost raw", "load clean marts.usage"),
        ("tag:Core+", "", "clean marts.usage marts.cost"),
        ("tag:core", "", ""),
        ("", "+clean+", "usage"),
    ],
)
def test_selection(project, include, exclude, expected):
    assert select(project, include.split(), exclude.split()) == set(expected.split())


@pytest.mark.parametrize(
    "selector", ["", "+", "++a", "a+b", "tag:", "path:x", "2+clean", "tests.c"]
)
def test_bad_selectors(project, selector):
    with pytest.raises(SmeltError, match="InvalidSelector"):
        select(project, [selector])


def test_every_unknown_name_gets_a_suggestion(project):
    with pytest.raises(SmeltError) as raised:
        select(project, ["cost", "claen"], ["models/usage.sql"])
    assert [found.remedy for found in raised.value.diagnostics] == [
        f'did you mean "{name}"?' for name in ("marts.cost", "clean", "usage")
    ]


def test_an_exclusion_may_not_take_a_needed_ancestor(project):
    with pytest.raises(SmeltError, match=r"removes clean, which marts\.cost reads"):
        select(project, [], ["+marts.usage"])


def test_scope(project):
    names = [resolve_name(project, name, "marts") for name in ("usage", "smelt.usage", "clean")]
    assert names == ["marts.usage", "usage", "clean"]


def test_a_broken_model_stays_in_its_tag(load):
    project = load({"models/m.sql": "---\ntags: [core]\nownr: me\n---\nSELECT 1"})
    assert select(project, ["tag:core"]) == {"m"}
