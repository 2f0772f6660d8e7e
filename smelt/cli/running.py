"""What the commands that use a warehouse share, from flags to an exit code."""

import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import click

from smelt.cli.run_console import Console
from smelt.cli.run_log import JsonLog
from smelt.diagnostics import SmeltError
from smelt.planning.window import Window, parse_window
from smelt.project.selectors import scope_of
from smelt.runner import resume
from smelt.runner.assertions import in_build
from smelt.runner.deployment import Deployment
from smelt.runner.request import Request
from smelt.runner.results import Outcome, Result
from smelt.runner.run import Order, execute
from smelt.runner.selection import Selection, choose, choose_seeds

FAILED, INTERRUPTED = 1, 130
_STDERR = 2


@dataclass(frozen=True, kw_only=True)
class Flags:
    project_dir: Path
    target: str | None
    database: Path | None
    scope: str | None
    select: Sequence[str] = ()
    exclude: Sequence[str] = ()
    start: str | None = None
    end: str | None = None
    auto: bool = False
    jobs: int = 1
    verbose: bool = False
    batch_size: int | None = None
    per_partition: bool = False
    full_refresh: bool = False
    allow_full_refresh: bool = False
    skip_external_steps: bool = False
    dry_run: bool = False
    show_plan: bool = False
    resume: bool = False
    summary: Path | None = None
    log_format: str = "text"

    def window(self) -> Window | None:
        if self.start is None and self.end is None:
            return None
        if self.start is None or self.end is None:
            raise click.UsageError("give both --start and --end, or neither")
        if self.auto:
            raise click.UsageError("--auto cannot be used with --start and --end")
        return parse_window(self.start, self.end)

    def open(self) -> tuple[Deployment, str]:
        """The project on its target, and the scope of names typed on the command line."""
        deployment = Deployment(self.project_dir, self.target, self.database)
        return deployment, scope_of(deployment.project, deployment.root, self.scope)


def carry_out(command: str, flags: Flags) -> None:
    """`run`, `build`, `rebuild` or `seed`."""
    console = (JsonLog if flags.log_format == "json" else Console)(verbose=flags.verbose)
    with _refusal_reported(command, console, flags.summary):
        deployment, order = _order(command, flags)
    selection = order.selection
    with failing(), _refusal_reported(command, console, flags.summary):
        if command == "build":
            order = replace(order, checks=in_build(deployment, selection))
        if not (selection.steps or selection.seeds or selection.models or order.checks):
            click.echo(f"There is nothing to {command}.", err=flags.log_format == "json")
            return
        if flags.dry_run or flags.show_plan:
            from smelt.cli.run_preview import preview

            preview(deployment, order, plan=flags.show_plan, statements=flags.dry_run)
            return
        run = execute(deployment, order, console)
    console.ended(run)
    if flags.summary:
        from smelt.render.run_markdown import run_markdown

        _append(flags.summary, run_markdown(run))
    sys.exit(0 if run.succeeded else INTERRUPTED if run.interrupted else FAILED)


def conclude(console: Console, results: Sequence[Result], ending: str) -> None:
    """`check` or `verify`."""
    console.close((error for result in results for error in result.errors), ending)
    sys.exit(FAILED if any(result.outcome is Outcome.FAILED for result in results) else 0)


@contextmanager
def failing() -> Iterator[None]:
    """Once the arguments are understood, an error is a failure rather than a misuse.

    A scheduler's SIGTERM ends the command as cleanly as Ctrl-C does.
    """
    is_main = threading.current_thread() is threading.main_thread()
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler) if is_main else None
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except SmeltError as error:
        if any(diagnostic.code == "InvalidWindow" for diagnostic in error.diagnostics):
            raise
        click.echo(error, err=True)
        sys.exit(FAILED)
    finally:
        if is_main:
            signal.signal(signal.SIGTERM, previous)


def _order(command: str, flags: Flags) -> tuple[Deployment, Order]:
    window = flags.window()
    if flags.per_partition and flags.batch_size:
        raise click.UsageError("--per-partition cannot be used with --batch-size")
    deployment, scope = flags.open()
    earlier = resume.run_to_resume(deployment) if flags.resume else None
    request = Request(
        window=resume.window_of(earlier, window) if earlier else window,
        full_refresh=flags.full_refresh,
        allow_full_refresh=flags.allow_full_refresh,
        rewrite=command == "rebuild",
        batch_size=0 if flags.per_partition else flags.batch_size,
    )
    selection = _selection(command, flags, deployment, scope)
    output = _STDERR if flags.log_format == "json" else None
    return deployment, Order(command, selection, request, (), flags.jobs, earlier, output)


def _selection(command: str, flags: Flags, deployment: Deployment, scope: str) -> Selection:
    if command == "seed":
        return choose_seeds(deployment, flags.select, scope)
    selection = choose(deployment, flags.select, flags.exclude, scope)
    if flags.skip_external_steps:
        selection = replace(selection, steps=())
    return selection if command == "build" else replace(selection, seeds=())


@contextmanager
def _refusal_reported(
    command: str, console: Console | JsonLog, summary: Path | None
) -> Iterator[None]:
    try:
        yield
    except SmeltError as error:
        console.refused(error.diagnostics)
        if summary:
            from smelt.render.run_markdown import refusal_markdown

            _append(summary, refusal_markdown(command, error.diagnostics))
        raise


def _append(path: Path, markdown: str) -> None:
    try:
        with path.open("a", encoding="utf-8") as file:
            file.write(f"{markdown}\n")
    except OSError as error:
        click.echo(f"cannot write the summary to {path}: {error.strerror}", err=True)
