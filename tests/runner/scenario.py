"""Run scenarios: a project on `tests/support/shop`, and what happens to it, step by step.

After every run that succeeds, each stored model must equal its SELECT as DuckDB alone evaluates it.

files           Written under `models/` before the first step, as `write_files` takes them.
steps           Each does its parts in this order:
    write           More such changes.
    load            Random rows for these days (a number, or [first, last]) of the clocked sources.
    sql             A statement on the warehouse. `{3}` is day 3; a source goes by its last name.
    run             The arguments of `smelt run`, with the same days; or `command` for another.
    fails, says     It fails with this code and these words, and changes no stored row.
    strategy        By model, what the run reports having done.
    apart           Models that are meant to differ from their SELECT.
    rows            By query, the rows that it must give afterwards.

Day 0 is 20 days ago, so that a rolling retention means the same whenever this runs.
"""

import json
import random
import re
import shlex
from datetime import UTC, datetime, timedelta

import duckdb

from tests.support import reference
from tests.support.rows import random_rows

TODAY = datetime.now(UTC).date()
ROWS_A_DAY = 12


def day(number):
    return TODAY + timedelta(number - 20)


class Scenario:
    def __init__(self, repo):
        self.repo = repo
        self._rng = random.Random(7)
        self._next_id = 1

    def connect(self):
        return duckdb.connect(self.repo.project / "shop.duckdb")

    def start(self, files):
        self.write(files)
        with self.connect() as db:
            for source in reference.read_sources(self.repo.project):
                rows = () if source.partition_column else random_rows(source, self._rng, 12)
                reference.create_source(db, source, rows)

    def write(self, files):
        self.repo.write({f"models/{name}": change for name, change in files.items()})

    def load(self, days):
        first, last = (days, days) if isinstance(days, int) else days
        sources = [s for s in reference.read_sources(self.repo.project) if s.partition_column]
        with self.connect() as db:
            for number in range(first, last + 1):
                for source in sources:
                    rows = random_rows(source, self._rng, ROWS_A_DAY, [day(number)], self._next_id)
                    reference.insert(db, source, rows)
                self._next_id += ROWS_A_DAY

    def sql(self, text):
        names = "|".join(
            s.name.rpartition(".")[2] for s in reference.read_sources(self.repo.project)
        )
        with self.connect() as db:
            return db.execute(re.sub(rf"\b({names})\b", r"sources_shop_\1", dated(text))).fetchall()

    def smelt(self, command):
        return self.repo.smelt(*shlex.split(dated(command)))

    def play(self, step):
        self.write(step.get("write", {}))
        if "load" in step:
            self.load(step["load"])
        if "sql" in step:
            self.sql(step["sql"])
        if "run" in step or "command" in step:
            self._run(step.get("command") or f"run {step['run']}", step)
        for query, rows in step.get("rows", {}).items():
            assert [list(row) for row in self.sql(query)] == rows, query

    def stored(self):
        """The rows of each table that holds a model."""
        with self.connect() as db:
            listed = "SELECT table_name FROM duckdb_tables() WHERE comment LIKE 'smelt %'"
            return {name: reference.rows_of(db, name) for (name,) in db.execute(listed).fetchall()}

    def _run(self, command, step):
        before = self.stored()
        runs = self.repo.project / ".smelt/targets/dev/runs"
        earlier = set(runs.glob("*.json"))
        done = self.smelt(command)
        output = done.stdout + done.stderr
        assert dated(step.get("says", "")) in output
        if "fails" in step:
            assert done.exit_code and f"error[{step['fails']}]" in output, output
            assert self.stored() == before
            return
        assert done.exit_code == 0, output
        for manifest in set(runs.glob("*.json")) - earlier:
            models = json.loads(manifest.read_text())["models"]
            wanted = step.get("strategy", {})
            assert {name: models[name]["strategy"] for name in wanted} == wanted
        self._compare(step.get("apart", ()))

    def _compare(self, apart):
        tables = self.stored().keys() - set(apart)
        with self.connect() as db:
            broken = reference.create_models(db, self.repo.project)
            for table in tables - broken.keys():
                wanted = reference.expected(table)
                columns = [f'"{name}"' for name in db.sql(f"FROM {wanted}").columns]
                assert sorted(db.sql(f"FROM {table}").columns) == sorted(
                    db.sql(f"FROM {wanted}").columns
                )
                assert reference.rows_of(db, table, columns) == reference.rows_of(db, wanted), table


def dated(text):
    return re.sub(r"\{(-?\d+)\}", lambda match: str(day(int(match[1]))), text)
