"""`smelt ui`."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from smelt.cli import options
from smelt.cli.examples import examples
from smelt.cli.finding import open_workspace
from smelt.cli.output import writing
from smelt.diagnostics import Diagnostic, SmeltError

if TYPE_CHECKING:
    from smelt.diff.report import Report
    from smelt.workspace.workspace import Workspace


@click.command(epilog=examples("smelt ui --diff", "smelt ui --output project.html"))
@options.project_dir
@options.diff
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the page here, and do not open it.",
)
@options.witness_seconds
def ui(project_dir: Path, ref: str | None, output: Path | None, witness_seconds: float) -> None:
    """Open the project as a web page. It is one HTML file that needs no network or server."""
    import tempfile
    import webbrowser

    _require_graphviz()
    from smelt.render.page import page

    if ref is None:
        html = page(open_workspace(project_dir))
    else:
        html = page(*_reviewed(project_dir, ref, witness_seconds))
    path = output or Path(tempfile.mkdtemp(prefix="smelt-"), "page.html")
    with writing("choose a file with --output"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(html, encoding="utf-8", newline="\n")
    click.echo(f"Wrote {path}")
    if not output and not webbrowser.open(path.resolve().as_uri()):
        click.echo("No browser was found to open it.", err=True)


def _require_graphviz() -> None:
    """Its Linux wheel needs system libraries that a desktop has and a slim container lacks."""
    try:
        import_module("pygraphviz")
    except ImportError as error:
        message = f"Graphviz, which lays out the graph, cannot be loaded: {error}"
        remedy = "on Debian or Ubuntu, install libexpat1 libglib2.0-0 libxext6 libxrender1"
        raise SmeltError(Diagnostic("GraphvizUnavailable", message, remedy=remedy)) from None


def _reviewed(project_dir: Path, ref: str, witness_seconds: float) -> "tuple[Workspace, Report]":
    from smelt.diff.review import review
    from smelt.witness.search import with_witnesses

    report = review(project_dir, None if ref == options.DEFAULT_BASELINE else ref, impact=True)
    assert report.versions
    return report.versions[1], with_witnesses(report, witness_seconds)
