"""What a model shows to its readers."""

from dataclasses import replace

from smelt.analysis.facts import Clock, Determination, Facts
from smelt.analysis.stored import as_stored
from smelt.analysis.timeline import DAYS
from smelt.planning.inputs import Input, Published
from smelt.planning.profile import BACKFILL, Profile, holds


def publish_model(profile: Profile) -> Published:
    facts = trusted_facts(profile)
    if profile.model.settings.materialization in ("view", "ephemeral"):
        return Published(facts, tuple(profile.inputs.values()))
    clock = profile.clock or _inherited_clock(profile)
    if clock:
        clock = clock._replace(event_column=_event_column(profile, clock))
    itself = Input(
        profile.name,
        "model",
        clock,
        integer_axis=clock is not None and holds(facts, clock.column, "integer"),
        changes_anywhere=_changes_anywhere(profile, clock),
        locate=profile.model.locate,
    )
    return Published(as_stored(profile.name, facts, clock), (itself,))


def trusted_facts(profile: Profile) -> Facts:
    """The proven facts, with the declared ones that a run probes."""
    facts = profile.facts
    for probe in profile.probes:
        if probe.code == "DeclaredUniqueKeyViolated" and probe.fact == "unique_key:":
            wider = [key for key in facts.keys if not set(probe.columns) <= set(key)]
            facts = replace(facts, keys=(probe.columns, *wider))
        elif probe.code == "DeclaredFunctionalDependencyViolated":
            declared = Determination(probe.columns[:-1], probe.columns[-1:])
            if all(facts.column(name) for name in probe.columns):
                facts = replace(facts, determinations=(*facts.determinations, declared))
    return facts


def _inherited_clock(profile: Profile) -> Clock | None:
    """The coarsest column that follows an input's clock row by row."""
    candidates = []
    for name, reaches in profile.facts.reach:
        for reach in reaches:
            clock = profile.inputs[reach.input].clock
            if clock and reach.spans and not any(span.drifts for _, span in reach.spans):
                followed = {column for column, _ in reach.spans}
                if followed <= {clock.column, clock.event_column}:
                    candidates.append((holds(profile.facts, name, "timestamp"), name))
    return Clock(min(candidates, key=lambda c: c[0])[1], DAYS) if candidates else None


def _event_column(profile: Profile, clock: Clock) -> str | None:
    """A finer time that lies in the partition if the inputs' event times lie in theirs."""
    series = profile.model.settings.timeseries
    declared = series and profile.facts.column(series.event_time_column)
    if declared and declared.name != clock.column:
        return declared.name
    linked = (
        link.target
        for link in profile.facts.time_links
        if link.source == clock.column and link.span.closed and link.span.drifts
    )
    return next((name for name in linked if holds(profile.facts, name, "timestamp")), None)


def _changes_anywhere(profile: Profile, clock: Clock | None) -> bool:
    if profile.cells:
        moves_rows = bool(profile.clock) and not profile.reach
        return moves_rows or any(c.not_local for c in profile.cells if c.trigger != BACKFILL)
    # A table is rebuilt whole, yet its rows differ only where its inputs' changes reach.
    reaches = dict(profile.facts.reach).get(clock.column) if clock else None
    return reaches is None or any(
        reach.obstacle or not (read := profile.inputs[reach.input]).clock or read.changes_anywhere
        for reach in reaches
    )
