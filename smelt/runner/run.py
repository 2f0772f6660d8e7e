"""One run: refuse what cannot work, then steps, seeds, and models with their checks."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.entries import Kind
from smelt.runner import manifest, resume, retries, steps
from smelt.runner.agenda import draw_up
from smelt.runner.assertions import Assertion
from smelt.runner.builder import Builder
from smelt.runner.checks import Checker, not_built
from smelt.runner.deployment import Deployment
from smelt.runner.inventory import Inventory
from smelt.runner.preflight import preflight
from smelt.runner.request import Request
from smelt.runner.results import Node, Outcome, Result, Run
from smelt.runner.scheduler import Task, Watcher, schedule, traced_for
from smelt.runner.seeds import load_seed, stale_seeds
from smelt.runner.selection import Selection


@dataclass(frozen=True, slots=True)
class Order:
    """What a command asks of a run."""

    command: str
    selection: Selection
    request: Request
    checks: Sequence[Assertion] = ()
    jobs: int = 1
    resumes: manifest.Manifest | None = None
    steps_output: int | None = None
    """The file descriptor that steps print to, if not smelt's own output."""


class Observer(Watcher, Protocol):
    def started(self, run: Run) -> None: ...

    def warn(self, warning: Diagnostic) -> None: ...

    def retrying(self, cause: Diagnostic, seconds: float) -> None: ...


def execute(deployment: Deployment, order: Order, observer: Observer) -> Run:
    """Raises SmeltError, having written nothing, if the run cannot start."""
    started = time.perf_counter()
    for warning in vet(deployment, order.selection):
        observer.warn(warning)
    return _Execution(deployment, order, observer).carry_out(started)


def vet(deployment: Deployment, selection: Selection) -> list[Diagnostic]:
    """Raise all that is wrong with the selected part of the project. Gives its warnings."""
    warnings = deployment.analyse([*selection.steps, *selection.seeds, *selection.models])
    return [*deployment.project.warnings(), *warnings]


