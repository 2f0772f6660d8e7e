"""What the data or the calendar can forbid, checked on every run before anything is written."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.planning.bounds import in_words, microseconds
from smelt.planning.evolution import expiring_input
from smelt.planning.inputs import Input
from smelt.planning.profile import Profile
from smelt.planning.window import show_instant
from smelt.project.names import short_name
from smelt.runner.changes import Change
from smelt.runner.records import Entry, Seen
from smelt.runner.work import Work
from smelt.statements.ranges import EVERYTHING, NOTHING, Ranges, before, is_open, needed, union

_LICENCE = "pass --allow-full-refresh to go ahead; the old table is then kept under a dated name"
_GRACE = microseconds(timedelta(days=1))  # Somewhere it is already tomorrow.


def check_append_only(changes: Sequence[Change]) -> None:
    """In the same words for every reader, so that it is said once."""
    for change in changes:
        read = change.read
        if read.mutation == "append_only" and change.altered:
            place = f" in {_shown(change.altered, read)}" if change.altered != EVERYTHING else ""
            message = (
                f"{short_name(read.name)} is declared append-only, "
                f"but rows that were already read have changed or vanished{place}"
            )
            remedy = "declare it mutable_snapshot, or run with --full-refresh after a one-off fix"
            at = read.where("mutation_profile")
            raise SmeltError(Diagnostic("SourceMutationProfileViolated", message, at, remedy))


def lost_by_rebuild(profile: Profile, entry: Entry | None, now: int) -> Diagnostic | None:
    """Why recomputing the whole table may lose rows. With no entry, assume that it would."""
    read = expiring_input(
        profile,
        accumulated=bool(entry.signature.upkeep if entry else profile.cells),
        has_expired=lambda read: entry is None or _has_expired(read, entry, now),
    )
    if read:
        return _exceeded(profile, read, "a rebuild")
    if profile.model.settings.contract.retain_departed:
        message = f"a rebuild of {profile.name} would lose the departed keys that it retains"
        at = profile.model.locate("contract", "retain_departed")
        return Diagnostic("RebuildLosesRows", message, at, _LICENCE)
    return None


def lost_by_repair(work: Work, now: int) -> Diagnostic | None:
    """Why this work would recompute output from history that a source no longer has."""
    profile = work.profile
    for change in work.changes:
        read, reach = change.read, profile.reach.get(change.read.name)
        if not read.retention:
            continue
        horizon = now - microseconds(read.retention)
        gone = _has_expired(read, work.entry, now)
        recomputed = work.dirty | union(ranges for _, ranges in work.merges)
        if reach and reach.obstacle:
            # Its reach was never provable. It runs on, but leaves alone what it cannot redo.
            if gone and profile.clock:
                work.leave_alone(before(profile.clock.unit.ceil(horizon)))
            continue
        if (work.regroups and _accumulates(profile)) or (recomputed and not reach):
            reads = EVERYTHING
        else:
            by_column = needed(reach, recomputed, {}) if reach and recomputed else {"": NOTHING}
            reads = union(by_column.values() or [EVERYTHING])
        reads |= change.new if work.folds else NOTHING
        if reads and reads.start < horizon and (gone or not is_open(reads.start)):
            what = "recomputing the changed keys" if work.regroups else "this run"
            return _exceeded(profile, read, what)
    return None


def freeze(work: Work, *, probing: bool) -> None:
    """Partitions that were written and lie beyond the frozen horizon stay as they are."""
    profile, covered = work.profile, work.entry.coverage
    horizon = profile.model.settings.contract.frozen_horizon
    if horizon is None or not covered or not profile.clock:
        return
    window = work.request.window
    ends = [covered.end, *(c.seen.frontier or 0 for c in work.changes), window.end if window else 0]
    frozen = covered & before(profile.clock.unit.floor(max(ends) - microseconds(horizon)))
    for change in work.changes if probing else ():
        read, late = change.read, change.partitions & frozen
        if late and read.kind == "source" and read.clock:
            message = (
                f"rows of {short_name(read.name)} arrived in {_shown(late, read)}, "
                f"which {profile.name} has frozen"
            )
            remedy = "lengthen contract.frozen_horizon, or run with --full-refresh"
            at = profile.model.locate("contract", "frozen_horizon")
            raise SmeltError(Diagnostic("ContractLateArrivalOutsideHorizon", message, at, remedy))
    work.leave_alone(frozen)


def can_wait(profile: Profile, changes: Sequence[Change], entry: Entry) -> bool:
    """All changes wait or none does, since any write would read the rows that are waiting."""
    caught_up = not entry.pending and not entry.windowed
    waiting = [_lags_little(profile, change, entry) for change in changes if change]
    return caught_up and bool(waiting) and all(waiting)


def _lags_little(profile: Profile, change: Change, entry: Entry) -> bool:
    contract, name = profile.model.settings.contract, short_name(change.read.name)
    own = (cell.deferral for cell in contract.cells if short_name(cell.on) == name)
    allowed = next(own, None) or contract.deferral or timedelta(0)
    seen = entry.inputs.get(change.read.name, Seen())
    if change.seen.frontier is None or seen.frontier is None:
        return False
    return 0 < change.seen.frontier - seen.frontier <= microseconds(allowed)


def odd_times(changes: Sequence[Change], now: int) -> Iterator[Diagnostic]:
    for change in filter(None, changes):
        read, name = change.read, short_name(change.read.name)
        if change.has_untimed_rows:
            message = f"{name} has rows with no time, so each change to it rewrites whole tables"
            remedy = "give those rows a time"
            yield Diagnostic("NullEventTime", message, read.where("timeseries"), remedy, "warning")
        if read.kind == "source" and read.clock and not read.integer_axis:
            future = change.new - before(read.clock.unit.following(now + _GRACE))
            if future:
                message = f"{name} has rows in the future, in {_shown(future, read)}"
                remedy = "they are processed, but do not count as coverage"
                at = read.where("timeseries")
                yield Diagnostic("FutureEventTime", message, at, remedy, "warning")


def _accumulates(profile: Profile) -> bool:
    """Whether a key's stored rows hold what only its expired input could give again."""
    entities = profile.entities
    return profile.folds or bool(entities and not profile.facts.is_key(entities.outputs))


def _has_expired(read: Input, entry: Entry, now: int) -> bool:
    assert read.retention
    starts = entry.inputs.get(read.name, Seen()).stamps
    horizon = now - microseconds(read.retention)
    return not starts or any(start is not None and start < horizon for start in starts)


def _exceeded(profile: Profile, read: Input, what: str) -> Diagnostic:
    assert read.retention
    kept = in_words(microseconds(read.retention))
    message = (
        f"{what} of {profile.name} would read further back than "
        f"the {kept} that {short_name(read.name)} keeps"
    )
    return Diagnostic("SourceRetentionExceeded", message, read.where("retention"), _LICENCE)


def _shown(ranges: Ranges, read: Input) -> str:
    first = ", ".join(show_instant(start, read.integer_axis) for start, _ in ranges[:5])
    return f"the partitions from {first}"
