"""`smelt verify`."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from smelt.cli import options, run_options
from smelt.cli.examples import examples

if TYPE_CHECKING:
    from smelt.cli.running import Flags
    from smelt.planning.window import Window
    from smelt.runner.deployment import Deployment

_ADVICE = "If input has arrived since the last run, `smelt run` takes it in. Otherwise, to repair:"


@click.command(epilog=examples("smelt verify", "smelt verify --select core.daily_revenue --json"))
@options.select
@options.exclude
@run_options.place
@run_options.window
@run_options.jobs
@run_options.verbose
@run_options.as_json
def verify(as_json: bool, **given: Any) -> None:
    """Compare each incremental table with its SELECT. Writes nothing, and exits 1 on drift."""
    from smelt.cli.run_console import Console
    from smelt.cli.running import Flags, conclude, failing
    from smelt.render.run_state import finding_json
    from smelt.render.run_text import totals
    from smelt.runner import verify as verifying
    from smelt.runner.results import Compared
    from smelt.runner.selection import choose

    flags = Flags(**given)
    window = flags.window()
    deployment, scope = flags.open()
    selected = choose(deployment, flags.select, flags.exclude, scope).models
    console = Console(verbose=flags.verbose, quiet=as_json)
    with failing():
        models = list(filter(deployment.is_incremental, selected))
        console.expect(models)
        results = verifying.verify(deployment, models, window, console, flags.jobs)
    repairs = {
        result.node.name: _repair(deployment, flags, result.node.name, result.detail.span)
        for result in results
        if isinstance(result.detail, Compared) and result.detail.places
    }
    if as_json:
        found = [finding_json(r) | {"repair": repairs.get(r.node.name)} for r in results]
        click.echo(json.dumps(found, indent=2))
    ending = totals(results) or "No incremental model is selected."
    advice = [_ADVICE, *(f"  {command}" for command in repairs.values())] if repairs else []
    conclude(console, results, "\n".join([ending, *advice]))


def _repair(deployment: "Deployment", flags: "Flags", model: str, span: "Window | None") -> str:
    from smelt.project.entries import Kind

    words = ["smelt", "run", "--select", model, "--full-refresh"]
    if span:
        start, end = str(span).split("..")
        words = ["smelt", "rebuild", model, "--start", start, "--end", end]
    if deployment.of_kind(deployment.with_ancestors([model]), Kind.STEP):
        words.append("--skip-external-steps")
    folder = None if flags.project_dir == Path() else flags.project_dir
    kept = {"--project-dir": folder, "--target": flags.target, "--database": flags.database}
    words += [word for flag, value in kept.items() if value for word in (flag, str(value))]
    return shlex.join(words)
