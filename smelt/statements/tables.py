"""What a dialect must know of the tables that statements name, taken from the plan alone."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from smelt.diagnostics import SmeltError
from smelt.planning.cells import merge_key
from smelt.project.entries import Kind
from smelt.project.names import state_table_name
from smelt.project.wiring import READABLE
from smelt.statements.compiler import Compiler
from smelt.statements.groups import Groups

if TYPE_CHECKING:
    from smelt.dialects import Dialect, Table

LEDGER = "_smelt_ledger"
_LEDGER_COLUMNS = {"model": "VARCHAR", "format": "INTEGER", "entry": "VARCHAR", "version": "BIGINT"}


class Tables:
    """Loads nothing until a dialect is asked for, which a DuckDB target never does."""

    def __init__(self, compiler: Callable[[], Compiler]) -> None:
        self._compiler = compiler
        self._known: dict[tuple[str, ...], Table | None] = {}

    def dialect(self, engine: str) -> "Dialect":
        from smelt.dialects import DIALECTS

        def table(parts: tuple[str, ...]) -> "Table | None":
            if parts not in self._known:
                self._known[parts] = self._describe(parts, dialect)
            return self._known[parts]

        dialect = DIALECTS[engine](table)
        return dialect

    def schemas(self) -> set[tuple[str, ...]]:
        return {(self._compiler().schema.lower(),), *(parts[:-1] for parts in self._names)}

    @cached_property
    def _names(self) -> dict[tuple[str, ...], str]:
        return {_lower(parts): name for parts, name in self._relations()}

    def _relations(self) -> Iterator[tuple[tuple[str, ...], str]]:
        compiler = self._compiler()
        for name, entry in compiler.workspace.project.entries.items():
            if entry.kind is Kind.MODEL:
                yield (compiler.schema, state_table_name(name)), name
            if entry.kind in READABLE:
                with suppress(SmeltError):  # A broken source matters only to its readers.
                    yield compiler.relation(name), name

    def _describe(self, parts: tuple[str, ...], dialect: "Dialect") -> "Table | None":
        from smelt.dialects import Table

        compiler = self._compiler()
        if parts[-1] == LEDGER:
            return Table(_LEDGER_COLUMNS)
        if not (name := self._names.get(_lower(parts))):
            return None
        columns = {column.name: column.type for column in compiler.facts(name).columns}
        profile = compiler.workspace[name].profile
        if not profile or not profile.cells:
            return Table(columns, compiler.workspace.project.entries[name].kind is Kind.SOURCE)
        key = merge_key(profile) or ()
        if profile.grouping and profile.grouping.syntax and parts[-1] == state_table_name(name):
            groups = Groups(compiler, profile, profile.grouping)
            types = dialect.query(groups.state({})).columns.values()
            return Table(dict(zip(groups.state_columns, types, strict=True)), key=groups.key)
        is_merged = profile.model.settings.grain == "key" or any(c.columns for c in profile.cells)
        return Table(columns, clock=profile.clock, key=key if is_merged else ())


def _lower(parts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part.lower() for part in parts)
