"""Arms that smelt says exclude each other share no row, whatever the values."""

import random

import duckdb

from tests.generated.projects import analysed, load

PAIRS = 150
_NUMBERS = ("k", "n", "1", "2", "3", "NULL")
_OPERATORS = ("=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM")
_EVERY_ROW = """
    CREATE TABLE events AS FROM
        unnest([0, 1, 2, 3, 4, NULL]) AS a(k),
        unnest([0, 1, 2, 3, 4, NULL]) AS b(n),
        unnest(['', 'a', 'ab', 'a~', 'b', 'c', NULL]) AS c(tag)
"""


def _condition(rng, depth):
    if depth:
        template = rng.choice(["({} AND {})", "({} OR {})", "NOT ({})", "({}) IS NOT TRUE", "{}"])
        return template.format(_condition(rng, depth - 1), _condition(rng, depth - 1))
    one, other = rng.choices(_NUMBERS, k=2)
    comparison = f"(k {rng.choice(_OPERATORS)} {one})"
    others = [
        f"({one} {rng.choice(_OPERATORS)} k)",
        f"(k {rng.choice(['', 'NOT'])} IN ({one}, {other}))",
        f"(k BETWEEN {one} AND {other})",
        "(k IS NULL)",
        f"(tag {rng.choice(['LIKE', '=', '<', '>='])} '{rng.choice(['a%', 'ab', 'b'])}')",
    ]
    return rng.choice([comparison, comparison, *others])


def test_exclusive_arms_share_no_row():
    rng, db = random.Random(0), duckdb.connect()
    db.execute(_EVERY_ROW)
    pairs = {f"m{i}": [_condition(rng, rng.randrange(3)) for _ in "ab"] for i in range(PAIRS)}
    arm = "SELECT id FROM smelt.sources.events WHERE {}"
    texts = {name: " UNION ALL ".join(map(arm.format, pair)) for name, pair in pairs.items()}
    workspace = analysed(load(texts))

    exclusive = [
        pair
        for name, pair in pairs.items()
        if not any(route.multipliers for route in workspace[name].profile.facts.occurrences)
    ]

    shared = "SELECT count(*) FROM events WHERE ({}) AND ({})"
    assert [pair for pair in exclusive if db.sql(shared.format(*pair)).fetchall() != [(0,)]] == []
    assert len(exclusive) > PAIRS / 10
