"""Whether each stored incremental table equals its SELECT. Nothing is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.planning.profile import Profile
from smelt.planning.window import Window, parse_instant
from smelt.project.entries import Kind
from smelt.runner.comparable import exemptions, expected_rows
from smelt.runner.deployment import Deployment
from smelt.runner.inventory import Inventory
from smelt.runner.request import Request
from smelt.runner.results import Compared, Difference, Node, Outcome, Result, failed
from smelt.runner.scheduler import Task, Watcher, schedule, traced_for
from smelt.statements import sql
from smelt.statements.drift import differing_rows, tally, with_keys_of
from smelt.statements.ranges import EVERYTHING, Ranges
from smelt.statements.regions import check_axis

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
    profiles = filter(None, (deployment.workspace[name].profile for name in models))
    if window and (misfits := [*filter(None, (check_axis(one, window) for one in profiles))]):
        raise SmeltError(*misfits)
    with deployment.opened(read_only=True, trace=traced_for(watcher)) as inventory:
        verifier = _Verifier(inventory, Request(window))
        tasks = [
            Task(Node(Kind.MODEL, name), entries[name].location, partial(verifier.verify, name))
            for name in models
        ]
        schedule(tasks, results, watcher, jobs, inventory.engine.interrupt)
    return [results[task.node] for task in tasks]


@dataclass
class _Verifier:
    _inventory: Inventory
    _request: Request

    def verify(self, name: str) -> Result:
        profile = self._inventory.compiler.profile(name)
        stored = self._inventory.stored(name)
        if not stored:
            return _needs_a_run(profile, "NotBuilt", "has no table")
        if stored.columns.keys() >= {column.name for column in profile.facts.columns}:
            result = self._compare(profile)
            if not result.errors or self._inventory.is_current(name):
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
        stored = self._inventory.compiler.table(profile.name)
        expected = expected_rows(self._inventory, profile)
        if key and profile.model.settings.contract.retain_departed:
            stored = with_keys_of(stored, expected, key)
        rows = differing_rows(stored, expected, columns, sql.within(clock, ranges) if clock else "")
        if clock in columns and clock and profile.model.settings.grain == "partition":
            noun, place = "partition", [clock.name]
        else:
            noun, place = ("key", list(key)) if key else ("row", names)
        query = tally(rows, place, _PLACES_SHOWN, timed=noun == "partition")
        if not (found := self._inventory.engine.session().rows(query)):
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
        coverage = self._inventory.coverage(profile.name)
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
