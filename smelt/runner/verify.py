"""Whether each stored incremental table equals its SELECT. Nothing is written."""

from collections.abc import Sequence
from functools import partial

from smelt.analysis.facts import ColumnFacts
from smelt.analysis.functions import family_of_type
from smelt.analysis.query import quoted
from smelt.diagnostics import Diagnostic, SmeltError
from smelt.engines import Session
from smelt.planning.profile import Profile
from smelt.planning.window import Window, parse_instant
from smelt.project.entries import Kind
from smelt.runner.builder import Request
from smelt.runner.deployment import Deployment
from smelt.runner.results import Compared, Difference, Node, Outcome, Result, failed
from smelt.runner.scheduler import Task, Watcher, schedule, traced_for
from smelt.statements import sql
from smelt.statements.drift import EXTRA, MISSING, differing_rows
from smelt.statements.ranges import Ranges

_PLACES_SHOWN = 10


def verify(
    deployment: Deployment,
    models: Sequence[str],
    window: Window | None,
    watcher: Watcher,
    jobs: int,
) -> list[Result]:
    deployment.analyse(models)
    results: dict[Node, Result] = {}
    with deployment.connect(read_only=True, trace=traced_for(watcher)) as engine:
        catalog = engine.catalog()
        builder = deployment.builder(engine, Request())

        def compare(name: str) -> Result:
            stored, facts = deployment.stored(name, catalog), deployment.compiler.facts(name)
            if not stored:
                raise _needs_a_run(deployment, name, "NotBuilt", "has no table")
            if stored.columns.keys() >= {column.name for column in facts.columns}:
                expected = builder.comparison(name)
                result = _compare(deployment, engine.session(), name, expected, window)
                if not result.errors or deployment.is_current(name, catalog):
                    return result
            raise _needs_a_run(
                deployment, name, "DefinitionChanged", "was edited since its last run"
            )

        tasks = [Task(Node(Kind.MODEL, name), partial(compare, name)) for name in models]
        schedule(tasks, results, watcher, jobs, engine.interrupt)
    return [results[task.node] for task in tasks]


def _needs_a_run(deployment: Deployment, name: str, code: str, problem: str) -> SmeltError:
    at, remedy = deployment.project.entries[name].location, f"run `smelt run --select {name}`"
    return SmeltError(Diagnostic(code, f"{name} {problem}", at, remedy))


def _compare(
    deployment: Deployment, session: Session, name: str, expected: str, window: Window | None
) -> Result:
    node, profile = Node(Kind.MODEL, name), deployment.compiler.profile(name)
    columns = [column for column in profile.facts.columns if profile.is_comparable(column)]
    if not columns:
        return Result(node, Outcome.SKIPPED, note="its SELECT is not deterministic")
    left_out = tuple(column.name for column in profile.facts.columns if column not in columns)
    clock = profile.clock and profile.facts.column(profile.clock.column)
    clock = clock if clock in columns else None
    table = deployment.compiler.table(name)
    rows = differing_rows(table, expected, columns, _within(profile, clock, window))
    by_partition = clock is not None and profile.model.settings.grain == "partition"
    place = [clock.name] if clock and by_partition else _identity(profile, columns)
    found = session.rows(_tally(rows, place, clock.name if clock and by_partition else None))
    if not found:
        return Result(node, Outcome.SUCCESS, Compared(left_out))
    places, *ends = found[0][-3:]
    sample = tuple(
        Difference(dict(zip(place, values, strict=True)), extra, missing)
        for *values, extra, missing in (row[:-3] for row in found)
    )
    noun = "partition" if by_partition else "key" if place == list(profile.key or ()) else "row"
    message = f"{name} differs from its SELECT in {places} {noun}{'s' * (places > 1)}"
    problem = Diagnostic("Drift", message, deployment.project.entries[name].location)
    detail = Compared(left_out, places, sample, _repair_window(profile, *ends))
    return failed(node, problem, detail=detail)


def _within(profile: Profile, clock: ColumnFacts | None, window: Window | None) -> str:
    """A model with no clock is compared whole."""
    if not (window and clock and profile.clock):
        return ""
    if window.integers != (family_of_type(clock.type) == "integer"):
        message = f"the window {window} does not fit {profile.name}.{clock.name}, a {clock.type}"
        remedy = "write it as that column holds it, or select other models"
        raise SmeltError(Diagnostic("InvalidWindow", message, remedy=remedy))
    return sql.within(clock, Ranges([(window.start, window.end)]).whole(profile.clock.unit))


def _identity(profile: Profile, columns: Sequence[ColumnFacts]) -> list[str]:
    names = [column.name for column in columns]
    return list(profile.key) if profile.key and set(profile.key) <= set(names) else names


def _tally(rows: str, place: Sequence[str], clock: str | None) -> str:
    """The first places with their counts, and on each line the number and the span of them all."""
    values = ", ".join(f"{quoted(name)}::VARCHAR" for name in place)
    ends = "NULL, NULL"
    if clock:
        column = quoted(clock)
        timed = f"bool_and({column} IS NOT NULL AND isfinite({column})) OVER ()"
        ends = ", ".join(
            f"if({timed}, {f}({column}) OVER (), NULL)::VARCHAR" for f in ("min", "max")
        )
    by = sql.names(place, "found")
    return (
        f"SELECT {values}, sum({EXTRA}), sum({MISSING}), count(*) OVER (), {ends} "
        f"FROM (\n{rows}\n) AS found GROUP BY {by} ORDER BY {by} LIMIT {_PLACES_SHOWN}"
    )


def _repair_window(profile: Profile, first: str | None, last: str | None) -> Window | None:
    """None if no window holds all that differs."""
    if not (first and last and profile.clock):
        return None
    (start, integers), (end, _) = parse_instant(first), parse_instant(last)
    return Window(profile.clock.unit.floor(start), profile.clock.unit.following(end), integers)
