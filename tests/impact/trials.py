"""A random project and a random edit to it, with DuckDB and the runner as the judges.

`python -m tests.impact.trials FIRST LAST [runs]` tries a range of seeds.
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import duckdb

from smelt.analysis.binder import Binder
from smelt.analysis.facts import Level
from smelt.workspace.workspace import Workspace
from tests.diff.projects import diff
from tests.generated.projects import KINDS, load, model_texts, project_files, random_models
from tests.generated.sources import SOURCES
from tests.generated.warehouse import DuckDBCrashed, TooManyRows, Warehouse
from tests.support.reference import create_source, rows_of
from tests.support.repo import Repo, write_files

# Each is a pattern, and what one match of it may become.
EDITS = {
    r"(?<![\w\"' ]\w)\b[0-4]\b(?![\"'])": ["1", "2", "5"],
    r"\b(LEFT|RIGHT|FULL|INNER|SEMI|ANTI)(?= JOIN)": ["LEFT", "RIGHT", "FULL", "INNER", "SEMI"],
    r"\b(sum|min|max|count)(?=\()": ["sum", "min", "max", "count"],
    r" (<=?|>=?|=|<>) ": [" < ", " >= ", " = ", " <> "],
    r" AND ": [" OR "],
    r"\.(k|n|id)\b": [".k", ".n", ".id"],
    r"(?<=\bt)\d+(?=\.)|(?<=\bx_)\d+(?=\.)": ["1", "2", "3", "4"],
    r"SELECT DISTINCT (?!ON)|SELECT (?!DISTINCT)": ["SELECT ", "SELECT DISTINCT "],
    r"SELECT (?!DISTINCT|\*)": ["SELECT 7 AS extra, "],
    r"(?= AS (k|n|id)\w*[,\n])": [" + 1"],
    r"(?= AS \w+[,\n])": [" IS NULL", "::VARCHAR"],
    r"\nWHERE .*": [""],
    r"UNION ALL|UNION|EXCEPT|INTERSECT": ["UNION ALL", "UNION", "EXCEPT"],
    r"PRECEDING": ["FOLLOWING"],
    r"PARTITION BY [^ ,]+ (?=ORDER)": [""],
    r"materialization: \w+": ["materialization: view", "materialization: table"],
}
STORED = ("table", "table", "partition", "partition", "key", "view")
ACTIONS = {
    "table": "rebuild",
    "rebuild": "rebuild",
    "create": "rebuild",
    "InPlaceUpdate": "backfill",
    "ColumnScopedMerge": "backfill",
}
_BINDER = Binder()


class Trial:
    def __init__(self, seed, kinds):
        self._seed, self._rng = seed, random.Random(seed)
        self._before = Warehouse(seed)
        models = random_models(self._rng, kinds=kinds, accept=self._is_fit)
        models = [self._runnable(models[: index + 1]) for index in range(len(models))]
        self.old = model_texts(models, seed)
        self.new, self._after = self._edited(models)
        self.report = diff(project_files(self.old), project_files(self.new), impact=True)
        self._versions = [_workspace(texts) for texts in (self.old, self.new)]

    def compared_columns(self):
        """Asserts that what is called unaffected is equal, and counts those columns."""
        eager = diff(project_files(self.old), project_files(self.new), impact=True, lazy=False)
        assert self.report.impact == eager.impact
        assert [entry[:3] for entry in self.report.after_merge] == [
            entry[:3] for entry in eager.after_merge
        ]
        impacts, count = {entry.model: entry for entry in self.report.impact}, 0
        for name in self.old.keys() & self.new.keys():
            impact, clean = impacts.get(name), self._clean(name)
            if clean is not None and not (impact and impact.rows_change):
                spared = [column for column in clean if not impact or column not in impact.columns]
                before, after = (
                    _projected(warehouse.rows(name), version[name].profile, spared)
                    for warehouse, version in zip(
                        (self._before, self._after), self._versions, strict=True
                    )
                )
                assert before == after, f"{name} {spared}"
                count += len(spared)
        return count

    def actions_taken(self, folder):
        """Asserts that the next run does what was foretold, and leaves the right rows."""
        repo = Repo(folder, folder)
        write_files(folder, project_files(self.old))
        with duckdb.connect(folder / "generated.duckdb") as db:
            for source in SOURCES:
                create_source(db, source.declared, source.rows(random.Random(self._seed)))
        if "failed" in actions_of(repo).values() or actions_of(repo):
            return []  # The engine cannot run it, or something in it is redone by every run.
        write_files(folder, dict.fromkeys(f"models/{name}.sql" for name in self.old))
        write_files(folder, project_files(self.new))
        taken = actions_of(repo)
        foretold = {entry.model: entry.action for entry in self.report.after_merge}
        if "failed" in taken.values():
            return []
        assert taken == as_reported(foretold)
        stored = self._stored(folder)
        actions_of(repo, "--full-refresh")
        assert stored == self._stored(folder)
        return list(foretold.values())

    def _stored(self, folder):
        with duckdb.connect(folder / "generated.duckdb") as db:
            db.execute("SET TimeZone = 'UTC'")
            return {
                name: rows_of(
                    db, name, [_rounded(self._versions[1], name, c) for c in clean] or "1"
                )
                for name in self.new
                if (clean := self._clean(name, self._versions[1:])) is not None
                and self._versions[1][name].published.facts.stored
            }

    def _clean(self, name, versions=None):
        """The columns that the same input settles in each version. None if it leaves rows open."""
        facts = [version[name].profile.facts for version in versions or self._versions]
        if any(one.row_volatility.level > Level.CLEAN for one in facts):
            return None
        settled = [{c.name for c in f.columns if c.volatility.level is Level.CLEAN} for f in facts]
        return sorted(set.intersection(*settled))

    def _is_fit(self, models):
        texts = model_texts(models[-1:], self._seed)
        try:
            self._before.add(texts)
        except (duckdb.Error, TooManyRows):
            return False
        as_written = texts == model_texts(models[-1:], self._seed, compiled=True)
        return as_written and len(self._before.rows(models[-1].name)) > 1

    def _runnable(self, models):
        profile = _workspace(model_texts(models, self._seed))[models[-1].name].profile
        refused = not profile or any(refusal.stops_run for refusal in profile.refusals)
        return replace(models[-1], kind="table") if refused else models[-1]

    def _edited(self, models):
        """One small change to one file. Half the time every file is also spelled another way."""
        for _ in range(50):
            texts = model_texts(models, self._rng.choice([self._seed, -self._seed - 1]))
            name = self._rng.choice(list(texts)[: max(len(texts) - 1, 1)])
            pattern = self._rng.choice(list(EDITS))
            if found := list(re.finditer(pattern, texts[name])):
                start, end = self._rng.choice(found).span()
                edit = self._rng.choice(EDITS[pattern])
                texts[name] = texts[name][:start] + edit + texts[name][end:]
                try:
                    after = Warehouse(self._seed, "edited").add(texts)
                except (duckdb.Error, TooManyRows):
                    continue
                workspace = _workspace(texts)
                if texts != self.old and all(workspace[name].profile for name in texts):
                    return texts, after
        return self.old, self._before


def _workspace(texts):
    return Workspace(load(texts), binder=_BINDER)


def _projected(rows, profile, columns):
    names = [column.name for column in profile.facts.columns]
    picked = ([row[names.index(name)] for name in columns] for row in rows)
    return Counter(repr([round(v, 9) if isinstance(v, float) else v for v in r]) for r in picked)


def _rounded(workspace, name, column):
    is_float = workspace[name].profile.facts.column(column).type == "DOUBLE"
    return f'"{column}"' if is_float else f'"{column}"::VARCHAR'


def as_reported(foretold):
    """A run loads no seed, and reports a first build of a plain table as any other."""
    kept = {name: action for name, action in foretold.items() if action != "reload"}
    return {name: action.replace("create", "rebuild") for name, action in kept.items()}


def actions_of(repo, *options):
    """What a run did to each stored table that it did not leave alone."""
    runs = repo.project / ".smelt/targets/dev/runs"
    earlier = set(runs.glob("*.json"))
    done = repo.smelt("run", *options)
    if "EngineError" in done.stdout + done.stderr:
        return {"": "failed"}
    manifests = set(runs.glob("*.json")) - earlier
    assert manifests, done.stdout + done.stderr
    [manifest] = manifests
    taken = {}
    for name, model in json.loads(manifest.read_text())["models"].items():
        strategy = model.get("strategy") or ""
        if model["outcome"] == "failed":
            taken[name] = "stop"
        elif strategy not in ("", "up to date", "view", "ephemeral", "skipped"):
            taken[name] = ACTIONS.get(strategy.rpartition("+")[2], "repair")
    return taken


def main(first, last, runs=""):
    counts = Counter()
    for seed in range(int(first), int(last) + 1):
        try:
            trial = Trial(seed, STORED if runs else KINDS)
            counts["edits"] += trial.old != trial.new
            counts["columns compared"] += trial.compared_columns()
            with tempfile.TemporaryDirectory() as folder:
                counts.update(trial.actions_taken(Path(folder)) if runs else [])
        except DuckDBCrashed:
            counts["DuckDB crashed"] += 1
        except AssertionError as error:
            counts["faults"] += 1
            print(f"seed {seed}: line {error.__traceback__.tb_next.tb_lineno} {error}")
    print(dict(counts))
    return counts["faults"]


if __name__ == "__main__":
    sys.exit(bool(main(*sys.argv[1:])))
