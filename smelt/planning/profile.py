"""A model's profile: what it guarantees and how it is kept current.

`explain` prints this value, the diff compares two of them, and the runner executes it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from smelt.analysis.entities import Entities
from smelt.analysis.facts import Clock, ColumnFacts, Facts, Level, Reach, Volatility
from smelt.analysis.functions import family_of_type
from smelt.analysis.grouping import Grouping
from smelt.analysis.lookups import Lookup
from smelt.diagnostics import Diagnostic, Location
from smelt.planning.capabilities import ENGINES, Capabilities
from smelt.planning.inputs import Input
from smelt.project.models import Model
from smelt.project.names import short_name


class Technique(StrEnum):
    """Cheapest first."""

    KEYED_FOLD = "KeyedFold"
    COLUMN_SCOPED_MERGE = "ColumnScopedMerge"
    IN_PLACE_UPDATE = "InPlaceUpdate"
    PER_GROUP_RECOMPUTE = "PerGroupRecompute"
    DELETE_INSERT = "DeleteInsert"

    @property
    def cost(self) -> int:
        return list(Technique).index(self)

    @property
    def corner(self) -> str:
        """What it reads and how it writes."""
        if self in (Technique.KEYED_FOLD, Technique.IN_PLACE_UPDATE):
            return "FoldDelta"
        return "RecomputeRegion" if self is Technique.DELETE_INSERT else "ColumnMerge"


class Trigger(NamedTuple):
    kind: Literal["NewData", "UpstreamMutation", "Backfill", "ColumnAdded"]
    input: str = ""
    columns: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        """The input, as reports name it."""
        return short_name(self.input)

    def __str__(self) -> str:
        if self.columns:
            return f"{self.kind} {{ columns: [{quoted_list(self.columns)}] }}"
        return f'{self.kind} {{ source: "{self.source}" }}' if self.input else self.kind


BACKFILL = Trigger("Backfill")


class StateDowngrade(NamedTuple):
    original: Technique
    missing: str
    reason: str


@dataclass(frozen=True, slots=True)
class Cell:
    """When this happens, these columns are brought up to date in this way."""

    trigger: Trigger
    columns: tuple[str, ...]
    """None at all stands for the whole row."""
    technique: Technique
    not_local: str = ""
    """Why a change can reach, or needs, any partition. Empty for a partition-local cell."""
    why: str = ""
    """Why a cheaper technique is out."""
    state_downgrade: StateDowngrade | None = None
    suppressed: bool = False
    """Rows whose values would not change are not written."""
    variant_reason: str = ""
    write_pin: str | None = None
    location: Location | None = field(default=None, compare=False)

    @property
    def group(self) -> str:
        return "{" + (", ".join(self.columns) or "*") + "}"

    @property
    def catches_up(self) -> bool:
        """Whether its columns have processed no history yet."""
        return self.trigger.kind == "ColumnAdded"

    @property
    def write_variant(self) -> str:
        """Empty unless the cell merges."""
        return self.variant_reason and ("suppressed" if self.suppressed else "unconditional")

    def __str__(self) -> str:
        return f"{self.group}@{self.trigger}"


@dataclass(frozen=True, slots=True)
class Bound:
    """How far around a run's window a clocked input is read, in microseconds."""

    kind: Literal["bounded", "unbounded", "not_derivable"]
    partition_column: str
    before: int = 0
    """The input's lateness included."""
    after: int = 0
    lateness: int = 0
    why: str = ""
    location: Location | None = field(default=None, compare=False)

    @property
    def width(self) -> float:
        return self.before + self.after if self.kind == "bounded" else float("inf")


@dataclass(frozen=True, slots=True)
class Refusal:
    name: str
    code: str
    fields: tuple[tuple[str, str | int], ...]
    message: str
    remedy: str
    input: str = ""
    stops_run: bool = True
    """Otherwise a caveat: the run is right, but costs more than it might."""
    location: Location | None = field(default=None, compare=False)

    def __str__(self) -> str:
        fields = (f"{k}: {v if isinstance(v, int) else quoted_list([v])}" for k, v in self.fields)
        return f"{self.name} {{ {', '.join(fields)} }}"

    @property
    def diagnostic(self) -> Diagnostic:
        severity: Literal["error", "warning"] = "error" if self.stops_run else "warning"
        return Diagnostic(self.code, self.message, self.location, self.remedy, severity)


