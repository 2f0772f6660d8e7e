"""One version of a project. A model is analysed when first asked for, after what it reads.

Models of one depth are bound together, and then analysed together. That takes a quarter less time
than one by one, as DuckDB and Python do not keep pushing each other out of the processor's caches.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial

from smelt.analysis.binder import Binder
from smelt.analysis.query import Query
from smelt.diagnostics import Location, SmeltError
from smelt.project.entries import Kind
from smelt.project.graph import reach
from smelt.project.loader import Project
from smelt.project.wiring import READABLE, circle
from smelt.workspace.cache import Cache
from smelt.workspace.derivation import Derivation, Derived, Stages
from smelt.workspace.expansion import Expansion, expand
from smelt.workspace.helpers import Helpers
from smelt.workspace.memo import Memo
from smelt.workspace.order import BATCH, batches
from smelt.workspace.self_reading import may_read_itself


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
        self._twin = twin
        self._binder: Binder = binder or (twin[0]._binder if twin else Binder())
        self._derivation = Derivation(
            project, target, self._binder, define, self._expansion, self.__getitem__
        )
        self._derived: dict[str, Derived] = {}
        self.expand = lru_cache(maxsize=2 * BATCH)(partial(expand, project))
        self._memo = cache and Memo(cache, project, self.query, (target, define))
        self._helpers: Helpers | None = None

    def __getitem__(self, name: str) -> Derived:
        if name not in self._derived:
            self.prepare([name])
        return self._derived[name]

    def derive_all(self, names: Sequence[str]) -> list[tuple[str, Derived]]:
        with self.working_ahead(names, self.prepare):
            self.prepare(names)
        return [(name, self[name]) for name in names]

    def prepare(self, names: Iterable[str]) -> None:
        """Derive entities together, which is faster than asking for them one by one."""
        wanted = [name for name in names if not self._is_known(name)]
        missing = {*wanted, *reach(wanted, self._missing_inputs)}
        for batch in batches(missing, self.project.graph.references):
            # The scan that gave this order parses nothing, so it cannot judge a cycle.
            pending = [name for name in batch if not self._is_known(name)]
            self._derive([name for name in pending if all(map(self._is_known, self._needs(name)))])
        for name in wanted:
            self._derive_in_turn(name)

    @contextmanager
    def working_ahead(
        self, names: Sequence[str], derive: Callable[[Sequence[str]], object]
    ) -> Iterator[None]:
        """Let other cores start on entities that the caller is about to ask for, in this order."""
        with Helpers(names if self._memo and self._memo.is_usable else (), derive) as self._helpers:
            yield

    def query(self, name: str) -> Query:
        """Of a model or a check, with its functions expanded. Raises SmeltError."""
        return self._expansion(name).query

    def _expansion(self, name: str) -> Expansion:
        is_model = self.project.entries[name].kind is Kind.MODEL
        declared = self.project.model(name) if is_model else self.project.check(name)
        return self.expand(declared.sql, Location(declared.path, declared.first_line))

    def _is_known(self, name: str) -> bool:
        """What the twin or the cache has needs nothing above it to be derived."""
        if name in self._derived:
            return True
        if self._twin and self._twin[1](name):
            self._derived[name] = self._twin[0][name]
        elif self._memo and (kept := self._memo.get(name)):
            self._derived[name] = kept
        return name in self._derived

    def _missing_inputs(self, name: str) -> Iterator[str]:
        for parent in self.project.graph.references(name):
            entry = self.project.entries.get(parent)
            if entry and entry.kind in READABLE and not self._is_known(parent):
                yield parent

    def _needs(self, name: str) -> Iterator[str]:
        if self.project.entries[name].kind in (Kind.MODEL, Kind.CHECK):
            try:
                references = self.query(name).references
            except SmeltError:
                return
            for parent in filter(None, (self.project.resolve(r.address) for r in references)):
                if parent != name or not may_read_itself(self.project, name):
                    yield parent

    def _derive(self, batch: Sequence[str]) -> None:
        if self._helpers and any(self.project.entries[name].kind is Kind.MODEL for name in batch):
            self._helpers.start()
        running = {name: self._stages(name) for name in batch}
        while running:
            for name, stages in list(running.items()):
                try:
                    next(stages)
                except StopIteration as finished:
                    self._derived[name] = finished.value
                    del running[name]
        if self._memo:
            self._memo.put({name: self._derived[name] for name in batch})

    def _stages(self, name: str) -> Stages:
        return self._derivation.stages(name)

    def _derive_in_turn(self, name: str) -> None:
        # A chain of models can be longer than Python's stack is deep.
        path = {} if name in self._derived else {name: self._needs(name)}
        while path:
            current = next(reversed(path))
            needed = next((n for n in path[current] if not self._is_known(n)), None)
            if needed is None:
                path.pop(current)
                if current not in self._derived:
                    self._derive([current])
            elif needed in path:
                self._mark_cycle(needed)
            else:
                path[needed] = self._needs(needed)

    def _mark_cycle(self, member: str) -> None:
        readers: dict[str, list[str]] = {}
        for name in reach([member], self._needs):
            for parent in self._needs(name):
                readers.setdefault(parent, []).append(name)
        cycle = reach([member], lambda name: readers.get(name, ()))
        for name in cycle:
            references = self.query(name).references
            onward = next(r for r in references if self.project.resolve(r.address) in cycle)
            self._derived[name] = Derived(errors=(circle(name, onward.address, onward.location),))
