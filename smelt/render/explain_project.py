"""The whole project: what reads what, in which order, and by which strategy."""

from collections.abc import Iterator, Sequence

from smelt.diff.report import Json
from smelt.planning.bounds import batch_safety, bound_in_words
from smelt.planning.publishing import trusted_facts
from smelt.planning.scans import scan_of
from smelt.planning.window import Window
from smelt.project.entries import Kind
from smelt.project.names import short_name
from smelt.render.explain_entities import column_json, origin_json, step_json
from smelt.render.explain_json import FRAMED_OFFSETS, bounds_json, present, refusal_json
from smelt.render.terminal import indented, or_none, paragraphs
from smelt.workspace.workspace import Workspace


class ProjectView:
    def __init__(
        self, workspace: Workspace, names: Sequence[str], target: str, period: Window | None
    ) -> None:
        """`names` are upstream first, and `target` is where a model runs unless it names one."""
        self._workspace, self._project = workspace, workspace.project
        self._target, self._period = target, period
        self._models = self._of_kind(names, Kind.MODEL)
        self._steps = self._of_kind(names, Kind.STEP)
        self._built = [name for name in self._models if self._strategy(name) != "inlined"]
        self._ephemerals = [name for name in self._models if self._strategy(name) == "inlined"]

    def json(self) -> dict[str, Json]:
        return {
            "models": {name: self._model_json(name) for name in sorted(self._models)},
            "execution_order": self._models,
            "physical": {
                "execution_order": self._built,
                "nodes": {name: self._node(name) for name in self._built},
                "ephemerals": self._ephemerals,
                "transformations": list(self._transformations()),
            },
            "external_steps": {name: step_json(self._project, name) for name in self._steps},
        }

    def text(self) -> str:
        title = f"Project {self._project.config.name}: {len(self._models)} model(s)"
        models = (line for name in self._models for line in self._model_lines(name))
        steps = [
            f"  {name} → {', '.join(self._project.step(name).produces)}" for name in self._steps
        ]
        transformations = [f"  - {line}" for line in self._transformations()]
        order = (
            f"  {place}. {name}  [{self._strategy(name)}]"
            for place, name in enumerate(self._built, start=1)
        )
        return paragraphs(
            [title],
            ["Logical graph:", *models],
            ["External steps:", *steps] if steps else [],
            [f"Physical graph (target {self._target}), in execution order:", *order],
            ["Planner optimisations:", *transformations] if transformations else [],
        )

    def _of_kind(self, names: Sequence[str], *kinds: Kind) -> list[str]:
        return [name for name in names if self._project.entries[name].kind in kinds]

    def _parents(self, name: str) -> list[str]:
        return sorted(self._project.graph.references(name) & self._project.entries.keys())

    def _model_json(self, name: str) -> Json:
        settings, derived = self._project.model(name).settings, self._workspace[name]
        profile, parents = derived.profile, self._parents(name)
        columns = profile.facts.columns if profile else ()
        return {
            "dependencies": self._of_kind(parents, Kind.MODEL),
            "materialization": settings.materialization,
            **present(
                sources=self._of_kind(parents, Kind.SOURCE, Kind.SEED),
                refresh=None if settings.refresh == "full" else settings.refresh,
                grain=settings.grain,
                incremental=self._incremental(name),
                tags=settings.tags,
                owner=settings.owner,
                origin=origin_json(self._project.entries[name]),
                functions=self._of_kind(parents, Kind.FUNCTION),
                refusals=[refusal_json(refusal) for refusal in profile.refusals] if profile else (),
                unanalysed=derived.gap,
            ),
            "columns": list(map(column_json, columns)),
            "keys": trusted_facts(profile).keys if profile else (),
        }

    def _incremental(self, name: str) -> Json:
        settings, profile = self._project.model(name).settings, self._workspace[name].profile
        if settings.refresh != "incremental" or not settings.timeseries or not profile:
            return None
        return {
            "granularity": settings.timeseries.granularity,
            "partition_column": settings.timeseries.partition_column,
            "event_time_column": settings.timeseries.event_time_column,
            **present(unique_key=profile.key if settings.grain == "key" else settings.merge_key),
            "batch_safety": batch_safety(profile.bounds.values()),
            **present(source_bounds=bounds_json(profile, self._period, "partition_col")),
        }

    def _model_lines(self, name: str) -> Iterator[str]:
        settings = self._project.model(name).settings
        incremental = f", incremental by {settings.grain}" if settings.grain else ""
        yield f"  {name}  ({settings.materialization}{incremental})"
        yield from indented(4, self._details(name))

    def _details(self, name: str) -> Iterator[str]:
        derived, series = self._workspace[name], self._project.model(name).settings.timeseries
        yield f"depends on: {or_none(self._parents(name))}"
        if derived.gap:
            yield f"not fully analysed: {derived.gap}"
        if not (profile := derived.profile):
            return
        if profile.key is not None:
            yield f"one row per: ({', '.join(profile.key)})" if profile.key else "a single row"
        if series and profile.cells:
            safety = batch_safety(profile.bounds.values())
            yield f"partitions: {series.partition_column} by {series.granularity}, {safety}"
        for read, bound in profile.bounds.items():
            scan = f": {scan_of(profile, read, self._period)}" if self._period else ""
            yield f"reads {short_name(read)}: {bound_in_words(bound)}{scan}"
        for refusal in profile.refusals:
            yield f"{'refused' if refusal.stops_run else 'caveat'}: {refusal}"

    def _node(self, name: str) -> Json:
        settings = self._project.model(name).settings
        return {
            "strategy": self._strategy(name),
            "materialization": settings.materialization,
            "target": settings.target or self._target,
            "logical_origins": [name],
        }

    def _strategy(self, name: str) -> str:
        settings, profile = self._project.model(name).settings, self._workspace[name].profile
        if settings.materialization == "ephemeral":
            return "inlined"
        if profile and any(refusal.stops_run for refusal in profile.refusals):
            return "refused"
        return "full_refresh" if settings.refresh == "full" else settings.refresh

    def _transformations(self) -> Iterator[str]:
        for name in self._ephemerals:
            yield f"{name}: inlined into its readers as a CTE"
        for name in self._models:
            if not (profile := self._workspace[name].profile):
                continue
            if profile.framed_offsets:
                yield f"{name}: {FRAMED_OFFSETS}"
            for cell in profile.cells:
                if cell.trigger.input:
                    changes = "new rows of" if cell.trigger.kind == "NewData" else "changes to"
                    yield f"{name}: {changes} {cell.trigger.source} by {cell.technique}"
