"""`smelt seed`."""

from typing import Any

import click

from smelt.cli import options, run_options
from smelt.cli.examples import examples


@click.command(
    epilog=examples("smelt seed", "smelt seed --select seeds.campaign_days --full-refresh")
)
@options.select
@run_options.place
@run_options.jobs
@run_options.verbose
@run_options.log_format
@run_options.full_refresh
def seed(**flags: Any) -> None:
    """Load the CSV files that have changed into their tables."""
    from smelt.cli.running import Flags, carry_out

    carry_out("seed", Flags(**flags))
