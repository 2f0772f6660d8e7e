"""Run scenarios on a server. The steps and the judge work on a DuckDB copy of its schema."""

import re
from collections import Counter
from contextlib import contextmanager

import duckdb

from tests.runner.scenario import Scenario
from tests.support import reference


class Mirrored(Scenario):
    def __init__(self, repo, warehouse):
        super().__init__(repo)
        self.warehouse = warehouse
        self._db = duckdb.connect(config={"threads": 1})
        self._there = {}
        """The columns and rows that the server's tables are known to hold."""
        self._stale = False
        config = repo.project / "smelt.yml"
        head = config.read_text().partition("targets:")[0]
        config.write_text(f"{head}targets:\n  dev: {warehouse.target}\n")

    @contextmanager
    def connect(self):
        if self._stale:
            self._pull()
        yield self._db

    def smelt(self, command):
        self.push()
        return super().smelt(command)

    def push(self):
        """Make the server's tables as they are here, leaving out sources that nothing reads."""
        with self.connect():
            here = self._tables()
        self._stale = True
        schema, there = self.warehouse.schema, self._there
        for name in there.keys() - here.keys():
            self.warehouse.sql(f"DROP TABLE {schema}.{name} {'CASCADE' * self._has_cascade}")
            del there[name]
        for name, (columns, rows) in here.items():
            if name.startswith("sources_") and name not in there and not self._is_read(name):
                continue
            if name in there and there[name][0] != columns:
                self.warehouse.sql(f"DROP TABLE {schema}.{name}")
                del there[name]
            if name not in there:
                self.warehouse.create(name, columns, rows.elements())
            elif there[name][1] - rows:
                self.warehouse.sql(f"DELETE FROM {schema}.{name}")
                self.warehouse.insert(name, columns, rows.elements())
            else:
                self.warehouse.insert(name, columns, (rows - there[name][1]).elements())
            there[name] = columns, rows

    @property
    def _has_cascade(self):
        return self.warehouse.name == "postgres"

    def _is_read(self, table):
        texts = (path.read_text() for path in self.repo.project.rglob("*.sql"))
        read = {a.replace(".", "_") for text in texts for a in reference.ADDRESS.findall(text)}
        return table in read

    def _pull(self):
        db, self._stale = self._db, False
        db.execute("DROP SCHEMA IF EXISTS copied CASCADE; CREATE SCHEMA copied")
        listed = "SELECT table_name, table_type FROM information_schema.tables"
        for name, kind in db.execute(f"{listed} WHERE table_schema = 'main'").fetchall():
            if not name.startswith("sources_"):
                db.execute(f"DROP {kind.removeprefix('BASE ')} {name}")
        for name, (is_table, comment) in self.warehouse.relations().items():
            if name.startswith(("sources_", "_smelt_run_")):
                continue
            columns, rows = self.warehouse.read(name)
            copy = name if is_table else f"copied.{name}"
            typed = ", ".join(f'"{column}" {type_}' for column, type_ in columns.items())
            db.execute(f"CREATE TABLE {copy} ({typed})")
            if rows:
                values = ", ".join(f"({', '.join(map(_literal, row))})" for row in rows)
                db.execute(f"INSERT INTO {copy} VALUES {values}")
            if not is_table:
                db.execute(f"CREATE VIEW {name} AS FROM {copy}")
            elif comment:
                db.execute(f"COMMENT ON TABLE {name} IS '{comment}'")
        ours = {n: table for n, table in self._tables().items() if not n.startswith("sources_")}
        self._there = {n: t for n, t in self._there.items() if n.startswith("sources_")} | ours

    def _tables(self):
        listed = "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'main'"
        found = {name: self._db.sql(f"FROM {name}") for (name,) in self._db.sql(listed).fetchall()}
        return {
            name: (dict(zip(t.columns, map(str, t.types), strict=True)), Counter(t.fetchall()))
            for name, t in found.items()
        }


def _literal(value):
    return "NULL" if value is None else "'" + re.sub("'", "''", str(value)) + "'"
