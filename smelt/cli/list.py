"""`smelt list`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from smelt.cli import options
from smelt.cli.examples import examples
from smelt.cli.output import report
from smelt.diagnostics import SmeltError

if TYPE_CHECKING:
    from smelt.project.loader import Project


@click.command("list", epilog=examples("smelt list", "smelt list --select +core.sales --json"))
@options.project_dir
@options.select
@options.exclude
@options.scope
@options.json_or("text")
def list_(
    project_dir: Path,
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    scope: str | None,
    as_json: bool,
    format_: str | None,
) -> None:
    """List what a project declares, or what is wrong with it."""
    import json

    from smelt.project import selectors
    from smelt.project.entries import Kind
    from smelt.project.loader import Project
    from smelt.project.tree import DirectoryTree
    from smelt.project.wiring import wiring_problems
    from smelt.render.escaping import plain
    from smelt.render.terminal import aligned

    project = Project(DirectoryTree(project_dir))
    diagnostics = [*project.diagnostics(), *wiring_problems(project)]
    for name in project.names(Kind.TEST):
        try:
            project.unit_test(name)
        except SmeltError as error:
            diagnostics += error.diagnostics
    report(diagnostics)
    scope = selectors.scope_of(project, project_dir, scope)
    selected = selectors.select(project, select, exclude, scope=scope)
    rows = [
        _describe(project, name)
        for name, entry in project.entries.items()
        if name in selected or entry.kind not in (Kind.MODEL, Kind.STEP)
    ]
    if as_json or format_ == "json":
        click.echo(json.dumps(rows, indent=2))
        return
    for line in aligned([(row["address"], row["kind"], _detail(row)) for row in rows]):
        click.echo(plain(line))


def _describe(project: "Project", name: str) -> dict[str, Any]:
    kind = project.entries[name].kind
    row: dict[str, Any] = {"address": f"smelt.{name}", "kind": kind}
    if kind == "model":
        row["materialization"] = project.model(name).settings.materialization
    elif kind == "seed":
        row["materialization"] = project.seed(name).materialization
    elif kind == "step":
        row["produces"] = [f"smelt.{source}" for source in project.step(name).produces]
    return row


def _detail(row: dict[str, Any]) -> str:
    return row.get("materialization") or ", ".join(row.get("produces", ()))
