"""`--show-plan` and `--dry-run`, which neither connect nor write."""

import click

from smelt.render.escaping import plain
from smelt.runner.deployment import Deployment
from smelt.runner.run import Order, vet
from smelt.runner.steps import not_invocable
from smelt.statements.preview import dry_run


def preview(deployment: Deployment, order: Order, *, plan: bool, statements: bool) -> None:
    selection, request = order.selection, order.request
    for warning in vet(deployment, selection):
        click.echo(warning, err=True)
    if statements and selection.steps:
        step = deployment.project.step(selection.steps[0])
        raise not_invocable(step, "this is a dry run", "add --skip-external-steps")
    if plan:
        strategies = dict.fromkeys(selection.steps, "step")
        strategies |= {name: _strategy(deployment, name) for name in selection.models}
        width = max(map(len, strategies))
        for name, strategy in strategies.items():
            click.echo(f"{'-- ' * statements}{plain(name):<{width}}  {strategy}")
    if statements:
        compiled = {
            name: dry_run(deployment.compiler, name, request.window, request.batch_size)
            for name in selection.models
        }
        for name, script in compiled.items():
            click.echo("\n".join([f"-- {plain(name)}", *(f"{sql};" for sql in script), ""]))


def _strategy(deployment: Deployment, name: str) -> str:
    profile = deployment.workspace[name].profile
    if not profile:
        return deployment.materialization(name)
    if refusals := [refusal.name for refusal in profile.refusals if refusal.stops_run]:
        return f"refused: {', '.join(refusals)}"
    cells = (cell for cell in profile.cells if cell.trigger.input)
    techniques = ", ".join(dict.fromkeys(cell.technique for cell in cells))
    return techniques or deployment.materialization(name)
