"""Invoking external steps. No connection is open meanwhile, since they write to the database."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Set
from contextlib import suppress
from datetime import date
from pathlib import Path

from smelt.analysis.timeline import DAYS
from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.planning.window import Window, show_instant
from smelt.project.entries import Kind
from smelt.project.steps import Step
from smelt.runner.deployment import Deployment
from smelt.runner.inventory import Coverage
from smelt.runner.preflight import preflight
from smelt.runner.results import Invoked, Node, Outcome, Result, failed

_SECONDS_TO_STOP = 5


def window_to_today(coverages: Iterable[Coverage | None], now: int) -> Window | None:
    """From where the model that is furthest behind ends. Empty if none is behind."""
    ends = [c.ranges.end for c in coverages if c and not c.integers]
    today = DAYS.floor(now)
    return Window(min(*ends, today), today, integers=False) if ends else None


def command_for(deployment: Deployment, step: Step, window: Window | None) -> list[str] | None:
    """None if the step takes a window and that is empty. Raises if it cannot be invoked."""
    argv = step.argv(*_days(window))
    program = argv[0] if os.sep not in argv[0] else str(deployment.root / argv[0])
    if not shutil.which(program):
        where = "is not an executable file" if os.sep in argv[0] else "is not on PATH"
        remedy = "install it or correct command:, or pass --skip-external-steps"
        raise not_invocable(step, f'"{argv[0]}" {where}', remedy)
    if window and window.start == window.end and argv != step.argv(date.min, date.min):
        return None
    return argv


def not_invocable(step: Step, why: str, remedy: str) -> SmeltError:
    message = f"cannot invoke the step {step.name}: {why}"
    return SmeltError(Diagnostic("ExternalStepNotInvocable", message, Location(step.path), remedy))


class Invoker:
    """Runs one step at a time, which another thread may stop."""

    def __init__(self, deployment: Deployment, run_id: str, to_come: Set[str]) -> None:
        """`to_come` is all that the run will load or build."""
        self._deployment = deployment
        self._to_come = to_come
        self._environment = os.environ | {
            "SMELT_TARGET": deployment.target_name,
            "SMELT_DATABASE": str(deployment.database),
            "SMELT_SCHEMA": deployment.schema,
            "SMELT_RUN_ID": run_id,
        }
        self._process: subprocess.Popen[bytes] | None = None

    def invoke(self, step: Step, argv: list[str] | None) -> Result:
        deployment, node = self._deployment, Node(Kind.STEP, step.name)
        if argv is None:
            return Result(node, Outcome.SKIPPED, note="every day before today is loaded")
        invoked = Invoked(tuple(argv), step.produces)
        try:
            self._process = subprocess.Popen(argv, cwd=deployment.root, env=self._environment)
        except OSError as error:
            refusal = not_invocable(step, str(error.strerror), "name its interpreter in command:")
            return failed(node, *refusal.diagnostics, detail=invoked)
        if code := self._process.wait():
            ending = f"exited with code {code}" if code > 0 else f"was killed by signal {-code}"
            return failed(node, _failure(step, ending, "see its output above"), detail=invoked)
        if problems := self._undelivered(step):
            return failed(node, *problems, detail=invoked)
        return Result(node, Outcome.SUCCESS, invoked)

    def stop(self) -> None:
        if process := self._process:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_STOP)
            process.kill()

    def _undelivered(self, step: Step) -> list[Diagnostic]:
        """A step can succeed against the wrong database, or load the wrong columns."""
        deployment, compiler = self._deployment, self._deployment.compiler
        with deployment.opened(read_only=True) as inventory:
            absent = [name for name in step.produces if not inventory.stored(name)]
        if absent:
            tables = ", ".join(".".join(compiler.relation(name)) for name in absent)
            ending = f"succeeded, but {Path(deployment.database).name} has no table {tables}"
            return [_failure(step, ending, "have it write to the database in $SMELT_DATABASE")]
        return list(preflight(inventory, self._to_come - set(step.produces), None))


def _failure(step: Step, ending: str, remedy: str) -> Diagnostic:
    message = f"the step {step.name} {ending}"
    return Diagnostic("ExternalStepFailed", message, Location(step.path), remedy)


def _days(window: Window | None) -> tuple[date | None, date | None]:
    """The whole days that hold the window."""
    if window is None or window.integers:
        return None, None
    start, end = DAYS.floor(window.start), DAYS.ceil(window.end)
    first, last = (date.fromisoformat(show_instant(at, False)[:10]) for at in (start, end))
    return first, last
