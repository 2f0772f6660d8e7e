"""`--log-format json`: a run as it goes, with one JSON object on each line."""

import json
import threading
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import UTC, datetime

import click

from smelt.diagnostics import Diagnostic
from smelt.runner.manifest import entry_of, report_of
from smelt.runner.results import Node, Result, Run


class JsonLog:
    def __init__(self, *, verbose: bool) -> None:
        self._verbose = verbose
        self._warned: set[Diagnostic] = set()
        self._printing = threading.Lock()

    def started(self, run: Run) -> None:
        self._run = run
        window = run.window and str(run.window)
        self._emit("started", run_id=run.id, command=run.command, target=run.target, window=window)

    def running(self, nodes: Collection[Node]) -> None:
        """A part is logged when it has finished."""

    def executing(self, node: Node, sql: str) -> None:
        if self._verbose:
            self._emit("statement", **node._asdict(), sql=sql)

    def finished(self, result: Result) -> None:
        self._emit("finished", **result.node._asdict(), **entry_of(self._run, result))
        for warning in result.warnings:
            self.warn(warning)

    def warn(self, warning: Diagnostic) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            self._problem(warning)

    def retrying(self, cause: Diagnostic, seconds: float) -> None:
        self._emit("retrying", code=cause.code, seconds=seconds)

    def refused(self, errors: Iterable[Diagnostic]) -> None:
        for error in errors:
            self._problem(error)
        self._emit("ended", succeeded=False)

    def ended(self, run: Run) -> None:
        for error in run.all_errors:
            self._problem(error)
        self._emit("ended", succeeded=run.succeeded, **report_of(run))

    def _problem(self, problem: Diagnostic) -> None:
        self._emit(
            problem.severity,
            code=problem.code,
            message=problem.message,
            location=problem.location and problem.location.as_json(),
            remedy=problem.remedy,
        )

    def _emit(self, event: str, /, **fields: object) -> None:
        line = json.dumps({"time": datetime.now(UTC).isoformat(), "event": event, **fields})
        with self._printing, suppress(BrokenPipeError):
            click.echo(line.replace("##[", "\\u0023#["))  # A CI runner would obey it.
