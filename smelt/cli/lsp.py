"""`smelt lsp`."""

from importlib.util import find_spec
from pathlib import Path

import click

from smelt.cli.examples import examples
from smelt.cli.output import writing
from smelt.diagnostics import Diagnostic, SmeltError


@click.command(epilog=examples("smelt lsp", "smelt lsp --write-schemas .vscode"))
@click.option(
    "--write-schemas",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write JSON Schemas for smelt.yml, sources and steps to this folder, and exit.",
)
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors add it.
def lsp(folder: Path | None) -> None:
    """Serve an editor over standard input and output."""
    if folder:
        _write_schemas(folder)
        return
    if not find_spec("pygls"):
        message = "the language server needs the extra `lsp`"
        remedy = "run `pip install 'pygls>=3,<4'` in smelt's environment"
        raise SmeltError(Diagnostic("MissingExtra", message, remedy=remedy))
    from smelt.editor.server import serve

    serve()


def _write_schemas(folder: Path) -> None:
    from smelt.editor.schemas import write_schemas

    with writing("name another folder"):
        files = write_schemas(folder)
    for file in files:
        click.echo(file)
