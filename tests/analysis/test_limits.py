"""Queries and projects far larger than real ones are analysed, or refused by name.

A shape that took exponential time would never end at these sizes.
"""

import pytest

from tests.generated.projects import analysed, load

EVENTS = "smelt.sources.events"
DOUBLED = "c{0} + c{0} AS c{1}"
BETWEEN = "(({})::INT BETWEEN 0 AND 1)"
DAILY = "timeseries: {event_time_column: d, partition_column: d, granularity: day}"


def _nested(template, depth, innermost):
    for _ in range(depth):
        innermost = template.format(innermost)
    return innermost


def _ctes(template, count):
    ctes = (f"c{i + 1} AS ({template.format(f'c{i}')})" for i in range(count))
    return f"WITH c0 AS (SELECT id, n, d FROM {EVENTS}), {', '.join(ctes)} FROM c{count}"


def _joined(kind, count):
    join = f"{kind} JOIN {EVENTS} t{{1}} ON t{{1}}.id = t{{0}}.id AND t{{1}}.d = t{{0}}.d"
    items = _listing("t{1}.id AS id{1}, t{1}.d AS d{1}", count)
    return f"SELECT t0.id, t0.d, {items} FROM {EVENTS} t0 {_listing(join, count, ' ')}"


def _listing(template, count, separator=", "):
    return separator.join(template.format(i, i + 1) for i in range(count))


def _selecting(*items, rest=""):
    return f"SELECT id, d, {', '.join(items)} FROM {EVENTS} AS e {rest}"


KEEPS_ITS_KEY = {
    "500 columns": _selecting(_listing("n * {0} AS c{0}", 500)),
    "500 keys": _selecting(_listing("id + {0} AS c{0}", 500)),
    "500 dates": _selecting(_listing("d + {0} AS c{0}", 500)),
    "500 aggregates": _selecting(_listing("sum(n * {0}) AS c{0}", 500), rest="GROUP BY ALL"),
    "500 windows": _selecting(
        _listing("sum(n) OVER (ORDER BY d RANGE INTERVAL {0} DAY PRECEDING) AS c{0}", 500)
    ),
    "100 subqueries": _selecting(
        _listing("(SELECT max(n) FROM smelt.sources.things WHERE k = e.k + {0}) AS c{0}", 100)
    ),
    "40 joins": _joined("LEFT", 40),
    "500 CTEs": _ctes("SELECT id, n + 1 AS n, d FROM {0} WHERE n > 0", 500),
    "100 grouping CTEs": _ctes("SELECT id, sum(n) AS n, d FROM {0} GROUP BY ALL", 100),
    "5,000 ORs": _selecting("n", rest=f"WHERE {_listing('n = {0}', 5000, ' OR ')}"),
    "5,000 ANDs": _selecting("n", rest=f"WHERE {_listing('n <> {0}', 5000, ' AND ')}"),
    "5,000 values": _selecting(f"n IN ({_listing('{0}', 5000)})"),
    "a sum of 900": _selecting(_listing("n", 900, " + ")),
    "900 NOTs": _selecting("NOT " * 900 + "TRUE"),
    "190 subqueries deep": _nested("SELECT id, d FROM ({})", 190, f"FROM {EVENTS}"),
    "190 calls deep": _selecting(_nested("abs({})", 190, "n")),
    "190 CASEs deep": _selecting(_nested("CASE WHEN n > 1 THEN {} END", 190, "n")),
    "8 BETWEENs deep": _selecting(_nested(BETWEEN, 8, "n")),
    "10 aliases that double": _selecting("n AS c0", _listing(DOUBLED, 10)),
}


@pytest.mark.parametrize("sql", KEEPS_ITS_KEY.values(), ids=KEEPS_ITS_KEY)
def test_a_large_query_is_followed(sql):
    derived = analysed(load({"m": f"---\nrefresh: incremental\n{DAILY}\n---\n{sql}"}))["m"]

    assert (derived.errors, derived.gap) == ((), "")
    assert ("id",) in derived.profile.facts.keys
    assert derived.profile.bounds["sources.events"].kind == "bounded"


def test_a_union_of_1000_arms():
    sql = _listing(f"SELECT {{0}} AS arm, id, d FROM {EVENTS}", 1000, " UNION ALL ")

    assert analysed(load({"m": sql}))["m"].profile.facts.keys == (("arm", "id"),)


def test_a_chain_of_2000_models():
    models = {f"m{i + 1}": f"SELECT id, d + 1 AS d FROM smelt.m{i}" for i in range(2000)}

    facts = analysed(load({"m0": f"FROM {EVENTS}", **models}))["m2000"].profile.facts

    assert facts.keys == (("id",),)


@pytest.mark.parametrize(
    "merge",
    [
        "SELECT a.id, b.d FROM smelt.a{0} a JOIN smelt.b{0} b ON a.id = b.id AND a.d >= b.d",
        "SELECT a.id, a.d FROM smelt.a{0} a JOIN smelt.b{0} b ON a.d = b.d",
        "FROM smelt.a{0} UNION ALL FROM smelt.b{0}",
        "FROM smelt.a{0} WHERE id % 1{0} = 0 UNION ALL FROM smelt.b{0} WHERE id % 1{0} <> 0",
    ],
)
def test_a_diamond_of_views_30_deep(merge):
    models = {"m0": f"SELECT id, d FROM {EVENTS}"}
    for i in range(30):
        models[f"a{i}"] = f"SELECT id, date_trunc('week', d)::DATE AS d FROM smelt.m{i}"
        models[f"b{i}"] = f"SELECT id, d + 1 AS d FROM smelt.m{i}"
        models[f"m{i + 1}"] = merge.format(i)

    facts = analysed(load(models))["m30"].profile.facts

    assert sum(occurrence.paths for occurrence in facts.occurrences) == 2**30


REFUSED = {
    "201 brackets": (f"SELECT {_nested('({})', 201, '1')}", "200 levels"),
    "a sum of 5,000": (_selecting(_listing("n", 5000, " + ")), "1,000 levels"),
    "100,000 NOTs": (_selecting("NOT " * 100_000 + "TRUE"), "1,000 levels"),
    "100,000 NOTs in a pipe": (f"FROM {EVENTS} |> WHERE {'NOT ' * 100_000} TRUE", "syntax"),
    "2,000 CTEs": (_ctes("FROM {0}", 2000), "1,000 levels"),
    "CTEs that double": (_ctes("FROM {0} UNION ALL FROM {0}", 30), "2,000 tables"),
    "aliases that double": (_selecting("n AS c0", _listing(DOUBLED, 40)), "100,000 words"),
    "40 BETWEENs deep": (_selecting(_nested(BETWEEN, 40, "n")), "100,000 words"),
    "40 CASEs of CASEs": (
        _selecting(_nested("CASE {} WHEN 1 THEN 2 WHEN 2 THEN 1 END", 40, "n")),
        "100,000 words",
    ),
    "65 joins": (_joined("LEFT", 65), "64 joins"),
}


@pytest.mark.parametrize(("sql", "reason"), REFUSED.values(), ids=REFUSED)
def test_beyond_a_limit_smelt_says_so(sql, reason):
    derived = analysed(load({"m": sql}))["m"]

    assert reason in (derived.gap or derived.errors[0].message)
