"""Which column tests and `smelt.check`s a command runs. No SQL is parsed to find them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.entries import Kind
from smelt.project.selectors import resolve_name
from smelt.project.settings import ColumnTest
from smelt.runner.deployment import Deployment
from smelt.runner.results import Node
from smelt.runner.selection import Selection


@dataclass(frozen=True, slots=True)
class Assertion:
    name: str
    location: Location
    subjects: frozenset[str]
    """What it is about."""
    reads: frozenset[str]
    column: str = ""
    test: ColumnTest | None = None
    """None for a `smelt.check`."""

    @property
    def node(self) -> Node:
        return Node(Kind.CHECK, self.name)


def in_build(deployment: Deployment, selection: Selection) -> list[Assertion]:
    """The tests of the selected models, and the checks that read anything being built."""
    project, built = deployment.project, {*selection.models, *selection.seeds}
    checks = deployment.of_kind(sorted(project.entries), Kind.CHECK)
    near = [name for name in checks if selection.whole or built & project.graph.references(name)]
    tests = [test for model in selection.models for test in _column_tests(deployment, model)]
    return tests + [_check(deployment, name) for name in near]


def matching(deployment: Deployment, fragments: Collection[str]) -> list[Assertion]:
    """Those with one of the fragments in their name, or all. Other models may be broken."""
    project, names = deployment.project, sorted(deployment.project.entries)

    def matches(name: str) -> bool:
        return not fragments or any(part.removeprefix("smelt.") in name for part in fragments)

    tests = []
    for name in deployment.of_kind(names, Kind.MODEL):
        if "tests" in project.entries[name].text or name in project.config.models:
            try:
                tests += [test for test in _column_tests(deployment, name) if matches(test.name)]
            except SmeltError:
                if matches(name) or any(part.startswith(f"{name}.") for part in fragments):
                    raise
    checks = filter(matches, deployment.of_kind(names, Kind.CHECK))
    return tests + [_check(deployment, name) for name in checks]


def _check(deployment: Deployment, name: str) -> Assertion:
    project = deployment.project
    reads = frozenset(project.graph.references(name) & project.entries.keys())
    return Assertion(name, project.entries[name].location, reads, reads)


def _column_tests(deployment: Deployment, name: str) -> Iterator[Assertion]:
    model = deployment.project.model(name)
    for column, settings in model.settings.columns.items():
        kinds: list[str] = []
        for index, test in enumerate(settings.tests):
            at = model.locate("columns", column, "tests", index)
            kinds.append(test.kind)
            repeat = f".{kinds.count(test.kind)}" if kinds.count(test.kind) > 1 else ""
            parent = _parent(deployment, test.relationships.to, at) if test.relationships else name
            label = f"{name}.{column}.{test.kind}{repeat}"
            yield Assertion(label, at, frozenset([name]), frozenset([name, parent]), column, test)


def _parent(deployment: Deployment, written: str, at: Location) -> str:
    project = deployment.project
    try:
        name = project.resolve(written) or resolve_name(project, written, scope="sources")
        if deployment.of_kind([name], Kind.MODEL, Kind.SOURCE, Kind.SEED):
            return name
        remedy = "name a model, a source or a seed"
    except SmeltError as error:
        remedy = error.diagnostics[0].remedy
    message = f'the relationships test names "{written}", which holds no rows'
    raise SmeltError(Diagnostic("UndefinedModelRef", message, at, remedy))
