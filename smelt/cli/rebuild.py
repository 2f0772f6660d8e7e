"""`smelt rebuild`."""

from typing import Any

import click

from smelt.cli import options, run_options
from smelt.cli.examples import examples
from smelt.cli.finding import complete_name


@click.command(
    epilog=examples("smelt rebuild core.daily_revenue --start 2026-03-02 --end 2026-03-09")
)
@click.argument(
    "selectors", metavar="SELECTOR...", nargs=-1, required=True, shell_complete=complete_name
)
@options.exclude
@run_options.building
@run_options.dry_run
def rebuild(selectors: tuple[str, ...], **flags: Any) -> None:
    """Redo a window of models and their ancestors, changed or not."""
    from smelt.cli.running import Flags, carry_out

    if flags["start"] is None:
        raise click.UsageError("give --start and --end, or use `smelt run --full-refresh`")
    with_ancestors = [f"+{selector.strip().removeprefix('+')}" for selector in selectors]
    carry_out("rebuild", Flags(select=with_ancestors, **flags))
