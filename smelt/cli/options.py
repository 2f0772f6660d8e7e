"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

project_dir = click.option(
    "--project-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="The folder that holds smelt.yml.  [default: .]",
)
select = click.option(
    "-s",
    "--select",
    multiple=True,
    metavar="SELECTOR",
    help="name, tag:X, +name (and its ancestors) or name+ (and its descendants). Repeatable.",
)
exclude = click.option(
    "-e", "--exclude", multiple=True, metavar="SELECTOR", help="Leave these out. Repeatable."
)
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


def format_(default: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    choices = click.Choice([default, "json"])
    help_ = "For people, or for programs."
    return click.option("--format", "format_", type=choices, default=default, help=help_)
