"""Warehouses: connect, and execute statements that others wrote."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.engines.engine import Engine, EngineError, Session, Stored
from smelt.project.targets import Target

__all__ = ["Engine", "EngineError", "Session", "Stored", "connect"]


def connect(
    project_dir: Path,
    target: Target,
    *,
    read_only: bool = False,
    trace: Callable[[str], None] | None = None,
) -> AbstractContextManager[Engine]:
    """The target's warehouse, for the length of a `with`. `trace` sees every statement."""
    if target.type == "duckdb":
        from smelt.engines.duckdb import open_duckdb

        return open_duckdb(project_dir, target, read_only, trace)
    message = f"smelt cannot run on a {target.type} target"
    raise SmeltError(Diagnostic("UnsupportedTarget", message, remedy="choose a duckdb --target"))
