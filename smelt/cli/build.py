"""`smelt build`."""

from typing import Any

import click

from smelt.cli import options, run_options
from smelt.cli.examples import examples


@click.command(epilog=examples("smelt build", "smelt build --start 2026-03-02 --end 2026-03-16"))
@options.select
@options.exclude
@run_options.building
@run_options.full_refresh
@run_options.resume
def build(**flags: Any) -> None:
    """Load seeds, run models, and check each before anything reads it."""
    from smelt.cli.running import Flags, carry_out

    carry_out("build", Flags(**flags))
