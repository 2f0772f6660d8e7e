"""Warehouses: connect, and execute statements that others wrote."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from importlib.util import find_spec
from pathlib import Path

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.engines.duckdb import database_file, open_duckdb
from smelt.engines.engine import Engine, EngineError, Lease, Session, Stored
from smelt.engines.sessions import Gate
from smelt.planning.capabilities import ENGINES
from smelt.project.targets import Target
from smelt.statements.tables import Tables

__all__ = ["Engine", "EngineError", "Lease", "Session", "Stored", "connect", "database_of", "lease"]

_DRIVERS = {"postgres": "psycopg", "trino": "trino"}


def connect(
    project_dir: Path,
    target: Target,
    *,
    read_only: bool = False,
    trace: Callable[[str], None] | None = None,
    tables: Tables | None = None,
    lease: Lease | None = None,
) -> AbstractContextManager[Engine]:
    """The target's warehouse, for the length of a `with`. `trace` sees every statement.

    A server needs `tables` to translate what it is given, and writes only while `lease` holds.
    """
    require_supported(target)
    if target.type == "duckdb":
        return open_duckdb(project_dir, target, read_only, trace)
    _require_driver(target)
    from smelt.engines.server import Link

    assert tables
    link = Link(target, tables.dialect(target.type), tables.schemas, read_only, Gate(trace), lease)
    if target.type == "postgres":
        from smelt.engines.postgres import Postgres

        return closing(Postgres(link))
    from smelt.engines.trino import Trino

    return closing(Trino(link))


def lease(target: Target) -> AbstractContextManager[Lease]:
    """Of a server's schema, for one run on any machine. Raises SmeltError if another has it."""
    _require_driver(target)
    if target.type == "postgres":
        from smelt.engines import postgres

        return postgres.lease(target)
    from smelt.engines import trino_lease

    return trino_lease.lease(target)


def database_of(project_dir: Path, target: Target) -> Path | str:
    """A file, or a server's address with no credentials in it."""
    if target.type == "duckdb":
        return database_file(project_dir, target)
    port = f":{target.port}" if target.port else ""
    return f"{target.type}://{target.host or ''}{port}/{target.catalog or target.database or ''}"


def require_supported(target: Target) -> None:
    if target.type not in ENGINES:
        message = f"smelt cannot run on a {target.type} target"
        remedy = f"choose a --target whose type is one of {', '.join(ENGINES)}"
    elif Path(target.database or "").name.startswith((":memory:", "md:")):
        message, remedy = "smelt keeps its tables in a local file", "name one, such as dev.duckdb"
    else:
        return
    raise SmeltError(Diagnostic("UnsupportedTarget", message, remedy=remedy))


def _require_driver(target: Target) -> None:
    if not find_spec(driver := _DRIVERS[target.type]):
        message = f"a {target.type} target needs the package {driver}"
        remedy = f"in smelt's checkout, run: pip install '.[{target.type}]'"
        raise SmeltError(Diagnostic("MissingExtra", message, remedy=remedy))
