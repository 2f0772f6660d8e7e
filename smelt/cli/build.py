"""`smelt build`."""

from typing import Any

import click

from smelt.cli import options, run_options


@click.command()
@options.select
@options.exclude
@run_options.building
@run_options.full_refresh
@run_options.resume
def build(**flags: Any) -> None:
    """Load seeds, run models, and check each before anything reads it."""
    from smelt.cli.running import Flags, carry_out

    carry_out("build", Flags(**flags))
