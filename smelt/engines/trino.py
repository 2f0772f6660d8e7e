"""A Trino cluster, writing to an Iceberg catalog."""

import re
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

import requests
import trino

from smelt.analysis.query import quoted
from smelt.diagnostics import Diagnostic
from smelt.dialects import Statement
from smelt.engines import server
from smelt.engines.engine import EngineError, Stored
from smelt.engines.server import Answer, ConnectionLost, Link, Rows, failure
from smelt.statements.sql import text

_LONGEST_INSERT = 400_000  # A query may have a million characters by default.
_LOST = (
    requests.RequestException,
    trino.exceptions.TrinoConnectionError,
    trino.exceptions.Http502Error,
    trino.exceptions.Http503Error,
    trino.exceptions.Http504Error,
)


class Trino(server.Server["TrinoSession"]):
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
        found = server.catalog_of(relations, columns)
        return found | {path[1:]: stored for path, stored in found.items() if path[0] == own}

    def _new_session(self) -> "TrinoSession":
        return TrinoSession(self._link, getattr(self._link.lease, "source", "smelt"))


class TrinoSession(server.ServerSession):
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
