"""Every verdict that differs between two versions of one entity."""

from collections.abc import Iterator
from dataclasses import replace

from smelt.diff.column_changes import Versions, column_added, column_changes, column_removed
from smelt.diff.dimensions import Delta
from smelt.diff.drop_changes import drop_changes, null_traps
from smelt.diff.key_changes import KeyShift, key_changes
from smelt.diff.loss_changes import loss_changes
from smelt.diff.plan_changes import plan_changes, refusal_added
from smelt.diff.repeat_changes import inflated_sums, repeat_changes
from smelt.diff.report import Direction
from smelt.planning.profile import Profile
from smelt.workspace.derivation import Derived

_RULES = (key_changes, repeat_changes, drop_changes, plan_changes, column_changes, loss_changes)


def compare(old: Derived | None, new: Derived | None, *, edited: bool) -> list[Delta]:
    """None stands for an entity that does not exist in that version."""
    if new is None:
        return list(map(column_removed, old.profile.facts.columns)) if old and old.profile else []
    if new.errors:
        was_sound = old is None or not (old.errors or (old.below and not edited))
        return list(_broken(new, "binds" if old else None)) if was_sound else []
    before = old.profile if old else None
    if new.profile is None:
        return list(_out_of_sight(before, new.gap)) if before and not new.below else []
    if before:
        versions = Versions(before, new.profile)
        return [delta for rule in _RULES for delta in rule(versions)]
    if old is None:
        added = (column_added(new.profile, column) for column in new.profile.facts.columns)
        return [*_faults(new.profile), *added]
    faults = list(_faults(new.profile)) if edited else []
    if not old.errors:
        return faults
    return [Delta("analysis", "", Direction.UPGRADE, old.errors[0].code, "binds"), *faults]


def _broken(derived: Derived, was: str | None) -> Iterator[Delta]:
    for error in derived.errors:
        delta = Delta("analysis", error.code, Direction.DOWNGRADE, was, "broken", error.message)
        yield replace(delta, location=error.location, about=error)


def _faults(profile: Profile) -> Iterator[Delta]:
    """What is wrong with a model however it stood before."""
    yield from inflated_sums(profile)
    yield from null_traps(profile)
    yield from (refusal_added(refusal, was_maintained=False) for refusal in profile.refusals)


def _out_of_sight(profile: Profile, gap: str) -> Iterator[Delta]:
    """What cannot be proved any more is not safe."""
    if profile.cells:
        yield Delta("maintenance_lost", "", Direction.DOWNGRADE, "incremental", "unanalysed", gap)
    if keys := profile.facts.keys:
        shift = KeyShift(keys[0], None)
        old = [list(key) for key in keys]
        yield Delta("grain", "keys", Direction.DOWNGRADE, old, [], gap, about=shift)
