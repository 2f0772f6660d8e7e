"""What each model should hold, by DuckDB alone, in a database of its own."""

import re
from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cache

import duckdb

from tests.support.reference import ADDRESS, FRONTMATTER

# DuckDB ignores the frame of LAG and LEAD. Where no two rows tie, these say the same and do not.
_FRAMED = re.compile(r"\b(LAG|LEAD)(\([\w.]+\) OVER \([^()]* RANGE [^()]*)\)")
_IN_FRAME = {"LAG": "LAST_VALUE", "LEAD": "FIRST_VALUE"}
_NO_PAST = "(SELECT NULL::DATE AS t, NULL::INTEGER AS k, NULL::BIGINT AS n LIMIT 0)"


class Oracle:
    def __init__(self, project):
        self._project = project
        self._db = _database()
        self._db.execute("DROP SCHEMA IF EXISTS oracle CASCADE; CREATE SCHEMA oracle; USE oracle")

    def execute(self, statement):
        self._db.execute(statement)

    def rows(self, model):
        """The names of its columns, and its rows. Raises duckdb.Error."""
        found = self._db.execute(f"FROM {self._relation(model)}")
        return [column[0] for column in found.description], comparable(found.fetchall())

    def _relation(self, address):
        path = self._project / "models" / address.replace(".", "/")
        if address.startswith("sources."):
            return address.replace(".", "_")
        if (seed := path.with_suffix(".csv")).exists():
            return f"read_csv('{seed}')"
        sql = FRONTMATTER.sub("", path.with_suffix(".sql").read_text())
        sql = _FRAMED.sub(lambda call: f"{_IN_FRAME[call[1]]}{call[2]} EXCLUDE CURRENT ROW)", sql)
        sql = ADDRESS.sub(lambda x: "itself" if x[1] == address else self._relation(x[1]), sql)
        return self._fixed_point(address, sql) if "itself" in sql else f"({sql}\n)"

    def _fixed_point(self, table, sql):
        """A model that reads itself holds the rows from which its query gives the same rows."""
        past, before = _NO_PAST, None
        while True:
            self._db.execute(f"CREATE OR REPLACE TABLE {table} AS {sql.replace('itself', past)}")
            rows = comparable(self._db.execute(f"FROM {table}").fetchall())
            if rows == before:
                return table
            past, before = table, rows


def comparable(rows):
    """As a multiset that leaves out how an engine types a value, and the noise in a float."""
    return Counter(tuple(map(_plain, row)) for row in rows)


def _plain(value):
    if isinstance(value, float | Decimal):
        # The nudge keeps a short fraction from lying just where two roundings part.
        return float(f"{round(float(value), 9) * 1.00000000314:.7g}") if value == value else "NaN"
    if isinstance(value, datetime):
        return str(value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value)
    if isinstance(value, list):
        return tuple(map(_plain, value))
    return str(value) if isinstance(value, date | dict) else value


@cache
def _database():
    db = duckdb.connect(config={"threads": 1})
    db.execute("SET TimeZone = 'UTC'; SET lambda_syntax = 'ENABLE_SINGLE_ARROW'")
    return db
