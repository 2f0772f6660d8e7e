"""Calls expand to SQL that means what was written, or fail at the right line."""

import re
from pathlib import Path

import duckdb
import pytest
import yaml

from smelt.workspace.workspace import Workspace

CASES = yaml.safe_load(Path(__file__).with_name("expansions.yml").read_text(encoding="utf-8"))
SEEDS = {
    "trips": "id,dock,minutes\n1,10,70\n2,10,3\n3,20,12\n4,40,9\n",
    "docks": "dock,city\n10,Leeds\n20,York\n30,Hull\n",
}
CONFIG = "name: test\nvars: {city: St John's, least: 7}\n"


@pytest.fixture
def workspace_of(load):
    def workspace_of(call, *defines, **files):
        functions = "\n".join(f"smelt.define {define}" for define in defines)
        sql = {"models/m.sql": call} | ({"functions/f.sql": functions} if defines else {})
        files |= {path: _spelled_out(text) for path, text in sql.items()}
        seeds = {f"seeds/{name}.csv": text for name, text in SEEDS.items()}
        return Workspace(load({"smelt.yml": CONFIG, **seeds, **files}))

    return workspace_of


def _spelled_out(sql):
    return re.sub(r"(?<![\w.])f\.(?=\w+\()", "smelt.functions.", sql).replace("@", "smelt.seeds.")


def _result(sql):
    found = duckdb.connect().execute(f"SET lambda_syntax = 'ENABLE_SINGLE_ARROW'; {sql}")
    return [column[0] for column in found.description], sorted(found.fetchall(), key=repr)


@pytest.mark.parametrize("name", [name for name in CASES if "means" in CASES[name]])
def test_a_call_means(name, workspace_of, tmp_path):
    case = CASES[name]
    workspace = workspace_of(case["call"], *case["define"])

    assert workspace["m"].errors == ()
    expanded = workspace.query("m").with_inputs(lambda r: f"'{tmp_path}/seeds/{r.segments[1]}.csv'")
    by_hand = re.sub(r"@(\w+)", rf"'{tmp_path}/seeds/\1.csv'", case["means"])
    assert _result(expanded) == _result(by_hand), expanded


@pytest.mark.parametrize("name", [name for name in CASES if "error" in CASES[name]])
def test_a_call_fails(name, workspace_of):
    case = CASES[name]
    code, place, words = case["error"]

    (error,) = workspace_of(case["call"], *case.get("define", ()))["m"].errors

    assert (error.code, str(error.location)) == (code, place), error
    assert words in str(error)
    assert error.remedy


@pytest.mark.parametrize(
    ("call", "defines"),
    [
        ("f.d(" * 40 + "1" + ")" * 40, ["d(x) AS (x + x)"]),
        ("f.d(" * 60 + "1" + ")" * 60, ["d(x) AS (x)"]),
        ("f.d40()", ["d0() AS (1)", *(f"d{n + 1}() AS (f.d{n}() + f.d{n}())" for n in range(40))]),
        ("f.d99()", ["d0() AS (1)", *(f"d{n + 1}() AS (f.d{n}())" for n in range(99))]),
    ],
    ids=["doubling arguments", "deep arguments", "doubling bodies", "deep bodies"],
)
def test_an_expansion_is_bounded(call, defines, workspace_of):
    (error,) = workspace_of(f"SELECT {call}", *defines)["m"].errors
    assert error.code == "ExpansionTooLarge"


def test_an_extern_is_typed_and_left_for_the_engine(workspace_of):
    extern = "smelt.extern geohash(dock: Expr<Integer>, digits = 5) -> Expr<Text>"
    files = {"functions/geo.sql": f"---\ndeterministic: true\n---\n{extern}"}

    sound = workspace_of("SELECT geohash(dock) AS cell FROM @docks", **files)
    assert "geohash(dock, 5)" in " ".join(sound.query("m").text.split()).replace(" )", ")")
    (column,) = sound["m"].profile.facts.columns
    assert (column.type, column.volatility.unknown_function, sound["m"].gap) == (
        "VARCHAR",
        False,
        "",
    )

    wrong = workspace_of("SELECT geohash(city) AS cell FROM @docks", **files)
    assert [error.code for error in wrong["m"].errors] == ["ArgTypeMismatch"]


def test_a_history_table_may_come_from_a_function(workspace_of):
    history = "history(t, k) AS (SELECT k, id, LEAD(id) OVER (PARTITION BY k ORDER BY id) FROM t)"
    workspace = workspace_of(
        "---\nrefresh: incremental\n---\nFROM f.history(@trips, dock)", history
    )

    assert workspace.project.model("m").settings.grain == "key"


def test_the_graph_sees_through_functions(workspace_of):
    defines = "city(id) AS (SELECT city FROM @docks WHERE dock = id)", "outer(id) AS (f.city(id))"
    graph = workspace_of("SELECT f.outer(10)", *defines).project.graph

    assert graph.references("m") == {"functions.outer", "functions.city", "seeds.docks"}
    assert graph.descendants(["seeds.docks"]) == {"functions.outer", "functions.city", "m"}


@pytest.mark.parametrize("address", ["smelt.one", "smelt.functions.one"])
def test_functions_may_be_among_the_paths(address, workspace_of):
    config = {"smelt.yml": "name: test\npaths: [models, functions]\n"}
    workspace = workspace_of(f"SELECT {address}()", "one() AS (1)", **config)

    assert [column.name for column in workspace["m"].profile.facts.columns] == ["one"]
    assert workspace.project.graph.children("one") == {"m"}
