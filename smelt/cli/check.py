"""`smelt check`."""

import json
from typing import Any

import click

from smelt.cli import run_options
from smelt.cli.examples import examples


@click.command(epilog=examples("smelt check", "smelt check --select not_null --json"))
@click.option(
    "-s", "--select", multiple=True, metavar="TEXT", help="Only names that hold this. Repeatable."
)
@run_options.place
@run_options.jobs
@run_options.verbose
@run_options.as_json
def check(as_json: bool, **given: Any) -> None:
    """Run column tests and checks on the built tables. Writes nothing."""
    from smelt.cli.run_console import Console
    from smelt.cli.running import Flags, conclude, failing
    from smelt.render.run_state import finding_json
    from smelt.render.run_text import totals
    from smelt.runner.assertions import matching
    from smelt.runner.checks import check_stored

    flags = Flags(**given)
    deployment, _ = flags.open()
    console = Console(verbose=flags.verbose, quiet=as_json)
    with failing():
        assertions = matching(deployment, flags.select)
        console.expect([assertion.name for assertion in assertions])
        results = check_stored(deployment, assertions, console, flags.jobs)
    if as_json:
        click.echo(json.dumps(list(map(finding_json, results)), indent=2))
    conclude(console, results, totals(results) or "There is nothing to check.")
