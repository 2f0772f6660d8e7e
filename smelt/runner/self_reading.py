"""A model that reads its own earlier partitions is written one partition at a time, in order."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from smelt.analysis.query import quoted
from smelt.diagnostics import Diagnostic, SmeltError
from smelt.planning.evolution import signature_of
from smelt.planning.profile import Technique
from smelt.runner import guards
from smelt.runner.model_run import ModelRun
from smelt.runner.records import Entry, new_table_id
from smelt.runner.work import Action, Work
from smelt.statements.ranges import EVERYTHING, NOTHING, Ranges
from smelt.statements.regions import WHOLE, Region
from smelt.statements.surveys import extremes_query

_MOST_PARTITIONS = 100_000


def maintain_in_order(run: ModelRun) -> None:
    """All in one transaction, since each partition rests on those before it."""
    profile, request = run.profile, run.request
    entry = None if request.full_refresh else run.entry
    afresh = entry is None or run.evolution(entry).action != "keep"
    opening = [*run.clearing("table", entry), run.techniques.create_empty()] if afresh else []
    if entry is None or afresh:
        entry = Entry(new_table_id(), run.text, signature_of(profile))
        request = replace(request, window=None) if run.stored else request
    changes = run.changes(entry, request.window)
    if run.probing:
        guards.check_append_only(changes)
    work = Work(run.compiler, profile, changes, entry, request, trusts_stamps=True)
    if not afresh:
        guards.freeze(work, probing=run.probing)
        opening = run.licensed(guards.lost_by_repair(work, request.instant))
    recorded = run.recorded(entry, changes, request.window)
    if work or afresh:
        # Every later partition is rewritten too, so none of them is left out.
        onward = Ranges([(work.affected.start, EVERYTHING.end)]) if work else NOTHING
        unverified = (entry.unverified - work.affected) | work.unverified(work.affected)
        recorded = replace(recorded, extent=entry.extent | work.affected, unverified=unverified)
        run.commit(replace(recorded, runs=entry.runs + 1), opening, _actions(run, work, onward))
    elif recorded != entry:
        run.commit(recorded)


def _actions(run: ModelRun, work: Work, onward: Ranges) -> Iterator[Action]:
    """Runs inside the transaction, since it looks at the table as the earlier actions leave it."""
    clock, techniques = run.profile.clock, run.techniques
    column = clock and run.profile.facts.column(clock.column)
    assert clock and column

    def occupied(rows: str) -> Ranges:
        [(first, last)] = run.session.rows(extremes_query(rows, column))
        return NOTHING if first is None else Ranges([(first, last + 1)]).whole(clock.unit)

    stored = occupied(f"SELECT * FROM {techniques.table}")
    with_no_past = work.region(work.affected).reading_only(run.profile.name, "FALSE")
    changed = occupied(techniques.select(with_no_past)) | (stored & onward)
    if changed:
        # The partitions between the stored rows and the new ones may carry something forward.
        start = min(changed.start, stored.end) if stored else changed.start
        changed = Ranges([(start, (changed | stored).end)])
    regions = [*map(work.region, _one_by_one(run, changed))]
    if untimed := any(change.unplaced or change.has_untimed_rows for change in work.changes):
        regions.append(Region(f"{quoted(column.name)} IS NULL", {}))
    statements = [statement for region in regions for statement in techniques.delete_insert(region)]
    run.describe(Technique.DELETE_INSERT, "in time order", changed)
    yield Action(Technique.DELETE_INSERT, statements, WHOLE, EVERYTHING if untimed else changed)
    run.probe([WHOLE], {change.read.name for change in work.changes if change})
    run.built.warnings += tuple(guards.odd_times(work.changes, work.request.instant))


def _one_by_one(run: ModelRun, changed: Ranges) -> list[Ranges]:
    """Empty partitions are written too, so one row dated 9999 would take days."""
    assert run.profile.clock
    partitions = [*islice(changed.batches(run.profile.clock.unit, 0), _MOST_PARTITIONS + 1)]
    if len(partitions) > _MOST_PARTITIONS:
        message = f"{run.profile.name} would write over {_MOST_PARTITIONS:,} partitions in turn"
        remedy = "filter out the rows with a stray time, or choose a coarser granularity"
        at = run.profile.model.locate("timeseries")
        raise SmeltError(Diagnostic("TooManyPartitions", message, at, remedy))
    return partitions
