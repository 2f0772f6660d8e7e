"""What the runner asks of a warehouse."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple, Protocol

from smelt.diagnostics import SmeltError


class EngineError(SmeltError):
    """The warehouse refused a connection or a statement."""


class Stored(NamedTuple):
    kind: Literal["table", "view", "materialized view"]
    comment: str | None
    columns: dict[str, str]
    """DuckDB's names for their types, by name, in order."""


class Lease(Protocol):
    """A run's right to write to a server's schema."""

    def confirm(self) -> None:
        """Raises EngineError if another run could have taken over."""


class Session(Protocol):
    """Takes DuckDB SQL, whatever the engine."""

    def execute(self, sql: str) -> int:
        """Run a statement. Gives the number of rows that it affected, or 0."""

    def script(self, statements: Sequence[str]) -> list[int]:
        """Run the statements of one write. Without transactions, they become as few as can be."""

    def rows(self, sql: str) -> list[tuple[Any, ...]]: ...

    def column_names(self, sql: str) -> list[str]: ...

    def load(self, relation: tuple[str, ...], select: str, comment: str) -> int:
        """Create or replace a table, from a query that only a DuckDB on this machine can run."""

    def snapshot(self, sources: Iterable[tuple[str, ...]]) -> AbstractContextManager[None]:
        """Until the first commit within it, reads and writes see the same rows, if they can."""

    def transaction(self) -> AbstractContextManager[None]:
        """Commits at the end of the `with`, and rolls back on any exception."""


class Engine(Protocol):
    @property
    def hasher(self) -> str:
        """`hash()` gives the same values while this stays the same."""

    def session(self) -> Session:
        """The calling thread's own session."""

    def interrupt(self) -> None:
        """Fail the statements now running, in any thread, and refuse new ones."""

    def create_schema(self, name: str) -> None: ...

    def catalog(self) -> dict[tuple[str, ...], Stored]:
        """Every relation, by lower-cased (schema, name) and by (catalog, schema, name)."""
