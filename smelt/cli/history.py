"""`smelt history`."""

from typing import Any

import click

from smelt.cli import options, run_options
from smelt.cli.examples import examples


@click.command(epilog=examples("smelt history", "smelt history core.daily_revenue --limit 3"))
@options.name("model")
@click.option(
    "-l",
    "--limit",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    help="How many runs.",
)
@run_options.place
def history(model: str | None, limit: int, **given: Any) -> None:
    """List past runs, or those of one model, newest first."""
    from smelt.cli.running import Flags
    from smelt.diagnostics import Diagnostic
    from smelt.project.entries import Kind
    from smelt.render.run_state import history_text
    from smelt.runner.manifest import is_stateless, past_runs
    from smelt.runner.selection import resolve_kind

    deployment, scope = Flags(**given).open()
    name = model and resolve_kind(deployment, model, Kind.MODEL, scope)
    manifests = []
    for manifest in past_runs(deployment):
        if isinstance(manifest, Diagnostic):
            click.echo(manifest, err=True)
        elif not name or name in manifest["models"]:
            manifests.append(manifest)
        if len(manifests) == limit:
            break
    if manifests:
        click.echo(history_text(manifests, name))
    else:
        why = ", since state.mode is stateless" if is_stateless(deployment) else ""
        click.echo(f"No run is recorded{why}.")
