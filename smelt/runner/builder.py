"""Bring models up to date on one target, one at a time and from any thread."""

import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from smelt.analysis.binder import Binder
from smelt.analysis.query import quoted
from smelt.analysis.sandbox import SESSION
from smelt.diagnostics import Diagnostic, SmeltError
from smelt.engines import Engine, Stored
from smelt.planning.profile import Profile
from smelt.project.loader import Project
from smelt.project.models import Model
from smelt.runner.changes import Surveyor
from smelt.runner.incremental import maintain
from smelt.runner.ledger import Entry, Ledger, Mark
from smelt.runner.model_run import Built, ModelRun, Site, text_digest
from smelt.runner.preflight import find_stored, preflight
from smelt.runner.redefinitions import Redefinitions
from smelt.runner.request import Request
from smelt.runner.stamps import partitions
from smelt.runner.whole_models import define_view, inline, refresh_table, replace_unplanned
from smelt.statements import sql
from smelt.statements.compiler import Compiler
from smelt.statements.regions import Region, partitions_of, region_of
from smelt.statements.tables import LEDGER
from smelt.statements.techniques import Techniques
from smelt.workspace.cache import user_cache
from smelt.workspace.environment import environment_of
from smelt.workspace.workspace import Workspace

__all__ = ["Builder", "Built", "Coverage", "Request", "run_workspace"]

_UPKEEP = {"view": define_view, "ephemeral": inline, "table": refresh_table}
_UPKEEP["materialized_view"] = refresh_table


class Coverage(NamedTuple):
    ranges: tuple[tuple[int, int], ...]
    integers: bool


def run_workspace(project: Project, project_dir: Path, target_name: str) -> Workspace:
    """Unlike a review, a run may look at the files that a model reads."""
    binder = Binder(with_files=Binder(partial(_with_files, project_dir)))
    return Workspace(
        project, target_name, binder=binder, define=True, cache=user_cache(project_dir)
    )


def _with_files(project_dir: Path) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"threads": 1, "python_enable_replacements": False})
    search_path = sql.text(str(project_dir.absolute()))
    connection.execute(f"{SESSION}; PRAGMA disable_optimizer; SET file_search_path = {search_path}")
    return connection


class Builder:
    def __init__(
        self, workspace: Workspace, engine: Engine, target_name: str, schema: str, request: Request
    ) -> None:
        self._engine = engine
        self._target_name = target_name
        self._request = request
        self._compiler = compiler = Compiler(workspace, target_name, schema)
        self._catalog = engine.catalog()
        self._answers: dict[str, Future[list[tuple[Any, ...]]]] = {}
        self._asking = threading.Lock()
        self._can = environment_of(workspace.project.config, target_name).capabilities
        kept = workspace.project.config.state.warehouse_tables == "allowed"
        self._ledger = Ledger(
            engine.session(),
            compiler.beside(LEDGER) if kept else None,
            exists=find_stored(self._catalog, (schema, LEDGER)) is not None,
            transactional=self._can.transactions,
        )
        redefinitions = Redefinitions(compiler, self._catalog, self._entry)
        surveyor = Surveyor(
            compiler, self._entry, redefinitions, self._ask, request.instant, engine.hasher
        )
        self._site = Site(compiler, engine, self._catalog, self._ledger, surveyor, request)

    def preflight(self, names: Iterable[str]) -> list[Diagnostic]:
        return list(preflight(self._compiler, self._catalog, set(names), self._request.window))

    def build(self, name: str) -> Built:
        """Raises SmeltError, with the stored table as it was or as the last batch left it."""
        workspace = self._compiler.workspace
        model, derived = workspace.project.model(name), workspace[name]
        if problems := list(self._obstacles(model, derived.profile)):
            raise SmeltError(*problems)
        incremental = model.settings.refresh == "incremental"
        if not derived.profile and not derived.errors and not incremental:
            return replace_unplanned(self._site, name)
        run = ModelRun(self._site, self._compiler.profile(name))
        with run.isolated():
            (maintain if incremental else _UPKEEP[model.settings.materialization])(run)
        return run.built

    def is_current(self, name: str) -> bool:
        """Whether what is stored was made from the model's present SQL."""
        mark, profile = Mark.of(self._stored(name)), self._compiler.workspace[name].profile
        return bool(mark and profile and mark.text == text_digest(self._compiler, profile))

    def coverage(self, name: str) -> Coverage | None:
        entry, profile = self._entry(name), self._compiler.workspace[name].profile
        if not entry or not profile or not profile.cells:
            return None
        axes = [read.integer_axis for read in profile.inputs.values() if read.clock]
        return Coverage(entry.coverage, axes[0]) if axes else None

    def comparison(self, name: str) -> str:
        """What a stored table should hold, leaving out the input that windows have left out."""
        entry, profile, compiler = self._entry(name), self._compiler.profile(name), self._compiler
        if profile.reads_itself and profile.clock:  # It could carry its rows forward for ever.
            column = quoted(profile.clock.column)
            newest = f"SELECT MAX({column}) FROM {compiler.table(name)}"
            written = f"{column} <= ({newest}) OR {column} IS NULL"
            return Techniques(compiler, profile).select(Region(written, {}))
        if not entry or not (entry.windowed or profile.model.settings.contract.defers):
            return compiler.select(name)
        region = region_of(compiler, profile, entry.extent, {})._replace(inputs={})
        for read in profile.inputs.values() if profile.folds or not profile.reach else ():
            seen = entry.inputs.get(read.name)
            if read.clock and read.kind == "source" and seen and None not in seen.stamps:
                covered = partitions_of(compiler, read, partitions(seen.stamps, read.clock.unit))
                region = region.reading_only(read.name, covered)
        return Techniques(compiler, profile).select(region)

    def _obstacles(self, model: Model, profile: Profile | None) -> Iterator[Diagnostic]:
        settings, stored = model.settings, self._stored(model.name)
        yield from (r.diagnostic for r in (profile.refusals if profile else ()) if r.stops_run)
        for view in self._compiler.inlined(model.name) if profile and self._can.shared else ():
            yield from (r.diagnostic for r in self._compiler.profile(view).refusals if r.stops_run)
        if settings.refresh == "materialized_view" and not self._can.materialized_views:
            message = f"the target {self._target_name} has no materialized views"
            remedy = "write refresh: incremental or full"
            yield Diagnostic(
                "MaterializedViewUnsupported", message, model.locate("refresh"), remedy
            )
        if settings.target not in (None, self._target_name):
            message = f"{model.name} belongs on the target {settings.target}"
            remedy = f"run it with --target {settings.target}, and exclude it here"
            yield Diagnostic("WrongTarget", message, model.locate("target"), remedy)
        replaces = settings.materialization != "ephemeral" and not self._request.full_refresh
        if stored and replaces and not Mark.of(stored):
            message = f"{self._compiler.table(model.name)} exists, and smelt did not create it"
            remedy = "rename one of them, or pass --full-refresh to replace it"
            yield Diagnostic("ForeignTable", message, model.locate(), remedy)

    def _stored(self, name: str) -> Stored | None:
        return find_stored(self._catalog, self._compiler.relation(name))

    def _entry(self, name: str) -> Entry | None:
        return self._ledger.current(name, self._stored(name))

    def _ask(self, query: str) -> list[tuple[Any, ...]]:
        """Readers share one answer. One that could be misled by that has its own: see isolation."""
        with self._asking:
            asked = query in self._answers
            answer = self._answers.setdefault(query, Future())
        if not asked:
            try:
                answer.set_result(self._engine.session().rows(query))
            except BaseException as error:
                answer.set_exception(error)
        return answer.result()
