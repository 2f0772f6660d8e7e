"""A small project on a DuckDB file, driven through the command line."""

import json
import subprocess
import sys
import time

import duckdb

from tests.support.repo import Repo, write_files

CONFIG = "name: cafe\ntargets:\n  dev: {type: duckdb, database: dev.duckdb}\n"
CLOCK = "timeseries: {event_time_column: day, partition_column: day, granularity: day}"
SALES = f"""\
columns:
  - {{name: id, type: BIGINT, nullable: false}}
  - {{name: day, type: DATE, nullable: false}}
  - {{name: drink, type: VARCHAR}}
  - {{name: price, type: DOUBLE}}
unique_key: id
mutation_profile: append_only
{CLOCK}
"""
CREATE_SALES = "CREATE TABLE IF NOT EXISTS sales (id BIGINT, day DATE, drink TEXT, price DOUBLE)"
DAILY = f"""\
---
refresh: incremental
{CLOCK}
---
SELECT day, drink, SUM(price) AS takings FROM smelt.sales GROUP BY ALL
"""
TOTALS = """\
---
refresh: incremental
unique_key: drink
---
SELECT drink, SUM(price) AS takings, STDDEV(price) AS spread FROM smelt.sales GROUP BY drink
"""


def table(sql, settings=""):
    return f"---\nmaterialization: table\n{settings}\n---\n{sql}\n"


def failing(source="smelt.sales"):
    """Valid SQL that fails on the data."""
    return table(f"SELECT CAST(drink AS INTEGER) AS drink FROM {source}")


def days(first, end):
    return "--start", f"2026-03-{first:02}", "--end", f"2026-03-{end:02}"


class Cafe(Repo):
    """`smelt.sales` has tea and coffee on each of 1 to 4 March 2026."""

    @classmethod
    def open(cls, folder, files=(), stocked=True, **models):
        cafe = cls(folder, folder)
        named = {f"models/{name}.sql": text for name, text in models.items()}
        write_files(
            folder, {"smelt.yml": CONFIG, "models/sales.yml": SALES, **named, **dict(files)}
        )
        if stocked:
            cafe.sell(1, 5)
        return cafe

    def sell(self, first, end):
        day, drink = "DATE '2026-02-28' + (n // 2)::INT", "['tea', 'coffee'][1 + n % 2]"
        rows = f"SELECT n, {day}, {drink}, n / 10 FROM range({2 * first}, {2 * end}) t(n)"
        self.sql(f"{CREATE_SALES}; INSERT INTO sales {rows}")

    def sql(self, statement, database="dev.duckdb"):
        with duckdb.connect(self.project / database) as db:
            return db.execute(statement).fetchall()

    def tables(self, database="dev.duckdb"):
        """Those of the project's models and seeds."""
        names = {name for (name,) in self.sql("SHOW TABLES", database)}
        return {name for name in names - {"sales"} if not name.startswith("_smelt")}

    def ok(self, *args):
        result = self.smelt(*args)
        assert result.exit_code == 0, result.stdout + result.stderr
        return result

    def latest(self, kind="runs"):
        return json.loads(max((self.project / ".smelt/targets/dev" / kind).iterdir()).read_text())

    def start(self, *args):
        """A process of its own, for signals and locks."""
        command = [sys.executable, "-m", "smelt", *args]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.project, text=True, **pipes)

    def await_file(self, name, process):
        while not (self.project / name).exists():
            assert process.poll() is None, process.communicate()
            time.sleep(0.01)


def labels(result):
    """`{name: label}` from the lines that a command printed."""
    known = {"ok", "current", "skipped", "FAILED", "PASS", "PROVEN", "WARN", "FAIL", "DRIFT"}
    lines = (line.split() for line in result.stdout.splitlines() if line[:1].isalpha())
    return {words[1]: words[0] for words in lines if words[0] in known}
