"""The relational tree that every property folds over.

An operator passes on all the columns below it and may define more; a query's select list is only
a choice among them. Operators that make new rows define a hidden `row` column that identifies them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from sqlglot import exp

from smelt.analysis.facts import Facts
from smelt.analysis.functions import OFFSETS
from smelt.analysis.scalars import Column, Scalar, reads_of
from smelt.diagnostics import Location


class Operator:
    @property
    def inputs(self) -> tuple["Relation", ...]:
        return ()

    @property
    def defines(self) -> tuple[Column, ...]:
        return ()

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        """What it evaluates."""
        return tuple(c.formula for c in self.defines if c.formula is not None)

    @cached_property
    def columns(self) -> frozenset[Column]:
        """Every column defined here or below."""
        return frozenset(self.defines).union(*(child.columns for child in self.inputs))

    @cached_property
    def outer(self) -> frozenset[Column]:
        """The columns that it reads from an enclosing query."""
        return reads_of(*self.scalars).union(*(c.outer for c in self.inputs)) - self.columns


@dataclass(eq=False)
class Unary(Operator):
    input: "Relation"

    @property
    def inputs(self) -> tuple["Relation", ...]:
        return (self.input,)


@dataclass(eq=False)
class Scan(Operator):
    name: str
    facts: Facts
    by_name: dict[str, Column]
    location: Location
    row: Column = field(default_factory=Column)

    @property
    def defines(self) -> tuple[Column, ...]:
        return (*self.by_name.values(), self.row)


@dataclass(eq=False)
class Opaque(Operator):
    """Rows of which nothing is known beyond `unique`: VALUES, UNNEST, a recursive CTE."""

    name: str
    outputs: tuple[Column, ...]
    location: Location
    unique: tuple[Column, ...] = ()
    """Each is never NULL and never repeats."""
    single: bool = False
    below: tuple["Relation", ...] = ()
    row: Column = field(default_factory=Column)

    @property
    def inputs(self) -> tuple["Relation", ...]:
        return self.below

    @property
    def defines(self) -> tuple[Column, ...]:
        return (*self.outputs, self.row)


@dataclass(eq=False)
class Filter(Unary):
    conditions: tuple[Scalar, ...]
    location: Location

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        return self.conditions


@dataclass(eq=False)
class Project(Unary):
    computed: tuple[Column, ...]

    @property
    def defines(self) -> tuple[Column, ...]:
        return self.computed


JoinKind: TypeAlias = Literal["inner", "left", "full", "semi", "anti", "value"]


@dataclass(eq=False)
class Join(Operator):
    """The right side may read the left's columns. A `value` join is a subquery in an expression."""

    kind: JoinKind
    left: "Relation"
    right: "Relation"
    conditions: tuple[Scalar, ...]
    location: Location
    nearest: bool = False
    """ASOF: only the closest match counts."""
    swapped: bool = False
    """Written as a RIGHT JOIN."""
    computed: tuple[Column, ...] = ()
    """A subquery's value, or for a full join each pair of equated columns coalesced."""
    written: exp.Join | None = None

    @property
    def inputs(self) -> tuple["Relation", ...]:
        return (self.left, self.right)

    @property
    def defines(self) -> tuple[Column, ...]:
        return self.computed

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        return self.conditions + super().scalars

    @property
    def shows_right(self) -> bool:
        return self.kind in ("inner", "left", "full")


class Aggregation(NamedTuple):
    column: Column
    function: str
    args: tuple[Scalar, ...]
    distinct: bool = False
    filtered: bool = False
    order: tuple[Scalar, ...] = ()


class GroupedSelect(NamedTuple):
    """A SELECT with a GROUP BY, as written."""

    node: exp.Select
    items: tuple[Scalar, ...]
    calls: tuple[tuple[exp.Expr, Column], ...]
    """Each aggregate call, and the column that holds its value."""


