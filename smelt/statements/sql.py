"""Small pieces of SQL, with every name and value quoted."""

from collections.abc import Iterable

from smelt.analysis.facts import ColumnFacts
from smelt.analysis.functions import family_of_type
from smelt.analysis.query import quoted
from smelt.analysis.timeline import DAY, DAYS
from smelt.planning.window import show_instant
from smelt.project.tokens import string_literal
from smelt.statements.ranges import Ranges, is_open

text = string_literal

_YEAR_1, _YEAR_10000 = -719_162 * DAY, 2_932_897 * DAY


def names(columns: Iterable[str], of: str = "") -> str:
    return ", ".join(f"{of}.{quoted(name)}" if of else quoted(name) for name in columns)


def same(columns: Iterable[str], left: str, right: str) -> str:
    """NULL is a key like any other."""
    tests = [f"{left}.{quoted(c)} IS NOT DISTINCT FROM {right}.{quoted(c)}" for c in columns]
    return " AND ".join(tests) or "TRUE"


def all_of(*conditions: str) -> str:
    """An empty condition holds of every row."""
    given = [condition for condition in conditions if condition]
    return " AND ".join(f"({condition})" if len(given) > 1 else condition for condition in given)


def any_of(conditions: list[str]) -> str:
    if "" in conditions:
        return ""
    return " OR ".join(f"({c})" if len(conditions) > 1 else c for c in conditions) or "FALSE"


def where(condition: str) -> str:
    return f" WHERE {condition}" if condition else ""


def within(column: ColumnFacts, ranges: Ranges) -> str:
    """That a column lies in these ranges. With no limit at all, NULL passes too."""
    name = quoted(column.name)
    tests = []
    for start, end in ranges:
        limits = ((">=", _literal(column, start)), ("<", _literal(column, end)))
        tests.append(" AND ".join(f"{name} {sign} {value}" for sign, value in limits if value))
    return any_of(tests)


def time_type(column: ColumnFacts) -> str:
    """The type in which to write a limit on this column."""
    if family_of_type(column.type) == "date":
        return "DATE"
    return "TIMESTAMPTZ" if "TIME ZONE" in column.type else "TIMESTAMP"


def _literal(column: ColumnFacts, instant: int) -> str | None:
    family = family_of_type(column.type)
    if is_open(instant):
        return None
    if family != "timestamp":
        instant = DAYS.ceil(instant)
    if family == "integer":
        return str(instant // DAY)
    if not _YEAR_1 <= instant < _YEAR_10000:
        return None
    return f"{time_type(column)} '{show_instant(instant, integers=False).replace('T', ' ')}'"
