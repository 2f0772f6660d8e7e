"""A model's analysis in the cache, under a digest of everything that it was derived from."""

import io
import pickle
from collections.abc import Callable
from dataclasses import fields, replace
from hashlib import blake2b
from operator import attrgetter
from typing import Any

from sqlglot import exp

from smelt.analysis.facts import CLEAN, ColumnFacts, Multiplier, Volatility
from smelt.analysis.query import Query
from smelt.diagnostics import SmeltError
from smelt.planning.inputs import Input, Published
from smelt.planning.profile import Profile
from smelt.project.loader import Project
from smelt.project.models import Model
from smelt.project.names import CONFIG_FILE
from smelt.workspace.cache import Cache

Kept = tuple[Published, Profile, str]


class Memo:
    def __init__(
        self, cache: Cache, project: Project, query: Callable[[str], Query], variant: object
    ) -> None:
        """`variant` is whatever else decides an analysis, such as the target."""
        self._cache = cache
        self._project = project
        self._query = query
        self._settings = _digest(project.files[CONFIG_FILE], repr(variant).encode())
        self._keys: dict[str, bytes | None] = {}

    def get(self, name: str) -> Kept | None:
        key = self._key(name)
        if key and (value := self._cache.get(key)):
            try:
                kept: Kept = _Reader(value, self._project, self._query, name).load()
            except (pickle.UnpicklingError, EOFError, SmeltError):
                return None
            return kept
        return None

    def put(self, name: str, kept: Kept) -> None:
        if key := self._key(name):
            buffer = io.BytesIO()
            writer = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
            writer.dispatch_table = _Reducers(_REDUCERS)
            writer.dump(kept)
            self._cache.put(key, buffer.getvalue())

    def _key(self, name: str) -> bytes | None:
        """Of an entity and all above it. What is in or below a cycle has none."""
        keys, parents_of = self._keys, self._project.graph.references
        pending = [(name, False)]
        while pending:
            current, ready = pending.pop()
            if ready:
                above = [keys[parent] for parent in sorted(parents_of(current))]
                if all(above):
                    own = self._project.fingerprint(current)
                    keys[current] = _digest(self._settings, own, *filter(None, above))
            elif current not in keys:
                keys[current] = None
                pending += [(current, True), *((parent, False) for parent in parents_of(current))]
        return keys[name]


def _digest(*parts: bytes) -> bytes:
    return blake2b(b"\0".join(parts), digest_size=20).digest()


class _Reader(pickle.Unpickler):
    """What belongs to the loaded project is not stored, but looked up again."""

    def __init__(
        self, value: bytes, project: Project, query: Callable[[str], Query], name: str
    ) -> None:
        super().__init__(io.BytesIO(value))
        self._project = project
        self._query = query
        self._name = name
        self._nodes: list[exp.Expr] = []

    def find_class(self, module: str, name: str) -> Any:
        if module == __name__ and name.startswith("_Reader."):
            return getattr(self, name.removeprefix("_Reader."))
        return super().find_class(module, name)

    def model(self, name: str) -> Model:
        return self._project.model(name)

    def input(self, *values: Any) -> Input:
        read, project = Input(*values), self._project
        declare = getattr(project, read.kind)
        return replace(read, locate=lambda *keys: declare(read.name).locate(*keys))

    def node(self, position: int) -> exp.Expr:
        tree = self._query(self._name).tree if not self._nodes else None
        self._nodes += tree.walk() if tree else ()
        return self._nodes[position]


def _by_fields(type_: type, build: Callable[..., Any] | None = None) -> Callable[[Any], Any]:
    """Several times faster than the way in which a frozen dataclass pickles itself."""
    values = attrgetter(*(field.name for field in fields(type_) if field.name != "locate"))
    return lambda instance: (build or type_, values(instance))


def _clean() -> Volatility:
    return CLEAN


def _node(node: exp.Expr) -> Any:
    position = next(index for index, other in enumerate(node.root().walk()) if other is node)
    return _Reader.node, (position,)


class _Reducers(dict[type, Callable[[Any], Any]]):
    def __missing__(self, type_: type) -> Callable[[Any], Any]:
        if issubclass(type_, exp.Expr):
            return _node
        raise KeyError(type_)


_volatility = _by_fields(Volatility)
_REDUCERS: dict[type, Callable[[Any], Any]] = {
    ColumnFacts: _by_fields(ColumnFacts),
    Multiplier: _by_fields(Multiplier),
    Input: _by_fields(Input, _Reader.input),
    Model: lambda model: (_Reader.model, (model.name,)),
    Volatility: lambda one: (_clean, ()) if one is CLEAN else _volatility(one),
}
