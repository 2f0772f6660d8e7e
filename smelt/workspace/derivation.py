"""One entity, from its declaration and what it reads to all that is known of it."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace

from smelt.analysis.binder import Binder
from smelt.analysis.binding import READS_A_FILE, Binding
from smelt.analysis.definition import definition_of
from smelt.analysis.derive import Analysis, analyse
from smelt.analysis.query import Query, Reference, dismantle
from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.planning.declarations import check_declarations
from smelt.planning.inputs import Published, publish_seed, publish_source
from smelt.planning.plan import plan
from smelt.planning.profile import Profile
from smelt.planning.publishing import publish_model
from smelt.project.entries import Kind
from smelt.project.loader import Project
from smelt.project.models import Model
from smelt.project.sources import Source
from smelt.project.wiring import READABLE, undefined
from smelt.workspace.environment import environment_of
from smelt.workspace.expansion import Expansion
from smelt.workspace.self_reading import earlier_partitions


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
    start: Location | None = None
    """Where a profiled model's query begins."""
    rests_on_a_file: bool = False
    """Its columns can change while the project does not."""


Stages = Generator[None, None, Derived]
"""A derivation, which pauses before and after it asks DuckDB."""

_Inputs = dict[str, tuple[str, Published]]
"""By address, as a query writes it: the name of what it reads, and what that shows."""


@dataclass
class Derivation:
    project: Project
    target: str | None
    binder: Binder
    define: bool
    expansion_of: Callable[[str], Expansion]
    above: Callable[[str], Derived]

    def stages(self, name: str) -> Stages:
        project = self.project
        try:
            match project.entries[name].kind:
                case Kind.SOURCE:
                    return Derived(self._publish(project.source(name)))
                case Kind.SEED:
                    return Derived(publish_seed(project.seed(name)))
                case Kind.MODEL | Kind.CHECK:
                    return (yield from self._query(name))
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
        if self.define:
            target, schema, *_ = environment_of(self.project.config, self.target)
            table = [part.lower() for part in source.relation(target, schema)]
            facts = replace(facts, definition=definition_of(source.name, facts, table))
        return Published(facts, inputs)

    def _query(self, name: str) -> Stages:
        query, check_types = self.expansion_of(name)
        read = self._read(name, query)
        if isinstance(read, Derived):
            return read
        if check_types:
            check_types(lambda guarded: self._bind(guarded, read))
        yield
        binding = self._bind(query, read)
        if binding.columns is None or self.project.entries[name].kind is Kind.CHECK:
            return Derived(gap=binding.gap)
        yield
        query = query.parsed()
        model = self.project.model(name)
        analysis = self._analyse(model, query, binding, read)
        profile = self._plan(model, analysis, read)
        published = publish_model(profile)
        if profile.environment.engine != "duckdb":
            from smelt.workspace.portability import with_target_refusals

            facts = {address: found.facts for address, (_, found) in read.items()}
            profile = with_target_refusals(profile, query, facts)
        if not profile.holds_syntax:
            dismantle(query.tree)
        parents = (self.above(parent) for parent, _ in read.values() if parent != name)
        on_a_file = analysis.gap == READS_A_FILE or any(p.rests_on_a_file for p in parents)
        return Derived(
            published, profile, gap=analysis.gap, start=query.first_line, rests_on_a_file=on_a_file
        )

    def _read(self, name: str, query: Query) -> _Inputs | Derived:
        """Or else the verdict on a query whose inputs cannot be built on."""
        if errors := [error for r in query.references for error in self._check_reference(r)]:
            raise SmeltError(*dict.fromkeys(errors))
        read: _Inputs = {}
        for reference in query.references:
            parent = self.project.resolve(reference.address) or ""
            if parent == name:
                continue
            derived = self.above(parent)
            if derived.published is None:
                cause = derived.below or parent
                state = "broken" if self.above(cause).errors else "not analysed"
                return Derived(gap=f"it depends on {cause}, which is {state}", below=cause)
            read[reference.address] = parent, derived.published
        if own := {reference.address for reference in query.references} - read.keys():
            read |= dict.fromkeys(own, (name, self._earlier_partitions(name, query, read, own)))
        return read

    def _check_reference(self, reference: Reference) -> Iterator[Diagnostic]:
        address, at = f"smelt.{reference.address}", reference.location
        name = self.project.resolve(reference.address)
        if name is None:
            yield from undefined(self.project, reference.address, at)
        elif (kind := self.project.entries[name].kind) not in READABLE:
            remedy = "read a model, a source or a seed"
            yield Diagnostic("UndefinedModelRef", f"{address} is a {kind}", at, remedy)
        elif kind is not Kind.MODEL:
            yield from self.above(name).errors

    def _bind(self, query: Query, read: _Inputs) -> Binding:
        return self.binder.bind(query, {a: found.facts for a, (_, found) in read.items()})

    def _analyse(self, model: Model, query: Query, binding: Binding, read: _Inputs) -> Analysis:
        series = model.settings.timeseries
        facts = {address: (parent, found.facts) for address, (parent, found) in read.items()}
        partition_column = series.partition_column if series else None
        return analyse(model.name, query, binding, facts, partition_column, define=self.define)

    def _plan(self, model: Model, analysis: Analysis, read: _Inputs) -> Profile:
        stored = {one.name: one for _, found in read.values() for one in found.inputs}
        inputs = {name: stored[name] for name in sorted(analysis.facts.inputs)}
        readable = (column.name for _, found in read.values() for column in found.facts.columns)
        if errors := list(check_declarations(model, analysis.facts, inputs, readable)):
            raise SmeltError(*errors)
        environment = environment_of(self.project.config, model.settings.target or self.target)
        return plan(model, analysis, inputs, environment)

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
