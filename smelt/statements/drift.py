"""The rows in which a stored table and its SELECT disagree."""

from collections.abc import Sequence

from smelt.analysis.facts import ColumnFacts
from smelt.analysis.query import quoted
from smelt.statements import sql

# A sum of floats depends on the order of its terms, which differs between a fold and a rebuild.
_TOLERANCES = {"DOUBLE": 1e-9, "FLOAT": 1e-5}
_NTH, _EXTRA, _MISSING = '"smelt nth"', '"smelt extra"', '"smelt missing"'


def differing_rows(stored: str, expected: str, columns: Sequence[ColumnFacts], where: str) -> str:
    """Each has `columns`, and says which side has it. Duplicates count."""
    names = sql.names(column.name for column in columns)
    exact = [column.name for column in columns if column.type not in _TOLERANCES]
    floats = [column for column in columns if column.type in _TOLERANCES]
    # Rows that differ only in their floats are paired in order, and then allowed to be close.
    partition = f"PARTITION BY {sql.names(exact)}" if exact else ""
    coarse = ", ".join(f"TRY_CAST({quoted(column.name)} AS FLOAT)" for column in floats)
    order = f" ORDER BY {coarse}" if floats else ""
    numbered = f"*, row_number() OVER ({partition}{order}) AS {_NTH}"
    twins = sql.all_of(sql.same(exact, "a", "b"), f"a.{_NTH} = b.{_NTH}", *map(_close, floats))
    return f"""WITH stored AS MATERIALIZED (SELECT {names} FROM {stored}{sql.where(where)}),
expected AS MATERIALIZED (SELECT {names} FROM (\n{expected}\n){sql.where(where)}),
extra AS (SELECT {numbered} FROM (FROM stored EXCEPT ALL FROM expected)),
missing AS (SELECT {numbered} FROM (FROM expected EXCEPT ALL FROM stored))
SELECT {names}, 1 AS {_EXTRA}, 0 AS {_MISSING} FROM extra AS a ANTI JOIN missing AS b ON {twins}
UNION ALL
SELECT {names}, 0, 1 FROM missing AS a ANTI JOIN extra AS b ON {twins}"""


def tally(rows: str, place: Sequence[str], limit: int, *, timed: bool) -> str:
    """For the first places: their values, and how many of `differing_rows` are extra and missing.

    Each line ends with the number of all places and, if they are times, the first and the last.
    """
    values = ", ".join(f"{quoted(name)}::VARCHAR" for name in place)
    by, ends = sql.names(place, "found"), "NULL, NULL"
    if timed:
        finite = f"bool_and({by} IS NOT NULL AND isfinite({by})) OVER ()"
        ends = ", ".join(f"if({finite}, {f}({by}) OVER (), NULL)::VARCHAR" for f in ("min", "max"))
    return (
        f"SELECT {values}, sum({_EXTRA}), sum({_MISSING}), count(*) OVER (), {ends} "
        f"FROM (\n{rows}\n) AS found GROUP BY {by} ORDER BY {by} LIMIT {limit}"
    )


def with_keys_of(stored: str, expected: str, key: Sequence[str]) -> str:
    return f"(FROM {stored} AS a SEMI JOIN (\n{expected}\n) AS b ON {sql.same(key, 'a', 'b')})"


def _close(column: ColumnFacts) -> str:
    a, b = (f"{side}.{quoted(column.name)}" for side in "ab")
    allowed = f"{_TOLERANCES[column.type]} * greatest(abs({a}), abs({b}), 1)"
    return f"{a} IS NOT DISTINCT FROM {b} OR isfinite({a} - {b}) AND abs({a} - {b}) <= {allowed}"
