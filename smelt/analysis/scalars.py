"""Scalar expressions, with names resolved and spellings made equal.

Aggregates, window functions and subqueries are lifted into operators, so a scalar is only ever a
column, a constant or a call, and two scalars that compare equal mean the same.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from smelt.diagnostics import Location

T = TypeVar("T")
Family: TypeAlias = Literal[
    "boolean", "integer", "decimal", "float", "date", "timestamp", "interval", "text",
    "collated",  # Text that can equal other text, such as under NOCASE.
    "uuid", "struct", "other",
]  # fmt: skip


class Duration(NamedTuple):
    months: int
    microseconds: int


class Column:
    """One column of one operator. Columns are equal only to themselves."""

    __slots__ = ("family", "formula", "location", "midnight", "name")

    def __init__(
        self,
        name: str = "",
        family: Family | None = None,
        formula: "Scalar | None" = None,
        location: Location | None = None,
        *,
        midnight: bool = False,
    ) -> None:
        self.name = name
        self.family = family
        self.formula = formula
        """How its operator computes it. Columns of inputs have none."""
        self.location = location
        self.midnight = midnight
        """Its input has only the starts of days in it."""

    @property
    def reads(self) -> frozenset["Column"]:
        """Not stored, since a cycle would leave each column for the garbage collector."""
        return frozenset((self,))

    def __repr__(self) -> str:
        return f"<{self.name}>"


class Constant(NamedTuple):
    value: str | Decimal | bool | Duration | None
    family: Family | None

    @property
    def reads(self) -> frozenset[Column]:
        return _NOTHING


@dataclass(slots=True, unsafe_hash=True)
class Call:
    name: str
    args: tuple["Scalar", ...]
    family: Family | None = field(default=None, compare=False)
    location: Location | None = field(default=None, compare=False)
    reads: frozenset[Column] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        self.reads = reads_of(*self.args)


Scalar: TypeAlias = Column | Constant | Call

_NOTHING: frozenset[Column] = frozenset()
NULL = Constant(None, None)
TRUE = Constant(True, "boolean")
ONE = Constant(Decimal(1), "integer")


def reads_of(*scalars: Scalar) -> frozenset[Column]:
    return scalars[0].reads if len(scalars) == 1 else union([one.reads for one in scalars])


def union(sets: list[frozenset[T]]) -> frozenset[T]:
    """Most unions are of one set or none, and then make no new one."""
    if len(sets) == 1:
        return sets[0]
    nothing: frozenset[Any] = _NOTHING
    return nothing.union(*sets) or nothing


def is_null(value: Scalar) -> bool:
    """A bare NULL, which takes the type of whatever it meets."""
    while isinstance(value, Column) and value.formula is not None:
        value = value.formula
    return value == NULL


def calls_in(scalar: Scalar) -> Iterator[Call]:
    pending = [scalar]
    while pending:
        if isinstance(call := pending.pop(), Call):
            yield call
            pending += call.args


def conjuncts(predicate: Scalar) -> tuple[Scalar, ...]:
    if isinstance(predicate, Call) and predicate.name == "and":
        return tuple(part for arg in predicate.args for part in conjuncts(arg))
    return (predicate,)


def substitute(scalar: Scalar, columns: Mapping[Scalar, Column]) -> Scalar:
    """Replace each largest part that one of these columns already holds."""
    if isinstance(scalar, Constant):
        return scalar
    if scalar in columns or isinstance(scalar, Column):
        return columns.get(scalar, scalar)
    args = tuple(substitute(arg, columns) for arg in scalar.args)
    return Call(scalar.name, args, scalar.family, scalar.location)
