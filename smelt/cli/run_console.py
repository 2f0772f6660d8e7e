"""Prints a run as it goes: plain lines, and on a terminal a live bar below them."""

import os
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from textwrap import indent
from typing import TYPE_CHECKING

import click

from smelt.diagnostics import Diagnostic
from smelt.project.entries import Kind
from smelt.render import run_text
from smelt.render.escaping import plain
from smelt.runner.results import Node, Result, Run

if TYPE_CHECKING:
    from smelt.render.run_progress import LiveProgress

_WIDEST_NAME = 48
_COLOURS = {
    **dict.fromkeys(("ok", "PASS", "PROVEN"), "green"),
    **dict.fromkeys(("WARN", "skipped"), "yellow"),
    **dict.fromkeys(("FAIL", "FAILED", "DRIFT"), "red"),
}


class Console:
    def __init__(self, *, verbose: bool = False, quiet: bool = False) -> None:
        self._verbose = verbose
        self._quiet = quiet
        self._width = 0
        self._live: LiveProgress | None = None
        self._statements: dict[Node, list[str]] = defaultdict(list)
        self._warnings: dict[Diagnostic, None] = {}

    def expect(self, names: Collection[str]) -> None:
        self._width = min(max(map(len, names), default=0), _WIDEST_NAME)
        if sys.stdout.isatty() and not self._quiet and not os.environ.get("CI"):
            from smelt.render.run_progress import LiveProgress

            self._live = LiveProgress(len(names))

    def started(self, run: Run) -> None:
        self.expect([node.name for node in run.results])
        self._print(run_text.heading(run))

    def running(self, nodes: Collection[Node]) -> None:
        # A step writes to the terminal itself, so no bar may be drawn over it.
        if steps := [node.name for node in nodes if node.kind is Kind.STEP]:
            self._print(f"{'start':<7}  {plain(steps[0])}")
        elif self._live:
            self._live.show([node.name for node in nodes])

    def executing(self, node: Node, sql: str) -> None:
        if self._verbose:
            self._statements[node].append(sql)

    def finished(self, result: Result) -> None:
        label, text = run_text.label(result), "\n".join(run_text.result_lines(result, self._width))
        if self._live:
            self._live.advance()
            text = click.style(label, fg=_COLOURS.get(label)) + text.removeprefix(label)
        statements = self._statements.pop(result.node, ())
        self._print("\n".join([text, *(indent(f"{sql};", "    ") for sql in statements)]))
        for warning in result.warnings:
            self.warn(warning)

    def warn(self, warning: Diagnostic) -> None:
        self._warnings[warning] = None

    def retrying(self, cause: Diagnostic, seconds: float) -> None:
        self._print(f"{'retry':<7}  in {seconds:.0f} s, after {cause.code}")

    def refused(self, errors: Iterable[Diagnostic]) -> None:
        """The command prints them as it ends."""

    def ended(self, run: Run) -> None:
        self.close(run.all_errors, run_text.ending(run))

    def close(self, errors: Iterable[Diagnostic], ending: str) -> None:
        """Problems come last, where nobody has to scroll for them."""
        for diagnostic in (*self._warnings, *errors):
            click.echo(diagnostic, err=True)
        self._print(ending)

    def _print(self, text: str) -> None:
        if self._live:
            self._live.print(text)
        elif not self._quiet:
            with suppress(BrokenPipeError):  # `smelt run | head` must still finish the run.
                click.echo(text)
