"""Conversions: those that a query writes, and those that only DuckDB makes unasked."""

from collections.abc import Sequence

from sqlglot import exp

from smelt.analysis.facts import UNKNOWN_TYPE
from smelt.analysis.functions import family_of_type
from smelt.dialects.values import (
    NULL,
    NUMBERS,
    TIMES,
    Spelling,
    Value,
    canonical,
    common_type,
    made_of,
)

# What has one spelling as text, or one reading from it, on every engine.
_PRINTS_ALIKE = {"integer", "decimal", "date", "boolean"}
_SAME = {
    *((source, target) for source in NUMBERS for target in NUMBERS),
    *((source, target) for source in TIMES for target in TIMES),
    *((source, "text") for source in _PRINTS_ALIKE),
    *(("text", target) for target in (*NUMBERS, *TIMES, "boolean")),
}
_ZEROS = {
    **dict.fromkeys(NUMBERS, "0"),
    **dict.fromkeys(TIMES, "DATE '1970-01-01'"),
    "text": "''",
    "boolean": "FALSE",
}


def cast(spelling: Spelling, value: Value, type_: str, node: exp.Expr | None = None) -> Value:
    source, target, sql = value.family, family_of_type(type_), value.sql
    if value.type == type_ and source not in NUMBERS and not value.literal:
        return value
    if value.is_string:
        sql = canonical(value.literal, type_)
    elif source == "boolean" and target in NUMBERS:
        sql = f"CAST({sql} AS INTEGER)"
    elif source in NUMBERS and target == "boolean":
        sql = f"({sql} <> 0)"
    elif (source, target) == ("float", "integer") and "ties to even" in spelling.lacks:
        sql = f"IF(ABS({sql} % 1) = 0.5, 2 * ROUND({sql} / 2), {sql})"
    elif source == "float" and type_.startswith("DECIMAL("):
        scale = int(type_[:-1].partition(",")[2])
        sql = f"(CAST({sql} * CAST(1e{scale} AS {spelling.type('DOUBLE')}) AS DECIMAL(38,6))"
        sql += f" * {10**-scale:.{scale}f})"
    elif (source, target) == ("timestamp", "text"):
        seconds = f"CAST(CAST({sql} AS TIMESTAMP(6)) AS VARCHAR)"
        sql = f"REGEXP_REPLACE({seconds}, '(\\.\\d*[1-9])0*$|\\.0*$', '{spelling.first_group}')"
        sql += " || '+00'" if "ZONE" in value.type else ""
    elif spelling.strict and source not in (None, "null") and (source, target) not in _SAME:
        raise spelling.refusal(f"a cast from {value.type} to {type_}", node)
    return made_of([value], f"CAST({sql} AS {spelling.type(type_)})", type_)


def unified(spelling: Spelling, values: Sequence[Value]) -> tuple[list[Value], str]:
    """Values that are compared, or that stand in for one another, and the type that they share."""
    type_ = common_type([v.type for v in values if not v.is_string])
    if family_of_type(type_) == "text" or type_ == UNKNOWN_TYPE:
        return list(values), type_
    if type_ == NULL:
        return list(values), common_type(value.type for value in values)
    return [v if mixes(v, type_) else cast(spelling, v, type_) for v in values], type_


def mixes(value: Value, type_: str) -> bool:
    """Whether every engine takes the value for one of this type."""
    families = {value.family, family_of_type(type_)}
    alike = len(families) == 1 or families <= NUMBERS or families <= TIMES
    return alike or value.family == "null" or None in families


def join_keys(value: Value) -> list[str]:
    """Never NULL, and all equal just if two values are not distinct. Engines hash only `=`."""
    if value.family == "float":  # On Trino, NaN does not equal itself.
        proper = f"COALESCE({value.sql} = {value.sql}, FALSE)"
        return [f"CASE WHEN {proper} THEN {value.sql} ELSE 0 END", f"({value.sql} IS NULL)", proper]
    zero = _ZEROS.get(value.family or "")
    return [f"COALESCE({value.sql}, {zero})", f"({value.sql} IS NULL)"] if zero else []
