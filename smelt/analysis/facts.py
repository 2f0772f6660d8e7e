"""What is known of a relation: all that a model's readers need, and all that they may use.

Equal facts mean that readers need no second look, so positions, digests and direct lineage
stay outside equality.
"""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from smelt.analysis.predicates import Clause
from smelt.analysis.scalars import Constant
from smelt.analysis.timeline import Span, Unit
from smelt.diagnostics import Location

UNKNOWN_TYPE = "UNKNOWN"


class Level(IntEnum):
    """Whether the same input can give another value: never, in another run, or in any row."""

    CLEAN = 0
    RUN = 1
    ROW = 2

    def __str__(self) -> str:
        return self.name.title()


@dataclass(frozen=True, slots=True)
class Volatility:
    level: Level = Level.CLEAN
    called: Level = Level.CLEAN
    """The part due to functions that a query over this relation calls afresh."""
    unknown_function: bool = False
    why: str = ""
    location: Location | None = field(default=None, compare=False)

    def __or__(self, other: "Volatility") -> "Volatility":
        if other is CLEAN or self is CLEAN:
            return self if other is CLEAN else other
        worse = max(self, other, key=lambda one: (one.level, one.called, one.why))
        unknown = self.unknown_function or other.unknown_function
        return replace(worse, called=max(self.called, other.called), unknown_function=unknown)


CLEAN = Volatility()


Screens: TypeAlias = tuple[frozenset[Clause], ...]
"""Each row has met all the clauses of one of these. A UNION has one for each arm."""


class Matching(NamedTuple):
    """What a join asks of the rows that it brings in."""

    asked: frozenset[Clause]
    picking: frozenset[Clause]
    """Those of them that choose among a row's matches, as against plain filters."""


@dataclass(frozen=True, slots=True)
class Multiplier:
    """A join, UNNEST, grouping or UNION ALL that can turn one row into several."""

    kind: Literal["join", "unnest", "grouping", "union"]
    name: str
    model: str
    matched: tuple[str, ...] = ()
    key: tuple[str, ...] = ()
    """Of what is joined. For a UNION ALL, the global names of the labels that part the copies."""
    matching: Matching | None = None
    location: Location | None = field(default=None, compare=False)


class Grain(NamedTuple):
    """The values, by global name, on which no two of an input's rows agree any more."""

    columns: frozenset[str]
    deduplications: int = 0
    """How many a DISTINCT, a UNION or the like took. None, for a declared key or a total."""


class Occurrence(NamedTuple):
    """How the rows of a source or seed reach a relation, along `paths` routes that behave alike."""

    origin: str
    feeds: frozenset[str]
    """The columns that are computed from it. In a tally, its own name if it is what is summed."""
    grain: Grain | None = None
    multipliers: tuple[Multiplier, ...] = ()
    """None if each row arrives at most once."""
    looked_up: bool = False
    """It repeats for the rows of another input, which arrive once and so give the grain."""
    shared: frozenset[str] = frozenset()
    """The columns in which the copies of one row agree."""
    paths: int = 1


@dataclass(frozen=True, slots=True)
class Match:
    """What becomes of a row of `rows` that meets no row of `other`. Both are sources or seeds."""

    rows: frozenset[str]
    other: frozenset[str]
    kind: Literal["kept", "join", "filter", "not in"]
    """It stays, or else what drops it. NOT IN drops it on meeting a NULL."""
    on: frozenset[str]
    model: str = field(compare=False)
    lookup: tuple[str, frozenset[str]] | None = field(default=None, compare=False)
    """The stored input and the columns that an inner join matches on, if that is all it asks."""
    location: Location | None = field(default=None, compare=False)


class Tally(NamedTuple):
    """The rows counted by the duplicate-sensitive aggregates behind a value."""

    counted: tuple[Occurrence, ...] = ()
    inflated: tuple[Occurrence, ...] = ()
    """Those of a first input that a SUM or AVG of that input alone meets more than once."""


@dataclass(slots=True, unsafe_hash=True)
class ColumnFacts:
    """Never changed. It is not frozen only because that makes each several times as dear."""

    name: str
    type: str
    nullable: bool = True
    padded: bool = False
    """It can be NULL through an outer join or a rollup, whatever the input holds."""
    constant: Constant | None = None
    collated: bool = False
    """It is text that compares under a collation."""
    rank: bool = False
    """It counts up from 1."""
    midnight: bool = False
    """It is always the start of a day."""
    volatility: Volatility = CLEAN
    origins: frozenset[str] = frozenset()
    """The sources and seeds whose values it is computed from."""
    global_name: str = ""
    """Where it is declared or computed, as `model.column`. Copies keep it."""
    depends_on: frozenset[str] = frozenset()
    """The stored inputs whose changes can alter it in a row that stays."""
    tally: Tally = field(default=Tally())
    lineage: frozenset[tuple[str, str]] = field(default=frozenset(), compare=False)
    """The columns of direct inputs that it is computed from."""
    copied: bool = field(default=False, compare=False)
    """It is an input's column, passed on as it is."""
    fingerprint: str = field(default="", compare=False)
    location: Location | None = field(default=None, compare=False)


