"""A DuckDB file, with one cursor for each thread."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, chdir, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import duckdb

from smelt.analysis.query import quoted
from smelt.analysis.sandbox import SESSION
from smelt.diagnostics import Diagnostic
from smelt.engines.engine import EngineError, Stored
from smelt.engines.sessions import Gate, Sessions
from smelt.project.targets import Target
from smelt.statements.sql import text

# Asked for by name, a catalog is listed without binding DuckDB's own views, which is slow.
_RELATIONS = """
SELECT table_oid, 'table', schema_name, table_name, comment FROM duckdb_tables() {0}
UNION ALL
SELECT view_oid, 'view', schema_name, view_name, comment FROM duckdb_views() {0}"""
_COLUMNS = "SELECT table_oid, column_name, data_type FROM duckdb_columns() {} ORDER BY column_index"


@contextmanager
def open_duckdb(
    project_dir: Path, target: Target, read_only: bool, trace: Callable[[str], None] | None
) -> Iterator["DuckDB"]:
    file = database_file(project_dir, target)
    # DuckDB looks for a relative path in the working directory before any search path.
    with chdir(project_dir), closing(_open(file, read_only)) as connection:
        _configure(connection, {**_defaults(file), **target.settings})
        with closing(DuckDB(connection, _catalog_name(connection, target), trace)) as engine:
            yield engine


def database_file(project_dir: Path, target: Target) -> Path:
    return project_dir.absolute() / Path(target.database or "").expanduser()


class DuckDB(Sessions["_Session"]):
    hasher = duckdb.__version__

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        catalog_name: str,
        trace: Callable[[str], None] | None,
    ) -> None:
        super().__init__(Gate(trace))
        self._connection = connection
        self._catalog_name = catalog_name

    def create_schema(self, name: str) -> None:
        self.session().execute(f"CREATE SCHEMA IF NOT EXISTS {quoted(name)}")

    def catalog(self) -> dict[tuple[str, ...], Stored]:
        session = self.session()
        own = f"WHERE database_name = {text(self._catalog_name)} AND NOT internal"
        columns: dict[int, dict[str, str]] = {}
        for relation, name, type_ in session.rows(_COLUMNS.format(own)):
            columns.setdefault(relation, {})[name] = type_
        found: dict[tuple[str, ...], Stored] = {}
        for relation, kind, *path, comment in session.rows(_RELATIONS.format(own)):
            key = tuple(part.lower() for part in (self._catalog_name, *path))
            found[key] = found[key[1:]] = Stored(kind, comment, columns.get(relation, {}))
        return found

    def _new_session(self) -> "_Session":
        cursor = self._connection.cursor()
        cursor.execute(f"USE {quoted(self._catalog_name)}.main")
        return _Session(cursor, self._gate)


class _Session:
    def __init__(self, cursor: duckdb.DuckDBPyConnection, gate: Gate) -> None:
        self._cursor = cursor
        self._gate = gate

    def cancel(self) -> None:
        self._cursor.interrupt()

    def close(self) -> None:
        self._cursor.close()

    def execute(self, sql: str) -> int:
        rows = self.rows(sql)
        return int(rows[0][0]) if rows and self._cursor.description[0][0] == "Count" else 0

    def script(self, statements: Sequence[str]) -> list[int]:
        return list(map(self.execute, statements))

    def column_names(self, sql: str) -> list[str]:
        return [name for name, *_ in self.rows(f"DESCRIBE SELECT * FROM (\n{sql}\n)")]

    def load(self, relation: tuple[str, ...], select: str, comment: str) -> int:
        table = ".".join(map(quoted, relation))
        count = self.execute(f"CREATE OR REPLACE TABLE {table} AS {select}")
        self.execute(f"COMMENT ON TABLE {table} IS '{comment}'")
        return count

    def snapshot(self, sources: Iterable[tuple[str, ...]]) -> AbstractContextManager[None]:
        return nullcontext()  # No other process can write while the file is open.

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        self._gate.admit(sql)
        try:
            return self._cursor.execute(sql).fetchall()
        except duckdb.Error as error:
            raise EngineError(Diagnostic("EngineError", _headline(error))) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.rows("BEGIN")
        try:
            yield
            self.rows("COMMIT")
        except BaseException:
            with suppress(duckdb.Error):  # A failed commit has rolled back already.
                self._cursor.rollback()
            raise


def _open(file: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    try:
        if read_only and not file.exists():
            return duckdb.connect()  # Nothing is built yet, and looking must create nothing.
        file.parent.mkdir(parents=True, exist_ok=True)
        return duckdb.connect(file, read_only, {"python_enable_replacements": False})
    except (duckdb.Error, OSError) as error:
        if "Could not set lock" in str(error):
            holder = re.search(r"\(PID (\d+)\)", str(error))
            process = f"process {holder[1]}" if holder else "another process"
            message = f"{file.name} is open in {process}, and DuckDB allows one writer"
            problem = Diagnostic("DatabaseLocked", message, remedy="close it there, then retry")
        else:
            message = f"cannot open {file.name}: {_headline(error)}"
            problem = Diagnostic("CannotConnect", message, remedy="check the target's database:")
        raise EngineError(problem) from error


def _defaults(file: Path) -> dict[str, str]:
    """DuckDB would take 80% of the memory, and leave little for whatever else the machine runs."""
    return {"memory_limit": "50%", "temp_directory": str(file.with_name(".smelt-duckdb-tmp"))}


def _configure(connection: duckdb.DuckDBPyConnection, settings: Mapping[str, str]) -> None:
    for name, value in settings.items():
        try:
            connection.execute(f"SET GLOBAL {quoted(name)} = ?", [value])
        except duckdb.Error as error:
            # The value may be a secret, and DuckDB's message may repeat it.
            unknown = isinstance(error, duckdb.CatalogException)
            message = f"DuckDB {'has no' if unknown else 'refuses the value of the'} setting {name}"
            remedy = "correct it under the target's settings:"
            raise EngineError(Diagnostic("InvalidSetting", message, remedy=remedy)) from None
    connection.execute(f"{SESSION}; SET enable_progress_bar = false")


def _catalog_name(connection: duckdb.DuckDBPyConnection, target: Target) -> str:
    """DuckDB names the catalog after the file, and a schema of that name would be ambiguous."""
    listed = "SELECT database_name, schema_name FROM duckdb_schemas()"
    schemas = connection.execute(f"{listed} WHERE database_name = current_database()").fetchall()
    name: str = schemas[0][0]
    if name.lower() not in {target.schema_.lower(), *(schema.lower() for _, schema in schemas)}:
        return name
    alias = f"{name} database"
    connection.execute(f"ALTER DATABASE {quoted(name)} SET ALIAS TO {quoted(alias)}")
    return alias


def _headline(error: Exception) -> str:
    return str(error).partition("\n")[0]
