"""What a source, seed or model shows to the models that read it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Literal, NamedTuple

from smelt.analysis.facts import Clock, Facts, Recurrence
from smelt.analysis.functions import family_of_type
from smelt.analysis.stored import declared_facts
from smelt.analysis.timeline import DAYS, SUNDAY_WEEKS, UNITS, Margin, Shift, Span
from smelt.diagnostics import Location
from smelt.planning.seed_keys import seed_keys
from smelt.project.seeds import Seed
from smelt.project.sources import KeyRecurrence, Mutation, Source
from smelt.project.timeseries import Timeseries


@dataclass(frozen=True, slots=True)
class Input:
    """A stored relation, and how it changes."""

    name: str
    kind: Literal["source", "seed", "model"]
    clock: Clock | None = None
    integer_axis: bool = False
    mutation: Mutation | None = None
    changes_anywhere: bool = False
    """A model whose every partition may be rewritten when one of its own inputs changes."""
    lateness: timedelta = timedelta(0)
    retention: timedelta | None = None
    unique_key: tuple[str, ...] = ()
    referential_integrity: tuple[str, ...] = ()
    key_recurrence: KeyRecurrence | None = None
    locate: Callable[..., Location] | None = field(default=None, compare=False, repr=False)

    @property
    def declared_mutable(self) -> bool:
        return self.mutation in ("mutable_snapshot", "change_feed")

    @property
    def edited_in_place(self) -> bool:
        """An old row can change at any time. A source is, unless it is declared append-only."""
        return self.changes_anywhere or (self.kind == "source" and self.mutation != "append_only")

    def where(self, *keys: str) -> Location | None:
        return self.locate(*keys) if self.locate else None

    def locate_lateness(self) -> Location | None:
        own_key = self.where("source_lateness")
        return own_key if own_key != self.where() else self.where("mutation_profile", "lateness")


class Published(NamedTuple):
    """If this is equal in two versions, nothing downstream can tell them apart."""

    facts: Facts
    inputs: tuple[Input, ...]
    """A stored relation itself, or all that a view reads."""


def publish_source(source: Source) -> Published:
    columns = [(column.name, column.type, column.nullable) for column in source.columns]
    clock, integer_axis, profile = None, False, source.mutation_profile
    if series := source.timeseries:
        types = {column.name: column.type for column in source.columns}
        integer_axis = family_of_type(types[series.partition_column]) == "integer"
        clock = clock_of(series, series.partition_column, integer_axis=integer_axis)
        if series.event_time_column != series.partition_column:
            clock = clock._replace(event_column=series.event_time_column)
    itself = Input(
        source.name,
        "source",
        clock,
        integer_axis,
        mutation=source.mutation,
        lateness=source.lateness,
        retention=source.retention,
        unique_key=source.unique_key,
        referential_integrity=source.referential_integrity,
        key_recurrence=profile.key_recurrence if profile else None,
        locate=source.locate,
    )
    keys = (source.unique_key,) if source.unique_key else ()
    facts = declared_facts(source.name, columns, keys, clock)
    if clock and not integer_axis and (recurrence := itself.key_recurrence):
        window = recurrence.window // timedelta(microseconds=1)
        margins = (Margin(window, source.locate("mutation_profile", "key_recurrence")),)
        span = Span(((Shift(-window, margins),),), ((Shift(window, margins),),))
        recurring = Recurrence(recurrence.key, clock.event_column or clock.column, span)
        facts = replace(facts, recurrences=(recurring,))
    return Published(facts, (itself,))


def publish_seed(seed: Seed) -> Published:
    columns = [(column.name, column.type, column.nullable) for column in seed.columns]
    facts = declared_facts(seed.name, columns, seed_keys(seed), None)
    return Published(facts, (Input(seed.name, "seed", locate=seed.locate),))


def clock_of(series: Timeseries, column: str, *, integer_axis: bool) -> Clock:
    if integer_axis:
        return Clock(column, DAYS)
    sundays = series.granularity == "week" and series.week_start == "sunday"
    return Clock(column, SUNDAY_WEEKS if sundays else UNITS[series.granularity])
