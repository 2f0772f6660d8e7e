"""A build and a day's run on PostgreSQL, beside dbt-postgres. Run it with `make bench-postgres`.

Each tool has a database of its own on one server, and every timed run starts from a copy of it.
"""

import json
import os
import sys
from collections.abc import Mapping
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from benchmarks import flavours
from benchmarks.dag import Dag
from benchmarks.flavours import FIRST_DAY
from benchmarks.measure import Cost, run, table, typical
from benchmarks.runs import DAYS, ROWS_A_DAY, Command
from benchmarks.tools import Tools

if TYPE_CHECKING:
    import psycopg

_SERVER = {"host": "127.0.0.1", "user": "smelt"}
_PORT, _PASSWORD = "SMELT_TEST_POSTGRES", "SMELT_TEST_PASSWORD"


def against_dbt(dag: Dag, tools: Tools, scratch: Path, repeats: int) -> str:
    if _PORT not in os.environ:
        sys.exit("this suite needs a server: run `make bench-postgres`")
    target = {"type": "postgres", **_SERVER, "port": int(os.environ[_PORT]), "schema": "main"}
    ours = {"database": "smelt", "password": f"${{{_PASSWORD}}}"}
    theirs = {"dbname": "dbt", "password": f'{{{{ env_var("{_PASSWORD}") }}}}', "threads": 2}
    flavours.write(scratch / "smelt", flavours.smelt_project(dag, target | ours))
    flavours.write(scratch / "dbt", flavours.dbt_project(dag, target | theirs))
    start, end = FIRST_DAY + timedelta(DAYS), FIRST_DAY + timedelta(DAYS + 1)
    window = json.dumps({"start": str(start), "end": str(end)})
    dbt_run: Command = [tools.dbt, "--quiet", "run", "--vars", window]
    smelt_run: Command = [tools.smelt, "run", "--jobs", "2"]
    for tool in ("dbt", "smelt"):
        _execute("postgres", f"CREATE DATABASE {tool}")
        _execute(tool, "CREATE SCHEMA main")

    def compare(first: date, last: date, by_smelt: Command, repeats: int) -> list[object]:
        _load(dag, first, last)
        peer, own = _race(scratch, repeats, {"dbt": dbt_run, "smelt": by_smelt})
        _require_same_tables(dag)
        return [peer, own, f"{peer.seconds / own.seconds:.1f}×", f"{os.getloadavg()[0]:.1f}"]

    one_day: Command = [*smelt_run, "--start", str(start), "--end", str(end)]
    rows = [
        ["Build, once", *compare(FIRST_DAY, start, smelt_run, 1)],
        ["One day", *compare(start, end, one_day, repeats)],
    ]
    return table(["Run", "dbt", "smelt", "Faster than dbt by", "Load average"], rows)


def _race(scratch: Path, repeats: int, commands: Mapping[str, Command]) -> list[Cost]:
    costs: dict[str, list[Cost]] = {tool: [] for tool in commands}
    for tool in commands:
        _copy(tool, f"{tool}_before")
    for _ in range(repeats):
        for tool, command in commands.items():
            _copy(f"{tool}_before", tool)
            costs[tool].append(run(command, scratch / tool))
    return [typical(runs) for runs in costs.values()]


def _load(dag: Dag, start: date, end: date) -> None:
    """Both tools get the same sources, with an index on each feed's day."""
    with duckdb.connect() as db:
        db.execute(flavours.load_sql(dag, start, end, ROWS_A_DAY))
        for source in dag.sources if start == FIRST_DAY else (s for s in dag.sources if s.clocked):
            name = flavours.relation(source.name)
            columns = ", ".join(f"{c} {kind}" for c, (kind, _) in source.columns.items())
            rows = db.execute(f"FROM {name}").fetchall()
            for tool in ("dbt", "smelt"):
                with _connect(tool) as server:
                    server.execute(f"CREATE TABLE IF NOT EXISTS main.{name} ({columns})".encode())
                    with server.cursor().copy(f"COPY main.{name} FROM STDIN".encode()) as copy:
                        for row in rows:
                            copy.write_row(row)
                    if source.clocked:
                        index = f"CREATE INDEX IF NOT EXISTS {name}_day ON main.{name} (day)"
                        server.execute(index.encode())
    for tool in ("dbt", "smelt"):
        _execute(tool, "VACUUM ANALYZE")


def _require_same_tables(dag: Dag) -> None:
    for name in (flavours.relation(m.name) for m in dag.models if m.kind != "view"):
        summary = f"SELECT count(*), sum(hashtextextended(t::text, 0)) FROM main.{name} AS t"
        if _execute("dbt", summary) != _execute("smelt", summary):
            sys.exit(f"{name} differs between dbt and smelt")


def _copy(source: str, copy: str) -> None:
    _execute("postgres", f"DROP DATABASE IF EXISTS {copy}")
    _execute("postgres", f"CREATE DATABASE {copy} TEMPLATE {source} STRATEGY FILE_COPY")


def _execute(database: str, sql: str) -> list[tuple[Any, ...]]:
    with _connect(database) as server:
        cursor = server.execute(sql.encode())
        return cursor.fetchall() if cursor.description else []


def _connect(database: str) -> "psycopg.Connection[Any]":
    import psycopg  # The other suites run without it.

    port, password = os.environ[_PORT], os.environ[_PASSWORD]
    address = " ".join(f"{key}={value}" for key, value in _SERVER.items())
    return psycopg.connect(address, port=port, password=password, dbname=database, autocommit=True)
