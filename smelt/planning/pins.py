"""`maintenance:` settings, which choose among safe techniques and never admit another."""

from collections.abc import Iterator
from dataclasses import replace

from smelt.planning.bounds import WHOLE_TABLE
from smelt.planning.cells import merge_key, recomputed
from smelt.planning.profile import BACKFILL, Cell, Profile, Refusal, Technique
from smelt.project.names import short_name
from smelt.project.settings import CellContract, CellSettings

_MERGES = (Technique.KEYED_FOLD, Technique.COLUMN_SCOPED_MERGE)
_DEMANDS = {"fold": Technique.KEYED_FOLD, "rederive_columns": Technique.COLUMN_SCOPED_MERGE}


def pinned(profile: Profile, cell: Cell) -> Cell:
    settings = profile.model.settings.maintenance
    choice: str = settings.defaults.prefer
    keys: tuple[str | int, ...] = ("defaults", "prefer")
    write = None
    for index, pin in enumerate(settings.cells):
        if applies_to(pin, cell):
            choice, write = pin.technique or pin.prefer or choice, pin.write
            keys = ("cells", index)
            break
    if cell.technique in _MERGES and (choice == "recompute" or write in ("region", "full_rebuild")):
        cell = recomputed(profile, cell, "the model's maintenance settings ask for a recompute")
        cell = replace(cell, location=profile.model.locate("maintenance", *keys))
    if write == "full_rebuild":
        at = profile.model.locate("maintenance", *keys)
        cell = replace(cell, technique=Technique.DELETE_INSERT, not_local=WHOLE_TABLE, location=at)
    if cell.technique in _MERGES:
        obstacle = "asked for" if choice == "unconditional" else _incomparable(profile, cell)
        reason = obstacle or "the rows have a key and every column is comparable"
        cell = replace(cell, suppressed=not obstacle, variant_reason=reason)
    return replace(cell, write_pin=write) if write else cell


def applies_to(pin: CellSettings | CellContract, cell: Cell) -> bool:
    on = short_name(pin.on.removeprefix("smelt."))
    if on != ("backfill" if cell.trigger == BACKFILL else short_name(cell.trigger.input)):
        return False
    named = {name.lower() for name in pin.columns}
    return not cell.columns or not named.isdisjoint(map(str.lower, cell.columns))


def write_patterns(profile: Profile) -> list[str]:
    keyed = ["keyed", "column", "update"] if merge_key(profile) is not None else []
    return [*(["region"] if profile.reach else []), *keyed, "full_rebuild"]


def pin_refusals(profile: Profile) -> Iterator[Refusal]:
    for index, pin in enumerate(profile.model.settings.maintenance.cells):
        cells = [cell for cell in profile.cells if applies_to(pin, cell)]
        if why := _unaddressable(profile, pin):
            name = "WriteAddressingRefused"
        elif why := _inadmissible(pin, cells):
            name = "NoAdmissibleTechnique"
        else:
            continue
        yield Refusal(
            name,
            f"Maintenance{name}",
            (("trigger", str(cells[0].trigger) if cells else pin.on), ("why", why)),
            why,
            "remove the pin, and smelt picks a technique that is right",
            input=cells[0].trigger.input if cells else "",
            location=profile.model.locate("maintenance", "cells", index),
        )


def _unaddressable(profile: Profile, pin: CellSettings) -> str:
    if not pin.write or pin.write in write_patterns(profile):
        return ""
    needs = "a partition column" if pin.write == "region" else "a key"
    return f"write: {pin.write} needs {needs} to address rows by"


def _inadmissible(pin: CellSettings, cells: list[Cell]) -> str:
    if len({cell.columns for cell in cells if cell.technique in _MERGES}) > 1:
        return f"the columns {', '.join(pin.columns)} belong to more than one group"
    demanded = _DEMANDS.get(pin.technique or "")
    ideal = {
        cell.state_downgrade.original if cell.state_downgrade else cell.technique for cell in cells
    }
    if demanded and demanded not in ideal:
        why = next((cell.why for cell in cells if cell.why), "no such cell can use it")
        return f"technique: {pin.technique} is pinned, but {why}"
    if pin.technique == "suppress" and not any(cell.suppressed for cell in cells):
        why = next((c.variant_reason for c in cells if c.variant_reason), "no cell here merges")
        return f"technique: suppress is pinned, but {why}"
    return ""


def _incomparable(profile: Profile, cell: Cell) -> str:
    columns = [c for c in profile.facts.columns if c.name in cell.columns]
    return next(
        (f"{c.name} is not comparable" for c in columns if not profile.is_comparable(c)), ""
    )
