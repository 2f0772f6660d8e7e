"""A translated query gives the rows that DuckDB gives for the original."""

from pathlib import Path

import duckdb
import pytest
import yaml

from smelt.dialects import DIALECTS, Table, Unsupported
from tests.histories.oracle import comparable

CASES = yaml.safe_load(Path(__file__).with_name("meanings.yml").read_text())
COLUMNS = {
    **dict.fromkeys(["id", "g", "i", "j"], "INTEGER"),
    "m": "DECIMAL(9,2)",
    "f": "DOUBLE",
    "s": "VARCHAR",
    "b": "BOOLEAN",
    "d": "DATE",
    "ts": "TIMESTAMP",
    "tz": "TIMESTAMP WITH TIME ZONE",
}
ROWS = [
    (
        1,
        1,
        7,
        2,
        2.5,
        2.5,
        "a\\b",
        True,
        "2026-01-04",
        "2026-01-04 23:59:59.999999",
        "2026-01-04 23:30:00+00:00",
    ),
    (
        2,
        1,
        -7,
        2,
        -2.5,
        -0.5,
        "B",
        False,
        "2026-01-31",
        "2026-01-05 00:00:00",
        "2026-01-05 01:00:00+05:00",
    ),
    (
        3,
        1,
        0,
        0,
        1.25,
        3.5,
        " ab ",
        True,
        "2027-01-01",
        "1969-12-31 10:20:30.5",
        "2026-01-01 00:00:00.25+00:00",
    ),
    (4, 2, 1, None, 0.05, 0.25, "", None, "2026-01-05", "2124-02-29 12:00:10", None),
    (5, 2, None, -3, None, 0.0, "éa", False, None, None, None),
    (6, 3, None, None, None, None, None, None, None, None, None),
]


@pytest.fixture(scope="module")
def engines(shared_warehouse):
    shared_warehouse.create("t", COLUMNS, ROWS)
    db = duckdb.connect()
    db.execute("SET TimeZone = 'UTC'")
    db.execute(f"CREATE TABLE t ({', '.join(map(' '.join, COLUMNS.items()))})")
    db.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(COLUMNS))})", ROWS)
    return db, shared_warehouse


def both(engines, query):
    db, warehouse = engines
    dialect = DIALECTS[warehouse.name](lambda _: Table(COLUMNS))
    dialect.check(query)
    return warehouse.sql(dialect.query(query).sql), db.execute(query).fetchall()


def differing(engines, listed, query):
    """All are asked in one query, as each query costs Trino far more than each expression."""
    found, wanted = both(engines, query.format(", ".join(listed)))
    columns = (
        (one, *(comparable((row[0], row[index]) for row in rows) for rows in (found, wanted)))
        for index, one in enumerate(listed, 1)
    )
    return {one: (list(a - b), list(b - a)) for one, a, b in columns if a != b}


@pytest.mark.parametrize("group", CASES["expressions"])
def test_expressions(engines, group):
    assert not differing(engines, CASES["expressions"][group], "SELECT id, {} FROM t")


@pytest.mark.parametrize("rows", ["g, {} FROM t GROUP BY g", "0, {} FROM t WHERE id < 0"])
@pytest.mark.parametrize("group", CASES["aggregates"])
def test_aggregates(engines, group, rows):
    assert not differing(engines, CASES["aggregates"][group], f"SELECT {rows}")


@pytest.mark.parametrize("query", CASES["queries"])
def test_queries(engines, query):
    found, wanted = both(engines, query)
    assert wanted and comparable(found) == comparable(wanted)


@pytest.mark.parametrize("query", CASES["refused"])
def test_what_would_differ_is_refused(engines, query):
    if engines[1].name in CASES["refused"][query]:
        with pytest.raises(Unsupported):
            both(engines, query)
    else:
        test_queries(engines, query)
