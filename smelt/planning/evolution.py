"""What an edited definition means for the table that is already stored."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from sqlglot import exp

from smelt.analysis.definition import all_of, recipe
from smelt.analysis.facts import UNKNOWN_TYPE, Level
from smelt.analysis.functions import AGGREGATES
from smelt.analysis.query import DIALECT, Query, quoted
from smelt.planning.cells import merge_key
from smelt.planning.profile import Cell, Profile, Technique, Trigger


class Signature(NamedTuple):
    """What a stored table holds, in a form that can be kept and compared."""

    rows: str
    upkeep: str
    """The grain, clock and fold state that the ledger's records are in terms of. Empty for a
    table that is replaced whole."""
    columns: Mapping[str, tuple[str, str]]
    """Each column's type and digest."""


class Evolution(NamedTuple):
    action: Literal["keep", "backfill", "rebuild"]
    why: str = ""
    changed: tuple[str, ...] | None = ()
    """The columns whose values change. None if the rows themselves do."""
    added: tuple[str, ...] = ()
    in_place: Mapping[str, str] = {}
    """SQL over the stored row, for the added columns that need no input."""
    merged: tuple[str, ...] = ()
    """The added columns that are read from the inputs."""

    @property
    def cells(self) -> list[Cell]:
        groups = {
            Technique.IN_PLACE_UPDATE: tuple(self.in_place),
            Technique.COLUMN_SCOPED_MERGE: self.merged,
        }
        return [Cell(Trigger("ColumnAdded", "", c), c, t) for t, c in groups.items() if c]


def signature_of(profile: Profile) -> Signature:
    """The profile must have been derived with its definition."""
    definition, settings = profile.facts.definition, profile.model.settings
    assert definition
    columns = zip(profile.facts.columns, definition.columns, strict=True)
    incremental = settings.refresh == "incremental"
    upkeep = recipe((settings.grain, profile.clock, profile.folds)).digest if incremental else ""
    return Signature(
        all_of(definition.rows).digest,
        upkeep,
        {column.name: (column.type, made.digest) for column, made in columns},
    )


def evolve(stored: Signature, profile: Profile, query: Query) -> Evolution:
    """Old and new logic are never left mixed, unless the model asks for that."""
    settings, wanted = profile.model.settings, signature_of(profile)
    was, now = stored.columns, wanted.columns
    added = tuple(name for name in now if name not in was)
    redefined = [name for name in was if tuple(was[name]) != now.get(name)]
    changed = (*redefined, *added) if stored.rows == wanted.rows else None
    if stored.upkeep != wanted.upkeep:
        return Evolution("rebuild", "it is now kept current in another way", changed)
    if changed == ():
        return Evolution("keep")
    if settings.forward_only and profile.cells:
        return _forward_only(
            profile, added, [c for c in redefined if c in now and was[c][0] != now[c][0]]
        )
    if changed is None or profile.reads_itself:
        return Evolution("rebuild", "its rows are defined differently", None)
    if redefined:
        verb = "changed" if redefined[0] in now else "was removed"
        return Evolution("rebuild", f"{redefined[0]} {verb}", changed)
    in_place = {name: value for name in added if (value := _filling(profile, query, name, was))}
    merged = tuple(name for name in added if name not in in_place)
    key = merge_key(profile)
    if (
        settings.grain != "partition"
        or settings.schema_evolution.strategy == "full_refresh"
        or any(now[name][0] == UNKNOWN_TYPE for name in added)
        or (merged and (key is None or not set(key) <= was.keys()))
    ):
        return Evolution("rebuild", f"{added[0]} was added", changed)
    return Evolution("backfill", f"{', '.join(added)} added", added, added, in_place, merged)


def _forward_only(profile: Profile, added: tuple[str, ...], retyped: list[str]) -> Evolution:
    """History stays as it is, where the table can hold both it and the new rows."""
    if retyped:
        return Evolution("rebuild", f"the type of {retyped[0]} changed", None)
    if profile.folds:
        return Evolution("rebuild", "fold state cannot mix two definitions", None)
    declared = profile.model.settings.columns
    fillings = {
        name: value
        for name in added
        if name in declared and (value := declared[name].backfill or declared[name].default)
    }
    return Evolution("backfill" if added else "keep", "forward only", added, added, fillings)


def _filling(profile: Profile, query: Query, name: str, stored: Mapping[str, object]) -> str | None:
    """A new column as SQL over the columns that are stored, if it can be put that way."""
    select, column = query.tree, profile.facts.column(name)
    if (declared := profile.model.settings.columns.get(name)) and declared.backfill:
        return declared.backfill
    if not isinstance(select, exp.Select) or not column or column.volatility.level > Level.CLEAN:
        return None
    items = {item.output_name: item.unalias() for item in select.expressions}
    held = {value: held_in for held_in, value in items.items() if held_in in stored}
    if exp.Star() in select.expressions and not select.args.get("joins"):
        copies = (c.name for c in profile.facts.columns if c.copied and c.name not in items)
        held |= {exp.column(copy): copy for copy in copies if copy in stored}
    if name not in items:
        return None
    value = items[name].transform(lambda x: exp.Var(this=quoted(held[x])) if x in held else x)
    across_rows = (exp.Column, exp.Identifier, exp.AggFunc, exp.Window, exp.Query)
    unknown = any(call.name.lower() in AGGREGATES for call in value.find_all(exp.Anonymous))
    return None if unknown or value.find(*across_rows) else value.sql(DIALECT, comments=False)
