"""A PostgreSQL server, version 15 or later."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import psycopg

from smelt.analysis.query import quoted
from smelt.diagnostics import Diagnostic
from smelt.dialects import Statement
from smelt.engines import server
from smelt.engines.engine import EngineError, Stored
from smelt.engines.postgres_swaps import Swaps
from smelt.engines.server import Answer, ConnectionLost, Link, Rows, failure
from smelt.project.targets import Target
from smelt.statements.sql import text

_OLDEST = 150_000  # The first with MERGE.
# Each schema has three advisory locks.
_RUN, _COMMIT, _SWAP = range(3)
# Translations and digests rely on these.
_SETTINGS = {
    "TimeZone": "UTC",
    "DateStyle": "ISO, YMD",
    "IntervalStyle": "postgres",
    "extra_float_digits": "1",
    "standard_conforming_strings": "on",
}
_USERS = """JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^(pg_|information_schema$)'"""
_RELATIONS = f"""SELECT n.nspname, c.relname,
CASE c.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' ELSE 'table' END,
obj_description(c.oid, 'pg_class') FROM pg_class c {_USERS}"""
_COLUMNS = f"""SELECT n.nspname, c.relname, a.attname, format_type(a.atttypid, a.atttypmod)
FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid {_USERS}
AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum"""


class Postgres(server.Server["_Session"]):
    @property
    def hasher(self) -> str:
        return f"postgres {self.session().connection.info.server_version // 10_000}"

    def create_schema(self, name: str) -> None:
        """IF NOT EXISTS would ask for a right that only creating it needs."""
        session = self.session()
        if not session.read(f"SELECT 1 FROM pg_namespace WHERE nspname = {text(name.lower())}"):
            session.send(f"CREATE SCHEMA {quoted(name.lower())}")

    def catalog(self) -> dict[tuple[str, ...], Stored]:
        session = self.session()
        found = server.catalog_of(session.read(_RELATIONS), session.read(_COLUMNS))
        database = session.connection.info.dbname.lower()
        return found | {(database, *path): stored for path, stored in found.items()}

    def _new_session(self) -> "_Session":
        return _Session(self._link)


class _Session(server.ServerSession):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self.connection = _connect(link.target, read_only=link.read_only)
        self._swaps = Swaps(
            self.send,
            lambda: closing(_connect(link.target, read_only=True)),
            f"SELECT pg_advisory_xact_lock({_key(link.target, _SWAP)})",
        )

    @contextmanager
    def snapshot(self, sources: Iterable[tuple[str, ...]]) -> Iterator[None]:
        names = ", ".join(text(".".join(map(quoted, source))) for source in sources)
        tables = f"oid IN (SELECT to_regclass(unnest(ARRAY[{names}]))) AND relkind IN ('r', 'p')"
        lockable = self.read(f"SELECT oid::regclass::text FROM pg_class WHERE {tables}")
        with self._begun("BEGIN ISOLATION LEVEL REPEATABLE READ"):
            # A table that is truncated and refilled after the snapshot is taken would look empty.
            for (table,) in lockable:
                self.send(f"LOCK TABLE {table} IN ACCESS SHARE MODE")
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._begun("BEGIN"):
            yield
            self._swaps.finish()
            if lease := self.link.lease:
                # A run that takes over waits for this lock, and so sees what is committed here.
                self.send(f"SELECT pg_advisory_xact_lock_shared({_key(self.link.target, _COMMIT)})")
                lease.confirm()
            self.send("COMMIT")
            self.in_transaction = False

    def cancel(self) -> None:
        with suppress(psycopg.Error):
            self.connection.cancel_safe(timeout=5)

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def _begun(self, begin: str) -> Iterator[None]:
        if not self.in_transaction:
            self.read(begin)
            self.in_transaction = True
        try:
            yield
        finally:
            self._swaps.forget()
            if self.in_transaction:
                self.in_transaction = False
                with suppress(psycopg.Error):  # The server rolls back a lost connection itself.
                    self.connection.execute("ROLLBACK")

    def _send(self, native: str) -> Answer:
        if self.connection.closed and not self.in_transaction:
            self.connection = _connect(self.link.target, read_only=self.link.read_only)
        with self._explained():
            cursor = self.connection.execute(native.encode())
            return Answer(cursor.fetchall() if cursor.description else [], max(cursor.rowcount, 0))

    def _write(self, statement: Statement) -> int:
        if statement.replaces and self.in_transaction:
            self._swaps.replace(statement)
            return 0
        return self.send(statement.sql).affected

    def _fill(self, table: str, types: list[str], rows: Rows) -> None:
        statement = f"COPY {table} FROM STDIN"
        self.link.gate.admit(statement)
        with self._explained(), self.connection.cursor().copy(statement.encode()) as copy:
            for row in rows:
                copy.write_row(row)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            target = self.link.target
            if self.connection.closed:
                raise ConnectionLost(
                    failure(target, "ConnectionLost", error, "run again")
                ) from None
            lost_a_race = (error.sqlstate or "").startswith("40")
            code = "TransactionConflict" if lost_a_race else "EngineError"
            raise EngineError(failure(target, code, error, error.diag.message_hint or "")) from None


