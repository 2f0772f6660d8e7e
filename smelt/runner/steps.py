"""Invoking external steps. No connection is open meanwhile, since they write to the database."""

import os
import shutil
import subprocess
from collections.abc import Set
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from smelt.analysis.timeline import DAY, DAYS
from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.planning.window import Window, show_instant
from smelt.project.entries import Kind
from smelt.project.steps import Step
from smelt.runner.deployment import Deployment
from smelt.runner.inventory import Inventory
from smelt.runner.preflight import preflight
from smelt.runner.request import Request
from smelt.runner.results import Invoked, Node, Outcome, Result, failed
from smelt.statements.ranges import NOTHING, Ranges, before

_SECONDS_TO_STOP = 5


class Call(NamedTuple):
    step: Step
    argv: list[str] | None
    """None if the step takes a window and no day is left to load."""
    days: Ranges
    """The finished days that it is asked for."""


def plan_call(
    deployment: Deployment, inventory: Inventory, name: str, models: Set[str], request: Request
) -> Call:
    """For a run of these models. Raises SmeltError if the step cannot be invoked."""
    step, today = deployment.project.step(name), DAYS.floor(request.instant)
    window = request.window or _window_to_today(deployment, inventory, name, models, today)
    if window and not window.integers:
        start, end = DAYS.floor(window.start), DAYS.ceil(window.end)
        argv = step.argv(_date(start), _date(end))
    else:
        start, end, argv = 0, 0, step.argv(None, None)
    _require_program(deployment, step, argv[0])
    if step.uses("{run_end}"):
        days = Ranges([(start, end)])
    elif step.uses("{run_date}"):
        days = Ranges([(start, min(end, start + DAY))])
    else:
        return Call(step, argv, NOTHING)
    return Call(step, argv if days else None, days & before(today))


def not_invocable(step: Step, why: str, remedy: str) -> SmeltError:
    message = f"cannot invoke the step {step.name}: {why}"
    return SmeltError(Diagnostic("ExternalStepNotInvocable", message, Location(step.path), remedy))


class Invoker:
    """Runs one step at a time, which another thread may stop."""

    def __init__(
        self, deployment: Deployment, run_id: str, to_come: Set[str], output: int | None
    ) -> None:
        """`to_come` is all that the run will load or build. `output` is a file descriptor."""
        self._output = output
        self._deployment = deployment
        self._to_come = to_come
        self._environment = os.environ | {
            "SMELT_TARGET": deployment.target_name,
            "SMELT_DATABASE": str(deployment.database),
            "SMELT_SCHEMA": deployment.schema,
            "SMELT_RUN_ID": run_id,
        }
        self._process: subprocess.Popen[bytes] | None = None

    def invoke(self, call: Call) -> Result:
        step, argv, days = call
        deployment, node = self._deployment, Node(Kind.STEP, step.name)
        if argv is None:
            return Result(node, Outcome.SKIPPED, note="every day before today is loaded")
        invoked = Invoked(tuple(argv), step.produces)
        try:
            self._process = subprocess.Popen(
                argv, cwd=deployment.root, env=self._environment, stdout=self._output
            )
        except OSError as error:
            refusal = not_invocable(step, str(error.strerror), "name its interpreter in command:")
            return failed(node, *refusal.diagnostics, detail=invoked)
        if code := self._process.wait():
            ending = f"exited with code {code}" if code > 0 else f"was killed by signal {-code}"
            return failed(node, _failure(step, ending, "see its output above"), detail=invoked)
        with deployment.opened(read_only=not days) as inventory:
            if problems := self._undelivered(step, inventory):
                return failed(node, *problems, detail=invoked)
            if days and inventory.ledger.is_kept:
                _record(inventory, step, days)
        return Result(node, Outcome.SUCCESS, invoked)

    def stop(self) -> None:
        if process := self._process:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_STOP)
            process.kill()

    def _undelivered(self, step: Step, inventory: Inventory) -> list[Diagnostic]:
        """A step can succeed against the wrong database, or load the wrong columns."""
        deployment, compiler = self._deployment, self._deployment.compiler
        if absent := [name for name in step.produces if not inventory.stored(name)]:
            tables = ", ".join(".".join(compiler.relation(name)) for name in absent)
            ending = f"succeeded, but {Path(deployment.database).name} has no table {tables}"
            return [_failure(step, ending, "have it write to the database in $SMELT_DATABASE")]
        return list(preflight(inventory, self._to_come - set(step.produces), None))


def _failure(step: Step, ending: str, remedy: str) -> Diagnostic:
    message = f"the step {step.name} {ending}"
    return Diagnostic("ExternalStepFailed", message, Location(step.path), remedy)


def _window_to_today(
    deployment: Deployment, inventory: Inventory, step: str, models: Set[str], today: int
) -> Window | None:
    """From where the model that is furthest behind ends, past the days that are loaded."""
    below = deployment.of_kind(deployment.project.graph.descendants([step]), Kind.MODEL)
    kept = [name for name in below if name in models and deployment.is_incremental(name)] or below
    ends = [c.ranges.end for c in map(inventory.coverage, kept) if c and not c.integers]
    loaded = inventory.ledger.loaded(step)
    if not ends and not loaded:
        return None
    left = Ranges([(min(ends) if ends else loaded.end, today)]) - loaded
    return Window(left.start if left else today, today, integers=False)


def _require_program(deployment: Deployment, step: Step, program: str) -> None:
    is_path = os.sep in program
    if not shutil.which(deployment.root / program if is_path else program):
        where = "is not an executable file" if is_path else "is not on PATH"
        remedy = "install it or correct command:, or pass --skip-external-steps"
        raise not_invocable(step, f'"{program}" {where}', remedy)


def _record(inventory: Inventory, step: Step, days: Ranges) -> None:
    session = inventory.engine.session()
    inventory.engine.create_schema(inventory.compiler.schema)
    inventory.ledger.prepare(session)
    with session.transaction():
        inventory.ledger.write_loaded(session, step.name, days)


def _date(instant: int) -> date:
    return date.fromisoformat(show_instant(instant, integers=False)[:10])
