"""Whether each stored incremental table equals its SELECT. Nothing is written."""

from collections.abc import Sequence
from functools import partial

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.engines import Engine
from smelt.planning.profile import Profile
from smelt.planning.window import Window, parse_instant
from smelt.project.entries import Kind
from smelt.runner.builder import Request
from smelt.runner.comparable import exemptions
from smelt.runner.deployment import Deployment
from smelt.runner.results import Compared, Difference, Node, Outcome, Result, failed
from smelt.runner.scheduler import Task, Watcher, schedule, traced_for
from smelt.statements import sql
from smelt.statements.drift import differing_rows, tally, with_keys_of
from smelt.statements.ranges import EVERYTHING, Ranges

_PLACES_SHOWN = 10


def verify(
    deployment: Deployment,
    models: Sequence[str],
    window: Window | None,
    watcher: Watcher,
    jobs: int,
) -> list[Result]:
    deployment.analyse(models)
    entries = deployment.project.entries
    results: dict[Node, Result] = {}
    with deployment.connect(read_only=True, trace=traced_for(watcher)) as engine:
        verifier = _Verifier(deployment, engine, Request(window))
        verifier.check_window(models)
        tasks = [
            Task(Node(Kind.MODEL, name), entries[name].location, partial(verifier.verify, name))
            for name in models
        ]
        schedule(tasks, results, watcher, jobs, engine.interrupt)
    return [results[task.node] for task in tasks]


class _Verifier:
    def __init__(self, deployment: Deployment, engine: Engine, request: Request) -> None:
        self._deployment = deployment
        self._engine = engine
        self._request = request
        self._catalog = engine.catalog()
        self._builder = deployment.builder(engine, request)

    def check_window(self, models: Sequence[str]) -> None:
        if misfits := [p for p in self._builder.preflight(models) if p.code == "InvalidWindow"]:
            raise SmeltError(*misfits)

    def verify(self, name: str) -> Result:
        profile = self._deployment.compiler.profile(name)
        stored = self._deployment.stored(name, self._catalog)
        if not stored:
            return _needs_a_run(profile, "NotBuilt", "has no table")
        if stored.columns.keys() >= {column.name for column in profile.facts.columns}:
            result = self._compare(profile)
            if not result.errors or self._builder.is_current(name):
                return result
        return _needs_a_run(profile, "DefinitionChanged", "was edited since its last run")

    def _compare(self, profile: Profile) -> Result:
        node, facts = Node(Kind.MODEL, profile.name), profile.facts
        columns = [column for column in facts.columns if profile.is_comparable(column)]
        names = [column.name for column in columns]
        varying = [f"{c.name} (not deterministic)" for c in facts.columns if c.name not in names]
        ranges, exempt = self._ranges(profile)
        left_out = tuple(dict.fromkeys([*exempt, *varying]))
        if not columns or not ranges:
            return Result(node, Outcome.SKIPPED, Compared(left_out))
        clock = facts.column(profile.clock.column) if profile.clock else None
        key = profile.key if profile.key and set(profile.key) <= set(names) else None
        stored = self._deployment.compiler.table(profile.name)
        expected = self._builder.comparison(profile.name)
        if key and profile.model.settings.contract.retain_departed:
            stored = with_keys_of(stored, expected, key)
        rows = differing_rows(stored, expected, columns, sql.within(clock, ranges) if clock else "")
        if clock in columns and clock and profile.model.settings.grain == "partition":
            noun, place = "partition", [clock.name]
        else:
            noun, place = ("key", list(key)) if key else ("row", names)
        query = tally(rows, place, _PLACES_SHOWN, timed=noun == "partition")
        if not (found := self._engine.session().rows(query)):
            return Result(node, Outcome.SUCCESS, Compared(left_out))
        count, first, last = found[0][-3:]
        sample = tuple(
            Difference(dict(zip(place, values, strict=True)), extra, missing)
            for *values, extra, missing in (row[:-3] for row in found)
        )
        message = f"{profile.name} differs from its SELECT in {count} {noun}{'s' * (count > 1)}"
        detail = Compared(left_out, count, sample, _span(profile, first, last))
        return failed(node, Diagnostic("Drift", message, profile.model.locate()), detail=detail)

    def _ranges(self, profile: Profile) -> tuple[Ranges, list[str]]:
        """What to compare, and why not more. A model with no clock ignores the window."""
        window, ranges, reasons = self._request.window, EVERYTHING, []
        if window and profile.clock:
            ranges = Ranges([(window.start, window.end)]).whole(profile.clock.unit)
        coverage = self._builder.coverage(profile.name)
        for reason, exempt in exemptions(profile, coverage, self._request.instant):
            reasons += [reason] if ranges & exempt else []
            ranges -= exempt
        return ranges, reasons


def _needs_a_run(profile: Profile, code: str, problem: str) -> Result:
    name = profile.name
    remedy = f"run `smelt run --select {name}`"
    error = Diagnostic(code, f"{name} {problem}", profile.model.locate(), remedy)
    return failed(Node(Kind.MODEL, name), error)


def _span(profile: Profile, first: str | None, last: str | None) -> Window | None:
    """None if no window holds all that differs."""
    if not (first and last and profile.clock):
        return None
    (start, integers), (end, _) = parse_instant(first), parse_instant(last)
    return Window(profile.clock.unit.floor(start), profile.clock.unit.following(end), integers)
