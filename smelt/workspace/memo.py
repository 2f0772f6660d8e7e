"""A model's analysis in the cache, under a digest of everything that it was derived from."""

import io
import pickle
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from hashlib import blake2b
from importlib import import_module
from operator import attrgetter
from typing import Any

from sqlglot import exp

from smelt.analysis.facts import CLEAN, Volatility
from smelt.analysis.query import Query
from smelt.diagnostics import SmeltError
from smelt.planning.inputs import Input
from smelt.project.entries import Kind
from smelt.project.loader import Project
from smelt.project.models import Model
from smelt.project.names import CONFIG_FILE
from smelt.workspace.cache import Cache
from smelt.workspace.derivation import Derived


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

    @property
    def is_usable(self) -> bool:
        return self._cache.is_usable

    def get(self, name: str) -> Derived | None:
        key = self._project.entries[name].kind is Kind.MODEL and self._key(name)
        if key and (value := self._cache.get(key)):
            try:
                kept: Derived = _Reader(value, self._project, self._query, name).load()
            except (pickle.UnpicklingError, EOFError, SmeltError):
                return None
            return kept
        return None

    def put(self, derived: Mapping[str, Derived]) -> None:
        """Keeps the models that have a profile, and whose digest covers all that decides it."""
        keys = {n: self._key(n) for n, d in derived.items() if d.profile and not d.rests_on_a_file}
        self._cache.put({key: _pickled(derived[name]) for name, key in keys.items() if key})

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


def _pickled(derived: Derived) -> bytes:
    buffer = io.BytesIO()
    writer = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    writer.dispatch_table = _REDUCERS
    writer.dump(derived)
    return buffer.getvalue()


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
        return _named(module, name)

    def model(self, name: str) -> Model:
        return self._project.model(name)

    def input(self, *values: Any) -> Input:
        name, kind = values[:2]
        declare = getattr(self._project, kind)
        located: tuple[Any, ...] = (*values, lambda *keys: declare(name).locate(*keys))
        return Input(*located)

    def node(self, position: int) -> exp.Expr:
        tree = self._query(self._name).parsed().tree if not self._nodes else None
        self._nodes += tree.walk() if tree else ()
        return self._nodes[position]


@cache
def _named(module: str, name: str) -> Any:
    return attrgetter(name)(import_module(module))


def _by_fields(type_: type, build: Callable[..., Any] | None = None) -> Callable[[Any], Any]:
    """Several times faster than the way in which a frozen dataclass pickles itself."""
    names = [field.name for field in fields(type_) if field.name != "locate"]
    values = attrgetter(*names) if len(names) > 1 else lambda one: (getattr(one, names[0]),)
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
        if not is_dataclass(type_) or not all(field.init for field in fields(type_)):
            raise KeyError(type_)
        return self.setdefault(type_, _by_fields(type_))


_volatility = _by_fields(Volatility)
_REDUCERS = _Reducers(
    {
        Input: _by_fields(Input, _Reader.input),
        Model: lambda model: (_Reader.model, (model.name,)),
        Volatility: lambda one: (_clean, ()) if one is CLEAN else _volatility(one),
    }
)
