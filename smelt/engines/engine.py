"""What the runner asks of a warehouse."""

from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple, Protocol

from smelt.diagnostics import SmeltError


class EngineError(SmeltError):
    """The warehouse refused a connection or a statement."""


class Stored(NamedTuple):
    kind: Literal["table", "view"]
    comment: str | None
    columns: dict[str, str]
    """Types by name, in order."""


class Session(Protocol):
    def execute(self, sql: str) -> int:
        """Run a statement. Gives the number of rows that it affected, or 0."""

    def rows(self, sql: str) -> list[tuple[Any, ...]]: ...

    def transaction(self) -> AbstractContextManager[None]:
        """Commits at the end of the `with`, and rolls back on any exception."""


class Engine(Protocol):
    def session(self) -> Session:
        """The calling thread's own session."""

    def interrupt(self) -> None:
        """Fail the statements now running, in any thread, and refuse new ones."""

    def create_schema(self, name: str) -> None: ...

    def catalog(self) -> dict[tuple[str, ...], Stored]:
        """Every relation, by lower-cased (schema, name) and by (catalog, schema, name)."""
