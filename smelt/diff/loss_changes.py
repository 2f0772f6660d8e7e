"""Columns that stay, but promise less: a key that can be NULL, a type that holds less."""

import re
from collections.abc import Iterator

from smelt.analysis.facts import ColumnFacts
from smelt.diff.column_changes import Versions
from smelt.diff.dimensions import Delta, graded
from smelt.diff.report import Direction
from smelt.planning.publishing import trusted_facts
from smelt.project.columns import INTEGER_RANGES

_EXACT_DIGITS = {"FLOAT": 7, "DOUBLE": 15}
_TIME_PRECISION = {
    "DATE": 0,
    "TIMESTAMP_S": 1,
    "TIMESTAMP_MS": 2,
    "TIMESTAMP": 3,
    "TIMESTAMP WITH TIME ZONE": 3,
    "TIMESTAMP_NS": 4,
}
_WIDEST = 38
"""The digits of a type that DuckDB gives a sum, which no one chose and no value needs."""


def loss_changes(versions: Versions) -> Iterator[Delta]:
    key = [versions.now_called.get(name, "") for name in versions.old.key or ()]
    is_still_key = all(key) and trusted_facts(versions.new).is_key(tuple(key))
    for before, after in versions.pairs:
        name, at = after.name, after.location
        if is_still_key and name in key and before.nullable != after.nullable:
            was, now = ("nullable" if c.nullable else "not null" for c in (before, after))
            direction = graded(worse=after.nullable, better=True)
            yield Delta("key_nullable", name, direction, was, now, "", at, about=after)
        if _is_retyped_here(versions, before, after) and (loss := _column_loss(before, after)):
            yield Delta("lossy_type", name, Direction.DOWNGRADE, before.type, after.type, loss, at)


def _is_retyped_here(versions: Versions, before: ColumnFacts, after: ColumnFacts) -> bool:
    """Another formula has a right to another type, and a model upstream has its own story."""
    if before.type == after.type or before.fingerprint != after.fingerprint:
        return False
    is_edited = versions.old.model.sql != versions.new.model.sql
    return is_edited or any(name in after.origins for name, _ in after.lineage)


def _column_loss(before: ColumnFacts, after: ColumnFacts) -> str:
    """A count is a BIGINT, and a month a TIMESTAMP, because DuckDB says so, not from need."""
    if before.midnight and after.type == "DATE":
        return ""
    counts = before.type == "BIGINT" and (before.rank or before.tally.counted)
    return _loss("INTEGER" if counts else before.type, after.type)


def _loss(old: str, new: str) -> str:
    """What some value of the old type loses in the new one."""
    while old.endswith("[]") and new.endswith("[]"):
        old, new = old[:-2], new[:-2]
    if old in _TIME_PRECISION:
        if new.startswith("TIME") and new not in _TIME_PRECISION:
            return "the date is dropped"
        coarser = _TIME_PRECISION.get(new, _WIDEST) < _TIME_PRECISION[old]
        what = "the time of day" if new == "DATE" else "part of each second"
        return f"{what} is dropped" if coarser else ""
    was, now = _digits(old), _digits(new)
    if old == "VARCHAR" and now:
        return "texts such as '01' and '1' become one value, and others fail"
    if new == "BOOLEAN" and (was or old in _EXACT_DIGITS):
        return "only zero and non-zero stay apart"
    if old in _EXACT_DIGITS:
        rounds = now or _EXACT_DIGITS.get(new, _WIDEST) < _EXACT_DIGITS[old]
        return "fractions are rounded" if rounds else ""
    if not was:
        return ""
    if new in _EXACT_DIGITS:
        return "long values are rounded" if _EXACT_DIGITS[new] < sum(was) < _WIDEST else ""
    if now and now[1] < was[1]:
        return "fractions are rounded"
    narrower = now and now[0] < was[0] and sum(now) < sum(was) < _WIDEST
    return "large values no longer fit" if narrower else ""


def _digits(type_: str) -> tuple[int, int] | None:
    """Of an exact number: before the point, and after it."""
    if type_ in INTEGER_RANGES:
        return len(str(INTEGER_RANGES[type_].stop)), 0
    decimal = re.fullmatch(r"DECIMAL\((\d+), ?(\d+)\)", type_)
    return (int(decimal[1]) - int(decimal[2]), int(decimal[2])) if decimal else None
