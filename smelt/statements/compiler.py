"""A model's query as a target runs it: addresses resolved, views inlined, inputs filtered.

The text stays as its author wrote it. Only the addresses are replaced.
"""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from sqlglot import exp

from smelt.analysis.facts import Facts
from smelt.analysis.query import DIALECT, Query, Reference, quoted
from smelt.diagnostics import Diagnostic, SmeltError
from smelt.planning.profile import Profile
from smelt.project.entries import Kind
from smelt.project.names import relation_name
from smelt.statements import sql
from smelt.statements.framed_offsets import honouring_frames
from smelt.workspace.workspace import Workspace

Filters = Mapping[str, str]
"""A condition on the rows of each stored input."""

_INLINED = ("view", "ephemeral")


class Compiler:
    def __init__(self, workspace: Workspace, target_name: str, schema: str) -> None:
        self.workspace = workspace
        self.schema = schema
        self.target_name = target_name
        self._project = workspace.project
        self.query = lru_cache(maxsize=512)(self._compiled)  # Tokens take much memory.
        self.inlined = cache(self._inlined)
        # A view is part of every query below it, however long the chain.
        self._views_read_by = cache(self._find_views)
        self._whole_view = cache(self._view)
        self._whole_select = cache(self._select)

    def relation(self, name: str) -> tuple[str, ...]:
        if self._project.entries[name].kind is Kind.SOURCE:
            return self._project.source(name).relation(self.target_name, self.schema)
        return self.schema, relation_name(name)

    def table(self, name: str) -> str:
        return ".".join(map(quoted, self.relation(name)))

    def beside(self, table_name: str) -> str:
        """Another table in the target's schema."""
        return f"{quoted(self.schema)}.{quoted(table_name)}"

    def select(self, name: str, filters: Filters | None = None) -> str:
        """Of a model or a check. A model's columns get exactly the names that its facts have."""
        return self._select(name, filters) if filters else self._whole_select(name)

    def rewritten(
        self, name: str, query: Query, columns: Iterable[str], filters: Filters | None = None
    ) -> str:
        """A query that reads no address but those that `name` reads."""
        views = [
            self._view(view, filters) if filters else self._whole_view(view)
            for view in (self.inlined(name) if query.references else ())
        ]
        ctes = "WITH " + ",\n".join(views) + "\n" if views else ""
        body = self._resolved(name, query, filters)
        return f"{ctes}SELECT * FROM (\n{body}\n) AS model{_renaming(columns)}"

    def rows(self, name: str, condition: str = "") -> str:
        """A stored relation's declared columns, in their declared order, whatever else it has."""
        columns = sql.names(self._columns(name)) or "*"
        source = self._values(name) if self.is_inline_seed(name) else self.table(name)
        return f"SELECT {columns} FROM {source}{sql.where(condition)}"

    def facts(self, name: str) -> Facts:
        """As its readers see it."""
        published = self.workspace[name].published
        if published is None:
            raise self._unplanned(name)
        return published.facts

    def profile(self, name: str) -> Profile:
        profile = self.workspace[name].profile
        if profile is None:
            raise self._unplanned(name)
        return profile

    def is_inline_seed(self, name: str) -> bool:
        is_seed = self._project.entries[name].kind is Kind.SEED
        return is_seed and self._project.seed(name).materialization == "ephemeral"

    def _select(self, name: str, filters: Filters | None = None) -> str:
        return self.rewritten(name, self.query(name), self._columns(name), filters)

    def _view(self, name: str, filters: Filters | None = None) -> str:
        body = self._resolved(name, self.query(name), filters)
        return f"{quoted(f'smelt.{name}')}{_renaming(self._columns(name))} AS (\n{body}\n)"

    def _resolved(self, name: str, query: Query, filters: Filters | None) -> str:
        def relation_for(reference: Reference) -> str:
            read = self._project.resolve(reference.address) or ""
            if read in self._views_read_by(name):
                return quoted(f"smelt.{read}")
            return f"({self.rows(read, (filters or {}).get(read, ''))})"

        return query.with_inputs(relation_for)

    def _columns(self, name: str) -> list[str]:
        """None at all where only the warehouse can tell."""
        published = self.workspace[name].published
        return [column.name for column in published.facts.columns] if published else []

    def _compiled(self, name: str) -> Query:
        return honouring_frames(self.workspace.query(name))

    def _inlined(self, name: str) -> dict[str, None]:
        """The views and ephemerals that a query reads, each after those that it reads in turn."""
        order: dict[str, None] = {}
        pending = [(view, False) for view in self._views_read_by(name)]
        while pending:
            view, ready = pending.pop()
            if ready:
                order.setdefault(view)
            elif view not in order:
                pending += [(view, True), *((more, False) for more in self._views_read_by(view))]
        return order

    def _find_views(self, name: str) -> list[str]:
        read = (self._project.resolve(r.address) or "" for r in self.query(name).references)
        models = (other for other in read if self._project.entries[other].kind is Kind.MODEL)
        return [
            model
            for model in models
            if self._project.model(model).settings.materialization in _INLINED
        ]

    def _values(self, name: str) -> str:
        seed = self._project.seed(name)
        rows = list(seed.rows())
        values = ", ".join(
            "("
            + ", ".join(
                f"CAST({'NULL' if cell is None else sql.text(cell)} AS {column.type})"
                for cell, column in zip(row, seed.columns, strict=True)
            )
            + ")"
            for row in rows or [(None,) * len(seed.columns)]
        )
        listed = f"(VALUES {values}) AS seed({sql.names(c.name for c in seed.columns)})"
        return listed if rows else f"(SELECT * FROM {listed} LIMIT 0) AS seed"

    def _unplanned(self, name: str) -> SmeltError:
        derived, at = self.workspace[name], self._project.entries[name].location
        unknown = Diagnostic("ModelNotAnalysed", f"{name} cannot be planned: {derived.gap}", at)
        return SmeltError(*(derived.errors or [unknown]))


def _renaming(columns: Iterable[str]) -> str:
    return f"({listed})" if (listed := sql.names(columns)) else ""


def standing_alone(select: exp.Expr, text: str, query: Query) -> Query:
    """SQL that takes the place of one SELECT within a query, under the CTEs that it can see."""
    inner, outer = select, select.parent
    while outer is not None:
        ctes = outer.expressions[: inner.index] if isinstance(outer, exp.With) else []
        if (clause := outer.args.get("with_")) and clause is not inner:
            ctes = clause.expressions
        if ctes:
            keyword = "WITH RECURSIVE" if ctes[0].parent.args.get("recursive") else "WITH"
            listed = ", ".join(cte.sql(DIALECT, comments=False) for cte in ctes)
            text = f"{keyword} {listed} SELECT * FROM ({text})"
        inner, outer = outer, outer.parent
    return honouring_frames(Query(text, query.start))
