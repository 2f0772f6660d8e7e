"""For each way that an input can change, the cheapest technique that is provably right."""

from collections.abc import Iterator
from dataclasses import replace

from smelt.planning.folds import fold_hindrance
from smelt.planning.inputs import Input
from smelt.planning.profile import BACKFILL, Cell, Profile, StateDowngrade, Technique, Trigger
from smelt.project.names import short_name

NO_CLOCK = "no partition_column declared"


def ideal_cells(profile: Profile) -> tuple[Cell, ...]:
    cells = [cell for read in profile.inputs.values() for cell in _cells_for(profile, read)]
    whole = [short_name(name) for name, read in profile.inputs.items() if _not_local(profile, read)]
    if not profile.reach:
        not_local = "the model has no time range to rebuild by"
    else:
        not_local = f"it depends on all of {', '.join(whole)}" if whole else ""
    return (*cells, Cell(BACKFILL, (), Technique.DELETE_INSERT, not_local))


def recompute_technique(profile: Profile) -> Technique:
    """What is always right: rewrite the regions, or where there are none, the groups."""
    by_region = profile.reach or profile.model.settings.grain == "partition"
    return Technique.DELETE_INSERT if by_region else Technique.PER_GROUP_RECOMPUTE


def recomputed(profile: Profile, cell: Cell, why: str) -> Cell:
    read = profile.inputs.get(cell.trigger.input)
    not_local = _not_local(profile, read) if read else cell.not_local
    technique = recompute_technique(profile) if read else cell.technique
    return replace(cell, technique=technique, why=why, not_local=not_local)


def within_capabilities(profile: Profile, cell: Cell) -> Cell:
    """A fold is not safe to repeat, so it needs a ledger that commits with the data."""
    reason = profile.environment.no_ledger
    if not reason or cell.technique is not Technique.KEYED_FOLD:
        return cell
    downgrade = StateDowngrade(cell.technique, "reconciliation ledger (frontier record)", reason)
    fallback = recomputed(profile, cell, reason)
    return replace(fallback, technique=Technique.PER_GROUP_RECOMPUTE, state_downgrade=downgrade)


def merge_key(profile: Profile) -> tuple[str, ...] | None:
    """The columns that a MERGE matches rows on."""
    declared = map(profile.facts.column, profile.model.settings.merge_key)
    return tuple(column.name for column in declared if column) or profile.key


def skeleton_of(profile: Profile, key: tuple[str, ...] | None) -> set[str]:
    """The columns that identify a row or place it in a partition."""
    return {*(key or ()), *([profile.clock.column] if profile.clock else ())}


def _cells_for(profile: Profile, read: Input) -> Iterator[Cell]:
    if not read.changes_anywhere:
        yield _new_data(profile, read)
    if read.changes_anywhere or read.declared_mutable:
        yield from _mutations(profile, read)


def _new_data(profile: Profile, read: Input) -> Cell:
    trigger, at = Trigger("NewData", read.name), profile.read_at(read.name)
    technique, not_local = recompute_technique(profile), _not_local(profile, read)
    if profile.model.settings.grain == "partition":
        return Cell(trigger, (), technique, not_local, location=at)
    if hindrance := fold_hindrance(profile, read):
        why, at = hindrance.why, hindrance.location or at
        return Cell(trigger, _payload(profile), technique, not_local, why, location=at)
    return Cell(trigger, _payload(profile), Technique.KEYED_FOLD, location=at)


def _mutations(profile: Profile, read: Input) -> Iterator[Cell]:
    """An input that cannot add, drop or move a row needs only its own columns rewritten."""
    trigger, at = Trigger("UpstreamMutation", read.name), profile.read_at(read.name)
    not_local, name = _not_local(profile, read), short_name(read.name)
    mutable = {n for n, other in profile.inputs.items() if other.edited_in_place}
    groups: dict[frozenset[str], list[str]] = {}
    for column in profile.facts.columns:
        if read.name in column.depends_on:
            groups.setdefault(column.depends_on & mutable, []).append(column.name)
    key = merge_key(profile)
    skeleton = skeleton_of(profile, key)
    if read.name in profile.facts.deciding:
        why = f"a change to {name} can add or remove rows"
    elif profile.reads_itself:
        why = "each partition feeds the ones after it"
    elif key is None:
        why = "the model has no key to merge on"
    elif any(skeleton.intersection(group) for group in groups.values()):
        why = f"a change to {name} can change a row's key or partition"
    elif read.mutation == "change_feed":
        why = f"{name} is a change feed"
    else:
        for group in sorted(map(sorted, groups.values())):
            yield Cell(trigger, tuple(group), Technique.COLUMN_SCOPED_MERGE, not_local, location=at)
        return
    columns = _payload(profile) if profile.model.settings.grain == "key" else ()
    yield Cell(trigger, columns, recompute_technique(profile), not_local, why, location=at)


def _payload(profile: Profile) -> tuple[str, ...]:
    key = (profile.grouping and profile.grouping.key) or profile.key or ()
    return tuple(column.name for column in profile.facts.columns if column.name not in key)


def _not_local(profile: Profile, read: Input) -> str:
    if not read.clock:
        return NO_CLOCK
    if read.name == profile.name:
        return "each partition feeds the ones after it"
    if read.changes_anywhere:
        return "any of its partitions can be rewritten"
    reach = profile.reach.get(read.name)
    if reach is None:
        return "a key's rows can lie in any partition"
    return reach.obstacle.why if reach.obstacle else ""
