"""Plan one model: from its facts and declarations to its profile."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from smelt.analysis.derive import Analysis
from smelt.analysis.facts import Clock, Facts, Obstacle, Reach
from smelt.analysis.functions import family_of_type
from smelt.diagnostics import Diagnostic
from smelt.planning.bounds import (
    WHOLE_KEY,
    WHOLE_TABLE,
    bound_of,
    in_words,
    microseconds,
    new_rows_only,
    retention_of,
)
from smelt.planning.cells import ideal_cells, within_capabilities
from smelt.planning.inputs import Input, clock_of
from smelt.planning.pins import pinned
from smelt.planning.probes import find_probes
from smelt.planning.profile import Bound, Environment, Profile, Technique
from smelt.planning.refusals import find_refusals, no_identity
from smelt.project.models import Model
from smelt.project.names import short_name


def plan(
    model: Model, analysis: Analysis, inputs: Mapping[str, Input], environment: Environment
) -> Profile:
    """The model's declarations must already have been checked against its query."""
    grouping = analysis.grouping
    if grouping and model.settings.grain != "key":
        grouping = grouping._replace(syntax=None)
    profile = Profile(
        model,
        environment,
        _with_promised_matches(analysis.facts, inputs),
        inputs,
        key=_key(model, analysis),
        clock=_clock(model, analysis.facts),
        grouping=grouping,
        entities=analysis.entities,
        set_operation=analysis.set_operation,
        framed_offsets=analysis.framed_offsets,
    )
    if model.settings.refresh == "incremental":
        profile = _maintained(profile)
    return replace(profile, probes=find_probes(profile, analysis.lookups))


def _with_promised_matches(facts: Facts, inputs: Mapping[str, Input]) -> Facts:
    """An inner join keeps its rows where `referential_integrity` says that each has a match."""
    promises = {
        (name, frozenset(map(str.lower, read.referential_integrity)))
        for name, read in inputs.items()
        if read.referential_integrity
    }
    if not promises:
        return facts
    kept = (replace(m, kind="kept") if m.lookup in promises else m for m in facts.matches)
    return replace(facts, matches=frozenset(kept))


def _maintained(profile: Profile) -> Profile:
    settings = profile.model.settings
    # Rows that each stand for one input row are not grouped, whatever key they inherit.
    # Nor is a single row of totals.
    grouped = not profile.facts.additive and profile.key != ()
    is_history = profile.entities and not profile.grouping
    identified = settings.unique_key or is_history or (grouped and profile.key)
    if settings.grain == "key" and not identified:
        return replace(profile, refusals=(no_identity(profile, grouped=grouped),))
    profile = replace(profile, reach=_reach(profile))
    cells = tuple(within_capabilities(profile, pinned(profile, c)) for c in ideal_cells(profile))
    profile = replace(profile, cells=cells)
    bounds = {name: _bound(profile, read) for name, read in profile.inputs.items() if read.clock}
    retention = (retention_of(profile.inputs[name], bound) for name, bound in bounds.items())
    profile = replace(profile, bounds=bounds, retention=tuple(filter(None, retention)))
    return replace(profile, refusals=find_refusals(profile), warnings=tuple(_warnings(profile)))


def _key(model: Model, analysis: Analysis) -> tuple[str, ...] | None:
    facts = analysis.facts
    if declared := model.settings.unique_key:
        return tuple(column.name for name in declared if (column := facts.column(name)))
    if model.settings.grain == "key" and analysis.grouping and analysis.grouping.key:
        return analysis.grouping.key
    return facts.keys[0] if facts.keys else None


def _clock(model: Model, facts: Facts) -> Clock | None:
    series = model.settings.timeseries
    column = series and facts.column(series.partition_column)
    if not series or not column:
        return None
    return clock_of(series, column.name, integer_axis=family_of_type(column.type) == "integer")


def _reach(profile: Profile) -> dict[str, Reach]:
    """Empty unless a row stays in its partition for good, so that a run can work by ranges."""
    clock, settings = profile.clock, profile.model.settings
    if not clock:
        return {}
    derived = {reach.input: reach for reach in dict(profile.facts.reach).get(clock.column, ())}
    unknown = Obstacle("unbounded", f"smelt cannot follow {clock.column}")
    reaches = {name: derived.get(name, Reach(name, (), unknown)) for name in profile.inputs}
    if settings.grain == "key" and not _keyed_by_ranges(profile, reaches):
        return {}
    if (column := profile.facts.column(clock.column)) and column.padded:
        why = f"{column.name} can be NULL, and such rows belong to no partition"
        obstacle = Obstacle("unbounded", why, column.location)
        return {name: Reach(name, (), obstacle) for name in reaches}
    if settings.timeseries and settings.timeseries.assert_monotonic:
        # The order is vouched for, but not the distance, so only a whole read is right.
        for name, reach in reaches.items():
            if reach.obstacle and reach.obstacle.kind == "computed":
                reaches[name] = reach._replace(obstacle=replace(reach.obstacle, kind="unbounded"))
    return reaches


def _keyed_by_ranges(profile: Profile, reaches: Mapping[str, Reach]) -> bool:
    """Where windows make the rows, ranges serve if they are bounded, and else entities do."""
    if profile.entities and not profile.grouping:
        return not any(reaches[n].obstacle for n, read in profile.inputs.items() if read.clock)
    return profile.clock is not None and profile.clock.column in (profile.key or ())


def _bound(profile: Profile, read: Input) -> Bound:
    assert read.clock
    settings, reach = profile.model.settings, profile.reach.get(read.name)
    cells = [cell for cell in profile.cells if cell.trigger.input == read.name]
    folds = any(cell.technique is Technique.KEYED_FOLD for cell in cells)
    at = cells[0].location if cells else None
    if folds and (not reach or reach.obstacle):
        return new_rows_only(read)
    if reach is None or profile.clock is None:
        return Bound("unbounded", read.clock.column, why=WHOLE_KEY, location=at)
    if not reach.obstacle and any(cell.write_pin == "full_rebuild" for cell in cells):
        return Bound("unbounded", read.clock.column, why=WHOLE_TABLE, location=at)
    overrides = settings.safety_overrides if settings.grain == "partition" else None
    return bound_of(read, reach, profile.clock, overrides)


def _warnings(profile: Profile) -> Iterator[Diagnostic]:
    model, ceiling = profile.model, profile.model.settings.horizon_ceiling
    for name, bound in profile.bounds.items():
        if ceiling is not None and bound.width > microseconds(ceiling):
            limit = in_words(microseconds(ceiling))
            message = f"the model reads more of {short_name(name)} than its ceiling of {limit}"
            remedy = "narrow the read, or raise horizon_ceiling"
            at = model.locate("horizon_ceiling")
            yield Diagnostic("HorizonCeilingExceeded", message, at, remedy, "warning")
    for cell in profile.cells:
        if downgrade := cell.state_downgrade:
            message = f"{cell} runs as {cell.technique}, since {downgrade.reason}"
            yield Diagnostic("MaintenanceStateDowngraded", message, model.locate(), "", "warning")
    for kept in profile.retention:
        if kept.verdict == "unprovable":
            message = f"{short_name(kept.input)} drops old rows, and {kept.reason}"
            remedy = "bound the read, or accept that old output cannot be recomputed"
            read_at = profile.read_at(kept.input)
            yield Diagnostic("SourceRetentionDowngraded", message, read_at, remedy, "warning")
