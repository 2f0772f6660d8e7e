"""What analysis/functions.py says of DuckDB's functions, against what DuckDB says of them."""

import random
import re

import duckdb
import pytest

from smelt.analysis.facts import Level
from tests.generated.claims import Claims
from tests.generated.projects import analysed, load
from tests.generated.warehouse import Warehouse

# DuckDB calls these unstable, yet they are fixed by the session, or yield no data.
SETTLED = {"error", "sleep_ms", "write_log", "in_search_path"}
ARGUMENTS = (
    *("", "n, 1, 4", "n", "n, id % 2", "n, 0.5", "n, 2", "n > 1", "n, [1]", "n::DOUBLE, id, 3"),
    *("tag", "'threads'", "tag, 1", "INTERVAL 1 DAY", "n::DECIMAL(9, 2)", "id::TEXT, n", "[n], 1"),
    *("id::TEXT, n::VARIANT", "ts", "ts, ts"),
)

_db = duckdb.connect(config={"enable_external_access": False})
_db.execute("CREATE TABLE t (id INT, n INT, tag TEXT, ts TIMESTAMP)")


def _listed(condition):
    query = f"SELECT DISTINCT function_name FROM duckdb_functions() WHERE {condition} ORDER BY 1"
    return [name for (name,) in _db.execute(query).fetchall()]


def _with_macros(names):
    """These functions, and the macros that call them, at any remove."""
    calls = rf"(^|[^\w])({'|'.join(map(re.escape, names))})\"?\("
    macros = _listed(
        f"function_type = 'macro' AND regexp_matches(macro_definition, '{calls}')"
        " AND NOT contains(macro_definition, 'SELECT')"
    )
    return names if set(macros) <= set(names) else _with_macros(sorted({*names, *macros}))


def _calls(names, template="{}"):
    """A call of each function that DuckDB can bind with plain arguments."""
    calls = []
    for name in names:
        for arguments in ARGUMENTS:
            call = template.format(f"{name}({arguments})")
            try:
                _db.execute(f"DESCRIBE SELECT {call} FROM t")
            except duckdb.Error:
                continue
            calls.append(pytest.param(call, id=name))
            break
    return calls


def _facts_that_hold(sql):
    texts = {"m": sql}
    workspace = analysed(load(texts))
    assert not workspace["m"].gap
    claims = Claims(workspace, Warehouse(0).add(texts), "m", random.Random(0))
    assert [claim for claim in (*claims.of_rows(), *claims.of_changes()) if not claim[2]] == []
    return workspace["m"].profile.facts


@pytest.mark.parametrize("call", _calls(_with_macros(_listed("function_type = 'aggregate'"))))
def test_every_aggregate_makes_one_row(call):
    sql = f"SELECT ({call})::TEXT AS x FROM smelt.sources.events"
    exact = "ROUND(TRY_CAST(x AS DOUBLE), 6)::TEXT"

    facts = _facts_that_hold(f"SELECT coalesce({exact}, x) AS x FROM ({sql})")

    assert facts.keys == ((),)


@pytest.mark.parametrize(
    "call", _calls(_listed("function_type = 'window'"), "{} OVER (ORDER BY n)")
)
def test_every_window_function_is_followed(call):
    facts = _facts_that_hold(f"SELECT id, {call} AS x FROM smelt.sources.events")

    assert ("id",) in facts.keys


@pytest.mark.parametrize(
    "call", _calls(_with_macros(sorted(set(_listed("stability = 'VOLATILE'")) - SETTLED)))
)
def test_no_volatile_function_is_clean(call):
    assert _level(call) is not Level.CLEAN


@pytest.mark.parametrize(
    "call",
    _calls(_listed("stability = 'CONSISTENT_WITHIN_QUERY' AND len(parameters) = 0")),
)
def test_no_function_of_the_moment_is_clean(call):
    assert _level(call) is Level.RUN


def _level(call):
    derived = analysed(load({"m": f"SELECT {call} AS x FROM smelt.sources.events"}))["m"]
    return derived.profile.facts.columns[0].volatility.level
