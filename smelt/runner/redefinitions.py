"""Changes to an input that no rewrite of rows can follow, so that its readers are rebuilt."""

from dataclasses import dataclass

from smelt.analysis.definition import recipe
from smelt.analysis.functions import family_of_type
from smelt.planning.evolution import Redefined, together
from smelt.project.entries import Kind
from smelt.runner.ledger import EntryOf, Seen
from smelt.runner.preflight import Catalog, find_stored
from smelt.statements.compiler import Compiler


@dataclass
class Redefinitions:
    compiler: Compiler
    catalog: Catalog
    entry_of: EntryOf

    def since(self, name: str, seen: Seen) -> Redefined:
        """The logic or the types that have changed in an input since a reader last looked."""
        upstream = self.entry_of(name)
        if upstream and upstream.table == seen.table:
            edits = upstream.writes_since(seen, by_edit=True)
            return {name: together(*(write.columns for write in edits))} if edits else {}
        was, now = seen.fractions, self.fractions(name)
        if was is None or now is None or was == now:
            return {}
        retyped = sorted({column for column, _ in now.items() ^ was.items()})
        return {name: None if upstream else tuple(retyped)}

    def fractions(self, name: str) -> dict[str, str] | None:
        """The engine types a table by its real inputs, and rounds later rows into those types."""
        if upstream := self.entry_of(name):
            # The catalog is older than this run's writes, so a model's entry stands in for it.
            own = {c: t for c, (t, _) in upstream.signature.columns.items() if _is_fraction(t)}
            read = [sorted(s.fractions.items()) for s in upstream.inputs.values() if s.fractions]
            return own | {"": recipe(read).digest} if read else own
        stored = find_stored(self.catalog, self.compiler.relation(name))
        if not stored or self.compiler.workspace.project.entries[name].kind is not Kind.SOURCE:
            return None
        declared = self.compiler.facts(name).column
        return {c: t for c, t in stored.columns.items() if _is_fraction(t) and declared(c)}


def _is_fraction(type_: str) -> bool:
    return family_of_type(type_) in ("decimal", "float")
