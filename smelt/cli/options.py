"""Options that several commands share."""

from pathlib import Path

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
witness_seconds = click.option(
    "--witness-seconds",
    type=click.FloatRange(0, 60, min_open=True),
    default=2.0,
    show_default=True,
    metavar="SECONDS",
    help="How long the search for witnesses may take in all.",
)
