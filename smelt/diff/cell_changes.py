"""Changes to how each input's changes are applied: cells that came, went or changed technique."""

from collections.abc import Iterator
from typing import NamedTuple

from smelt.diff.column_changes import Versions
from smelt.diff.dimensions import Delta, graded
from smelt.diff.report import Direction, Json
from smelt.planning.cells import NO_CLOCK
from smelt.planning.profile import BACKFILL, Cell, Profile

_NEUTRAL = Direction.NEUTRAL


class LoneCell(NamedTuple):
    """A cell that only one version has."""

    cell: Cell
    input_in_both: bool


def cell_changes(versions: Versions) -> Iterator[Delta]:
    old, new = versions.old, versions.new
    # Where every change already reworked the whole model, another such cell costs no more.
    was_whole = {cell.trigger.input for cell in old.cells if cell.not_local}
    # New rows of a clocked input rework only what they reach, even where that reads far back.
    was_whole -= _followed_by_time(old) - _followed_by_time(new)
    newly_whole = {cell.trigger.input for cell in new.cells if cell.not_local} - was_whole

    def match(before: Cell, after: Cell) -> bool:
        kept = {versions.now_called.get(name) for name in before.columns}
        shared = not before.columns or not after.columns or not kept.isdisjoint(after.columns)
        return before.trigger == after.trigger and (shared or after.trigger.kind == "NewData")

    def one_sided(cell: Cell, *, added: bool, matters: bool) -> Delta:
        name = cell.trigger.input
        shown: Json = {"technique": cell.technique.value, "partition_local": not cell.not_local}
        return Delta(
            "cell_added" if added else "cell_removed",
            str(cell),
            graded(worse=matters and name in newly_whole and cell.trigger != BACKFILL),
            old=None if added else shown,
            new=shown if added else None,
            reason=cell.not_local if added else "",
            location=new.read_at(name),
            input=name,
            about=LoneCell(cell, name in old.inputs and name in new.inputs),
        )

    for before in old.cells:
        if not any(match(before, after) for after in new.cells):
            remains = not before.columns or any(c in versions.now_called for c in before.columns)
            yield one_sided(before, added=False, matters=remains)
    for after in new.cells:
        if befores := [before for before in old.cells if match(before, after)]:
            yield from _technique(max(befores, key=lambda cell: cell.technique.cost), after)
        else:
            yield one_sided(after, added=True, matters=bool(old.cells and after.not_local))


def _followed_by_time(profile: Profile) -> set[str]:
    arrivals = (cell for cell in profile.cells if cell.trigger.kind == "NewData")
    return {cell.trigger.input for cell in arrivals if cell.not_local != NO_CLOCK}


def _technique(before: Cell, after: Cell) -> Iterator[Delta]:
    def delta(dimension: str, direction: Direction, old: Json, new: Json) -> Delta:
        name = after.trigger.input
        return Delta(dimension, str(after), direction, old, new, "", after.location, name, after)

    was, now = before.technique, after.technique
    if was != now:
        direction = graded(worse=now.cost > was.cost, better=True)
        yield delta("cell_technique", direction, was.value, now.value)
    if was.corner != now.corner:
        yield delta("cell_corner", _NEUTRAL, was.corner, now.corner)
    if bool(before.state_downgrade) != bool(after.state_downgrade):
        direction = graded(worse=bool(after.state_downgrade), better=now.cost < was.cost)
        old, new = (c.state_downgrade and c.state_downgrade.missing for c in (before, after))
        yield delta("state_downgrade", direction, old, new)
