"""What an edited definition means for the table that is already stored."""

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from sqlglot import exp

from smelt.analysis.definition import all_of, recipe
from smelt.analysis.facts import UNKNOWN_TYPE, Definition, Level, Recipe
from smelt.analysis.functions import AGGREGATES
from smelt.analysis.query import DIALECT, Query, quoted
from smelt.planning.cells import merge_key
from smelt.planning.folds import state_layout
from smelt.planning.inputs import Input
from smelt.planning.profile import Cell, Profile, Technique, Trigger
from smelt.project.names import short_name

Changed: TypeAlias = tuple[str, ...] | None
"""The columns whose values change. None if the rows themselves do."""
Redefined: TypeAlias = Mapping[str, Changed]
"""What edits have changed in each stored input. One that they left alone is absent."""


class Signature(NamedTuple):
    """What a stored table holds, in a form that can be kept and compared."""

    rows: str
    """Empty where the table may hold other rows than its definition gives."""
    upkeep: str
    """The grain, clock and fold state that the ledger's records are in terms of. Empty for a
    table that is replaced whole."""
    columns: Mapping[str, tuple[str, str]]
    """Each column's type and digest."""
    key: tuple[str, ...] = ()
    """At key grain."""
    excuses: tuple[str, ...] = ()
    """The settings that let it differ from its SELECT."""
    state: str = ""
    """A digest of what each column of the fold state holds."""


class Evolution(NamedTuple):
    action: Literal["keep", "backfill", "rebuild"]
    why: str = ""
    changed: Changed = ()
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
    definition = profile.facts.definition
    assert definition
    columns = zip(profile.facts.columns, definition.columns, strict=True)
    return Signature(
        all_of(definition.rows).digest,
        upkeep_of(profile),
        {column.name: (column.type, made.digest) for column, made in columns},
        *terms_of(profile),
        recipe(state_layout(profile)).digest,
    )


def terms_of(profile: Profile) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A signature's key and excuses, which can change while the SQL stays the same."""
    settings = profile.model.settings
    excuses = {
        "forward_only": _keeps_history(profile),
        "frozen_horizon": settings.contract.frozen_horizon is not None,
        "retain_departed": bool(settings.contract.retain_departed),
    }
    key = profile.key if settings.grain == "key" else None
    return tuple(sorted(key or ())), tuple(name for name, given in excuses.items() if given)


def upkeep_of(profile: Profile) -> str:
    settings = profile.model.settings
    terms = settings.grain, profile.clock, profile.folds
    return recipe(terms).digest if settings.refresh == "incremental" else ""


def differences(old: Signature, new: Signature) -> Changed:
    """Between two definitions, on the same input. A column that only one has counts too."""
    names = {**old.columns, **new.columns}
    changed = tuple(name for name in names if old.columns.get(name) != new.columns.get(name))
    return changed if old.rows == new.rows else None


def reached(profile: Profile, inputs: Redefined) -> Changed:
    """What changes in a model when its stored inputs change in these ways."""
    assert profile.facts.definition
    names = [column.name for column in profile.facts.columns]
    changed = reached_in(profile.facts.definition, names, inputs)
    return None if changed and profile.reads_itself else changed


def reached_in(definition: Definition, names: Iterable[str], inputs: Redefined) -> Changed:
    whole = {name for name, columns in inputs.items() if columns is None}
    parts = {(name, column.lower()) for name, columns in inputs.items() for column in columns or ()}

    def is_reached(made: Recipe) -> bool:
        return not parts.isdisjoint(made.reads) or any(name in whole for name, _ in made.reads)

    if any(map(is_reached, definition.rows)):
        return None
    columns = zip(names, definition.columns, strict=True)
    return tuple(name for name, made in columns if is_reached(made))


def together(*changes: Changed) -> Changed:
    if None in changes:
        return None
    return tuple(dict.fromkeys(name for changed in changes for name in changed or ()))


def expiring_input(
    profile: Profile, *, accumulated: bool, has_expired: Callable[[Input], bool]
) -> Input | None:
    """An input that has let go of rows from which the stored table was made."""
    inputs = profile.inputs.values() if accumulated else ()
    return next((read for read in inputs if read.retention and has_expired(read)), None)


def evolve(stored: Signature, profile: Profile, query: Query, inputs: Redefined) -> Evolution:
    """Old and new logic are never left mixed, unless the model asks for that."""
    own, inherited = _by_own_edit(stored, profile, query), reached(profile, inputs)
    if own.action != "rebuild" and inherited is not None and set(inherited).issubset(own.added):
        return own
    # Rows that were excused from equalling the SELECT can change in any column.
    changed = None if stored.excuses else together(own.changed, inherited)
    why = own.why if own.action == "rebuild" else _upstream_edit(profile, inputs)
    return Evolution("rebuild", why, changed)


def _upstream_edit(profile: Profile, inputs: Redefined) -> str:
    name = next(name for name in inputs if reached(profile, {name: inputs[name]}) != ())
    return f"what it reads of {short_name(name)} changed"


def _keeps_history(profile: Profile) -> bool:
    return profile.model.settings.forward_only and bool(profile.cells)


def _by_own_edit(stored: Signature, profile: Profile, query: Query) -> Evolution:
    settings, wanted = profile.model.settings, signature_of(profile)
    was, now = stored.columns, wanted.columns
    added = tuple(name for name in now if name not in was)
    redefined = [name for name in was if was[name] != now.get(name)]
    changed = differences(stored, wanted)
    if withdrawn := [name for name in stored.excuses if name not in wanted.excuses]:
        return Evolution("rebuild", f"{withdrawn[0]} no longer applies", None)
    if stored.upkeep != wanted.upkeep:
        return Evolution("rebuild", "it is now kept current in another way", changed)
    if changed == () and stored.state != wanted.state:
        return Evolution("rebuild", "its fold state is laid out differently")
    if changed == ():
        return Evolution("keep")
    if _keeps_history(profile) and stored.key == wanted.key:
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
