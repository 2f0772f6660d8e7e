"""Changes to an input that no rewrite of rows can follow, so that its readers are rebuilt."""

from smelt.analysis.definition import recipe
from smelt.analysis.functions import family_of_type
from smelt.planning.evolution import Redefined, together
from smelt.project.entries import Kind
from smelt.runner.inventory import Inventory
from smelt.runner.records import Seen


def redefined_since(inventory: Inventory, name: str, seen: Seen) -> Redefined:
    """The logic or the types that have changed in an input since a reader last looked."""
    upstream = inventory.entry(name)
    if upstream and upstream.table == seen.table:
        edits = upstream.writes_since(seen, by_edit=True)
        return {name: together(*(write.columns for write in edits))} if edits else {}
    was, now = seen.fractions, fractions_of(inventory, name)
    if was is None or now is None or was == now:
        return {}
    retyped = sorted({column for column, _ in now.items() ^ was.items()})
    return {name: None if upstream else tuple(retyped)}


def fractions_of(inventory: Inventory, name: str) -> dict[str, str] | None:
    """The engine types a table by its real inputs, and rounds later rows into those types."""
    if upstream := inventory.entry(name):
        # The catalog is older than this run's writes, so a model's entry stands in for it.
        own = {c: t for c, (t, _) in upstream.signature.columns.items() if _is_fraction(t)}
        read = [sorted(s.fractions.items()) for s in upstream.inputs.values() if s.fractions]
        return own | {"": recipe(read).digest} if read else own
    stored, compiler = inventory.stored(name), inventory.compiler
    if not stored or compiler.workspace.project.entries[name].kind is not Kind.SOURCE:
        return None
    declared = compiler.facts(name).column
    return {c: t for c, t in stored.columns.items() if _is_fraction(t) and declared(c)}


def _is_fraction(type_: str) -> bool:
    return family_of_type(type_) in ("decimal", "float")
