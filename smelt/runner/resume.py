"""`--resume`: what a failed or interrupted run did that need not be done again."""

import hashlib
from collections.abc import Iterable, Mapping

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.planning.window import Window, parse_period
from smelt.project.entries import Kind
from smelt.project.functions import VARIABLE
from smelt.runner.deployment import Deployment
from smelt.runner.manifest import Manifest, Part, entries, is_stateless, past_runs
from smelt.runner.results import Node, Outcome, Result, Resumed, Run


def run_to_resume(deployment: Deployment) -> Manifest:
    """The latest that did not succeed, unless later runs have done all that it left."""
    done_since: set[tuple[Kind, str]] = set()
    for manifest in () if is_stateless(deployment) else past_runs(deployment):
        if isinstance(manifest, Diagnostic):
            continue
        parts = list(entries(manifest))
        if not manifest["completed_at"] or any("error" in entry for *_, entry in parts):
            if any(not _is_done(e) and (kind, name) not in done_since for kind, name, e in parts):
                return manifest
            break
        done_since.update((kind, name) for kind, name, _ in parts)
    message = "there is no failed or interrupted run to resume"
    if is_stateless(deployment):
        message = "a project with state.mode: stateless records no runs"
    raise _cannot(message, "run without --resume")


def window_of(earlier: Manifest, given: Window | None) -> Window | None:
    """A retry keeps the window, even on another day."""
    window = parse_period(earlier["window"]) if earlier["window"] else None
    if given and given != window:
        had = f"the window {window}" if window else "no window"
        raise _cannot(f"run {earlier['run_id']} had {had}", "leave out --start and --end")
    return window


def fingerprints(deployment: Deployment, names: Iterable[str]) -> dict[str, str]:
    """Each changes with its entity's declaration, or with that of any above it."""
    project = deployment.project
    found: dict[str, str] = {}
    for name in deployment.upstream_first(deployment.with_ancestors(names)):
        above = sorted(found.get(parent, "") for parent in project.graph.references(name))
        variables = VARIABLE in project.graph.references(name) and project.config.vars
        settings = project.config.models.get(name), deployment.materialization(name), variables
        text = repr((project.entries[name].text, settings, above, str(deployment.database)))
        found[name] = hashlib.sha256(text.encode()).hexdigest()[:16]
    return found


def carried_over(deployment: Deployment, earlier: Manifest, run: Run) -> Mapping[Node, Result]:
    """What succeeded, is unedited and still there, and has nothing to redo above it."""
    with deployment.opened(read_only=True) as inventory:
        done = {
            name
            for _, name, entry in entries(earlier)
            if _is_done(entry)
            and entry.get("fingerprint", "") == run.fingerprints.get(name)
            and all(map(inventory.stored, _made_by(deployment, name)))
        }
    planned = {node.name: node for node in run.results if node.kind is not Kind.CHECK}
    redone: set[str] = set()
    for name in deployment.upstream_first(run.fingerprints):
        is_left = name in planned and name not in done
        if is_left or redone & deployment.project.graph.references(name):
            redone.add(name)
    note = f"done in run {earlier['run_id']}"
    return {
        node: Result(node, Outcome.SKIPPED, Resumed(earlier["run_id"]), note=note)
        for name, node in planned.items()
        if name not in redone
    }


def _made_by(deployment: Deployment, name: str) -> tuple[str, ...]:
    if deployment.of_kind([name], Kind.STEP):
        return deployment.project.step(name).produces
    return () if deployment.materialization(name) == "ephemeral" else (name,)


def _is_done(entry: Part) -> bool:
    return entry["outcome"] is Outcome.SUCCESS or "resumed_from" in entry


def _cannot(message: str, remedy: str) -> SmeltError:
    return SmeltError(Diagnostic("CannotResume", message, remedy=remedy))
