"""What a test needs in its database: which tables are mocks, and which models are computed.

The models that the test's query names are computed. What they read is a mock, or else empty. A
mock may also lie further up, and then the models between it and the tested one are computed too.
"""

from collections.abc import Iterator
from typing import NamedTuple

from smelt.analysis.query import Query, Reference, quoted
from smelt.diagnostics import Diagnostic, Location, SmeltError, did_you_mean
from smelt.project.entries import Kind
from smelt.project.graph import reach
from smelt.project.tokens import Tokens
from smelt.project.unit_tests import CTE_MARK, Mock, UnitTest
from smelt.project.wiring import READABLE, undefined
from smelt.runner.unit_tests.mocks import MockTable
from smelt.statements.compiler import Compiler
from smelt.statements.framed_offsets import honouring_frames
from smelt.workspace.order import depths
from smelt.workspace.workspace import Workspace


class Creation(NamedTuple):
    name: str
    sql: str
    location: Location


class Stage(NamedTuple):
    inputs: list[MockTable]
    creations: list[Creation]
    query: str
    invented: tuple[str, ...]


def stage(workspace: Workspace, test: UnitTest) -> Stage:
    """Raises SmeltError."""
    return _Stager(workspace, test).stage()


class _OneTableEach(Compiler):
    """A run's SQL, in a database where views, seeds and sources are all tables by their names."""

    def relation(self, name: str) -> tuple[str, ...]:
        return (name,)

    def is_inline_seed(self, name: str) -> bool:
        return False

    def _find_views(self, name: str) -> list[str]:
        return []


class _Stager:
    def __init__(self, workspace: Workspace, test: UnitTest) -> None:
        self._workspace, self._project, self._test = workspace, workspace.project, test
        self._compiler = _OneTableEach(workspace, "", "main")
        self._query = honouring_frames(workspace.expand(test.sql, test.sql_start).query)
        self._subjects = dict(map(self._subject, self._query.references))
        self._mocks: dict[str, Mock] = {}
        for mock in test.mocks:
            resolve = self._project.resolve
            name = resolve(mock.address) or resolve(f"sources.{mock.address}") or mock.address
            if self._mocks.setdefault(name, mock) is not mock:
                message, remedy = f"{name} is mocked twice", "put its rows in one PASSING"
                raise SmeltError(Diagnostic("MalformedTest", message, mock.location, remedy))

    def stage(self) -> Stage:
        named = {name for name, _ in self._subjects.values()}
        computed = self._computed(named)
        read = set().union(*map(self._reads, computed))
        given = (named | read) - {name for name in computed if name not in self._reads(name)}
        inputs = list(map(self._input, sorted(given)))
        whole = {name for name, cte in self._subjects.values() if not cte}
        whole = whole.union(*(self._reads(name) - {name} for name in computed))
        depth = depths(computed, lambda name: self._reads(name) - {name})
        ordered = sorted(computed, key=lambda name: (depth[name], name))
        creations = [
            creation for name in ordered for creation in self._creations(name, whole=name in whole)
        ]
        query = self._query.with_inputs(
            lambda reference: quoted(CTE_MARK.join(filter(None, self._subjects[reference])))
        )
        queries = [self._query, *map(self._workspace.query, ordered)]
        words = {token.text.lower() for one in queries for token in one.tokens}
        words |= {column for row in self._test.expected for column in row.values}
        invented = (f"{t.name}.{c}" for t in inputs for c in t.omitted if c.lower() in words)
        return Stage(inputs, creations, query, tuple(invented))

    def _subject(self, reference: Reference) -> tuple[Reference, tuple[str, str]]:
        """The entity that an address in the test's query names, and the CTE within it if any."""
        address, _, cte = reference.address.partition(f".{CTE_MARK}.")
        name = self._project.resolve(address)
        if name is None or self._project.entries[name].kind not in READABLE:
            raise SmeltError(*undefined(self._project, address, reference.location))
        if cte and (not self._is_model(name) or cte.lower() not in self._ctes(name)):
            known = self._ctes(name) if self._is_model(name) else {}
            remedy = did_you_mean(cte, known) or "name one from the WITH that starts the model"
            message = f'{name} has no CTE "{cte}"'
            raise SmeltError(Diagnostic("UnknownTestCte", message, reference.location, remedy))
        return reference, (name, cte.lower())

    def _computed(self, named: set[str]) -> set[str]:
        mocks = self._mocks
        # The mock of a model that reads itself holds its earlier partitions.
        tested = {n for n in filter(self._is_model, named) if n not in mocks or n in self._reads(n)}
        near = named.union(*map(self._reads, tested))
        if not (far := mocks.keys() - near):
            return tested
        above = reach(tested, lambda n: () if n in mocks and n not in tested else self._reads(n))
        for mock in (mocks[name] for name in sorted(far - above)):
            remedy = did_you_mean(mock.address, above) or f"mock one of {', '.join(sorted(near))}"
            message = f"nothing under test reads {mock.address}"
            raise SmeltError(Diagnostic("UnknownTestInput", message, mock.location, remedy))
        return tested | {name for name in above - mocks.keys() if far & reach([name], self._reads)}

    def _is_model(self, name: str) -> bool:
        return self._project.entries[name].kind is Kind.MODEL

    def _reads(self, name: str) -> set[str]:
        if errors := self._workspace[name].errors:
            raise SmeltError(*errors)
        references = self._workspace.query(name).references if self._is_model(name) else ()
        return {self._project.resolve(reference.address) or "" for reference in references}

    def _input(self, name: str) -> MockTable:
        derived, mock = self._workspace[name], self._mocks.get(name)
        rows, at = (mock.rows, mock.location) if mock else ((), self._test.location)
        if errors := derived.errors or (derived.below and self._workspace[derived.below].errors):
            raise SmeltError(*errors)
        if derived.published:
            columns = {column.name: column.type for column in derived.published.facts.columns}
            return MockTable(name, columns, rows, at)
        if not rows:
            message = f"the columns of {name} are not known: {derived.gap}"
            raise SmeltError(Diagnostic("UnknownTestInput", message, at, "mock it, with a row"))
        return MockTable.of_unknown_types(name, rows, at)

    def _creations(self, name: str, *, whole: bool) -> Iterator[Creation]:
        compiler, at = self._compiler, self._project.entries[name].location
        selects = {}
        for cte in {cte for model, cte in self._subjects.values() if model == name and cte}:
            query = compiler.query(name)
            cut = f"{query.text[: self._ctes(name)[cte]]}\nSELECT * FROM {quoted(cte)}"
            selects[name + CTE_MARK + cte] = compiler.rewritten(name, Query(cut, query.start), ())
        if whole:
            selects[name] = compiler.select(name)
        for table, select in selects.items():
            yield Creation(table, f"CREATE OR REPLACE TABLE {quoted(table)} AS {select}", at)

    def _ctes(self, name: str) -> dict[str, int]:
        """Where the text of each CTE ends, in the WITH that starts a model."""
        query = self._compiler.query(name)
        tokens, ends = Tokens.starting(query.start, query.text), {}
        first = 2 if tokens[1].word == "recursive" else 1
        for item in tokens.items(tokens.all[first:]) if tokens[0].word == "with" else ():
            openers = (i for i in tokens.outermost(item) if tokens[i].word == "(")
            opener = next(i for i in openers if tokens[i - 1].word in ("as", "materialized"))
            closer = tokens.inside(opener).stop
            ends[tokens[item.start].value.lower()] = tokens[closer].end
            if closer + 1 < item.stop:
                break
        return ends
