"""`smelt explain` without `--diff`: the project, or one thing in it, as it stands."""

from collections.abc import Sequence, Set
from pathlib import Path
from typing import NamedTuple

import click
from pydantic_core import to_json

from smelt.cli.output import report
from smelt.diagnostics import Diagnostic, SmeltError
from smelt.diff.report import Json
from smelt.planning.interfaces import Interface, interface_of
from smelt.planning.profile import Technique
from smelt.planning.window import Window
from smelt.project import selectors
from smelt.project.entries import Kind
from smelt.project.graph import reach
from smelt.project.loader import Project
from smelt.project.tree import DirectoryTree
from smelt.render.escaping import plain
from smelt.render.explain_entities import (
    origin_json,
    step_json,
    step_text,
    stored_json,
    stored_text,
)
from smelt.render.explain_json import model_json, present
from smelt.render.explain_project import ProjectView
from smelt.render.explain_text import model_text
from smelt.statements.compiler import Compiler
from smelt.statements.preview import cell_sql
from smelt.statements.regions import check_axis
from smelt.workspace.cache import user_cache
from smelt.workspace.order import depths
from smelt.workspace.workspace import Workspace


class Layout(NamedTuple):
    as_json: bool
    period: Window | None
    show_sql: bool
    technique: Technique | None


def explain_plan(
    project_dir: Path,
    name: str | None,
    select: Sequence[str],
    layout: Layout,
    *,
    scope: str | None,
    target: str | None,
) -> None:
    project = Project(DirectoryTree(project_dir))
    if target:
        project.config.require_target(target)
    workspace = Workspace(project, target, cache=user_cache(project_dir))
    scope = selectors.scope_of(project, project_dir, scope)
    if name:
        name = selectors.resolve_name(project, name, scope)
        _report_problems(workspace, {name})
        _show(_entity(workspace, name, layout))
        return
    selected = selectors.select(project, select, scope=scope)
    _report_problems(workspace, selected if select else None)
    depth = depths(_with_ancestors(project, selected), project.graph.references)
    ordered = sorted(selected, key=lambda name: (depth[name], name))
    view = ProjectView(workspace, ordered, target or project.config.review_target[0], layout.period)
    _show(view.json() if layout.as_json else view.text())


def _report_problems(workspace: Workspace, wanted: Set[str] | None) -> None:
    """Of these entities and all above them, or else of the project. Any error stops the command."""
    project = workspace.project
    names = None if wanted is None else _with_ancestors(project, wanted)
    found = project.diagnostics(names)
    for name, derived in workspace.derive_all(sorted(project.entries if names is None else names)):
        found += derived.errors
        if derived.profile and (wanted is None or name in wanted):
            found += derived.profile.warnings
    report(found)


def _with_ancestors(project: Project, names: Set[str]) -> set[str]:
    return project.entries.keys() & {*names, *reach(names, project.graph.references)}


def _entity(workspace: Workspace, name: str, layout: Layout) -> Json:
    project, as_json = workspace.project, layout.as_json
    kind = project.entries[name].kind
    if (layout.period or layout.show_sql) and kind is not Kind.MODEL:
        option = "--period" if layout.period else "--show-sql"
        raise click.UsageError(f"{option} applies to models, and {name} is a {kind}")
    match kind:
        case Kind.MODEL:
            return _model(workspace, name, layout)
        case Kind.STEP:
            return (step_json if as_json else step_text)(project, name)
        case Kind.SOURCE | Kind.SEED:
            return (stored_json if as_json else stored_text)(project, project.stored(name))
    remedy = "name a model, a step, a source or a seed"
    raise SmeltError(Diagnostic("UnknownName", f"{name} is a {kind}", remedy=remedy))


def _model(workspace: Workspace, name: str, layout: Layout) -> Json:
    derived, (as_json, period, show_sql, technique) = workspace[name], layout
    profile, notice = derived.profile, plain(f"{name} is not fully analysed: {derived.gap}")
    if profile is None:
        return {"model": name, "unanalysed": derived.gap} if as_json else notice
    if derived.gap:
        click.echo(notice, err=True)
    edges = {read: _interface(workspace, read) for read in profile.inputs}
    compiler = Compiler(workspace, profile.environment.target, profile.environment.schema)
    shown = profile.cells if as_json or show_sql else ()
    wrong_axis = period and check_axis(profile, period)
    if wrong_axis and show_sql:
        raise SmeltError(wrong_axis)
    sql = {c: cell_sql(compiler, profile, c, None if wrong_axis else period) for c in shown}
    if as_json:
        origin = present(origin=origin_json(workspace.project.entries[name]))
        return model_json(profile, edges, period, sql) | origin
    return model_text(profile, edges, period, sql, technique)


def _interface(workspace: Workspace, name: str) -> Interface:
    return interface_of(workspace[name].profile or workspace.project.stored(name))


def _show(shown: Json) -> None:
    if isinstance(shown, str):
        click.echo(shown)
    else:
        click.echo(to_json(shown, indent=2, ensure_ascii=True))  # Far faster than `json`.
