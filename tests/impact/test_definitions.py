"""An equal digest lets a run leave a table alone, so it must never stand for other data."""

import random
import re
from collections import defaultdict
from functools import cache
from itertools import permutations
from pathlib import Path

import duckdb
import pytest
import yaml

from smelt.analysis.binder import Binder
from smelt.analysis.definition import derive_definition
from smelt.analysis.facts import ColumnFacts, Facts
from smelt.analysis.lowering import Unsupported, lower
from smelt.analysis.query import Query
from smelt.analysis.sandbox import sandbox
from smelt.diagnostics import Location
from smelt.planning.evolution import signature_of
from smelt.project.loader import Project
from smelt.workspace.workspace import Workspace
from tests.diff.projects import SHOP_FILES, MemoryTree
from tests.support.reference import create_source, read_sources, rows_of
from tests.support.repo import SHOP
from tests.support.rows import random_rows

CASES = yaml.safe_load(Path(__file__).with_name("definitions.yml").read_text())
TABLES = {"o": "orders", "c": "customers"}
BINDER = Binder()
ARGUMENTS = {
    "i": "3", "j": "2", "x": "2.5::DOUBLE", "s": "'a b,Ab'", "t": "'b'", "l": "[3, NULL, 2, 3]",
    "m": "[2, 5]", "d": "TIMESTAMP '2026-01-31 23:00'", "e": "TIMESTAMP '2026-03-01 01:00'",
}  # fmt: skip
CALLS = [
    *("i", "x", "s", "l", "d", "i, j", "j, i", "x, j", "s, t", "t, s", "s, j", "l, j", "l, m"),
    *("d, e", "e, d", "'day', d", "'month', d, e", "s, j, i", "s, t, t", "l, j, i", "s, t, j"),
]


@pytest.mark.parametrize("name", CASES["differ"])
def test_queries_that_differ_have_other_digests(name):
    first, second, *view = CASES["differ"][name]

    assert _rows(first, *view) != _rows(second, *view)
    assert _signature(first, *view) != _signature(second, *view)


@pytest.mark.parametrize("name", CASES["agree"])
def test_other_spellings_have_the_same_digest(name):
    first, second, *view = CASES["agree"][name]

    assert _rows(first, *view) == _rows(second, *view)
    assert _signature(first, *view) == _signature(second, *view)


def test_calls_with_one_digest_have_one_value():
    """sqlglot reads several of DuckDB's functions as one, and not all of those are the same."""
    db, calls = sandbox(), defaultdict(list)
    listed = "SELECT DISTINCT function_name, len(parameters), varargs FROM duckdb_functions()"
    functions = db.execute(f"{listed} WHERE function_type IN ('scalar', 'aggregate', 'macro')")
    for name, count, varargs in functions.fetchall():
        for arguments in CALLS if re.fullmatch(r"[a-z]\w*", name) else ():
            call = f"{name}({arguments})"
            if (varargs or arguments.count(",") + 1 == count) and (digest := _digest(call)):
                calls[digest] += [call] * (call not in calls[digest])
    first = ", ".join(f"{value} AS {name}" for name, value in ARGUMENTS.items())
    second = ", ".join(f"NULL AS {name}" if name in "jt" else name for name in ARGUMENTS)
    db.execute(f"CREATE TABLE one AS SELECT {first}")
    db.execute(f"CREATE TABLE t AS FROM one UNION ALL SELECT {second} FROM one")
    db.execute("INSERT INTO t SELECT * REPLACE (-8 AS i, 7.75 AS x, 'É' AS s) FROM one")

    @cache
    def value(call):
        try:
            return db.execute(f"SELECT ({call})::VARCHAR FROM t").fetchall()
        except duckdb.Error:
            return None

    alike = [
        pair for group in calls.values() for pair in permutations(group, 2) if pair[0] < pair[1]
    ]
    compared = [(a, b) for a, b in alike if value(a) and value(b)]
    assert len(compared) > 100
    assert [(a, b) for a, b in compared if value(a) != value(b)] == []


def _digest(call):
    query = Query(f"SELECT {call} FROM smelt.t", Location("m.sql"))
    facts = Facts(tuple(ColumnFacts(name, "UNKNOWN") for name in ARGUMENTS))
    if re.match(r"(uuid|gen_random|random|error|sleep)", call):
        return None
    try:
        lowered = lower(query, {"t": ("t", facts)})
    except Unsupported:
        return None
    return derive_definition(query, lowered, lambda _: False).columns[0].digest


def _with_tables(sql, prefix):
    def table(match):
        alias = "" if match[3] else f" AS {match[2]}"
        return f"{match[1]}{prefix}{TABLES[match[2]]}{alias}{match[3] or ''}"

    return re.sub(r"(?i)((?:FROM|JOIN|,) )([oc])\b(?!\.)( AS)?", table, sql)


def _signature(sql, view="SELECT 1 AS one"):
    models = {"models/m.sql": sql, "models/v.sql": view}
    files = {path: _with_tables(text, "smelt.sources.shop.") for path, text in models.items()}
    workspace = Workspace(Project(MemoryTree(SHOP_FILES | files)), binder=BINDER, define=True)
    return signature_of(workspace["m"].profile)


def _rows(sql, view="SELECT 1 AS one"):
    sql = _with_tables(sql.replace("smelt.v", f"({view})"), "sources_shop_")
    _database().execute("SELECT setseed(0.5)")
    return rows_of(_database(), f"({sql.rstrip(';')}\n)")


@cache
def _database():
    db = duckdb.connect(config={"threads": 1})
    for source in read_sources(SHOP):
        create_source(db, source, random_rows(source, random.Random(1)))
    return db
