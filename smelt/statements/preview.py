"""The statements that a run would execute, worked out with no warehouse."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from smelt.analysis.timeline import DAY
from smelt.diagnostics import SmeltError
from smelt.planning.cells import merge_key
from smelt.planning.profile import BACKFILL, Cell, Profile, Technique
from smelt.planning.window import Window
from smelt.statements.compiler import Compiler, Filters
from smelt.statements.ranges import EVERYTHING, Ranges
from smelt.statements.regions import (
    WHOLE,
    Region,
    partitions_of,
    region_of,
    symbolic,
    symbolic_region,
    window_footprint,
)
from smelt.statements.tables import Tables
from smelt.statements.techniques import Techniques

_INTEGER_PLACEHOLDER = re.compile(r"(?<!')\{\{window_\w+\}\}")


class Preview(NamedTuple):
    technique: Technique
    verdict: Literal["admitted", "interchangeable_alternative", "not_applicable"]
    statements: list[str]
    """One transaction."""
    reason: str = ""


class CellSql(NamedTuple):
    statements: list[str]
    """What a run executes, as one transaction."""
    why_none: str
    previews: list[Preview]
    """Of every technique, always with placeholders for the window."""


def cell_sql(compiler: Compiler, profile: Profile, cell: Cell, window: Window | None) -> CellSql:
    """With no window, placeholders stand for its ends."""
    stop = next((refusal.message for refusal in profile.refusals if refusal.stops_run), "")
    previews = [_preview(compiler, profile, cell, technique, stop) for technique in Technique]
    statements = next(one.statements for one in previews if one.technique is cell.technique)
    if window and not stop:
        statements = _statements(compiler, profile, cell, cell.technique, window)
        statements = _as_executed(compiler, profile, statements)
    return CellSql(statements, stop, previews)


def _preview(
    compiler: Compiler, profile: Profile, cell: Cell, technique: Technique, stop: str
) -> Preview:
    if stop or technique not in (cell.technique, Technique.DELETE_INSERT):
        return Preview(technique, "not_applicable", [], stop or _why_not(profile, cell, technique))
    statements = _statements(compiler, profile, cell, technique, None)
    statements = _as_executed(compiler, profile, statements)
    if technique is cell.technique:
        return Preview(technique, "admitted", statements)
    return Preview(technique, "interchangeable_alternative", statements)


def dry_run(
    compiler: Compiler, name: str, window: Window | None, batch_size: int | None
) -> list[str]:
    """Supposing that the window's input has arrived, and that nothing else has changed."""
    profile = compiler.profile(name)
    if refusals := [r.diagnostic for r in profile.refusals if r.name == "UnsupportedOnTarget"]:
        raise SmeltError(*refusals)
    return _as_executed(compiler, profile, _script(compiler, profile, window, batch_size))


def _as_executed(compiler: Compiler, profile: Profile, statements: list[str]) -> list[str]:
    if (engine := profile.environment.engine) == "duckdb":
        return statements
    parsable = [_INTEGER_PLACEHOLDER.sub(r"BIGINT '\g<0>'", one) for one in statements]
    return [one.sql for one in _tables(compiler).dialect(engine).script(parsable)]


@lru_cache(maxsize=1)
def _tables(compiler: Compiler) -> Tables:
    return Tables(lambda: compiler)


def _script(
    compiler: Compiler, profile: Profile, window: Window | None, batch_size: int | None
) -> list[str]:
    techniques, kind = Techniques(compiler, profile), profile.model.settings.materialization
    if kind in ("view", "ephemeral"):
        return [techniques.create_view()] if kind == "view" else []
    cell = next((c for c in profile.cells if _is_clocked(profile, c)), None)
    if not window or not cell:
        return techniques.create(WHOLE)
    if cell.technique is Technique.KEYED_FOLD or not profile.reach or not profile.clock:
        return _statements(compiler, profile, cell, cell.technique, window)
    ranges = window_footprint(profile, window, {})
    batches = (
        [ranges] if batch_size is None else ranges.batches(profile.clock.unit, batch_size * DAY)
    )
    regions = (region_of(compiler, profile, batch, {}) for batch in batches)
    return [statement for region in regions for statement in techniques.delete_insert(region)]


def _statements(
    compiler: Compiler, profile: Profile, cell: Cell, technique: Technique, window: Window | None
) -> list[str]:
    techniques, name = Techniques(compiler, profile), cell.trigger.input
    if technique is Technique.KEYED_FOLD:
        rows = _new_rows(compiler, profile, name, window)
        return techniques.keyed_fold(rows, suppressed=cell.suppressed)
    by_window = _is_clocked(profile, cell)
    if technique is Technique.PER_GROUP_RECOMPUTE and by_window and techniques.finds_keys_of(name):
        return techniques.per_group_recompute(
            name, _new_rows(compiler, profile, name, window)[name]
        )
    region = (
        _region(compiler, profile, cell, window) if by_window or cell.trigger == BACKFILL else WHOLE
    )
    if technique is Technique.COLUMN_SCOPED_MERGE:
        return techniques.column_scoped_merge(cell.columns, region, suppressed=cell.suppressed)
    return techniques.delete_insert(region)


def _is_clocked(profile: Profile, cell: Cell) -> bool:
    read = profile.inputs.get(cell.trigger.input)
    return bool(read and read.clock)


def _region(compiler: Compiler, profile: Profile, cell: Cell, window: Window | None) -> Region:
    if cell.write_pin == "full_rebuild" or not profile.reach or not profile.clock:
        return WHOLE
    if window is None:
        return symbolic_region(compiler, profile)
    asked = Ranges([(window.start, window.end)]).whole(profile.clock.unit)
    ranges = asked if cell.trigger == BACKFILL else window_footprint(profile, window, {})
    return region_of(compiler, profile, ranges or EVERYTHING, {})


def _new_rows(compiler: Compiler, profile: Profile, name: str, window: Window | None) -> Filters:
    read = profile.inputs[name]
    assert read.clock
    if window:
        return {name: partitions_of(compiler, read, Ranges([window[:2]]).whole(read.clock.unit))}
    column = compiler.facts(name).column(read.clock.column)
    assert column
    return {name: symbolic(column)}


def _why_not(profile: Profile, cell: Cell, technique: Technique) -> str:
    keyed = profile.model.settings.grain == "key"
    if technique is Technique.IN_PLACE_UPDATE:
        return "it only fills a new column from the stored ones"
    if technique is Technique.COLUMN_SCOPED_MERGE:
        if merge_key(profile) is None:
            return "the model has no key to merge on"
        mutation = cell.trigger.kind == "UpstreamMutation"
        return cell.why if mutation and cell.why else "it cannot add or remove rows"
    if not keyed:
        return "the model is not of key grain"
    if technique is Technique.KEYED_FOLD:
        return cell.why if cell.trigger.kind == "NewData" else "a fold can only take in new rows"
    return "the plan has a technique here that reads less"
