"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from smelt.cli.finding import complete_name, find_project

_Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

project_dir = click.option(
    "--project-dir",
    type=click.Path(file_okay=False, path_type=Path),
    callback=lambda _ctx, _param, given: find_project(given),
    help="The folder that holds smelt.yml.  [default: the nearest at or above this one]",
)
select = click.option(
    "-s",
    "--select",
    multiple=True,
    metavar="SELECTOR",
    shell_complete=complete_name,
    help="name, tag:X, +name (and its ancestors) or name+ (and its descendants). Repeatable.",
)
exclude = click.option(
    "-e",
    "--exclude",
    multiple=True,
    metavar="SELECTOR",
    shell_complete=complete_name,
    help="Leave these out. Repeatable.",
)
scope = click.option("--scope", metavar="PREFIX", help="Look names up under this address first.")
DEFAULT_BASELINE = "\0"
"""The value of a bare `--diff`, which no ref can be."""
diff = click.option(
    "--diff",
    "ref",
    is_flag=False,
    flag_value=DEFAULT_BASELINE,
    metavar="[REF]",
    help="Say what shifted since REF.  [default: the merge-base with main]",
)
witness_seconds = click.option(
    "--witness-seconds",
    type=click.FloatRange(0, 60, min_open=True),
    default=2.0,
    show_default=True,
    metavar="SECONDS",
    help="How long the search for witnesses may take in all.",
)


def name(called: str, *, required: bool = False) -> _Decorator:
    """An argument that names something in the project."""
    return click.argument(called, required=required, shell_complete=complete_name)


def fail_on(help_: str) -> _Decorator:
    return click.option("--fail-on", type=click.Choice(["risk", "downgrade", "any"]), help=help_)


def json_or(layout: str) -> _Decorator:
    """`--json`, and `--format json` for scripts that spell it so."""
    flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
    choices = click.Choice([layout, "json"])
    spelled_out = click.option("--format", "format_", type=choices, hidden=True)
    return lambda command: flag(spelled_out(command))
