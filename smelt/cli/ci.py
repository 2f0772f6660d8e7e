"""`smelt ci`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from smelt.cli import options
from smelt.cli.examples import examples

if TYPE_CHECKING:
    from smelt.diff.gate import FailOn


@click.command(epilog=examples("smelt ci --fail-on risk"))
# Taken as given, so that a missing project is reported on the pull request.
@click.option(
    "--project-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="The folder that holds smelt.yml.  [default: .]",
)
@options.select
@options.fail_on("Exit 1 on an open risk, on a cost too, or on any shift. Without it, only advise.")
@click.option(
    "--impact/--no-impact", default=True, help="List changed data, and what the next run rebuilds."
)
@click.option(
    "--witness/--no-witness", default=True, help="Show a tiny input on which rows repeat or drop."
)
@options.witness_seconds
def ci(
    project_dir: Path,
    select: tuple[str, ...],
    fail_on: "FailOn | None",
    impact: bool,
    witness: bool,
    witness_seconds: float,
) -> None:
    """Review a pull request in GitHub Actions, in one updated comment.

    Reads the job's GITHUB_* variables, and the token in GITHUB_TOKEN.
    """
    from smelt.github.bot import Extras, run_job

    sys.exit(
        run_job(project_dir, select, fail_on, Extras(impact, witness_seconds if witness else 0))
    )
