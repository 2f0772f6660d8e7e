"""Bring models up to date on one target, one at a time and from any thread."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.planning.profile import Profile
from smelt.project.models import Model
from smelt.runner.changes import Surveyor
from smelt.runner.incremental import maintain
from smelt.runner.inventory import Inventory
from smelt.runner.model_run import ModelRun
from smelt.runner.records import Mark
from smelt.runner.request import Request
from smelt.runner.results import Built
from smelt.runner.whole_models import define_view, inline, refresh_table, replace_unplanned

_UPKEEP = {"view": define_view, "ephemeral": inline}


class Builder:
    def __init__(self, inventory: Inventory, request: Request) -> None:
        self._inventory = inventory
        self._compiler = inventory.compiler
        self._answers: dict[str, Future[list[tuple[Any, ...]]]] = {}
        self._asking = threading.Lock()
        self._surveyor = Surveyor(inventory, self._ask, request.instant)
        self._request = request

    def build(self, name: str) -> Built:
        """Raises SmeltError, with the stored table as it was or as the last batch left it."""
        workspace = self._compiler.workspace
        model, derived = workspace.project.model(name), workspace[name]
        if problems := list(self._obstacles(model, derived.profile)):
            raise SmeltError(*problems)
        incremental = model.settings.refresh == "incremental"
        if not derived.profile and not derived.errors and not incremental:
            return replace_unplanned(self._inventory, name)
        run = ModelRun(self._surveyor, self._request, self._compiler.profile(name))
        with run.isolated():
            upkeep = _UPKEEP.get(model.settings.materialization, refresh_table)
            (maintain if incremental else upkeep)(run)
        return run.built

    def _obstacles(self, model: Model, profile: Profile | None) -> Iterator[Diagnostic]:
        settings, stored = model.settings, self._inventory.stored(model.name)
        can, target = self._inventory.capabilities, self._compiler.target_name
        yield from (r.diagnostic for r in (profile.refusals if profile else ()) if r.stops_run)
        for view in self._compiler.inlined(model.name) if profile and can.shared else ():
            yield from (r.diagnostic for r in self._compiler.profile(view).refusals if r.stops_run)
        if settings.refresh == "materialized_view" and not can.materialized_views:
            message = f"the target {target} has no materialized views"
            remedy = "write refresh: incremental or full"
            yield Diagnostic(
                "MaterializedViewUnsupported", message, model.locate("refresh"), remedy
            )
        if settings.target not in (None, target):
            message = f"{model.name} belongs on the target {settings.target}"
            remedy = f"run it with --target {settings.target}, and exclude it here"
            yield Diagnostic("WrongTarget", message, model.locate("target"), remedy)
        replaces = settings.materialization != "ephemeral" and not self._request.full_refresh
        if stored and replaces and not Mark.of(stored):
            message = f"{self._compiler.table(model.name)} exists, and smelt did not create it"
            remedy = "rename one of them, or pass --full-refresh to replace it"
            yield Diagnostic("ForeignTable", message, model.locate(), remedy)

    def _ask(self, query: str) -> list[tuple[Any, ...]]:
        """Readers share one answer. One that could be misled by that has its own: see isolation."""
        with self._asking:
            asked = query in self._answers
            answer = self._answers.setdefault(query, Future())
        if not asked:
            try:
                answer.set_result(self._inventory.engine.session().rows(query))
            except BaseException as error:
                answer.set_exception(error)
        return answer.result()
