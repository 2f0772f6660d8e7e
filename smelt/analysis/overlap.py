"""Whether two arms of a UNION ALL can both let the same input row through."""

import operator
from collections.abc import Callable
from decimal import Decimal
from itertools import product

from smelt.analysis.lineage import Lineage
from smelt.analysis.relations import Relation, last_conditions
from smelt.analysis.scalars import Call, Column, Constant, Scalar

Arm = tuple[Relation, dict[Column, Column]]
Spelling = Callable[[Scalar], str]
"""The same for the same formula over the same input, in either arm."""

_MOST_ARMS_COMPARED = 16
_TESTS: dict[str, Callable[[float, float], bool]] = {
    "eq": operator.eq,
    "in": operator.eq,
    "neq": operator.ne,
    "lt": operator.lt,
    "lte": operator.le,
    "gt": operator.gt,
    "gte": operator.ge,
}
_OPPOSITES = [{"eq", "neq"}, {"lt", "gte"}, {"gt", "lte"}, {"nullsafeeq", "nullsafeneq"}]


def overlap(
    origin: str, own: Arm, arms: list[Arm], lineage: Lineage
) -> tuple[frozenset[Column], bool]:
    """The outputs in which a second arm can give the same values of the same row again.

    Failing that, whether an arm with another label may do so through a model that hides it.
    """
    (arm, columns), spelling, unsure = own, lineage.fingerprint, False
    shown = [c for c, value in columns.items() if origin in lineage.origins(value)]
    for other, theirs in arms[:_MOST_ARMS_COMPARED] if shown else ():
        shared = [c for c in shown if origin in lineage.origins(theirs[c])]
        if other is arm or not shared or _are_disjoint(arm, other, spelling):
            continue
        if alike := frozenset(c for c in shared if spelling(columns[c]) == spelling(theirs[c])):
            return alike, False
        unsure |= any(_are_two_labels(columns[c], theirs[c], lineage) for c in columns)
    return frozenset(), unsure


def _are_two_labels(one: Column, other: Column, lineage: Lineage) -> bool:
    return not lineage.values(one, other) and lineage.fingerprint(one) != lineage.fingerprint(other)


def _are_disjoint(one: Relation, other: Relation, spelling: Spelling) -> bool:
    """Whether a condition of one arm contradicts a condition of the other."""
    pairs = product(last_conditions(one), last_conditions(other))
    return any(_denies(a, b, spelling) or _denies(b, a, spelling) for a, b in pairs)


def _denies(a: Scalar, b: Scalar, spelling: Spelling) -> bool:
    if not isinstance(a, Call):
        return False
    if a.name == "or":
        return all(_denies(part, b, spelling) or _denies(b, part, spelling) for part in a.args)
    if a.name == "not":
        return spelling(a.args[0]) == spelling(b)
    if not isinstance(b, Call) or not a.args or not b.args:
        return False
    if spelling(a.args[0]) != spelling(b.args[0]):
        return False
    if a.name == "isnull":
        return b.name in _TESTS
    if {a.name, b.name} in _OPPOSITES and spelling(a.args[1]) == spelling(b.args[1]):
        return True
    return a.name in _TESTS and b.name in _TESTS and not _some_value_meets(a, b)


def _some_value_meets(*tests: Call) -> bool:
    """Try each constant that they name, and a value in each gap around those."""
    constants = [[_value(arg) for arg in test.args[1:]] for test in tests]
    kinds = {type(value) for values in constants for value in values}
    if kinds not in ({str}, {Decimal}):
        return True
    order = sorted({value for values in constants for value in values if value is not None})
    return any(
        all(
            any(
                _TESTS[test.name](half / 2, order.index(value))
                for value in values
                if value is not None
            )
            for test, values in zip(tests, constants, strict=True)
        )
        for half in range(-1, 2 * len(order))
    )


def _value(constant: Scalar) -> str | Decimal | None:
    """A date is compared by its ISO spelling."""
    match constant:
        case Constant(str() | Decimal() as value) | Call("cast", (Constant(str() as value), _)):
            return value
    return None
