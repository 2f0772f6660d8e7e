"""A Trino cluster, writing to an Iceberg catalog."""

import os
import re
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from typing import Any

import requests
import trino

from smelt.analysis.query import quoted
from smelt.diagnostics import Diagnostic
from smelt.dialects import DIALECTS, Statement
from smelt.engines.engine import EngineError, Stored
from smelt.engines.server import (
    Answer,
    ConnectionLost,
    Link,
    Rows,
    Server,
    ServerSession,
    catalog_of,
    failure,
)
from smelt.project.targets import Target
from smelt.statements.sql import text

LEASE_SECONDS = 60
"""A run that has not been heard from for this long is dead."""

_CLAIM = "_smelt_run_"
_LONGEST_INSERT = 400_000  # A query may have a million characters by default.
_LOST = (
    requests.RequestException,
    trino.exceptions.TrinoConnectionError,
    trino.exceptions.Http502Error,
    trino.exceptions.Http503Error,
    trino.exceptions.Http504Error,
)


class Trino(Server["_Session"]):
    hasher = "trino"

    def create_schema(self, name: str) -> None:
        self.session().create_schema(name)

    def catalog(self) -> dict[tuple[str, ...], Stored]:
        """Of the schemas that the project names, as listing a whole lake takes minutes."""
        own = str(self._link.target.catalog).lower()
        relations, columns = [], []
        for catalog, schema in {(own, *path)[-2:] for path in self._link.schemas()}:
            where = f"WHERE table_schema = {text(schema)}"
            listing = f"{quoted(catalog)}.information_schema"
            comments = (
                "SELECT table_name, comment FROM system.metadata.table_comments "
                f"WHERE catalog_name = {text(catalog)} AND schema_name = {text(schema)}"
            )
            relations += self.session().read(
                "SELECT table_catalog, table_schema, table_name, "
                f"IF(table_type = 'VIEW', 'view', 'table'), comment FROM {listing}.tables "
                f"LEFT JOIN ({comments}) USING (table_name) {where}"
            )
            columns += self.session().read(
                "SELECT table_catalog, table_schema, table_name, column_name, data_type "
                f"FROM {listing}.columns {where} ORDER BY ordinal_position"
            )
        found = catalog_of(relations, columns)
        return found | {path[1:]: stored for path, stored in found.items() if path[0] == own}

    def _new_session(self) -> "_Session":
        return _Session(self._link, getattr(self._link.lease, "source", "smelt"))


class _Session(ServerSession):
    def __init__(self, link: Link, source: str) -> None:
        super().__init__(link)
        target = link.target
        if target.password and not target.tls:
            message = "a password would cross the network unencrypted"
            raise EngineError(Diagnostic("CannotConnect", message, remedy="add tls: true"))
        self._connection = trino.dbapi.Connection(
            host=str(target.host),
            port=target.port or (443 if target.tls else 8080),
            user=target.user,
            catalog=target.catalog,
            source=source,
            timezone="UTC",
            http_scheme="https" if target.tls else "http",
            auth=target.password
            and trino.auth.BasicAuthentication(str(target.user), target.password),
        )
        self._cursor: Any = None

    def create_schema(self, name: str) -> None:
        if (name.lower(),) not in self.read("SHOW SCHEMAS"):
            self.send(f"CREATE SCHEMA IF NOT EXISTS {quoted(name)}")

    def snapshot(self, sources: Iterable[tuple[str, ...]]) -> AbstractContextManager[None]:
        return nullcontext()

    def transaction(self) -> AbstractContextManager[None]:
        return nullcontext()

    def cancel(self) -> None:
        with suppress(trino.exceptions.Error, trino.exceptions.HttpError, *_LOST):
            if self._cursor:
                self._cursor.cancel()

    def close(self) -> None:
        self._connection.close()  # type: ignore[no-untyped-call]

    def _send(self, native: str) -> Answer:
        target = self.link.target
        self._cursor = cursor = self._connection.cursor()
        try:
            rows = cursor.execute(native).fetchall()
        except trino.exceptions.TrinoQueryError as error:
            message = re.sub(r"^line \d+:\d+: ", "", error.message)
            raise EngineError(failure(target, "EngineError", message)) from None
        except _LOST:
            message = "Trino does not answer"
            remedy = "check the target's host, port and tls, and run again"
            raise ConnectionLost(Diagnostic("ConnectionLost", message, remedy=remedy)) from None
        except (trino.exceptions.Error, trino.exceptions.HttpError) as error:
            raise EngineError(failure(target, "CannotConnect", error)) from None
        except KeyboardInterrupt:
            self.cancel()
            raise
        finally:
            self._cursor = None
        return Answer([tuple(row) for row in rows], max(cursor.rowcount, 0))

    def _write(self, statement: Statement) -> int:
        if self.link.lease:
            self.link.lease.confirm()
        old, new = statement.replaces, statement.successor
        if not old or self._partitioning_of(old) in ("", _partitioning(statement.sql)):
            return self.send(statement.sql).affected
        # Replaced in place, a table that has lost a partition column fails every later MERGE.
        count = self._write(Statement(statement.sql.replace(old, new, 1)))
        self._write(Statement(f"DROP TABLE {old}"))
        self.send(f"ALTER TABLE {new} RENAME TO {old}")
        return count

    def _partitioning_of(self, table: str) -> str:
        try:
            return _partitioning(self.read(f"SHOW CREATE TABLE {table}")[0][0])
        except EngineError as error:
            if "does not exist" in str(error):
                return ""
            raise

    def _fill(self, table: str, types: list[str], rows: Rows) -> None:
        batches: list[list[str]] = []
        size = _LONGEST_INSERT
        for row in rows:
            values = f"({', '.join('NULL' if cell is None else text(cell) for cell in row)})"
            if (size := size + len(values)) > _LONGEST_INSERT:
                batches, size = [*batches, []], len(values)
            batches[-1].append(values)
        names = ", ".join(f"c{index}" for index in range(len(types)))
        casts = ", ".join(f"CAST(c{index} AS {type_})" for index, type_ in enumerate(types))
        for batch in batches:
            values = f"(VALUES {', '.join(batch)}) AS cells({names})"
            self._write(Statement(f"INSERT INTO {table} SELECT {casts} FROM {values}"))


