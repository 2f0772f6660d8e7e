"""The record of each run, under .smelt/. No run depends on it, so losing it stops none."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal, NotRequired
from urllib.parse import quote

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json
from typing_extensions import TypedDict  # pydantic reads typing's only from Python 3.12

from smelt.diagnostics import Diagnostic
from smelt.project.entries import Kind
from smelt.runner.deployment import Deployment
from smelt.runner.results import Built, Invoked, Loaded, Outcome, Result, Resumed, Run, Tested

SECTIONS: dict[Kind, Literal["external_steps", "seeds", "models", "checks"]] = {
    Kind.STEP: "external_steps",
    Kind.SEED: "seeds",
    Kind.MODEL: "models",
    Kind.CHECK: "checks",
}


class Part(TypedDict):
    """What later commands read of one part of a run."""

    outcome: Outcome
    duration_ms: int
    strategy: NotRequired[str]
    row_count: NotRequired[int]
    error: NotRequired[str]
    reason: NotRequired[str]
    fingerprint: NotRequired[str]
    resumed_from: NotRequired[str]


class Manifest(TypedDict):
    version: Literal[1]
    run_id: str
    command: str
    window: str | None
    started_at: datetime
    completed_at: datetime | None
    models: dict[str, Part]
    external_steps: NotRequired[dict[str, Part]]
    seeds: NotRequired[dict[str, Part]]
    checks: NotRequired[dict[str, Part]]


def run_id(now: datetime) -> str:
    """The hex digits are the microsecond, so ids sort by time."""
    return f"{now:%Y%m%d-%H%M%S}-{now.microsecond:06x}"


def record(deployment: Deployment, run: Run) -> Diagnostic | None:
    """Write the manifest and the report, unless the project is stateless. Gives any warning."""
    if is_stateless(deployment):
        return None
    manifest = _manifest(run)
    try:
        _write(_folder(deployment, "runs") / f"{run.id}.json", manifest)
        _write(_folder(deployment, "reports") / f"{run.id}.json", _report(run, manifest))
        if not (ignore := deployment.root / ".smelt/.gitignore").exists():
            ignore.write_text("*\n")
    except OSError as error:
        message = f"cannot record this run under .smelt: {error.strerror}"
        remedy = "the tables do not depend on it; delete .smelt or make it writable"
        return Diagnostic("StateNotWritten", message, remedy=remedy, severity="warning")
    return None


def past_runs(deployment: Deployment) -> Iterator[Manifest | Diagnostic]:
    """Newest first, with a warning in place of one that cannot be read."""
    reader = TypeAdapter(Manifest)
    for path in sorted(_folder(deployment, "runs").glob("*.json"), reverse=True):
        try:
            yield reader.validate_json(path.read_bytes())
        except (OSError, ValidationError):
            message = f"{path.relative_to(deployment.root)} is not a version 1 manifest"
            yield Diagnostic("UnreadableManifest", message, remedy="delete it", severity="warning")


def entries(manifest: Manifest) -> Iterator[tuple[Kind, str, Part]]:
    for kind, section in SECTIONS.items():
        for name, entry in manifest.get(section, {}).items():
            yield kind, name, entry


def entry_of(run: Run, result: Result) -> dict[str, Any]:
    kind, name = result.node
    entry = {"outcome": result.outcome, "duration_ms": round(result.seconds * 1000)}
    if kind is Kind.MODEL:
        entry |= {"strategy": "", "row_count": 0, "definition_hash": ""}
        entry["retry_count"] = run.retries[result.node]
    if kind is not Kind.CHECK and name in run.fingerprints:
        entry["fingerprint"] = run.fingerprints[name]
    return entry | _details(result)


def report_of(run: Run) -> dict[str, Any]:
    return _report(run, _manifest(run))


def is_stateless(deployment: Deployment) -> bool:
    return deployment.project.config.state.mode == "stateless"


def _manifest(run: Run) -> dict[str, Any]:
    ended = None if run.seconds is None else run.started_at + timedelta(seconds=run.seconds)
    manifest: dict[str, Any] = {
        "version": 1,
        "run_id": run.id,
        "command": run.command,
        "target": run.target,
        "window": run.window and str(run.window),
        "started_at": run.started_at.isoformat(),
        "completed_at": ended and ended.isoformat(),
        "models": {},
    }
    if run.errors:
        manifest["error"] = _lines(run.errors)
    for (kind, name), result in run.results.items():
        manifest.setdefault(SECTIONS[kind], {})[name] = entry_of(run, result)
    return manifest


def _details(result: Result) -> dict[str, Any]:
    details: dict[str, Any] = {"error": _lines(result.errors), "reason": result.note}
    match result.detail:
        case Built() as built:
            span = built.time_range
            details |= {
                "strategy": built.strategy,
                "wrote": built.wrote,
                "row_count": built.row_count,
                "definition_hash": built.definition_hash,
                "time_range": span and {"start": span[0], "end": span[1]},
                "probes": [
                    {"fact": p.fact, "probe": p.probe, "outcome": p.outcome} for p in built.probes
                ],
            }
        case Invoked(command, produces):
            details |= {"command": command, "produces": [f"smelt.{name}" for name in produces]}
        case Loaded(row_count):
            details["row_count"] = row_count or 0
        case Tested(verdict, violations):
            details |= {"verdict": verdict, "violations": violations}
        case Resumed(earlier):
            details["resumed_from"] = earlier
    return {key: value for key, value in details.items() if value not in (None, "", [])}


def _report(run: Run, manifest: dict[str, Any]) -> dict[str, Any]:
    shared = ("version", "run_id", "started_at", "completed_at", "error", "external_steps")
    return {key: manifest[key] for key in shared if key in manifest} | {
        "duration_ms": round((run.seconds or 0) * 1000),
        "outcome_counts": {outcome: run.count(outcome, Kind.MODEL) for outcome in Outcome},
        "failures": [
            {
                one.node.kind: one.node.name,
                "error": _lines(one.errors),
                "retry_count": run.retries[one.node],
            }
            for one in run.failures
        ],
    }


def _lines(errors: Iterable[Diagnostic]) -> str:
    return "\n".join(map(str, errors))


def _folder(deployment: Deployment, name: str) -> Path:
    return deployment.root / ".smelt/targets" / quote(deployment.target_name, safe="") / name


def _write(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_bytes(to_json(value, indent=2) + b"\n")
    partial.replace(path)
