"""Incremental models: judge the definition, find what changed, check, and write only that."""

from collections.abc import Iterator
from dataclasses import replace

from smelt.planning.evolution import Evolution, signature_of
from smelt.planning.profile import Technique
from smelt.runner import guards
from smelt.runner.changes import Change
from smelt.runner.model_run import ModelRun
from smelt.runner.records import Entry, Mark, Seen, new_table_id
from smelt.runner.request import Request
from smelt.runner.self_reading import maintain_in_order
from smelt.runner.work import Action, Work
from smelt.statements.ranges import EVERYTHING, NOTHING, Ranges, union
from smelt.statements.regions import WHOLE, Region


def maintain(run: ModelRun) -> None:
    entry = run.entry or _entry_from_mark(run)
    if run.profile.reads_itself:
        maintain_in_order(run)
    elif entry is None or run.request.full_refresh:
        _create(run, None, Evolution("rebuild", "", None))
    elif (evolution := run.evolution(entry)).action == "rebuild":
        _create(run, entry, evolution)
    else:
        _update(run, entry, evolution)


def _entry_from_mark(run: ModelRun) -> Entry | None:
    """With no ledger, a window can still be applied to a table of the same definition."""
    mark = run.mark
    if run.ledger.is_kept or not run.request.window or not mark or mark.text != run.text:
        return None
    inputs = {
        name: Seen(table=upstream.table)
        for name in run.profile.inputs
        if (upstream := Mark.of(run.inventory.stored(name)))
    }
    return Entry(mark.table, run.text, signature_of(run.profile), inputs, extent=EVERYTHING)


def _create(run: ModelRun, old: Entry | None, evolution: Evolution) -> None:
    """Build the table afresh. With `old`, its readers are told only of what really changed."""
    replacing = run.stored is not None and run.stored.kind == "table"
    clearing = run.clearing("table", old)
    if old and guards.lost_by_rebuild(run.profile, old, run.request.instant):
        old = None
    entry = old or Entry(new_table_id(), run.text, signature_of(run.profile))
    # A table that is replaced is replaced whole, and in one transaction.
    request = run.request
    request = replace(request, window=None, batch_size=None) if replacing else request
    changes = run.changes(entry, request.window)
    work = _work(run, entry, changes, evolution, request)
    extent = work.first_extent()
    first, *later = work.batches(extent) or [extent]
    run.describe("rebuild" if replacing else "create", evolution.why, extent)
    _check(run, work, [work.region(extent)], creating=True)
    entry = replace(
        run.recorded(entry, changes, request.window),
        extent=extent,
        pending=union(later),
        unverified=work.unverified(extent),
        runs=entry.runs + 1,
    ).wrote(work.affected)
    # Rows that were excused from equalling the SELECT can change in any column.
    changed = None if old and old.signature.excuses else evolution.changed
    entry = entry.redefined(changed) if old else entry.wrote(EVERYTHING)
    entry = run.commit(entry, [*clearing, *run.techniques.create(work.region(first))])
    _rewrite_in_batches(run, work, later, entry)


def _update(run: ModelRun, entry: Entry, evolution: Evolution) -> None:
    profile, request = run.profile, run.request
    changes = run.changes(entry, request.window)
    if entry.text == run.text and not request.window and guards.can_wait(profile, changes, entry):
        return
    if run.probing:
        guards.check_append_only(changes)
    work = _work(run, entry, changes, evolution, request)
    merged = entry.extent if evolution.merged else union(ranges for _, ranges in work.merges)
    if merged and not _has_sound_key(run, work.region(merged)):
        if evolution.merged:
            _create(run, entry, evolution)
            return
        work.rewrite_instead(NOTHING)
    guards.freeze(work, probing=run.probing)
    loss = guards.lost_by_rebuild(profile, entry, request.instant) if evolution.merged else None
    keeping = run.licensed(loss or guards.lost_by_repair(work, request.instant))
    recorded = run.recorded(entry, changes, request.window).redefined(evolution.added)
    ranges = work.dirty | work.unwritten
    actions, batches = [*_backfill(run, work, evolution), *work.actions()], work.batches(ranges)
    if not actions and not batches:
        if recorded != entry:
            run.commit(recorded)
        return
    regions = [action.region for action in actions] + ([work.region(ranges)] if ranges else [])
    _check(run, work, regions, creating=False)
    actions += map(work.rewrite, batches[:1])
    techniques = "+".join(dict.fromkeys(action.technique for action in actions))
    run.describe(techniques, evolution.why, work.affected)
    recorded = replace(
        recorded,
        extent=entry.extent | ranges,
        pending=union(batches[1:]),
        unverified=(entry.unverified - ranges) | work.unverified(work.affected),
        runs=entry.runs + 1,
    )
    _rewrite_in_batches(run, work, batches[1:], run.commit(recorded, keeping, actions))


def _work(
    run: ModelRun, entry: Entry, changes: list[Change], evolution: Evolution, request: Request
) -> Work:
    if evolution.why and evolution.changed is not None:
        # An input that the edit brings in can matter only to the columns that the edit changes.
        changes = [c if c.read.name in entry.inputs else c.already_applied() for c in changes]
    stamps_kept = run.ledger.is_kept or not entry.extent
    work = Work(run.compiler, run.profile, changes, entry, request, stamps_kept)
    if run.reads_files:
        work.rewrite_instead(EVERYTHING)
    return work


def _backfill(run: ModelRun, work: Work, evolution: Evolution) -> Iterator[Action]:
    techniques, region = run.techniques, work.region(work.entry.extent)
    present = {name.lower() for name in run.stored.columns} if run.stored else set()
    adding = techniques.add_columns(c for c in evolution.added if c.lower() not in present)
    if evolution.in_place or (evolution.added and not evolution.merged):
        filling = techniques.in_place_update(evolution.in_place) if evolution.in_place else []
        yield Action(Technique.IN_PLACE_UPDATE, adding + filling, WHOLE, NOTHING)
        adding = []
    if merged := evolution.merged:
        filling = techniques.column_scoped_merge(merged, region, suppressed=False)
        yield Action(Technique.COLUMN_SCOPED_MERGE, adding + filling, region, NOTHING)


def _has_sound_key(run: ModelRun, region: Region) -> bool:
    """A MERGE with two rows for one key would pick either, and say nothing."""
    return not any(map(run.session.rows, run.techniques.ambiguous_merges(region)))


def _check(run: ModelRun, work: Work, regions: list[Region], *, creating: bool) -> None:
    # A range of an append-only input is rewritten as it is, whatever its keys.
    by_key = run.profile.model.settings.grain == "key" or bool(work.merges)
    relied_on = {
        change.read.name
        for change in work.changes
        if (change or creating) and (by_key or change.read.edited_in_place)
    }
    run.probe(regions, relied_on)
    run.built.warnings += tuple(guards.odd_times(work.changes, work.request.instant))


def _rewrite_in_batches(run: ModelRun, work: Work, batches: list[Ranges], entry: Entry) -> None:
    for batch in batches:
        entry = run.commit(replace(entry, pending=entry.pending - batch), (), [work.rewrite(batch)])
