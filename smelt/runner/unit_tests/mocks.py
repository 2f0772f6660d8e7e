"""A table of a test's rows, with the real input's columns and types."""

import random
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import duckdb

from smelt.analysis.facts import UNKNOWN_TYPE
from smelt.analysis.functions import family_of_type
from smelt.analysis.query import quoted
from smelt.diagnostics import Diagnostic, Location, SmeltError, did_you_mean
from smelt.project.unit_tests import Row

_SHAPES = {
    "DATE": re.compile(r"'\d{4}-\d\d-\d\d'"),
    "TIMESTAMP": re.compile(r"'\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d+)?)?'"),
    "DECIMAL(38,10)": re.compile(r"'-?\d+\.\d+'"),
}


class MockTable(NamedTuple):
    name: str
    columns: Mapping[str, str]
    """Their types, by name."""
    rows: Sequence[Row]
    location: Location

    @classmethod
    def of_unknown_types(cls, name: str, rows: Sequence[Row], at: Location) -> "MockTable":
        return cls(name, {column: UNKNOWN_TYPE for row in rows for column in row.values}, rows, at)

    @property
    def omitted(self) -> list[str]:
        return [c for c in self.columns if any(c.lower() not in row.values for row in self.rows)]


def create_mock(database: duckdb.DuckDBPyConnection, table: MockTable, rng: random.Random) -> None:
    refuse_unknown_columns(table.rows, list(table.columns), table.name)
    columns = table.columns.items()
    given = [
        [
            _typed(row.values.get(name.lower()) or _random(type_, rng), type_)
            for name, type_ in columns
        ]
        for row in table.rows
    ]
    rows = given or [[_typed("NULL", type_) for _, type_ in columns]]
    values = ", ".join(f"({', '.join(row)})" for row in rows)
    database.execute(
        f"CREATE OR REPLACE TABLE {quoted(table.name)} AS FROM (VALUES {values}) "
        f"AS mock({', '.join(map(quoted, table.columns))}) LIMIT {len(given)}"
    )


def refuse_unknown_columns(rows: Sequence[Row], columns: Sequence[str], owner: str) -> None:
    known = set(map(str.lower, columns))
    for row in rows:
        for name in sorted(row.values.keys() - known):
            remedy = did_you_mean(name, columns) or f"it has {', '.join(columns)}"
            message = f'no column "{name}" in {owner}'
            raise SmeltError(Diagnostic("UndeclaredColumn", message, row.location, remedy))


def _typed(value: str, type_: str) -> str:
    if type_ == UNKNOWN_TYPE:
        type_ = next((name for name, shape in _SHAPES.items() if shape.fullmatch(value)), "")
    return f"CAST({value} AS {type_})" if type_ else value


def _random(type_: str, rng: random.Random) -> str:
    """From a range wide enough that ids rarely meet, where the type has room for it."""
    match family_of_type(type_):
        case "integer":
            return str(rng.randint(1, 100 if "TINY" in type_ else 30_000))
        case "decimal" | "float":
            return f"coalesce(TRY_CAST({rng.randint(1, 99_999) / 100} AS {type_}), 0)"
        case "boolean":
            return rng.choice(["TRUE", "FALSE"])
        case "date" | "timestamp":
            return f"TIMESTAMP '2020-01-01' + INTERVAL {rng.randrange(10**8)} SECOND"
    return (
        f"TRY_CAST('{rng.getrandbits(128):032x}' AS {type_})" if type_ != UNKNOWN_TYPE else "NULL"
    )
