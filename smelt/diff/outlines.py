"""Follow changed columns through an unedited table without analysing its other inputs.

Those matter only for their columns' names, and for whether a LEFT JOIN to one can repeat rows. If
the answer is the same either way, all that lies above them can stay unread.
"""

from collections.abc import Callable
from typing import NamedTuple

from sqlglot import exp

from smelt.analysis.binder import Binder
from smelt.analysis.bulk import room_to_recurse
from smelt.analysis.definition import derive_definition
from smelt.analysis.facts import UNKNOWN_TYPE, ColumnFacts, Facts
from smelt.analysis.lowering import Unsupported, distinct_names, lower
from smelt.analysis.relations import Join, walk
from smelt.diagnostics import SmeltError
from smelt.planning.evolution import Changed, Redefined, reached_in
from smelt.project.entries import Kind
from smelt.workspace.workspace import Workspace


class Outline(NamedTuple):
    columns: tuple[str, ...]
    changed: Changed
    rewritten: Changed


class Outlines:
    def __init__(
        self, workspace: Workspace, binder: Binder, carries_change: Callable[[str], bool]
    ) -> None:
        self._workspace = workspace
        self._binder = binder
        self._carries_change = carries_change
        self._columns: dict[str, tuple[str, ...]] = {}

    def of(self, name: str, changed: Redefined, rewritten: Redefined) -> Outline | None:
        """What each of two sets of changes reaches. None where only a full analysis can tell."""
        try:
            settings = self._workspace.project.model(name).settings
            if (settings.materialization, settings.refresh) != ("table", "full"):
                return None
            with room_to_recurse():
                return self._outline(name, changed, rewritten)
        except (SmeltError, Unsupported):
            return None

    def _outline(self, name: str, changed: Redefined, rewritten: Redefined) -> Outline | None:
        query, inputs = self._workspace.query(name), {}
        for reference in query.references:
            parent = self._workspace.project.resolve(reference.address)
            if parent is None or (facts := self._facts(parent)) is None:
                return None
            inputs[reference.address] = parent, facts
        binding = self._binder.bind(query, {address: f for address, (_, f) in inputs.items()})
        if binding.columns is None or binding.gap:
            return None
        lowered = lower(query, inputs)
        columns = tuple(distinct_names([column for column, _ in binding.columns]))
        if len(lowered.outputs) != len(columns):
            return None
        definitions = [derive_definition(query, lowered, lambda _: False)]
        if any(isinstance(node, Join) and node.kind == "left" for node in walk(lowered.relation)):
            definitions.append(derive_definition(query, lowered, lambda _: True))
        outlines = {
            Outline(columns, reached_in(one, columns, changed), reached_in(one, columns, rewritten))
            for one in definitions
        }
        self._columns[name] = columns
        return outlines.pop() if len(outlines) == 1 and not definitions[0].order else None

    def _facts(self, name: str) -> Facts | None:
        """A view that brings a change in must be seen through. Any other model is only columns."""
        project = self._workspace.project
        if project.entries[name].kind is Kind.MODEL and (
            project.model(name).settings.materialization == "table"
            or not self._carries_change(name)
        ):
            if name not in self._columns:
                self._columns[name] = _select_list(self._workspace.query(name).tree)
            if columns := self._columns[name]:
                return Facts(tuple(ColumnFacts(column, UNKNOWN_TYPE) for column in columns))
        published = self._workspace[name].published
        return published.facts if published else None


def _select_list(tree: exp.Expr | None) -> tuple[str, ...]:
    """Empty unless each item is one column with a name."""
    items = tree.expressions if isinstance(tree, exp.Select) else []
    plain = all(
        isinstance(item, exp.Alias | exp.Column)
        and not item.find(exp.Columns, exp.Explode, exp.Unnest)
        and not item.unalias().is_star
        for item in items
    )
    return tuple(distinct_names([item.output_name for item in items])) if plain else ()
