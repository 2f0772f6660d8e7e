"""A schema of its own on a running server, reached with the bare driver and not through smelt."""

import os
import re
from datetime import UTC, datetime

import psycopg
import trino

from tests.conformance.servers import PASSWORD


class Warehouse:
    def __init__(self):
        self.schema = f"test_{os.urandom(5).hex()}"
        self._connection = self.connect()
        self.sql(f"CREATE SCHEMA {self.schema}")

    def create(self, table, columns, rows=()):
        """`columns` has DuckDB's types."""
        typed = ", ".join(f'"{name}" {self.type(type_)}' for name, type_ in columns.items())
        self.sql(f"CREATE TABLE {self.schema}.{table} ({typed})")
        self.insert(table, columns, rows)

    def insert(self, table, columns, rows):
        def cell(value, type_):
            literal = "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"
            return f"CAST({literal} AS {self.type(type_)})"

        tuples = [f"({', '.join(map(cell, row, columns.values()))})" for row in rows]
        if tuples:
            self.sql(f"INSERT INTO {self.schema}.{table} VALUES {', '.join(tuples)}")

    def read(self, table):
        """Its columns, with types that DuckDB takes, and its rows."""
        cursor = self._execute(f'SELECT * FROM {self.schema}."{table}"')
        rows = [tuple(map(_naive, row)) for row in cursor.fetchall()]
        return {column.name: self._duckdb_type(column) for column in cursor.description}, rows

    def sql(self, native):
        cursor = self._execute(native)
        return [tuple(row) for row in cursor.fetchall()] if cursor.description else []


class Postgres(Warehouse):
    name = "postgres"

    def __init__(self):
        self._port = os.environ["SMELT_TEST_POSTGRES"]
        super().__init__()

    def connect(self):
        address = f"host=127.0.0.1 port={self._port} user=smelt dbname=postgres"
        options = f"-cTimeZone=UTC -csearch_path={self.schema}"
        return psycopg.connect(address, password=PASSWORD, autocommit=True, options=options)

    @property
    def target(self):
        return (
            f"{{type: postgres, host: 127.0.0.1, port: {self._port}, user: smelt, "
            f"password: '${{SMELT_TEST_PASSWORD}}', database: postgres, schema: {self.schema}}}"
        )

    def type(self, type_):
        return {"DOUBLE": "FLOAT8"}.get(type_, type_)

    def relations(self):
        """Whether each is a table, and its comment."""
        listed = self.sql(
            "SELECT relname, relkind <> 'v', obj_description(oid) FROM pg_class "
            f"WHERE relnamespace = '{self.schema}'::regnamespace AND relkind IN ('r', 'v', 'm')"
        )
        return {name: rest for name, *rest in listed}

    def close(self):
        self.sql(f"DROP SCHEMA {self.schema} CASCADE")
        self._connection.close()

    def _execute(self, native):
        return self._connection.execute(native.encode())

    def _duckdb_type(self, column):
        name = column.type_display.upper()
        whole = name in ("NUMERIC", "NUMERIC(39)", "NUMERIC(39,0)")
        return "DECIMAL(38,10)" if whole else name.replace("TIMESTAMPTZ", "TIMESTAMP")


class Trino(Warehouse):
    name = "trino"

    def __init__(self):
        self._port = os.environ["SMELT_TEST_TRINO"]
        super().__init__()

    def connect(self):
        place = {"host": "127.0.0.1", "port": int(self._port), "catalog": "lake"}
        return trino.dbapi.connect(**place, schema=self.schema, user="smelt", timezone="UTC")

    @property
    def target(self):
        return (
            f"{{type: trino, host: 127.0.0.1, port: {self._port}, user: smelt, catalog: lake, "
            f"schema: {self.schema}}}"
        )

    def type(self, type_):
        zoned = "TIMESTAMP(6) WITH TIME ZONE"
        names = {"TEXT": "VARCHAR", "TIMESTAMP": "TIMESTAMP(6)", "SMALLINT": "INTEGER"}
        return zoned if "TZ" in type_ or "ZONE" in type_ else names.get(type_, type_)

    def relations(self):
        listed = self.sql(
            "SELECT table_name, table_type <> 'VIEW', comment FROM information_schema.tables "
            "JOIN system.metadata.table_comments USING (table_name) WHERE catalog_name = 'lake' "
            f"AND schema_name = '{self.schema}' AND table_schema = '{self.schema}'"
        )
        return {name: rest for name, *rest in listed}

    def close(self):
        self._connection.close()  # The tables go with the server's folder.

    def _execute(self, native):
        return self._connection.cursor().execute(native)

    def _duckdb_type(self, column):
        return re.sub(r"TIMESTAMP.*", "TIMESTAMP", column.type_code.upper())


def _naive(value):
    is_zoned = isinstance(value, datetime) and value.tzinfo
    return value.astimezone(UTC).replace(tzinfo=None) if is_zoned else value
