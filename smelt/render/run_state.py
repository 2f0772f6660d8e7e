"""Coverage, past runs and findings, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from smelt.planning.window import Window, show_instant
from smelt.render.escaping import plain
from smelt.render.run_text import counted, duration, label
from smelt.render.terminal import aligned
from smelt.runner.manifest import Manifest, entries
from smelt.runner.results import Compared, Outcome, Result, Tested
from smelt.runner.status import Status
from smelt.statements.ranges import Ranges

_RANGES_SHOWN = 6


def status_text(statuses: Sequence[Status]) -> str:
    def cells(status: Status) -> list[str]:
        if not status.clocked:
            return ["built, with no range of time" if status.built else "not built", ""]
        return [_listed(ranges, status.integers) for ranges in (status.covered, status.gaps)]

    return _table([["Model", "Covered", "Gaps"], *([s.model, *cells(s)] for s in statuses)])


def status_json(status: Status) -> dict[str, Any]:
    def spans(ranges: Ranges) -> list[dict[str, str]]:
        shown = ([show_instant(at, status.integers) for at in ends] for ends in ranges)
        return [{"start": start, "end": end} for start, end in shown]

    covered, gaps = spans(status.covered), spans(status.gaps)
    return {"model": status.model, "built": status.built, "covered": covered, "gaps": gaps}


def history_text(manifests: Sequence[Manifest], model: str | None) -> str:
    rows = (
        [
            manifest["run_id"],
            manifest["command"],
            manifest["window"] or "",
            *(_of_model(manifest, model) if model else _of_run(manifest)),
        ]
        for manifest in manifests
    )
    return _table([["Run", "Command", "Window", "Outcome", "Took", "Detail"], *rows])


def finding_json(result: Result) -> dict[str, Any]:
    """Of `check` or `verify`."""
    found: dict[str, Any] = {"name": result.node.name, "status": label(result).lower()}
    if isinstance(detail := result.detail, Tested):
        found |= {"violations": detail.violations, "sample": detail.sample}
    elif isinstance(detail, Compared):
        sample = [difference._asdict() for difference in detail.sample]
        found |= {"differing": detail.places, "sample": sample, "not_compared": detail.left_out}
    return found | {"errors": list(map(str, result.errors))}


def _of_run(manifest: Manifest) -> Iterator[str]:
    ended = manifest["completed_at"]
    failures = [name for _, name, entry in entries(manifest) if entry["outcome"] is Outcome.FAILED]
    counts = Counter(entry["outcome"] for *_, entry in entries(manifest))
    yield "unfinished" if not ended else "failed" if failures else "success"
    yield duration((ended - manifest["started_at"]).total_seconds()) if ended else ""
    tally = ", ".join(f"{counts[outcome]} {outcome}" for outcome in Outcome if counts[outcome])
    yield f"{tally}; first failure: {failures[0]}" if failures else tally


def _of_model(manifest: Manifest, model: str) -> Iterator[str]:
    entry = manifest["models"][model]
    yield entry["outcome"]
    yield duration(entry["duration_ms"] / 1000)
    if entry["outcome"] is Outcome.SUCCESS:
        yield f"{entry.get('strategy')}, {counted(entry.get('row_count', 0), 'row')}"
    else:
        yield entry.get("error") or entry.get("reason", "")


def _listed(ranges: Ranges, integers: bool) -> str:
    shown = [str(Window(start, end, integers)) for start, end in ranges[:_RANGES_SHOWN]]
    more = f" and {len(ranges) - _RANGES_SHOWN} more" if ranges[_RANGES_SHOWN:] else ""
    return (", ".join(shown) or "none") + more


def _table(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(aligned([list(map(plain, row)) for row in rows]))
