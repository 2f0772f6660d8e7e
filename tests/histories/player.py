"""Play a history on any engine, in this process, and judge every run.

write       Files, as `write_files` takes them. For `smelt.yml`, only what follows the target.
sql         A statement on the sources.
expire      The same, but the rows that it deletes still count.
drop        A table, if it is there.
run         The flags of `smelt build`, `--rewrite` for `smelt rebuild`, and `--today DATE`.
complete    With `run`: all input has now been run, though the flags name a window.
fail_write  With `run`: the engine refuses the write with this number, or any with these words.
refuses     With `run`: the code that it must stop with.
warns       With `run`: the code of a warning that it must give.
covers      With `run`: by model, the time that then counts as done.
rows        With `run`: by query, the rows that it must give afterwards.

A refused model must keep its rows. After a run that leaves no input out, every other model must
equal its SELECT, unless a setting excuses it. At the end, one more run must write nothing, and
`smelt verify` must agree.
"""

import argparse
import re
import shlex
from collections import Counter
from contextlib import contextmanager, nullcontext
from datetime import datetime
from functools import cached_property

import duckdb

from smelt.analysis.binder import Binder
from smelt.diagnostics import Diagnostic, SmeltError
from smelt.engines import EngineError
from smelt.engines.duckdb import DuckDB
from smelt.planning.window import Window, parse_window
from smelt.project.entries import Kind
from smelt.runner.deployment import Deployment
from smelt.runner.inventory import Inventory
from smelt.runner.request import Request
from smelt.runner.results import Built, Outcome
from smelt.runner.run import Order, execute
from smelt.runner.selection import choose
from smelt.runner.verify import verify
from smelt.workspace.workspace import Workspace
from tests.histories.oracle import Oracle, comparable
from tests.support.repo import write_files

_WRITE = re.compile(r"(CREATE|INSERT|DELETE|MERGE|UPDATE|ALTER|DROP|COMMENT|COMMIT)\b(?! SCHEMA)")
_FLAGS = argparse.ArgumentParser()
for _flag in ("--start", "--end", "--select", "--today"):
    _FLAGS.add_argument(_flag)
for _flag in ("--full-refresh", "--allow-full-refresh", "--rewrite"):
    _FLAGS.add_argument(_flag, action="store_true")
_FLAGS.add_argument("--batch-size", type=int)


class Wrong(AssertionError):
    """smelt broke a promise."""


class InMemory:
    """A warehouse to play on. For another engine, give the same two things."""

    target = "{type: duckdb, database: unused.duckdb}"

    def __init__(self):
        self._db = duckdb.connect(config={"threads": 1})
        self._db.execute("SET GLOBAL TimeZone = 'UTC'")
        self._db.execute("SET GLOBAL lambda_syntax = 'ENABLE_SINGLE_ARROW'")

    @contextmanager
    def emptied(self, trace):
        """An engine in whose sessions a bare name means a table in the target's empty schema."""
        self._db.execute("ATTACH ':memory:' AS played")
        engine = DuckDB(self._db, "played", trace)
        try:
            yield engine
        finally:
            engine.close()
            self._db.execute("DETACH played")


def play(steps, warehouse, folder):
    """Raises Wrong. Gives counts of what the runs did."""
    player = _Player(folder, warehouse.target)
    with warehouse.emptied(player.trace) as player.engine:
        for step in steps:
            player.take(step)
        if steps[-1] == {"run": ""}:
            player.settle()
    return player.counts


def _compare(what, found, wanted):
    if found != wanted:
        extra, missing = list(found - wanted)[:3], list(wanted - found)[:3]
        raise Wrong(f"{what}: extra {extra}, missing {missing}")


def _may_stop_with(profile):
    contract = profile.model.settings.contract
    reasons = {
        "SourceRetentionExceeded": any(read.retention for read in profile.inputs.values()),
        "ContractLateArrivalOutsideHorizon": contract.frozen_horizon,
        "RebuildLosesRows": contract.retain_departed,
    }
    return filter(reasons.get, reasons)


def _is_excused(profile):
    """What a source has dropped is promised to last only in an incremental table of known reach."""
    settings, contract = profile.model.settings, profile.model.settings.contract
    forgets = any(read.retention for read in profile.inputs.values()) and (
        not profile.cells or any(kept.verdict == "unprovable" for kept in profile.retention)
    )
    contracted = contract.deferral or contract.frozen_horizon or contract.retain_departed
    return forgets or contracted or settings.forward_only


class _Connected(Deployment):
    """It keeps its connections open, since opening them takes longer than a run."""

    _binder = Binder()

    @cached_property
    def workspace(self):
        return Workspace(self.project, self.target_name, binder=self._binder, define=True)

    def connect(self, **_):
        return nullcontext(self.engine)


class _Unwatched:
    started = warn = running = finished = executing = staticmethod(lambda *_: None)


