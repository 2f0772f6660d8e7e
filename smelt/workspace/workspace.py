"""One version of a project. A model is analysed when first asked for, after what it reads."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from smelt.analysis.binder import READS_A_FILE, Binder, Binding
from smelt.analysis.definition import definition_of
from smelt.analysis.derive import Analysis, analyse
from smelt.analysis.query import Query, Reference
from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.planning.capabilities import ENGINES
from smelt.planning.declarations import check_declarations
from smelt.planning.inputs import Published, publish_seed, publish_source
from smelt.planning.plan import plan
from smelt.planning.profile import Environment, Profile
from smelt.planning.publishing import publish_model
from smelt.project.config import Config
from smelt.project.entries import Kind
from smelt.project.graph import reach
from smelt.project.loader import Project
from smelt.project.models import Model
from smelt.project.sources import Source
from smelt.project.wiring import READABLE, circle, undefined
from smelt.workspace.cache import Cache
from smelt.workspace.expansion import expand
from smelt.workspace.helpers import working_ahead
from smelt.workspace.memo import Memo
from smelt.workspace.self_reading import earlier_partitions, may_read_itself

_Inputs = dict[str, tuple[str, Published]]
"""By address, as a query writes it: the name of what it reads, and what that shows."""


@dataclass(frozen=True, slots=True)
class Derived:
    """All that is known of one entity."""

    published: Published | None = None
    """None if nothing can be built on it."""
    profile: Profile | None = None
    errors: tuple[Diagnostic, ...] = ()
    """It is broken."""
    gap: str = ""
    """Why it is analysed only in part, or not at all."""
    below: str = ""
    """The model above it that is the reason for the gap."""


class Workspace:
    def __init__(
        self,
        project: Project,
        target: str | None = None,
        *,
        binder: Binder | None = None,
        define: bool = False,
        cache: Cache | None = None,
        twin: "tuple[Workspace, Callable[[str], bool]] | None" = None,
    ) -> None:
        """`define` also derives each model's definition.

        `twin` is another version, and a test for the entities that are the same in both.
        """
        self.project = project
        self._target = target
        self._twin = twin
        self._binder: Binder = binder or (twin[0]._binder if twin else Binder())
        self._define = define
        self._derived: dict[str, Derived] = {}
        self.expand = lru_cache(maxsize=64)(partial(expand, project))
        self._cache = cache
        self._memo = cache and Memo(cache, project, self.query, (target, define))
        self._from_files: set[str] = set()
        """The models whose columns rest on a file, which no digest covers."""

    def __getitem__(self, name: str) -> Derived:
        # A chain of models can be longer than Python's stack is deep.
        path: dict[str, Iterator[str]] = {} if name in self._derived else {name: self._needs(name)}
        while path:
            current = next(reversed(path))
            needed = next((n for n in path[current] if n not in self._derived), None)
            if needed is None:
                path.pop(current)
                if current not in self._derived:
                    self._derived[current] = self._derive(current)
            elif needed in path:
                self._mark_cycle(needed)
            else:
                path[needed] = self._needs(needed)
        return self._derived[name]

    def derive_all(self, names: Sequence[str]) -> list[tuple[str, Derived]]:
        with self.working_ahead(names):
            return [(name, self[name]) for name in names]

    def working_ahead(
        self, names: Sequence[str], derive: Callable[[str], object] | None = None
    ) -> AbstractContextManager[None]:
        """Let other cores start on entities that the caller is about to ask for, in this order."""
        shared = self._cache is not None and self._cache.is_usable
        return working_ahead(names if shared else (), derive or self.__getitem__)

    def query(self, name: str) -> Query:
        """Of a model or a check, with its functions expanded. Raises SmeltError."""
        return self.expand(*self._written(name)).query

    def _written(self, name: str) -> tuple[str, Location]:
        is_model = self.project.entries[name].kind is Kind.MODEL
        declared = self.project.model(name) if is_model else self.project.check(name)
        return declared.sql, Location(declared.path, declared.first_line)

    def _is_twins(self, name: str) -> bool:
        return self._twin is not None and self._twin[1](name)

    def _recall(self, name: str) -> bool:
        """What the cache has needs nothing above it to be derived."""
        if self._memo and (kept := self._memo.get(name)):
            published, profile, gap = kept
            self._derived[name] = Derived(published, profile, gap=gap)
        return bool(self._memo and kept)

    def _needs(self, name: str) -> Iterator[str]:
        kind = self.project.entries[name].kind
        if kind in (Kind.MODEL, Kind.CHECK) and not self._is_twins(name) and not self._recall(name):
            try:
                references = self.query(name).references
            except SmeltError:
                return
            for parent in filter(None, (self.project.resolve(r.address) for r in references)):
                if parent != name or not may_read_itself(self.project, name):
                    yield parent

    def _derive(self, name: str) -> Derived:
        if self._twin and self._is_twins(name):
            return self._twin[0][name]
        project = self.project
        try:
            match project.entries[name].kind:
                case Kind.SOURCE:
                    return Derived(self._publish(project.source(name)))
                case Kind.SEED:
                    return Derived(publish_seed(project.seed(name)))
                case Kind.MODEL | Kind.CHECK:
                    return self._derive_query(name)
                case Kind.FUNCTION:
                    from smelt.workspace.expansion.expander import function_errors

                    return Derived(errors=function_errors(project, name))
        except SmeltError as error:
            return Derived(errors=error.diagnostics)
        return Derived(
            errors=tuple(d for d in project.diagnostics([name]) if d.severity == "error")
        )

    def _publish(self, source: Source) -> Published:
        """Another table under the same name is other data, so it is part of a definition."""
        facts, inputs = publish_source(source)
        if self._define:
            target, schema, *_ = environment_of(self.project.config, self._target)
            table = [part.lower() for part in source.relation(target, schema)]
            facts = replace(facts, definition=definition_of(source.name, facts, table))
        return Published(facts, inputs)

    def _derive_query(self, name: str) -> Derived:
        query = self.query(name)
        if errors := [error for r in query.references for error in self._check_reference(r)]:
            raise SmeltError(*dict.fromkeys(errors))
        read: _Inputs = {}
        for reference in query.references:
            parent = self.project.resolve(reference.address) or ""
            if parent == name:
                continue
            derived = self._derived[parent]
            if derived.published is None:
                cause = derived.below or parent
                state = "broken" if self[cause].errors else "not analysed"
                return Derived(gap=f"it depends on {cause}, which is {state}", below=cause)
            read[reference.address] = parent, derived.published
        if own := {reference.address for reference in query.references} - read.keys():
            read |= dict.fromkeys(own, (name, self._earlier_partitions(name, query, read, own)))
        if check_types := self.expand(*self._written(name)).check_types:
            check_types(lambda guarded: self._bind(guarded, read))
        binding = self._bind(query, read)
        if binding.columns is None or self.project.entries[name].kind is Kind.CHECK:
            return Derived(gap=binding.gap)
        model = self.project.model(name)
        analysis = self._analyse(model, query, binding, read)
        stored = {one.name: one for _, found in read.values() for one in found.inputs}
        inputs = {name: stored[name] for name in sorted(analysis.facts.inputs)}
        readable = (column.name for _, found in read.values() for column in found.facts.columns)
        if errors := list(check_declarations(model, analysis.facts, inputs, readable)):
            raise SmeltError(*errors)
        profile = plan(model, analysis, inputs, self._environment(model))
        published = publish_model(profile)
        if profile.environment.engine != "duckdb":
            from smelt.workspace.portability import with_target_refusals

            profile = with_target_refusals(
                profile, query, {a: p.facts for a, (_, p) in read.items()}
            )
        if analysis.gap == READS_A_FILE or any(p in self._from_files for p, _ in read.values()):
            self._from_files.add(name)
        elif self._memo:
            self._memo.put(name, (published, profile, analysis.gap))
        return Derived(published, profile, gap=analysis.gap)

    def _bind(self, query: Query, read: _Inputs) -> Binding:
        return self._binder.bind(query, {a: found.facts for a, (_, found) in read.items()})

    def _analyse(self, model: Model, query: Query, binding: Binding, read: _Inputs) -> Analysis:
        series = model.settings.timeseries
        facts = {address: (parent, found.facts) for address, (parent, found) in read.items()}
        partition_column = series.partition_column if series else None
        return analyse(model.name, query, binding, facts, partition_column, define=self._define)

    def _earlier_partitions(
        self, name: str, query: Query, read: _Inputs, addresses: set[str]
    ) -> Published:
        model = self.project.model(name)

        def supposing(itself: Published) -> _Inputs:
            return read | dict.fromkeys(addresses, (name, itself))

        return earlier_partitions(
            model,
            lambda itself: self._bind(query, supposing(itself)),
            lambda itself, binding: self._analyse(model, query, binding, supposing(itself)),
            integer_axis=any(
                one.integer_axis for _, found in read.values() for one in found.inputs
            ),
        )

    def _check_reference(self, reference: Reference) -> Iterator[Diagnostic]:
        address, at = f"smelt.{reference.address}", reference.location
        name = self.project.resolve(reference.address)
        if name is None:
            yield from undefined(self.project, reference.address, at)
        elif (kind := self.project.entries[name].kind) not in READABLE:
            remedy = "read a model, a source or a seed"
            yield Diagnostic("UndefinedModelRef", f"{address} is a {kind}", at, remedy)
        elif kind is not Kind.MODEL:
            yield from self._derived[name].errors

    def _mark_cycle(self, member: str) -> None:
        above = reach([member], self._needs)
        readers: dict[str, list[str]] = {}
        for name in above:
            for parent in self._needs(name):
                readers.setdefault(parent, []).append(name)
        cycle = reach([member], lambda name: readers.get(name, ()))
        for name in cycle:
            references = self.query(name).references
            onward = next(r for r in references if self.project.resolve(r.address) in cycle)
            self._derived[name] = Derived(errors=(circle(name, onward.address, onward.location),))

    def _environment(self, model: Model) -> Environment:
        return environment_of(self.project.config, model.settings.target or self._target)


def environment_of(config: Config, target_name: str | None) -> Environment:
    name, target = (
        (target_name, config.targets[target_name]) if target_name else config.review_target
    )
    no_ledger, engine = "", target.type if target.type in ENGINES else "duckdb"
    if config.state.warehouse_tables == "none":
        no_ledger = "state.warehouse_tables is none"
    elif not ENGINES[engine].transactions or (engine != target.type and "${" not in target.type):
        no_ledger = f"{target.type} cannot commit the ledger together with the data"
    return Environment(name, target.schema_, no_ledger, config.probes.cadence, engine)
