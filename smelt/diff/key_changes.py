"""Changes to what identifies a row."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from smelt.analysis.facts import Facts
from smelt.diagnostics import Location
from smelt.diff.column_changes import Versions
from smelt.diff.dimensions import Delta, graded
from smelt.diff.report import Direction
from smelt.planning.profile import Profile
from smelt.planning.publishing import trusted_facts

Key = tuple[str, ...]

PADDED = "an outer join or a rollup fills it with NULL"


class KeyShift(NamedTuple):
    """The pair of keys that best shows a change of grain."""

    old: Key | None
    new: Key | None
    proven: bool = True
    """Otherwise the new key is only declared."""


def key_changes(versions: Versions) -> Iterator[Delta]:
    old, new = versions.old, versions.new
    grain = _grain(versions)
    if grain:
        yield grain
        yield from _dependencies("fd_removed", old.facts, new.facts, versions.now_called)
        yield from _dependencies("fd_added", new.facts, old.facts, versions.was_called)
    yield from _identity(versions)
    if bool(old.set_operation) != bool(new.set_operation):
        costs_a_key = bool(new.set_operation and grain and grain.is_downgrade)
        flags = bool(old.set_operation), bool(new.set_operation)
        yield Delta("set_op_barrier", "", graded(worse=costs_a_key), *flags, "", new.set_operation)


def _grain(versions: Versions) -> Delta | None:
    old, new = versions.old.facts, versions.new.facts
    lost = [key for key in old.keys if not _holds(key, new, versions.now_called)]
    gained = [key for key in new.keys if not _holds(key, old, versions.was_called)]
    if len(lost) < len(old.keys):
        # Another key still holds, so one whose column was dropped or redefined is no loss.
        same = {a.name for a, b in versions.pairs if a.fingerprint == b.fingerprint}
        truly_lost = [key for key in lost if same.issuperset(key)]
    else:
        truly_lost = lost
    truly_gained = [k for k in gained if not old.keys or versions.was_called.keys() >= set(k)]
    renamed = any(versions.now_called.get(name, name) != name for key in old.keys for name in key)
    if not (lost or truly_gained or renamed):
        return None
    before = next(iter(truly_lost or old.keys), None)
    if truly_lost:
        candidates = [key for key in new.keys if key not in old.keys]
    else:
        candidates = truly_gained or list(new.keys)
    after = max(candidates, key=lambda key: len(set(key).intersection(before or ())), default=None)
    return Delta(
        "grain",
        "keys",
        graded(worse=bool(truly_lost), better=bool(truly_gained)),
        [list(key) for key in old.keys],
        [list(key) for key in new.keys],
        PADDED if truly_lost and _is_now_padded(truly_lost[0], versions) else "",
        location=_key_location(versions.new, before, after),
        about=KeyShift(before, after),
    )


def _is_now_padded(key: Key, versions: Versions) -> bool:
    return any(a.name in key and b.padded and not a.padded for a, b in versions.pairs)


def _holds(key: Key, facts: Facts, names: Mapping[str, str]) -> bool:
    """Whether the other version's key is one here. Its columns that are gone add nothing."""
    return facts.is_key(tuple(names[name] for name in key if name in names))


def _key_location(profile: Profile, before: Key | None, after: Key | None) -> Location | None:
    newcomers = [name for name in after or () if name not in (before or ())]
    column = profile.facts.column(newcomers[0]) if before and newcomers else None
    grouped_at = profile.grouping and profile.grouping.location
    return profile.set_operation or (column and column.location) or grouped_at


def _identity(versions: Versions) -> Iterator[Delta]:
    old, new = versions.old, versions.new
    declared = old.model.settings.unique_key != new.model.settings.unique_key
    flipped = (old.key is None) != (new.key is None)
    if not flipped and not (declared and set(old.key or ()) != set(new.key or ())):
        return
    kept = old.key is None or _holds(old.key, trusted_facts(new), versions.now_called)
    known = new.key is None or _holds(new.key, trusted_facts(old), versions.was_called)
    direction = graded(worse=new.key is None or not kept, better=old.key is None or not known)
    at = new.model.locate("unique_key") if declared and new.model.settings.unique_key else None
    shift = KeyShift(old.key, new.key, proven=new.facts.is_key(new.key or ()))
    yield Delta("row_identity", "", direction, old.identity, new.identity, "", at, about=shift)
    triggers = {cell.trigger for cell in old.cells}
    for cell in new.cells if flipped else ():
        if cell.trigger in triggers and cell.trigger.kind == "NewData":
            yield Delta("cell_row_identity", str(cell), direction, old.identity, new.identity)


def _dependencies(
    dimension: str, facts: Facts, other: Facts, names: Mapping[str, str]
) -> Iterator[Delta]:
    """The dependencies, other than keys, that hold of `facts` and not of `other`."""
    for given, follows in facts.determinations:
        if given and names.keys() >= set(given):
            known = other.closure(tuple(names[name] for name in given))
            if missing := [name for name in follows if name in names and names[name] not in known]:
                values = (missing, None) if dimension == "fd_removed" else (None, missing)
                yield Delta(dimension, f"({', '.join(given)})", Direction.NEUTRAL, *values)
