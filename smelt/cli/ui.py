"""`smelt ui`."""

from pathlib import Path

import click

from smelt.cli import options
from smelt.cli.examples import examples
from smelt.diagnostics import Diagnostic, SmeltError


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

    html = _project_page(project_dir) if ref is None else _diff(project_dir, ref, witness_seconds)
    path = output or Path(tempfile.mkdtemp(prefix="smelt-"), "page.html")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(html, encoding="utf-8", newline="\n")
    except OSError as error:
        message, remedy = f"cannot write {path}: {error.strerror}", "choose a file with --output"
        raise SmeltError(Diagnostic("PageNotWritten", message, remedy=remedy)) from None
    click.echo(f"Wrote {path}")
    if not output and not webbrowser.open(path.resolve().as_uri()):
        click.echo("No browser was found to open it.", err=True)


def _project_page(project_dir: Path) -> str:
    from smelt.project.loader import Project
    from smelt.project.tree import DirectoryTree
    from smelt.render.page import page
    from smelt.workspace.cache import user_cache
    from smelt.workspace.workspace import Workspace

    return page(Workspace(Project(DirectoryTree(project_dir)), cache=user_cache(project_dir)))


def _diff(project_dir: Path, ref: str, witness_seconds: float) -> str:
    from smelt.diff.review import review
    from smelt.render.page import page
    from smelt.witness.search import with_witnesses

    report = review(project_dir, None if ref == options.DEFAULT_BASELINE else ref, impact=True)
    assert report.versions
    return page(report.versions[1], with_witnesses(report, witness_seconds))