class Retention(NamedTuple):
    input: str
    verdict: Literal["within", "exceeds", "unprovable"]
    retained_secs: int
    required_secs: int | None = None
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Probe:
    """A query that tests a declared fact before a run relies on it."""

    fact: str
    code: str
    input: str = ""
    """The source that the fact is about. Empty for a fact about the model's own rows."""
    columns: tuple[str, ...] = ()
    lookup: Lookup | None = field(default=None, compare=False)
    location: Location | None = field(default=None, compare=False)


class Environment(NamedTuple):
    """What a plan needs to know of the project and of its target."""

    target: str = "dev"
    schema: str = "main"
    no_ledger: str = ""
    """Why the ledger cannot commit together with the data. Empty if it can."""
    cadence: str = "per_run"
    engine: str = "duckdb"

    @property
    def capabilities(self) -> Capabilities:
        return ENGINES[self.engine]


@dataclass(frozen=True)
class Profile:
    model: Model
    environment: Environment
    facts: Facts
    """What the query itself proves, before any declared key is trusted."""
    inputs: Mapping[str, Input]
    """The stored relations that it reads, through any views."""
    key: tuple[str, ...] | None
    """What identifies a row: the declared key, else the best proven one."""
    clock: Clock | None = None
    reach: Mapping[str, Reach] = field(default_factory=dict)
    """What a range of `clock` needs of each input, where a run works by ranges."""
    bounds: Mapping[str, Bound] = field(default_factory=dict)
    cells: tuple[Cell, ...] = ()
    refusals: tuple[Refusal, ...] = ()
    retention: tuple[Retention, ...] = ()
    probes: tuple[Probe, ...] = ()
    grouping: Grouping | None = field(default=None, compare=False)
    entities: Entities | None = None
    set_operation: Location | None = field(default=None, compare=False)
    framed_offsets: bool = False
    warnings: tuple[Diagnostic, ...] = ()

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def identity(self) -> str:
        return "WholeRow" if self.key is None else f"Key([{quoted_list(self.key)}])"

    @property
    def reads_itself(self) -> bool:
        return self.name in self.inputs

    @property
    def folds(self) -> bool:
        return any(cell.technique is Technique.KEYED_FOLD for cell in self.cells)

    @property
    def holds_syntax(self) -> bool:
        """Whether a run needs parts of its query's tree."""
        grouped = self.grouping is not None and self.grouping.syntax is not None
        return grouped or any(probe.lookup for probe in self.probes)

    @property
    def integer_axis(self) -> bool:
        return self.clock is not None and holds(self.facts, self.clock.column, "integer")

    @property
    def fans_out(self) -> bool:
        """Whether a join can repeat rows of the first input, in the output or in an aggregate."""
        facts = self.facts
        routes = [*facts.occurrences[:1], *(one for c in facts.columns for one in c.tally.inflated)]
        return any(cause.kind == "join" for one in routes for cause in one.multipliers)

    def volatility(self, column: ColumnFacts) -> Volatility:
        """Where the rows themselves can vary, so can every column."""
        return column.volatility | self.facts.row_volatility

    def is_plausible(self, column: ColumnFacts) -> bool:
        settings = self.model.settings.columns.items()
        return any(n.lower() == column.name.lower() and c.contract != "exact" for n, c in settings)

    def is_comparable(self, column: ColumnFacts) -> bool:
        """Whether a fresh value that differs from the stored one shows that an input changed."""
        volatility = self.volatility(column)
        settled = volatility.level is Level.CLEAN and not volatility.unknown_function
        return settled and not self.is_plausible(column)

    def comparability(self, column: ColumnFacts) -> str:
        return "Comparable" if self.is_comparable(column) else "Incomparable"

    def read_at(self, input_name: str) -> Location | None:
        return next((at for name, at in self.facts.read_at if name == input_name), None)


def holds(facts: Facts, name: str, family: str) -> bool:
    """Whether a column's type is of this family."""
    column = facts.column(name)
    return column is not None and family_of_type(column.type) == family


def quoted_list(names: Iterable[str]) -> str:
    return ", ".join('"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"' for name in names)
