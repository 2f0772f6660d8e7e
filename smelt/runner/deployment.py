"""A project, together with the target that it runs on."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path

import duckdb

from smelt import engines
from smelt.analysis.binder import Binder
from smelt.analysis.sandbox import SESSION
from smelt.diagnostics import Diagnostic, SmeltError
from smelt.engines import Engine, Lease
from smelt.project.entries import Kind
from smelt.project.graph import reach
from smelt.project.loader import Project
from smelt.project.tree import DirectoryTree
from smelt.runner.inventory import Inventory
from smelt.runner.lock import sole_writer
from smelt.statements import sql
from smelt.statements.compiler import Compiler
from smelt.statements.tables import Tables
from smelt.workspace.cache import user_cache
from smelt.workspace.order import depths
from smelt.workspace.workspace import Workspace


class Deployment:
    """Raises SmeltError if smelt.yml or the target is invalid."""

    def __init__(self, root: Path, target: str | None, database: Path | None = None) -> None:
        self.root = root.absolute()
        self.project = Project(DirectoryTree(self.root))
        self.target_name, self.target = self.project.config.target(target, os.environ)
        if self.target.type != "duckdb":
            self._check_server(database)
        elif database:
            self.target = self.target.model_copy(update={"database": str(database.absolute())})
        engines.require_supported(self.target)
        self.schema = self.target.schema_
        self.database = engines.database_of(self.root, self.target)
        self._lease: Lease | None = None

    @cached_property
    def workspace(self) -> Workspace:
        """Unlike a review, a run may look at the files that a model reads."""
        binder = Binder(with_files=Binder(self._with_files))
        cache = user_cache(self.root)
        return Workspace(self.project, self.target_name, binder=binder, define=True, cache=cache)

    @cached_property
    def compiler(self) -> Compiler:
        return Compiler(self.workspace, self.target_name, self.schema)

    def connect(
        self, *, read_only: bool = False, trace: Callable[[str], None] | None = None
    ) -> AbstractContextManager[Engine]:
        tables, lease = Tables(lambda: self.compiler), self._lease
        return engines.connect(
            self.root, self.target, read_only=read_only, trace=trace, tables=tables, lease=lease
        )

    @contextmanager
    def opened(
        self, *, read_only: bool = False, trace: Callable[[str], None] | None = None
    ) -> Iterator[Inventory]:
        with self.connect(read_only=read_only, trace=trace) as engine:
            yield Inventory(self.compiler, engine)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Against every other run on this target. Raises SmeltError if one is under way."""
        file = self.database
        with sole_writer(file) if isinstance(file, Path) else engines.lease(self.target) as lease:
            self._lease = lease
            try:
                yield
            finally:
                self._lease = None

    def analyse(self, names: Iterable[str]) -> list[Diagnostic]:
        """Derive these and all that they read. Raises every error, and gives the warnings."""
        needed = sorted(self.with_ancestors(names))
        found = self.project.diagnostics(needed)
        # A cached model needs none of these, but its statements do, and from other threads.
        self.workspace.prepare(self.of_kind(needed, Kind.SOURCE, Kind.SEED))
        for _, derived in self.workspace.derive_all(self.of_kind(needed, Kind.MODEL, Kind.CHECK)):
            found += derived.errors
        found = list(dict.fromkeys(found))
        if errors := [diagnostic for diagnostic in found if diagnostic.severity == "error"]:
            raise SmeltError(*errors)
        return found

    def with_ancestors(self, names: Iterable[str]) -> set[str]:
        names = set(names)
        return (names | reach(names, self.project.graph.references)) & self.project.entries.keys()

    def of_kind(self, names: Iterable[str], *kinds: Kind) -> list[str]:
        return [name for name in names if self.project.entries[name].kind in kinds]

    def upstream_first(self, names: Iterable[str]) -> list[str]:
        names = set(names)
        depth = depths(self.with_ancestors(names), self.project.graph.references)
        return sorted(names, key=lambda name: (depth[name], name))

    def materialization(self, name: str) -> str:
        match self.project.entries[name].kind:
            case Kind.MODEL:
                return self.project.model(name).settings.materialization
            case Kind.SEED:
                return self.project.seed(name).materialization
            case Kind.FUNCTION:
                return "ephemeral"
        return "table"

    def is_incremental(self, name: str) -> bool:
        return self.project.model(name).settings.refresh == "incremental"

    def _check_server(self, database: Path | None) -> None:
        if database:
            message = f"--database names a DuckDB file, but {self.target_name} is a server"
            remedy = "leave it out, or choose another --target"
        elif self.project.config.targets[self.target_name].type != self.target.type:
            message = f"the type of {self.target_name} decides its plan, so it cannot be a variable"
            remedy = f"write type: {self.target.type}"
        else:
            return
        raise SmeltError(Diagnostic("UnsupportedTarget", message, remedy=remedy))

    def _with_files(self) -> duckdb.DuckDBPyConnection:
        connection = duckdb.connect(config={"threads": 1, "python_enable_replacements": False})
        search_path = f"SET file_search_path = {sql.text(str(self.root))}"
        connection.execute(f"{SESSION}; PRAGMA disable_optimizer; {search_path}")
        return connection
