"""What holds of every diff, over random projects and random edits to several files at once."""

import random

import pytest

from smelt.diff.report import Direction
from tests.diff.projects import SHOP_FILES, diff

NAMES = [f"m{number}" for number in range(8)]
COLUMNS = "order_id, customer_id, order_date, total"
CLOCK = (
    "timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}"
)
SETTINGS = [
    "",
    "materialization: table",
    "materialization: ephemeral",
    f"refresh: incremental\n{CLOCK}",
    f"refresh: incremental\n{CLOCK}\ncontract: {{deferral: 1 hour}}",
    "refresh: incremental\ngrain: key",
    "materialization: table\nunique_key: [order_id]",
]
# Each keeps the same columns, so that any can read any other.
QUERIES = [
    "SELECT * FROM {a}",
    "-- Not from {b}.\nSELECT * FROM {a} WHERE total > 0",
    f"SELECT {COLUMNS}, 1 AS one FROM {{a}}",
    f"SELECT DISTINCT {COLUMNS} FROM {{a}}",
    f"SELECT {COLUMNS} FROM {{a}} UNION ALL SELECT {COLUMNS} FROM {{b}}",
    "SELECT a.* FROM {a} a JOIN {b} b ON a.order_id = b.order_id",
    "SELECT a.* FROM {a} a LEFT JOIN smelt.sources.shop.customers USING (customer_id)",
    "SELECT a.* FROM {a} a JOIN smelt.sources.shop.addresses USING (customer_id)",
    "SELECT * REPLACE (total * random() AS total) FROM {a}",
    "SELECT * REPLACE (LAG(total) OVER (ORDER BY order_id) AS total) FROM {a}",
    "SELECT * REPLACE (SUM(total) OVER (ORDER BY order_date RANGE INTERVAL 3 DAY PRECEDING)"
    " AS total) FROM {a}",
    "SELECT MIN(order_id) AS order_id, customer_id, order_date, SUM(total) AS total"
    " FROM {a} GROUP BY ALL",
    "SELECT MIN(order_id) AS order_id, customer_id, MAX(order_date) AS order_date,"
    " MEDIAN(total) AS total FROM {a} GROUP BY ALL",
]
FAULTS = [
    "SELEC",
    "SELECT missing FROM {a}",
    "SELECT order_id FROM {a}",
    "SELECT * FROM read_csv('elsewhere.csv')",
    "SELECT *, house_score(total) AS score FROM {a}",
]
ORDERS, CUSTOMERS = (f"models/sources/shop/{name}.yml" for name in ("orders", "customers"))
DECLARATIONS = [
    (ORDERS, "unique_key: [order_id]", ""),
    (ORDERS, "append_only", "mutable_snapshot"),
    (ORDERS, "append_only", "{kind: append_only, lateness: 2 days}"),
    (ORDERS, "description", "descripton"),
    (CUSTOMERS, "unique_key: [customer_id]", ""),
    ("smelt.yml", "paths:", "state: {warehouse_tables: none}\npaths:"),
    ("smelt.yml", "paths:", "probes: {cadence: 'off'}\npaths:"),
    ("smelt.yml", "paths:", "default_materialization: table\npaths:"),
    ("smelt.yml", "paths:", "models: {m1: {materialization: table}}\npaths:"),
]


@pytest.mark.parametrize("seed", range(30))
def test_a_random_edit(seed):
    rng = random.Random(seed)
    old = SHOP_FILES | {f"models/{name}.sql": _model(rng, name) for name in NAMES}
    new = dict(old)
    for _ in range(rng.randint(1, 4)):
        _edit(rng, new)

    for before, after in ((old, new), (new, old)):
        report = diff(before, after)

        assert report == diff(before, after, lazy=False)
        for shift in report.shifts:
            claimed = sorted(index for story in shift.stories for index in story.changes)
            assert claimed == list(range(len(shift.changes)))
            for story in shift.stories:
                directions = {shift.changes[index].direction for index in story.changes}
                assert story.severity.is_downgrade == (Direction.DOWNGRADE in directions)


@pytest.mark.parametrize("seed", range(20))
def test_a_random_edit_of_a_filter(seed):
    """The walk passes over the models between a filter and the unions that it bears on."""
    rng = random.Random(seed)
    old = SHOP_FILES | {f"models/{name}.sql": _model(rng, name) for name in NAMES}
    for name, condition in (("m0", "total <= 5"), ("m1", "total > 5")):
        old[f"models/{name}.sql"] = f"SELECT * FROM smelt.sources.shop.orders WHERE {condition}"
    old["models/m2.sql"] = "SELECT * FROM smelt.m1"
    old["models/m3.sql"] = "SELECT * FROM smelt.m0 UNION ALL SELECT * FROM smelt.m2"
    new = old | {"models/m1.sql": old["models/m1.sql"].replace("> 5", rng.choice(["> 4", "> 6"]))}
    if rng.random() < 0.3:
        _edit(rng, new)

    assert diff(old, new) == diff(old, new, lazy=False)
    lazy, eager = (diff(old, new, impact=True, lazy=lazy) for lazy in (True, False))
    assert (lazy.shifts, lazy.impact) == (eager.shifts, eager.impact)
    assert [one[:3] for one in lazy.after_merge] == [one[:3] for one in eager.after_merge]


def _model(rng, name, queries=QUERIES, *, may_loop=False):
    readable = NAMES if may_loop else [other for other in NAMES if other < name][-3:]
    a, b = (f"smelt.{rng.choice([*readable, 'sources.shop.orders'])}" for _ in range(2))
    settings, query = rng.choice(SETTINGS), rng.choice(queries).format(a=a, b=b)
    return f"---\n{settings}\n---\n{query}" if settings else query


def _edit(rng, files):
    name = rng.choice([*NAMES, "new"])
    path = f"models/{name}.sql"
    match rng.choice(["rewrite"] * 4 + ["declare"] * 2 + ["break", "loop", "delete", "comment"]):
        case "rewrite":
            files[path] = _model(rng, name)
        case "break":
            files[path] = _model(rng, name, FAULTS)
        case "loop":
            files[path] = _model(rng, name, may_loop=True)
        case "delete":
            files.pop(path, None)
        case "comment" if path in files:
            files[path] = files[path].replace("SELECT", "-- Moved down.\nSELECT", 1)
        case "declare":
            path, old, new = rng.choice(DECLARATIONS)
            files[path] = SHOP_FILES[path].replace(old, new)
