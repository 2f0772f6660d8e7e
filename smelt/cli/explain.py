"""`smelt explain`."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from smelt.cli import options
from smelt.cli.examples import examples
from smelt.cli.finding import complete_target

if TYPE_CHECKING:
    from smelt.diff.gate import FailOn

_TECHNIQUES = {
    "delete_insert": "DeleteInsert",
    "recompute": "DeleteInsert",
    "keyed_fold": "KeyedFold",
    "column_scoped_merge": "ColumnScopedMerge",
    "in_place_update": "InPlaceUpdate",
    "per_group_recompute": "PerGroupRecompute",
}


@click.command(
    epilog=examples(
        "smelt explain --diff --fail-on downgrade", "smelt explain core.daily_revenue --show-sql"
    )
)
@options.name("name")
@options.project_dir
@options.select
@options.scope
@click.option(
    "--target",
    metavar="NAME",
    shell_complete=complete_target,
    help="Plan for what this target's engine can do.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--period", metavar="START..END", help="Resolve read windows and SQL for this range.")
@click.option(
    "--show-sql", is_flag=True, help="With NAME: print the statements that a run executes."
)
@click.option(
    "--technique",
    type=click.Choice(list(_TECHNIQUES)),
    help="With --show-sql: preview this technique in place of the plan's.",
)
@options.diff
@click.option("--markdown", is_flag=True, help="With --diff: print a pull-request comment.")
@options.fail_on("With --diff: exit 1 on a risk, on a risk or cost, or on any shift.")
@click.option(
    "--impact", is_flag=True, help="With --diff: list changed data, and what the next run rebuilds."
)
@click.option(
    "--witness", is_flag=True, help="With --diff: show a tiny input on which rows repeat or drop."
)
@options.witness_seconds
@click.option("--accept", multiple=True, metavar="ID", help="With --diff: let this finding pass.")
def explain(
    name: str | None,
    project_dir: Path,
    select: tuple[str, ...],
    scope: str | None,
    target: str | None,
    as_json: bool,
    period: str | None,
    show_sql: bool,
    technique: str | None,
    ref: str | None,
    markdown: bool,
    fail_on: "FailOn | None",
    impact: bool,
    witness: bool,
    witness_seconds: float,
    accept: tuple[str, ...],
) -> None:
    """Show what models guarantee, or what a change shifts. Works offline."""
    of_sql = {"--show-sql": show_sql, "--technique": technique}
    if ref is not None:
        others = {"NAME": name, "--period": period, "--scope": scope, "--target": target}
        _refuse("cannot be used with --diff", others | of_sql)
        _refuse("cannot be used with --json", {"--markdown": markdown and as_json})
        layout = "json" if as_json else "markdown" if markdown else "text"
        given = None if ref == options.DEFAULT_BASELINE else ref
        seconds = witness_seconds if witness else 0
        _explain_diff(project_dir, given, select, layout, fail_on, accept, seconds, impact=impact)
        return
    _refuse("needs --diff", {"--markdown": markdown, "--fail-on": fail_on, "--accept": accept})
    _refuse("needs --diff", {"--impact": impact, "--witness": witness})
    _refuse("needs the name of a model", {} if name else of_sql)
    _refuse("needs --show-sql", {"--technique": technique and not show_sql})
    from smelt.cli.explain_plan import Layout, explain_plan
    from smelt.planning.profile import Technique
    from smelt.planning.window import parse_period

    window = None if period is None else parse_period(period)
    previewed = Technique(_TECHNIQUES[technique]) if technique else None
    layout_of_plan = Layout(as_json, window, show_sql, previewed)
    explain_plan(project_dir, name, select, layout_of_plan, scope=scope, target=target)


def _refuse(why: str, given: Mapping[str, object]) -> None:
    for option in filter(given.get, given):
        raise click.UsageError(f"{option} {why}")


def _explain_diff(
    project_dir: Path,
    ref: str | None,
    select: tuple[str, ...],
    layout: str,
    fail_on: "FailOn | None",
    accepted: tuple[str, ...],
    witness_seconds: float,
    *,
    impact: bool,
) -> None:
    from smelt.diff.acceptance import accept
    from smelt.diff.gate import trips
    from smelt.diff.review import review

    report = accept(review(project_dir, ref, select, impact=impact), dict.fromkeys(accepted, ""))
    if witness_seconds:
        from smelt.witness.search import with_witnesses

        report = with_witnesses(report, witness_seconds)
    for warning in report.warnings:
        click.echo(warning, err=True)
    if layout == "json":
        from smelt.render.diff_json import diff_json

        click.echo(json.dumps(diff_json(report), indent=2))
    elif layout == "markdown":
        from smelt.render.diff_markdown import diff_markdown

        click.echo(diff_markdown(report))
    else:
        from smelt.render.diff_text import diff_text

        click.echo(diff_text(report))
    sys.exit(int(trips(report, fail_on)))