@dataclass(eq=False)
class Aggregate(Unary):
    """GROUP BY, and DISTINCT as a grouping by every column."""

    groups: tuple[Column, ...]
    location: Location
    aggregations: tuple[Aggregation, ...] = ()
    sets: tuple[frozenset[Column], ...] = ()
    """The grouping sets, when there are several."""
    written: GroupedSelect | None = None
    row: Column = field(default_factory=Column)

    @property
    def defines(self) -> tuple[Column, ...]:
        return (*(aggregation.column for aggregation in self.aggregations), self.row)

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        return self.groups + super().scalars

    @property
    def plain(self) -> bool:
        """Each output row stands for at least one input row, whose group columns it shares."""
        return bool(self.groups) and not self.sets


class SortKey(NamedTuple):
    column: Column
    descending: bool = False
    nulls_first: bool = False


class FrameEdge(NamedTuple):
    side: Literal["preceding", "current", "following"]
    offset: Scalar | None
    """None when unbounded, and for the current row."""
    location: Location


class Frame(NamedTuple):
    kind: Literal["range", "rows", "groups"]
    start: FrameEdge
    end: FrameEdge


class WindowCall(NamedTuple):
    call: Aggregation
    partition: tuple[Column, ...]
    order: tuple[SortKey, ...]
    frame: Frame | None
    location: Location

    @property
    def position(self) -> frozenset[Column]:
        """Rows that agree on these are tied."""
        return frozenset((*self.partition, *(key.column for key in self.order)))

    @property
    def counts_rows(self) -> bool:
        """Its frame can hold one of two tied rows without the other."""
        if not self.frame or self.frame.kind != "rows":
            return False
        return any(e.side == "current" or e.offset for e in (self.frame.start, self.frame.end))

    @property
    def is_framed_offset(self) -> bool:
        """LAG or LEAD within a RANGE frame that has both ends. Engines ignore such a frame."""
        if self.call.function not in OFFSETS or not self.frame or self.frame.kind != "range":
            return False
        edges = (self.frame.start, self.frame.end)
        return all(edge.side == "current" or edge.offset is not None for edge in edges)


@dataclass(eq=False)
class Window(Unary):
    calls: tuple[WindowCall, ...]

    @property
    def defines(self) -> tuple[Column, ...]:
        return tuple(window.call.column for window in self.calls)


@dataclass(eq=False)
class UnionAll(Operator):
    arms: tuple["Relation", ...]
    arm_outputs: tuple[tuple[Column, ...], ...]
    outputs: tuple[Column, ...]
    location: Location
    row: Column = field(default_factory=Column)
    arm: Column = field(default_factory=Column)
    """Hidden: which arm a row came from."""

    @property
    def inputs(self) -> tuple["Relation", ...]:
        return self.arms

    @property
    def defines(self) -> tuple[Column, ...]:
        return (*self.outputs, self.row, self.arm)

    def each_arm(self) -> Iterator[tuple["Relation", dict[Column, Column]]]:
        """Each arm, with its column for each output."""
        for arm, columns in zip(self.arms, self.arm_outputs, strict=True):
            yield arm, dict(zip(self.outputs, columns, strict=True))


@dataclass(eq=False)
class Limit(Unary):
    order: tuple[SortKey, ...]
    single: bool
    spelling: str
    """The clauses as written, for telling one limit from another."""
    location: Location

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        return tuple(key.column for key in self.order)


Relation: TypeAlias = (
    Scan | Opaque | Filter | Project | Join | Aggregate | Window | UnionAll | Limit
)


class Output(NamedTuple):
    name: str
    column: Column
    location: Location


class Lowered(NamedTuple):
    """A query: its tree, and the columns that it selects."""

    relation: Relation
    outputs: tuple[Output, ...]


def walk(relation: Relation) -> Iterator[Relation]:
    """Every operator, parents first and left to right."""
    pending = [relation]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.inputs)


def bottom_up(relation: Relation) -> list[Relation]:
    """Every operator after its inputs, and a join's left side before the right that may read it."""
    order, pending = [], [relation]
    while pending:
        order.append(node := pending.pop())
        pending += node.inputs
    return order[::-1]


def last_conditions(relation: Relation) -> Iterator[Scalar]:
    """What each row has passed since the last join, grouping, window or limit."""
    while isinstance(relation, Filter | Project):
        yield from relation.conditions if isinstance(relation, Filter) else ()
        relation = relation.input