class _Player:
    def __init__(self, folder, target):
        self.engine = None
        self.counts = Counter()
        self._folder = folder
        self._config = f"name: history\ntargets: {{dev: {target}}}\n"
        self._oracle = Oracle(folder)
        self._deployment = None
        self._writes, self._failing = [], None
        self._held_back = set()

    def trace(self, statement):
        if _WRITE.match(statement):
            self._writes.append(statement)
            if self._failing == len(self._writes) or (
                isinstance(self._failing, str) and self._failing in statement
            ):
                raise EngineError(Diagnostic("FailedWrite", "the disk is full"))

    def take(self, step):
        if files := dict(step.get("write", {})):
            if "smelt.yml" in files:
                files["smelt.yml"] = self._config + files["smelt.yml"]
            write_files(self._folder, files)
            self._deployment = _Connected(self._folder, None)
            self._deployment.engine = self.engine
        if "sql" in step:
            self._oracle.execute(step["sql"])
            self.engine.session().execute(step["sql"])
        if "expire" in step:
            self.engine.session().execute(step["expire"])
        if "drop" in step and step["drop"] in self._tables():
            self.engine.session().execute(f"DROP TABLE {self._deployment.schema}.{step['drop']}")
        if "run" in step:
            self._run(step)

    def settle(self):
        deployment = self._deployment
        models = [name for name in self._models() if name not in self._held_back]
        if deployment.project.config.state.warehouse_tables == "allowed":
            self._execute(_FLAGS.parse_args([]))
            if self._writes:
                raise Wrong(f"a second run wrote: {self._writes[0]}")
        incremental = list(filter(deployment.is_incremental, models))
        for result in verify(deployment, incremental, None, _Unwatched(), jobs=1):
            if result.errors:
                raise Wrong(f"verify disagrees: {result.errors[0]}")

    def _run(self, step):
        flags = _FLAGS.parse_args(shlex.split(step["run"]))
        # What the plan refuses is known beforehand. No run may fail for any other reason.
        expected = {r.code for p in self._profiles() for r in p.refusals if r.stops_run}
        expected |= {"InputNotBuilt"} if flags.select else set()
        expected |= {step["refuses"]} if "refuses" in step else set()
        expected |= {code for profile in self._profiles() for code in _may_stop_with(profile)}
        tables = self._tables() if expected else ()
        before = {name: self._stored(name) for name in self._models() if name in tables}
        results, errors = self._execute(flags, step.get("fail_write"))
        self._count(results, errors)
        codes = {error.code for error in errors}
        if unexpected := [e for e in errors if e.code not in {*expected, "FailedWrite"}]:
            raise Wrong(f"{unexpected[0].code}: {unexpected[0].message}")
        if "refuses" in step and step["refuses"] not in codes:
            raise Wrong(f"the run did not stop with {step['refuses']}")
        done = {result.node.name for result in results if result.outcome is Outcome.SUCCESS}
        self._held_back = set(self._models()) - done
        for name in self._held_back & before.keys() if "FailedWrite" not in codes else ():
            _compare(f"a refused run changed {name}", self._stored(name), before[name])
        if step.get("complete") or not (flags.start or flags.select):
            for name in sorted(done.intersection(self._models()) - self._excused()):
                self._judge(name)
        self._check_expectations(step, results)

    def _check_expectations(self, step, results):
        warned = {w.code for r in results if isinstance(r.detail, Built) for w in r.detail.warnings}
        if "warns" in step and step["warns"] not in warned:
            raise Wrong(f"the run did not warn of {step['warns']}")
        for name, wanted in step.get("covers", {}).items():
            ranges, integers = Inventory(self._deployment.compiler, self.engine).coverage(name)
            if (found := [str(Window(*one, integers)) for one in ranges]) != wanted:
                raise Wrong(f"{name} covers {found}")
        for query, rows in step.get("rows", {}).items():
            if (found := comparable(self.engine.session().rows(query))) != comparable(rows):
                raise Wrong(f"{query} gave {list(found.elements())}")

    def _execute(self, flags, failing=None):
        request = Request(
            window=flags.start and parse_window(flags.start, flags.end),
            full_refresh=flags.full_refresh,
            allow_full_refresh=flags.allow_full_refresh,
            rewrite=flags.rewrite,
            batch_size=flags.batch_size,
            now=datetime.fromisoformat(f"{flags.today or '2026-02-01'}T12:00Z"),
        )
        selection = choose(self._deployment, [flags.select] if flags.select else [], [], "")
        self._writes, self._failing = [], failing
        try:
            run = execute(self._deployment, Order("build", selection, request), _Unwatched())
        except SmeltError as error:
            return [], error.diagnostics
        finally:
            self._failing = None
        return run.results.values(), run.all_errors

    def _excused(self):
        excused = [profile.name for profile in self._profiles() if _is_excused(profile)]
        return {*excused, *self._deployment.project.graph.descendants(excused)}

    def _judge(self, name):
        if self._deployment.materialization(name) != "ephemeral":
            columns, rows = self._oracle.rows(name)
            _compare(f"wrong table {name} {columns}", self._stored(name, columns), rows)
            self.counts["tables compared"] += 1
            self.counts["tables compared that held rows"] += bool(rows)

    def _stored(self, name, columns=None):
        listed = ", ".join(f'"{column}"' for column in columns) if columns else "*"
        rows = self.engine.session().rows(f"SELECT {listed} FROM {self._deployment.schema}.{name}")
        return comparable(rows)

    def _tables(self):
        found, schema = self.engine.catalog().items(), self._deployment.schema
        return {key[1] for key, stored in found if key[0] == schema and stored.kind == "table"}

    def _models(self):
        return self._deployment.of_kind(self._deployment.project.entries, Kind.MODEL)

    def _profiles(self):
        return filter(None, (self._deployment.workspace[name].profile for name in self._models()))

    def _count(self, results, errors):
        self.counts["runs"] += 1
        self.counts.update(f"runs stopped by {code}" for code in {error.code for error in errors})
        for result in results:
            built = result.detail
            if isinstance(built, Built) and self._deployment.is_incremental(result.node.name):
                self.counts.update(f"incremental: {one}" for one in built.strategy.split("+"))
