"""`smelt test`."""

import json
import sys
from pathlib import Path

import click

from smelt.cli import options, run_options
from smelt.cli.examples import examples
from smelt.cli.finding import open_workspace
from smelt.cli.output import writing


@click.command(
    "test", epilog=examples("smelt test", "smelt test --select revenue --junit junit.xml")
)
@options.project_dir
@click.option(
    "-s", "--select", multiple=True, metavar="TEXT", help="Only names that hold this. Repeatable."
)
@click.option("--show-all", is_flag=True, help="List the tests that pass, too.")
@click.option("--seed", type=int, default=0, help="Of the values for columns that a mock omits.")
@click.option(
    "--junit",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write JUnit XML to this file.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, and exit 0 even if tests fail.")
@run_options.verbose
# A test touches no warehouse, but a script may pass the same flags to every command.
@click.option("--target", hidden=True, expose_value=False)
@click.option("--database", hidden=True, expose_value=False)
def unit_test(
    project_dir: Path,
    select: tuple[str, ...],
    show_all: bool,
    seed: int,
    junit: Path | None,
    as_json: bool,
    verbose: bool,
) -> None:
    """Run unit tests on mock rows, in memory. Works offline."""
    from smelt.project.entries import Kind
    from smelt.render import unit_tests as render
    from smelt.render.escaping import plain
    from smelt.runner.unit_tests import run_unit_test

    workspace = open_workspace(project_dir)
    project = workspace.project
    verdicts = []
    for name in project.names(Kind.TEST):
        if select and not any(text in name for text in select):
            continue
        verdicts.append(verdict := run_unit_test(workspace, name, seed))
        for statement in verdict.statements if verbose else ():
            click.echo("\n".join(map(plain, f"{statement};".splitlines())), err=as_json)
        if not as_json and (show_all or not verdict.passed):
            click.echo(render.verdict_text(verdict, seed))
    if junit:
        with writing("choose another file for --junit"):
            junit.parent.mkdir(parents=True, exist_ok=True)
            junit.write_bytes(render.junit_xml(project.config.name, verdicts, seed))
    if as_json:
        click.echo(json.dumps(render.verdicts_json(verdicts, seed), indent=2))
    else:
        click.echo(render.totals_text(verdicts))
        sys.exit(0 if all(verdict.passed for verdict in verdicts) else 1)
