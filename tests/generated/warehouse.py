"""A project's rows according to DuckDB alone: whole, shuffled, or with some input left out."""

import random
import re
from functools import cache

import duckdb

from tests.generated.sources import SOURCES
from tests.support.reference import ADDRESS, FRONTMATTER, create_source

DATA_SETS = 32
MOST_ROWS = 400

_STORED = re.compile(r"^(materialization: table|refresh: incremental)$", re.M)
_ALIAS = re.compile(" (AS |[a-z])")  # Keywords are in upper case.


class TooManyRows(Exception):
    pass


class DuckDBCrashed(Exception):
    """One of its own assertions failed, and all that was built is lost."""


class Warehouse:
    """One version of a project over one set of data. Dates and times come back as microseconds."""

    def __init__(self, seed, version="base"):
        self._data_set = seed % DATA_SETS
        self._version = version
        self._sql = {}
        self._tables = {source.address: source.declared.table for source in SOURCES}
        self._rows = {}

    def add(self, texts):
        """Build those models that are new or changed. Raises duckdb.Error or TooManyRows."""
        for name, text in texts.items():
            sql = FRONTMATTER.sub("", text)
            if self._sql.get(name) == sql and name in self._rows:
                continue
            self._sql[name] = sql
            self._tables.pop(name, None)
            self._rows.pop(name, None)
            if _STORED.search(text):
                table = f"{self._version}_{name}"
                self._execute(f"CREATE OR REPLACE TABLE {table} AS {self._query(name)}")
                self._tables[name] = table
            self.rows(name)
        return self

    def rows(self, name):
        if name not in self._rows:
            self._rows[name] = self._fetch(self._relation(name, {}))
        return self._rows[name]

    def rows_given(self, name, kept):
        """A model's rows from only some rows of its stored inputs, by position in `rows`."""
        return self._fetch(f"({self._query(name, kept)})", most=100 * MOST_ROWS)

    def rows_shuffled(self, name):
        """A model's rows, built afresh from sources that hold their rows in another order."""

        def expand(address):
            if address not in self._sql:
                return f"{self._tables[address]}_shuffled"
            return f"({_substituted(self._sql[address], expand)})"

        return self._fetch(expand(name), most=100 * MOST_ROWS)

    def _query(self, name, kept=None):
        return _substituted(self._sql[name], lambda address: self._relation(address, kept or {}))

    def _relation(self, name, kept):
        if name in kept:
            positions = ", ".join(map(str, [-1, *kept[name]]))
            return f"(FROM {self._tables[name]} WHERE list_contains([{positions}], rowid))"
        return self._tables.get(name) or f"({self._query(name, kept)})"

    def _fetch(self, relation, most=MOST_ROWS):
        rows = self._execute(f"SELECT plain(COLUMNS(*)) FROM {relation}").fetchmany(most + 1)
        if len(rows) > most:
            raise TooManyRows
        return rows

    def _execute(self, sql):
        try:
            return _database(self._data_set).execute(sql)
        except (duckdb.InternalException, duckdb.FatalException) as error:
            _database.cache_clear()
            raise DuckDBCrashed from error


def _substituted(sql, relation_for):
    def replacement(match):
        aliased = _ALIAS.match(sql, match.end()) or sql[: match.start()].endswith(": ")
        return relation_for(match[1]) + ("" if aliased else f" AS {match[1].rpartition('.')[2]}")

    return ADDRESS.sub(replacement, sql)


@cache
def _database(data_set):
    db = duckdb.connect(config={"threads": 1, "enable_external_access": False})
    db.execute("SET TimeZone = 'UTC'; SET lambda_syntax = 'ENABLE_SINGLE_ARROW'")
    db.execute("PRAGMA disable_optimizer")  # It has faults of its own, and small tables need none.
    times = (f"(x {type_}) AS epoch_us(x)" for type_ in ("DATE", "TIMESTAMP", "TIMESTAMPTZ"))
    db.execute(f"CREATE MACRO plain{', '.join(times)}, (x) AS x")
    rng = random.Random(data_set)
    for source in SOURCES:
        table = source.declared.table
        create_source(db, source.declared, source.rows(rng))
        db.execute(f"CREATE TABLE {table}_shuffled AS FROM {table} ORDER BY hash(rowid)")
    return db
