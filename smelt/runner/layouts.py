"""What a survey must record of an input, for a model to tell how it has changed."""

from collections.abc import Iterable

from smelt.analysis.facts import Clock, ColumnFacts, Facts
from smelt.analysis.functions import family_of_type
from smelt.analysis.timeline import Drift
from smelt.planning.inputs import Input
from smelt.planning.profile import Profile
from smelt.statements.compiler import Compiler
from smelt.statements.surveys import Layout


def layout_of(
    compiler: Compiler, profile: Profile, read: Input, fractions: Iterable[str], *, probing: bool
) -> Layout:
    """A count shows what an append-only source gained, so only its probe needs a hash."""
    facts, append_only = compiler.facts(read.name), read.mutation == "append_only"
    hashed = feed_identity(compiler, read) or tuple(column.name for column in facts.columns)
    hashed = () if append_only and not probing else hashed
    if not read.clock or not profile.cells:
        return Layout(hashed)
    reach = profile.reach.get(read.name)
    names = {column for column, _ in reach.spans} if reach else set()
    steps = (step for r in profile.reach.values() for _, span in r.spans for step in span.steps)
    if read.clock.event_column and Drift(read.name) in steps:
        names.add(read.clock.event_column)
    tracked = (facts.column(name) for name in sorted(names - {read.clock.column}))
    return Layout(
        hashed,
        facts.column(read.clock.column),
        read.clock.unit,
        tuple(filter(None, tracked)),
        _rising(facts, read.clock, fractions) if append_only and probing else (),
    )


def follows_writes(compiler: Compiler, profile: Profile, read: Input, layout: Layout) -> bool:
    """Whether the ranges that an upstream model wrote are enough to go on, with no survey."""
    if read.kind != "model":
        return False
    by_ranges = compiler.profile(read.name).reach and profile.reach and not profile.folds
    simple = layout.partition and not layout.partition.nullable and not layout.tracked
    return not profile.cells or bool(by_ranges and simple)


def feed_identity(compiler: Compiler, read: Input) -> tuple[str, ...]:
    """The columns that name each entry of a change feed."""
    if read.mutation != "change_feed":
        return ()
    declared = compiler.workspace.project.source(read.name).mutation_profile
    return declared.delta_identity if declared else ()


def _rising(facts: Facts, clock: Clock, fractions: Iterable[str]) -> tuple[ColumnFacts, ...]:
    """The first integer, and the event time. A wrong guess only finds less."""
    unfit = [facts.column(name) for name in (clock.column, *fractions)]
    ids = [c for c in facts.columns if family_of_type(c.type) == "integer" and c not in unfit]
    time = facts.column(clock.event_column or clock.column)
    return (*ids[:1], *([time] if time and family_of_type(time.type) == "timestamp" else []))
