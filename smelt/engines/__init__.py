"""Warehouses: connect, and execute statements that others wrote."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.engines.duckdb import database_file, open_duckdb
from smelt.engines.engine import Engine, EngineError, Session, Stored
from smelt.project.targets import Target

__all__ = ["Engine", "EngineError", "Session", "Stored", "connect", "database_file"]


def connect(
    project_dir: Path,
    target: Target,
    *,
    read_only: bool = False,
    trace: Callable[[str], None] | None = None,
) -> AbstractContextManager[Engine]:
    """The target's warehouse, for the length of a `with`. `trace` sees every statement."""
    require_supported(target)
    return open_duckdb(project_dir, target, read_only, trace)


def require_supported(target: Target) -> None:
    if target.type != "duckdb":
        message, remedy = f"smelt cannot run on a {target.type} target", "choose a duckdb --target"
    elif Path(target.database or "").name.startswith((":memory:", "md:")):
        message, remedy = "smelt keeps its tables in a local file", "name one, such as dev.duckdb"
    else:
        return
    raise SmeltError(Diagnostic("UnsupportedTarget", message, remedy=remedy))
