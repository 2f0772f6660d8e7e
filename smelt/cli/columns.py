"""`smelt table` and `smelt type`: a model's columns, and those that it reads."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from smelt.cli import options
from smelt.cli.examples import examples
from smelt.cli.finding import open_workspace
from smelt.diagnostics import Diagnostic, SmeltError

if TYPE_CHECKING:
    from smelt.analysis.facts import ColumnFacts
    from smelt.workspace.workspace import Workspace


@click.command(epilog=examples("smelt table core.sales"))
@options.name("model", required=True)
@options.project_dir
@options.scope
@options.json_or("table")
def table(
    model: str, project_dir: Path, scope: str | None, as_json: bool, format_: str | None
) -> None:
    """Show the columns of a model, a source or a seed. Works offline."""
    from smelt.render.escaping import plain
    from smelt.render.explain_entities import column_json
    from smelt.render.terminal import aligned

    workspace, (name,) = _open(project_dir, model, scope)
    columns = _columns(workspace, name)
    if as_json or format_ == "json":
        click.echo(
            json.dumps({"model": name, "columns": list(map(column_json, columns))}, indent=2)
        )
        return
    rows = [("column", "type", "nullable")]
    rows += [(plain(c.name), plain(c.type), "yes" if c.nullable else "no") for c in columns]
    click.echo("\n".join(aligned(rows)))


@click.command("type", epilog=examples("smelt type core.daily_revenue"))
@options.name("model")
@options.project_dir
@options.scope
def type_(model: str | None, project_dir: Path, scope: str | None) -> None:
    """Show each model as a function from its inputs to its columns. Works offline."""
    from smelt.project.wiring import READABLE
    from smelt.render.escaping import plain

    workspace, names = _open(project_dir, model, scope)
    project = workspace.project
    readable = {name for name, entry in project.entries.items() if entry.kind in READABLE}
    for name in names:
        if (gap := workspace[name].gap) and not model and not workspace[name].published:
            click.echo(plain(f"{name}: not known, since {gap}"))
            continue
        result = _record(_columns(workspace, name))
        click.echo(plain(f"{name}:"))
        for read in sorted(readable & project.graph.references(name)):
            click.echo("  " + plain(f"{read}: {_record(_columns(workspace, read))}"))
        click.echo(f"  -> {plain(result)}")


def _open(project_dir: Path, typed: str | None, scope: str | None) -> tuple["Workspace", list[str]]:
    from smelt.project.entries import Kind
    from smelt.project.selectors import resolve_name, scope_of

    workspace = open_workspace(project_dir)
    project = workspace.project
    scope = scope_of(project, project_dir, scope)
    names = [resolve_name(project, typed, scope)] if typed else project.names(Kind.MODEL)
    workspace.derive_all(names)
    return workspace, names


def _columns(workspace: "Workspace", name: str) -> "tuple[ColumnFacts, ...]":
    derived, entry = workspace[name], workspace.project.entries[name]
    if derived.published:
        return derived.published.facts.columns
    why = derived.gap or f"it is a {entry.kind}"
    unknown = Diagnostic("ModelNotAnalysed", f"{name} has no known columns: {why}", entry.location)
    raise SmeltError(*(derived.errors or [unknown]))


def _record(columns: "Iterable[ColumnFacts]") -> str:
    return "{" + ", ".join(f"{c.name}: {c.type}{'?' * c.nullable}" for c in columns) + "}"
