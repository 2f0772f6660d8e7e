"""Dependencies through the operators that take one row at a time."""

from collections.abc import Iterable
from dataclasses import replace

from smelt.analysis.dependencies import NONE, Dependencies, Dependency, Presence
from smelt.analysis.equalities import (
    as_equality,
    equated,
    from_conditions,
    from_formula,
    repeatable,
)
from smelt.analysis.nulls import never_null, null_with, rejected_nulls
from smelt.analysis.scalars import Column, Constant, Scalar


def filtered(rows: Dependencies, conditions: tuple[Scalar, ...]) -> Dependencies:
    values = {
        column: value
        for condition in conditions
        for column, value in equated(condition)
        if isinstance(column, Column) and isinstance(value, Constant)
        if column.family == value.family
    }
    # A column that a match would have filled is NULL only where the whole side is.
    null = {column for column, value in values.items() if value.value is None}
    unmatched = (Dependency(NONE, p.witnesses) for p in rows.presences if null & p.implied)
    return replace(
        rows,
        rules=(*rows.rules, *rules_from(rows, conditions), *unmatched),
        not_null=rows.not_null.union(*map(rejected_nulls, conditions)),
        values={**rows.values, **values},
    )


def rules_from(rows: Dependencies, conditions: tuple[Scalar, ...]) -> list[Dependency]:
    return list(from_conditions((as_equality(c, rows.ranks) for c in conditions), rows.formulas))


def projected(rows: Dependencies, computed: tuple[Column, ...]) -> Dependencies:
    present = rows.present()
    rules, presences = list(rows.rules), list(rows.presences)
    not_null, values, formulas = set(present), dict(rows.values), dict(rows.formulas)
    for column in computed:
        formula = column.formula
        assert formula is not None
        rules += from_formula(column, formula)
        if not repeatable(formula):
            rules.append(settles(rows.identity, [column]))
        elif (twin := formulas.setdefault(formula, column)) is not column:
            rules += [settles([twin], [column]), settles([column], [twin])]
        if never_null(formula, present):
            not_null.add(column)
        elif arguments := null_with(formula):
            presences.append(Presence(column.reads, arguments))
        if isinstance(formula, Constant):
            values[column] = formula
    return Dependencies(
        rows.identity, tuple(rules), frozenset(not_null), tuple(presences), values, formulas,
        rows.ranks,
    )  # fmt: skip


def settles(given: Iterable[Column], follows: Iterable[Column]) -> Dependency:
    return Dependency(frozenset(given), frozenset(follows))


def with_rules(rows: Dependencies, rules: Iterable[Dependency]) -> Dependencies:
    return replace(rows, rules=(*rows.rules, *rules))