class _Execution:
    def __init__(self, deployment: Deployment, order: Order, observer: Observer) -> None:
        self._deployment = deployment
        self._order = order
        self._observer = observer
        self._checker = Checker(deployment, order.checks)
        self._assertions = {check.node: check for check in order.checks}
        self._agenda = draw_up(deployment, order.selection, order.checks)
        now = order.request.now
        self._run = Run(
            manifest.run_id(now),
            order.command,
            deployment.target_name,
            order.request.window,
            now,
            {node: Result(node, Outcome.SKIPPED, note="not reached") for node in self._agenda},
            resume.fingerprints(deployment, (n.name for n in self._agenda if n.kind != Kind.CHECK)),
        )
        self._resumed: Mapping[Node, Result] = {}
        self._left = set(self._agenda)
        self._begun = False

    def carry_out(self, started: float) -> Run:
        run = self._run
        try:
            self._attempt()
            # With no ledger, a second attempt would not know what the first had written.
            has_ledger = self._deployment.project.config.state.warehouse_tables == "allowed"
            for seconds in retries.PAUSES if has_ledger else ():
                if not (cause := retries.passing_trouble(run)):
                    break
                self._observer.retrying(cause, seconds)
                time.sleep(seconds)
                self._left = retries.count_again(run)
                self._attempt()
            run.seconds = None if run.errors else time.perf_counter() - started
        except KeyboardInterrupt:
            run.interrupted = True
        finally:
            if self._begun and (warning := manifest.record(self._deployment, run)):
                self._observer.warn(warning)
        return run

    def _attempt(self) -> None:
        """Each takes the lock and reads the ledger afresh, as a lost commit may have landed."""
        deployment, order = self._deployment, self._order
        try:
            with deployment.locked():
                if order.resumes and not self._begun:
                    self._resumed = resume.carried_over(deployment, order.resumes, self._run)
                if order.selection.steps and not self._begun:
                    self._invoke_steps()
                with deployment.opened(trace=traced_for(self._observer)) as inventory:
                    self._fill_tables(inventory)
            self._run.errors = ()
        except SmeltError as error:
            if not self._begun:
                raise
            self._run.errors = error.diagnostics

    def _begin(self) -> None:
        """From here on something may be written, so even a killed run must leave its mark."""
        if not self._begun:
            self._begun = True
            manifest.record(self._deployment, self._run)
            self._observer.started(self._run)

    def _invoke_steps(self) -> None:
        deployment, order = self._deployment, self._order
        models = set(order.selection.models)
        with deployment.opened(read_only=True) as inventory:
            self._preflight(inventory)
            calls = {
                name: steps.plan_call(deployment, inventory, name, models, order.request)
                for name in order.selection.steps
                if Node(Kind.STEP, name) not in self._resumed
            }
        invoker = steps.Invoker(deployment, self._run.id, self._to_come(), order.steps_output)
        self._begin()
        self._schedule(lambda node: invoker.invoke(calls[node.name]), [Kind.STEP], invoker.stop)

    def _fill_tables(self, inventory: Inventory) -> None:
        deployment, order, engine = self._deployment, self._order, inventory.engine
        self._preflight(inventory)
        read = deployment.of_kind(sorted(self._run.fingerprints), Kind.SEED)
        for warning in stale_seeds(deployment, set(read) - set(order.selection.seeds), inventory):
            self._observer.warn(warning)
        self._begin()
        engine.create_schema(deployment.schema)
        if order.selection.seeds:
            self._schedule(partial(self._load, inventory), [Kind.SEED], engine.interrupt)
            inventory = Inventory(deployment.compiler, engine)
        builder = Builder(inventory, order.request)

        def build_or_check(node: Node) -> Result:
            if node.kind is Kind.CHECK:
                return self._check(inventory, self._assertions[node])
            return Result(node, Outcome.SUCCESS, builder.build(node.name))

        self._schedule(build_or_check, [Kind.MODEL, Kind.CHECK], engine.interrupt)

    def _preflight(self, inventory: Inventory) -> None:
        if problems := list(preflight(inventory, self._to_come(), self._run.window)):
            raise SmeltError(*problems)

    def _to_come(self) -> set[str]:
        """What need not exist yet. A failed step's sources count, as nothing will read them."""
        selection, results = self._order.selection, self._run.results
        names = {*selection.seeds, *selection.models}
        for name in selection.steps:
            if results[Node(Kind.STEP, name)].cause or not self._begun:
                names.update(self._deployment.project.step(name).produces)
        return names

    def _load(self, inventory: Inventory, node: Node) -> Result:
        force = self._order.request.full_refresh
        return load_seed(self._deployment, inventory, node.name, force=force)

    def _check(self, inventory: Inventory, assertion: Assertion) -> Result:
        entries = self._deployment.project.entries
        absent = self._checker.unbuilt(assertion, inventory)
        missing = [name for name in absent if Node(entries[name].kind, name) not in self._agenda]
        if missing and self._order.selection.whole:
            return not_built(assertion, missing)
        if missing:
            return Result(assertion.node, Outcome.SKIPPED, note=f"{missing[0]} is not built")
        session = inventory.engine.session()
        return self._checker.check(assertion, session, is_current=lambda _just_built: True)

    def _locate(self, node: Node) -> Location:
        return (self._assertions.get(node) or self._deployment.project.entries[node.name]).location

    def _schedule(
        self, work: Callable[[Node], Result], kinds: list[Kind], interrupt: Callable[[], None]
    ) -> None:
        def perform(node: Node) -> Result:
            return self._resumed.get(node) or work(node)

        tasks = [
            Task(node, self._locate(node), partial(perform, node), needs)
            for node, needs in self._agenda.items()
            if node.kind in kinds and node in self._left
        ]
        jobs = 1 if Kind.STEP in kinds else self._order.jobs
        schedule(tasks, self._run.results, self._observer, jobs, interrupt)
