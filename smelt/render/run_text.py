"""A run in plain lines."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from smelt.project.entries import Kind
from smelt.render.escaping import plain
from smelt.runner.results import (
    Built,
    Compared,
    Invoked,
    Loaded,
    Outcome,
    Result,
    Run,
    Tested,
    Verdict,
)

_LONGEST_VALUE = 60


def heading(run: Run) -> str:
    kinds = Counter(node.kind for node in run.results)
    parts = ", ".join(counted(kinds[kind], kind) for kind in Kind if kind in kinds)
    window = f", {run.window}" if run.window else ""
    return plain(f"smelt {run.command} on {run.target}: {parts}{window}")


def label(result: Result) -> str:
    if isinstance(result.detail, Tested):
        return result.detail.verdict
    if isinstance(result.detail, Compared) and result.detail.places:
        return "DRIFT"
    if result.outcome is Outcome.SUCCESS:
        return "current" if _is_current(result) else "ok"
    return "FAILED" if result.outcome is Outcome.FAILED else "skipped"


def describe(result: Result) -> str:
    match result.detail:
        case Built(wrote=False) as built:
            return built.note
        case Built() as built:
            span = "..".join(built.time_range) if built.time_range else ""
            has_rows = built.strategy not in ("view", "ephemeral")
            rows = counted(built.row_count, "row") if has_rows else ""
            return ", ".join(filter(None, (built.strategy, span, rows, built.note)))
        case Invoked():
            return "step"
        case Loaded(rows):
            return "seed" if rows is None else f"seed, {counted(rows, 'row')}"
        case Tested(violations=violations) if violations:
            return counted(violations, "violation")
        case Compared(left_out):
            return f"not compared: {', '.join(left_out)}" if left_out else ""
    return result.note or ", ".join(dict.fromkeys(error.code for error in result.errors))


def result_lines(result: Result, width: int) -> Iterator[str]:
    """The first line starts with the label."""
    took = f"({duration(result.seconds)})" if result.seconds >= 0.1 else ""
    tail = " ".join(filter(None, (plain(describe(result)), took)))
    yield f"{label(result):<7}  {plain(result.node.name):<{width}}  {tail}".rstrip()
    for line in evidence(result):
        yield f"{'':<11}{plain(line)}"


def evidence(result: Result) -> Iterator[str]:
    if isinstance(result.detail, Tested):
        yield from map(_row, result.detail.sample)
    elif isinstance(compared := result.detail, Compared):
        for place, extra, missing in compared.sample:
            counts = {"only in the table": extra, "only in the SELECT": missing}
            sides = (f"{counted(count, 'row')} {side}" for side, count in counts.items() if count)
            yield f"{_row(place)}: {', '.join(sides)}"
        if more := compared.places - len(compared.sample):
            yield f"and {more:,} more"


def ending(run: Run) -> str:
    if run.seconds is None:
        return f"{'Interrupted' if run.interrupted else 'Stopped'}: {totals(run.results.values())}"
    verb = "Failed" if run.failures else "Done"
    return f"{verb} in {duration(run.seconds)}: {totals(run.results.values())}"


def totals(results: Iterable[Result]) -> str:
    words = {
        "ok": "ok",
        "current": "already current",
        Verdict.PASS: "passed",
        Verdict.PROVEN: "proven",
        Verdict.WARN: "warned",
        "DRIFT": "drifted",
        "FAILED": "failed",
        Verdict.FAIL: "failed",
        "skipped": "skipped",
    }
    counts = Counter(words[label(result)] for result in results)
    return ", ".join(f"{counts[w]} {w}" for w in dict.fromkeys(words.values()) if counts[w])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else f"{seconds // 60:.0f} min {int(seconds % 60)} s"


def _is_current(result: Result) -> bool:
    detail = result.detail
    return detail == Loaded(None) or (isinstance(detail, Built) and not detail.wrote)


def _row(values: Mapping[str, str | None]) -> str:
    def shown(value: str | None) -> str:
        if value is None:
            return "NULL"
        return value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]}…"

    return ", ".join(f"{name}={shown(value)}" for name, value in values.items())
