"""`smelt run`."""

from typing import Any

import click

from smelt.cli import options, run_options
from smelt.cli.examples import examples


@click.command(
    epilog=examples(
        "smelt run", "smelt run --start 2026-03-16 --end 2026-03-17 --select core.sales+"
    )
)
@options.select
@options.exclude
@run_options.building
@run_options.full_refresh
@run_options.resume
@run_options.dry_run
@click.option("--show-plan", is_flag=True, help="Print each model's strategy, and run nothing.")
@click.option("--auto", is_flag=True, help="Catch up, as a run with no window does anyway.")
def run(**flags: Any) -> None:
    """Invoke external steps, then bring models up to date.

    With no window, each model catches up with whatever changed in its inputs, however late.
    With one, it takes in the input that arrived for that time.
    """
    from smelt.cli.running import Flags, carry_out

    carry_out("run", Flags(**flags))