class _Lease:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def confirm(self) -> None:
        try:
            self._connection.execute("SELECT 1")
        except psycopg.Error:
            message = "the connection that held this run's lock was lost"
            raise EngineError(Diagnostic("LockLost", message, remedy="run again")) from None


@contextmanager
def lease(target: Target) -> Iterator[_Lease]:
    """An advisory lock, which the server frees when its holder's connection ends."""
    with closing(_connect(target, read_only=True)) as connection:
        try:
            connection.execute("SET idle_session_timeout = 0")
            taken = connection.execute(
                f"SELECT pg_try_advisory_lock({_key(target, _RUN)})".encode()
            )
            if taken.fetchall() != [(True,)]:
                raise server.locked_out(target, "wait for it to end")
            connection.execute(f"SELECT pg_advisory_xact_lock({_key(target, _COMMIT)})".encode())
        except psycopg.Error as error:
            raise EngineError(failure(target, "CannotConnect", error)) from None
        try:
            yield _Lease(connection)
        finally:
            with suppress(psycopg.Error):  # Closing frees it too, but only a moment later.
                connection.execute("SELECT pg_advisory_unlock_all()")


def _key(target: Target, lock: int) -> int:
    return zlib.crc32(f"smelt {target.schema_.lower()}".encode()) << 8 | lock


def _connect(target: Target, *, read_only: bool) -> psycopg.Connection[Any]:
    """What the target leaves out, libpq takes from PGHOST and its kin."""
    try:
        connection = psycopg.connect(
            host=target.host,
            port=target.port,
            user=target.user,
            password=target.password,
            dbname=target.database,
            application_name=f"smelt {target.schema_}",
            client_encoding="utf8",
            connect_timeout=15,
            keepalives_idle=30,
            autocommit=True,
            prepare_threshold=None,
        )
    except psycopg.Error as error:
        remedy = "check the target's host, port, database, user and password"
        raise EngineError(failure(target, "CannotConnect", error, remedy)) from None
    try:
        _configure(connection, target, read_only=read_only)
    except EngineError:
        connection.close()
        raise
    return connection


def _configure(connection: psycopg.Connection[Any], target: Target, *, read_only: bool) -> None:
    if connection.info.server_version < _OLDEST:
        raise EngineError(Diagnostic("UnsupportedTarget", "smelt needs PostgreSQL 15 or later"))
    # So that the server notices a run that has died, and frees its locks.
    watchful = {"tcp_keepalives_idle": "30", "tcp_keepalives_interval": "10"}
    settings = {**watchful, **target.settings, **_SETTINGS}
    settings |= {"default_transaction_read_only": "on"} if read_only else {}
    with suppress(psycopg.Error):  # Not every platform has it.
        connection.execute("SET client_connection_check_interval = 1000")
    for name, value in settings.items():
        try:
            connection.execute("SELECT set_config(%s, %s, false)", [name, value])
        except psycopg.Error:
            message = f"PostgreSQL refuses the setting {name}"  # Its value may be a secret.
            remedy = "correct it under the target's settings:"
            raise EngineError(Diagnostic("InvalidSetting", message, remedy=remedy)) from None