def _partitioning(creation: str) -> str:
    found = re.search(r"partitioning = ARRAY\[(.*?')\]", creation)
    return found[1].replace('"', "") if found else ""


class _Lease:
    """Trino has no locks. Each run claims the schema with a view of its own, and keeps it fresh.

    A run looks for others only after its own claim stands, so two can never both go ahead.
    """

    def __init__(self, target: Target) -> None:
        self.source = _CLAIM + os.urandom(8).hex()
        self._schema = target.schema_.lower()
        self.session = _Session(Link(target, DIALECTS["trino"](lambda _: None)), "smelt")
        self._renewed = 0.0

    def acquire(self) -> None:
        self.session.create_schema(self._schema)
        self.renew()
        claims = self.session.read(
            "SELECT table_name, view_definition, to_unixtime(now()) FROM information_schema.views "
            f"WHERE table_schema = {text(self._schema)} AND starts_with(table_name, '{_CLAIM}') "
            f"AND table_name <> '{self.source}'"
        )
        for run, definition, now in claims:
            if any(now - int(at) < LEASE_SECONDS for at in re.findall(r"\d+", definition)):
                message = f"the schema {self._schema} is locked by another run"
                remedy = f"wait for it to end, or for {LEASE_SECONDS} seconds if it has died"
                raise EngineError(Diagnostic("StateLocked", message, remedy=remedy))
            self.release(run)

    def renew(self) -> None:
        """By the cluster's clock, as the machines' own may disagree."""
        began = time.time()
        [(now,)] = self.session.read("SELECT CAST(to_unixtime(now()) AS BIGINT)")
        self.session.send(f"CREATE OR REPLACE VIEW {self._view(self.source)} AS SELECT {now} seen")
        self._renewed = began

    def keep(self, done: threading.Event) -> None:
        """A lease that has lapsed stays so, as another run may have come and gone."""
        while not done.wait(LEASE_SECONDS / 6) and self._holds():
            with suppress(EngineError):
                self.renew()

    def confirm(self) -> None:
        if not self._holds():
            message = "this run could not renew its lock in time"
            raise EngineError(Diagnostic("LockLost", message, remedy="run again"))

    def release(self, run: str) -> None:
        """Trino carries on with an abandoned write, which could land on top of the next run's."""
        running = (
            "SELECT query_id FROM system.runtime.queries "
            f"WHERE source = {text(run)} AND state NOT IN ('FINISHED', 'FAILED')"
        )
        for (query,) in self.session.read(running):
            self.session.send(f"CALL system.runtime.kill_query({text(query)}, 'its run ended')")
        self.session.send(f"DROP VIEW IF EXISTS {self._view(run)}")

    def _holds(self) -> bool:
        return time.time() - self._renewed < LEASE_SECONDS * 0.75

    def _view(self, run: str) -> str:
        return f"{quoted(self._schema)}.{quoted(run)}"


@contextmanager
def lease(target: Target) -> Iterator[_Lease]:
    held, done = _Lease(target), threading.Event()
    keeper = threading.Thread(target=held.keep, args=[done], daemon=True)
    with closing(held.session):
        try:
            held.acquire()
            keeper.start()
            yield held
        finally:
            done.set()
            if keeper.ident:
                keeper.join()
            with suppress(EngineError):  # It lapses by itself.
                held.release(held.source)
