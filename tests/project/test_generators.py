"""What a generator emits."""

import duckdb
import pytest

from smelt.project.selectors import select

HEAD = "---\ngenerates: models\ntags: [city]\nowner: ops\n---\n"
CITIES = """\
- {slug: leeds, zone: 1, label: "O'Neill --", live: true, opened: 2026-01-02, docks: [1, 2]}
- {slug: york, zone: -2, label: , live: True, opened: 2026-03-04, docks: [], note: ignored}
- {slug: hull, zone: 3, label: Hull, live: false, opened: 2026-05-06, docks: [3]}
"""
LOAD = """smelt.config.load_yaml('cities.yaml', List<{
  slug: Text, zone: Integer, label: Text, live: Boolean, opened: Date, docks: List<Integer>}>)"""


@pytest.fixture
def generate(load):
    def generate(body):
        files = {"models/city.gen.sql": HEAD + body, "cities.yaml": CITIES}
        return load(files | {"smelt.yml": "name: x\nvars: {home: york}\n"})

    return generate


def test_values_reach_the_sql_as_literals(generate):
    body = "SELECT 5-c.zone, c.label, c.opened::TEXT, len(c.docks), 'c.zone' /* c.zone */, t.c"
    model = f'ModelDef {{name: c.slug, body: {body} FROM (SELECT 0) t("c")}}'
    project = generate(f"{LOAD} |> map(fn c => {model})")

    rows = {name: duckdb.sql(project.model(name).sql).fetchall() for name in project.entries}
    assert rows["city.leeds"] == [(4, "O'Neill --", "2026-01-02", 2, "c.zone", 0)]
    assert rows["city.york"] == [(7, None, "2026-03-04", 0, "c.zone", 0)]


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("c.live", ["leeds", "york"]),
        ("NOT c.live OR c.zone < 0 AND c.live", ["hull", "york"]),
        ("c.label != 'Hull'", ["leeds"]),
        ("NOT (c.label == 'Hull')", ["leeds"]),
        ("c.label IS NULL", ["york"]),
        ("c.slug NOT IN ('york', 'hull')", ["leeds"]),
        ("3 IN c.docks", ["hull"]),
        ("c.slug = smelt.config.var('home')", ["york"]),
    ],
)
def test_a_filter_keeps_what_a_where_would(condition, kept, generate):
    model = "ModelDef {name: 'in_' || c.slug, body: SELECT 1}"
    project = generate(f"{LOAD} |> filter(fn c => {condition}) |> map(fn c => {model})")

    assert list(project.entries) == [f"city.in_{slug}" for slug in kept]


def test_the_frontmatter_gives_defaults_and_tags_add_up(generate):
    project = generate("""[
      ModelDef {name: 'a', body: SELECT 1, 2, tags: ['big']},
      ModelDef {
        name: 'b',
        materialization: 'incremental',
        timeseries: {event_time_column: 'd', partition_column: 'd', granularity: 'day'},
        body: SELECT d FROM smelt.city.a,
      },
    ]""")
    a, b = project.model("city.a"), project.model("city.b")

    assert (a.sql.strip(), a.settings.tags, a.settings.owner) == (
        "SELECT 1, 2",
        ("city", "big"),
        "ops",
    )
    assert (b.settings.materialization, b.settings.grain, b.first_line) == (
        "table",
        "partition",
        12,
    )
    assert select(project, ["tag:big+"]) == {"city.a", "city.b"}
    assert select(project, ["generator_file:./models/city.gen.sql"]) == {"city.a", "city.b"}
    assert select(project, ["generator_file:models/other.gen.sql"]) == set()


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("['x']" + " |> map(fn s => s || s)" * 40, "ExpansionTooLarge"),
        ("['x']" + " |> map(fn s => [s, s])" * 40, "ExpansionTooLarge"),
        ("map([1, 2, 3], fn n => " * 30 + "1" + ")" * 30, "ExpansionTooLarge"),
        ("[" * 5000 + "]" * 5000, "InputTooDeep"),
    ],
    ids=["doubling text", "doubling lists", "nested loops", "deep lists"],
)
def test_work_is_bounded(body, code, generate):
    assert [found.code for found in generate(body).diagnostics()] == [code]
