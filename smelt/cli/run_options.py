"""The options of the commands that use a warehouse."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from smelt.cli import options
from smelt.cli.finding import complete_target

F = TypeVar("F", bound=Callable[..., object])


def _together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def place(command: F) -> F:
    return _together(
        options.project_dir,
        click.option(
            "--target",
            shell_complete=complete_target,
            help="A target in smelt.yml.  [default: its target:, else dev]",
        ),
        click.option(
            "--database",
            type=click.Path(dir_okay=False, path_type=Path),
            help="Use this DuckDB file in place of the target's.",
        ),
        options.scope,
    )(command)


def window(command: F) -> F:
    return _together(
        click.option("--start", "--event-time-start", help="A date, a UTC time or an integer."),
        click.option("--end", "--event-time-end", help="The end of the window, which is left out."),
    )(command)


def building(command: F) -> F:
    """What `run`, `build` and `rebuild` share."""
    return _together(
        place,
        window,
        jobs,
        verbose,
        log_format,
        click.option(
            "--batch-size",
            type=click.IntRange(min=1),
            metavar="N",
            help="Commit every N days, or values of an integer axis.",
        ),
        click.option("--per-partition", is_flag=True, help="Commit one partition at a time."),
        click.option(
            "--allow-full-refresh",
            is_flag=True,
            help="Rebuild even where a source's retention has expired rows.",
        ),
        click.option("--skip-external-steps", is_flag=True, help="Take the sources as they stand."),
        click.option(
            "--summary",
            type=click.Path(dir_okay=False, path_type=Path),
            help="Append a Markdown report to this file.",
        ),
    )(command)


jobs = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    default=os.cpu_count() or 1,
    metavar="N",
    help="How many to work on at once.  [default: the number of CPUs]",
)
verbose = click.option("-v", "--verbose", is_flag=True, help="Print each statement executed.")
log_format = click.option(
    "--log-format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="json prints one object a line.",
)
full_refresh = click.option(
    "--full-refresh", is_flag=True, help="Rebuild whole, even a table that smelt did not create."
)
dry_run = click.option("--dry-run", is_flag=True, help="Print the statements, and do not connect.")
resume = click.option("--resume", is_flag=True, help="Do only what the last failed run left.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
