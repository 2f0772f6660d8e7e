"""What the engines that run as servers share: translation, and the wording of failures."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

import duckdb

from smelt.analysis.query import quoted
from smelt.analysis.sandbox import SESSION
from smelt.diagnostics import Diagnostic
from smelt.dialects import Dialect, Statement, Table
from smelt.engines.engine import EngineError, Lease, Stored
from smelt.engines.sessions import Gate, S, Sessions
from smelt.project.targets import Target

Rows = list[tuple[Any, ...]]

_DUCKDB_TYPES = {
    "NUMERIC": "DECIMAL",
    "REAL": "FLOAT",
    "DOUBLE PRECISION": "DOUBLE",
    "TEXT": "VARCHAR",
    "CHARACTER VARYING": "VARCHAR",
    "TIMESTAMP WITHOUT TIME ZONE": "TIMESTAMP",
}


class ConnectionLost(EngineError):
    """Nobody knows whether the statement took effect."""


class Answer(NamedTuple):
    rows: Rows
    affected: int = 0


@dataclass
class Link:
    """What all the sessions of one engine have in common."""

    target: Target
    dialect: Dialect
    schemas: Callable[[], Iterable[tuple[str, ...]]] = tuple
    """Those that the project names, in lower case, each perhaps after its catalog."""
    read_only: bool = False
    gate: Gate = field(default_factory=Gate)
    lease: Lease | None = None


class ServerSession(ABC):
    """Takes DuckDB SQL, as every session does."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.in_transaction = False

    def execute(self, sql: str) -> int:
        return self.script([sql])[0]

    def script(self, statements: Sequence[str]) -> list[int]:
        return self._play(self.link.dialect, statements)

    def rows(self, sql: str) -> Rows:
        found = self.read(self.link.dialect.query(sql).sql)
        return [tuple(map(_plain, row)) for row in found]

    def column_names(self, sql: str) -> list[str]:
        return list(self.link.dialect.query(sql).columns)

    def load(self, relation: tuple[str, ...], select: str, comment: str) -> int:
        """DuckDB reads the values, so that they are the same on every engine."""
        try:
            with duckdb.connect() as local:
                local.execute(SESSION)
                columns = {row[0]: row[1] for row in local.execute(f"DESCRIBE {select}").fetchall()}
                rows = local.execute(f"SELECT COLUMNS(*)::VARCHAR FROM ({select})").fetchall()
        except duckdb.Error as error:
            raise EngineError(Diagnostic("EngineError", str(error).partition("\n")[0])) from error
        dialect = type(self.link.dialect)(lambda _: Table(columns))
        staging = (*relation[:-1], f"_smelt_seed_{relation[-1]}")
        table, staged = (".".join(map(quoted, parts)) for parts in (relation, staging))
        typed = ", ".join(f"{quoted(name)} {type_}" for name, type_ in columns.items())
        self._play(dialect, [f"CREATE OR REPLACE TABLE {staged} ({typed})"])
        spelling = dialect.spelling
        types = [spelling.type(type_) for type_ in columns.values()]
        self._fill(".".join(map(spelling.name, staging)), types, rows)
        replace = f"CREATE OR REPLACE TABLE {table} AS SELECT * FROM {staged}"
        marking = f"COMMENT ON TABLE {table} IS '{comment}'"
        self._play(dialect, [replace, marking, f"DROP TABLE {staged}"])
        return len(rows)

    def read(self, native: str) -> Rows:
        """Outside a transaction a read is safe to repeat, so it survives a lost connection."""
        try:
            return self.send(native).rows
        except ConnectionLost:
            if self.in_transaction:
                raise
        return self.send(native).rows

    def send(self, native: str) -> Answer:
        self.link.gate.admit(native)
        return self._send(native)

    def _play(self, dialect: Dialect, statements: Sequence[str]) -> list[int]:
        """All is translated first, so that a refusal comes before any write."""
        counts = [0] * len(statements)
        for statement in dialect.script(statements):
            affected = self._write(statement)
            if statement.origin >= 0:
                counts[statement.origin] = affected
        return counts

    @abstractmethod
    def _send(self, native: str) -> Answer: ...

    @abstractmethod
    def _write(self, statement: Statement) -> int: ...

    @abstractmethod
    def _fill(self, table: str, types: list[str], rows: Rows) -> None:
        """Add rows whose values are text."""


class Server(Sessions[S]):
    def __init__(self, link: Link) -> None:
        super().__init__(link.gate)
        self._link = link


def catalog_of(relations: Rows, columns: Rows) -> dict[tuple[str, ...], Stored]:
    """From rows of (*path, kind, comment), and of (*path, column, type)."""
    typed: dict[tuple[str, ...], dict[str, str]] = {}
    for *path, name, type_ in columns:
        typed.setdefault(tuple(path), {})[name] = _duckdb_type(type_)
    return {
        tuple(part.lower() for part in path): Stored(kind, comment, typed.get(tuple(path), {}))
        for *path, kind, comment in relations
    }


def failure(target: Target, code: str, error: object, remedy: str = "") -> Diagnostic:
    """The first line of a driver's message, which may repeat what it was given."""
    message = str(error)
    secrets = [target.password, target.user if code == "CannotConnect" else None]
    for secret in filter(None, secrets):
        message = message.replace(secret, "***")
    return Diagnostic(code, message.strip().partition("\n")[0], remedy=remedy)


def locked_out(target: Target, remedy: str) -> EngineError:
    message = f"the schema {target.schema_} is locked by another run"
    return EngineError(Diagnostic("StateLocked", message, remedy=remedy))


def _duckdb_type(native: str) -> str:
    name, _, rest = native.upper().partition("(")
    size, _, after = rest.partition(")")
    name = _DUCKDB_TYPES.get(name + after, name + after)
    return f"{name}({size.replace(' ', '')})" if name == "DECIMAL" and size else name


def _plain(value: Any) -> Any:
    """A sum that is too large for a BIGINT comes back as a decimal."""
    is_whole = isinstance(value, Decimal) and value.as_tuple().exponent == 0
    return int(value) if is_whole else value
