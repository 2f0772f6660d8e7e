"""A test's rows against those expected. Only the columns that an expected row names count."""

import math
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

import duckdb

from smelt.analysis.functions import family_of_type
from smelt.analysis.query import quoted
from smelt.project.unit_tests import Row, UnitTest
from smelt.runner.unit_tests.mocks import refuse_unknown_columns

TOLERANCE = 1e-6

Values = dict[str, Any]
Line = tuple[Literal["same", "missing", "unexpected"], Values]

# An expected text is read as the widest type of its column's family, so that none of it is lost.
_WIDEST = {"integer": "DECIMAL(38,10)", "decimal": "DECIMAL(38,10)", "date": "TIMESTAMP"}


class Mismatch(NamedTuple):
    columns: list[str]
    lines: list[Line]
    only_order: bool


def compare(database: duckdb.DuckDBPyConnection, query: str, test: UnitTest) -> Mismatch | None:
    result = f"FROM (\n{query}\n)"
    types = {name.lower(): t for name, t, *_ in database.execute(f"DESCRIBE {result}").fetchall()}
    refuse_unknown_columns(test.expected, list(types), "the test's result")
    columns = list(dict.fromkeys(name for row in test.expected for name in row.values) or types)
    listed = ", ".join(_fetchable(quoted(name), types[name]) for name in columns)
    rows = database.execute(f"SELECT {listed} {result}").fetchall()
    actual = [dict(zip(columns, row, strict=True)) for row in rows]
    expected = [_evaluate(database, row, types) for row in test.expected]
    lines = list(_in_any_order(expected, actual))
    same_rows = all(verdict == "same" for verdict, _ in lines)
    if test.check_order:
        lines = list(_in_order(expected, actual))
    if all(verdict == "same" for verdict, _ in lines):
        return None
    return Mismatch(columns, lines, same_rows)


def _evaluate(database: duckdb.DuckDBPyConnection, row: Row, types: dict[str, str]) -> Values:
    items = ["NULL"]
    for name, value in row.values.items():
        type_ = types[name]
        if value.startswith("'") or not _is_plain(type_):
            value = f"CAST({value} AS {_WIDEST.get(family_of_type(type_) or '', type_)})"
        items.append(_fetchable(value, type_))
    (found,) = database.execute(f"SELECT {', '.join(items)}").fetchall()
    return dict(zip(row.values, found[1:], strict=True))


def _is_plain(type_: str) -> bool:
    """Unlike a list of dates, say, whose expected value is written with texts inside."""
    return not any(word in type_ for word in ("DATE", "TIME", "UUID")) or type_[-1] not in ")]"


def _fetchable(value: str, type_: str) -> str:
    """In UTC, since Python would need a library of time zones."""
    return f"CAST({value} AS {type_.replace(' WITH TIME ZONE', '')})" if "ZONE" in type_ else value


def _in_any_order(expected: Sequence[Values], actual: Sequence[Values]) -> Iterator[Line]:
    left = list(actual)
    # A row that names few columns must not take the only match of one that names many.
    for wanted in sorted(expected, key=len, reverse=True):
        index = next((i for i, row in enumerate(left) if _fits(wanted, row)), None)
        yield ("missing", wanted) if index is None else ("same", left.pop(index))
    yield from (("unexpected", row) for row in left)


def _in_order(expected: Sequence[Values], actual: Sequence[Values]) -> Iterator[Line]:
    for wanted, row in zip_longest(expected, actual):
        if wanted is not None and row is not None and _fits(wanted, row):
            yield "same", row
            continue
        if wanted is not None:
            yield "missing", wanted
        if row is not None:
            yield "unexpected", row


def _fits(wanted: Values, row: Values) -> bool:
    return all(_equal(value, row[name]) for name, value in wanted.items())


def _equal(wanted: Any, found: Any) -> bool:
    if isinstance(wanted, bool) != isinstance(found, bool):
        return False
    match wanted, found:
        case (int() | float() | Decimal(), float()) | (float(), int() | Decimal()):
            a, b = float(wanted), float(found)
            return a == b or abs(a - b) <= TOLERANCE or (math.isnan(a) and math.isnan(b))
        case date(), date():
            return _moment(wanted) == _moment(found)
        case list() | tuple(), list() | tuple():
            return len(wanted) == len(found) and all(map(_equal, wanted, found))
        case dict(), dict():
            return wanted.keys() == found.keys() and _fits(wanted, found)
    return bool(wanted == found)


def _moment(value: date) -> datetime:
    return value if isinstance(value, datetime) else datetime.combine(value, time())
