"""`smelt status`."""

import json
from typing import Any

import click

from smelt.cli import options, run_options
from smelt.cli.examples import examples


@click.command(
    epilog=examples("smelt status", "smelt status core.daily_revenue --since 2026-03-01")
)
@options.name("model")
@click.option("--since", help="Look for gaps from here.  [default: the start of coverage]")
@click.option("--until", help="Look for gaps up to here.  [default: today]")
@run_options.place
@run_options.as_json
def status(
    model: str | None, since: str | None, until: str | None, as_json: bool, **given: Any
) -> None:
    """Show the time that each incremental model covers, and its gaps."""
    from smelt.cli.running import Flags, failing
    from smelt.planning.window import parse_instant, parse_window
    from smelt.project.entries import Kind
    from smelt.render.run_state import status_json, status_text
    from smelt.runner.selection import resolve_kind
    from smelt.runner.status import statuses

    if since and until:
        parse_window(since, until)
    first, last = (parse_instant(limit) if limit else None for limit in (since, until))
    deployment, scope = Flags(**given).open()
    named = [resolve_kind(deployment, model, Kind.MODEL, scope)] if model else []
    with failing():
        models = deployment.of_kind(sorted(deployment.project.entries), Kind.MODEL)
        shown = named or list(filter(deployment.is_incremental, models))
        found = statuses(deployment, shown, first, last)
    if as_json:
        click.echo(json.dumps(list(map(status_json, found)), indent=2))
    else:
        click.echo(status_text(found) if found else "The project has no incremental model.")
