"""Analyses kept between commands, and shared between the processes of one.

It lives in the user's cache folder, never in a project, and may be deleted at any time. Every
failure to use it only costs time.
"""

import os
import sqlite3
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

_DECIDE_AN_ANALYSIS = ("smelt", "sqlglot", "duckdb", "pydantic", "yaml")
_KEPT_FOR_DAYS = 7
_PATIENCE_SECONDS = 0.02


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._connections: dict[int, sqlite3.Connection | None] = {}

    def get(self, key: bytes) -> bytes | None:
        with suppress(sqlite3.Error):
            if database := self._database():
                found = database.execute("SELECT value FROM kept WHERE key = ?", [key]).fetchone()
                return found[0] if found else None
        return None

    def put(self, values: Mapping[bytes, bytes]) -> None:
        if values and (database := self._database()):
            with suppress(sqlite3.Error), database:
                database.executemany("INSERT OR IGNORE INTO kept VALUES (?, ?)", values.items())

    @property
    def is_usable(self) -> bool:
        return self._database() is not None

    def _database(self) -> sqlite3.Connection | None:
        """A connection must not cross a fork."""
        process = os.getpid()
        if process not in self._connections:
            self._connections[process] = None
            with suppress(OSError, sqlite3.Error):
                self._connections[process] = self._open()
        return self._connections[process]

    def _open(self) -> sqlite3.Connection:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._file.exists():
            for older in self._folder.glob("analyses-*"):
                if older.stat().st_mtime < time.time() - _KEPT_FOR_DAYS * 86_400:
                    older.unlink(missing_ok=True)
        database = sqlite3.connect(self._file, timeout=_PATIENCE_SECONDS, check_same_thread=False)
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, value BLOB)"
        )
        return database

    @cached_property
    def _file(self) -> Path:
        """One for each installation and week, so that nothing is stale or grows for ever."""
        week = int(time.time()) // (_KEPT_FOR_DAYS * 86_400)
        return self._folder / f"analyses-{_installation()}-{week}.sqlite"


def user_cache(project_dir: Path) -> Cache | None:
    """None if it is switched off, or if the tree under review could have written it."""
    if not (named := os.environ.get("SMELT_CACHE_DIR")):
        return None
    folder, project = Path(named).absolute(), project_dir.resolve()
    checkout = next((p for p in (project, *project.parents) if (p / ".git").exists()), project)
    inside = folder.is_relative_to(checkout) or folder.resolve().is_relative_to(checkout)
    return None if inside else Cache(folder)


def _installation() -> str:
    """Changes with Python, with each library that decides an analysis, and with smelt's code."""
    specs = filter(None, map(find_spec, _DECIDE_AN_ANALYSIS))
    smelt, *libraries = (Path(spec.origin or "") for spec in specs)
    files = [*map(str, libraries)]
    for folder, subfolders, names in os.walk(smelt.parent):  # Paths would take a while.
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        files += (f"{folder}/{name}" for name in names)
    stamps = [(file, (stat := os.stat(file)).st_mtime_ns, stat.st_size) for file in files]  # noqa: PTH116
    return blake2b(repr([sys.version, sorted(stamps)]).encode(), digest_size=8).hexdigest()