class Determination(NamedTuple):
    """Rows that agree on `given` agree on `follows`."""

    given: tuple[str, ...]
    follows: tuple[str, ...]


class Clock(NamedTuple):
    column: str
    unit: Unit
    event_column: str | None = None
    """A finer time that usually, but not surely, lies within the row's partition."""


class TimeLink(NamedTuple):
    """In every row, `target` lies within this span of `source`."""

    source: str
    target: str
    span: Span


class Recurrence(NamedTuple):
    """Rows that agree on `key` have times in `column` that lie within this span of each other."""

    key: tuple[str, ...]
    column: str
    span: Span


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Why a range of output rows does not bound the input rows behind it."""

    kind: Literal["unbounded", "row_offset", "computed", "limit"]
    why: str
    location: Location | None = field(default=None, compare=False)


class Reach(NamedTuple):
    """The rows of a stored input that a range of output depends on: those in any of the spans."""

    input: str
    spans: tuple[tuple[str, Span], ...]
    """By the input's column. None at all means every row."""
    obstacle: Obstacle | None = None
    """Present unless every span is closed."""


class Recipe(NamedTuple):
    digest: str
    reads: frozenset[tuple[str, str]]
    """Stored inputs and their columns in lower case. No name stands for which rows there are."""


class Definition(NamedTuple):
    """What a query computes, through any views."""

    rows: frozenset[Recipe]
    columns: tuple[Recipe, ...]
    uses: tuple[tuple[str, int], ...]
    """For each input, how many numbers the uses of it have taken."""
    order: Recipe | None = None
    """What may decide the order of its rows, if an ORDER BY does."""


@dataclass(frozen=True)
class Facts:
    columns: tuple[ColumnFacts, ...]
    keys: tuple[tuple[str, ...], ...] = ()
    """Minimal sets of columns that identify a row, counting NULLs as equal. Best first."""
    lax_keys: tuple[tuple[str, ...], ...] = ()
    """Sets that are unique only where none of their columns is NULL."""
    determinations: tuple[Determination, ...] = ()
    occurrences: tuple[Occurrence, ...] = ()
    """The first FROM input's come first."""
    drivers: frozenset[str] = frozenset()
    """The sources and seeds that its rows come from, as against those that it looks up."""
    matches: frozenset[Match] = frozenset()
    screens: Screens = (frozenset(),)
    filter_tally: Tally = field(default=Tally())
    """Of the aggregates that decide which rows exist."""
    row_volatility: Volatility = CLEAN
    clock: Clock | None = None
    time_links: tuple[TimeLink, ...] = ()
    recurrences: tuple[Recurrence, ...] = ()
    stored: bool = False
    inputs: frozenset[str] = frozenset()
    """The stored relations that a query over this one reads, through any views."""
    deciding: frozenset[str] = frozenset()
    """The inputs whose changes can add or remove rows."""
    additive: frozenset[str] = frozenset()
    """The inputs in which each row yields its own output rows, whatever the input's others."""
    reach: tuple[tuple[str, tuple[Reach, ...]], ...] = ()
    """For each time column, what a range of it needs of each input."""
    read_at: tuple[tuple[str, Location], ...] = field(default=(), compare=False)
    """Where each input is first named."""
    definition: Definition | None = field(default=None, compare=False)
    """Derived only on request."""

    @cached_property
    def _by_name(self) -> dict[str, ColumnFacts]:
        return {column.name.lower(): column for column in self.columns}

    @property
    def repeatable(self) -> bool:
        """Whether a query that reads this twice sees the same rows."""
        volatilities = (self.row_volatility, *(column.volatility for column in self.columns))
        return all(volatility.called < Level.ROW for volatility in volatilities)

    def column(self, name: str) -> ColumnFacts | None:
        return self._by_name.get(name.lower())

    def closure(self, given: tuple[str, ...]) -> set[str]:
        """The columns that these determine."""
        known, size = set(given), -1
        while size < len(known):
            size = len(known)
            for rule in self.determinations:
                if known.issuperset(rule.given):
                    known.update(rule.follows)
        if any(known.issuperset(key) for key in self.keys):
            known.update(column.name for column in self.columns)
        return known

    def is_key(self, columns: tuple[str, ...]) -> bool:
        known = self.closure(columns)
        return any(known.issuperset(key) for key in self.keys)
