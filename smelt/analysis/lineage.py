"""Which input columns each output column comes from, and which decide that a row exists."""

from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import NamedTuple, TypeVar

from smelt.analysis.dependencies import NONE
from smelt.analysis.facts import ColumnFacts
from smelt.analysis.keys import Keys
from smelt.analysis.relations import (
    Aggregate,
    Filter,
    Join,
    Limit,
    Opaque,
    Relation,
    Scan,
    Window,
    bottom_up,
)
from smelt.analysis.scalars import Call, Column, Constant, Scalar, reads_of, union

T = TypeVar("T")


class InputColumn(NamedTuple):
    scan: Scan
    facts: ColumnFacts | None
    """None for the input's rows as such."""


class Lineage:
    """`values` follows formulas alone. `influences` adds what picks the rows that they read."""

    def __init__(self, root: Relation, keys: Keys) -> None:
        self.inputs: dict[Column, InputColumn] = {}
        self._values: dict[Column, frozenset[Column]] = {}
        self._influences: dict[Column, frozenset[Column]] = {}
        self._fingerprints: dict[Column, str] = {}
        self._rows: dict[Relation, frozenset[Column]] = {}
        for node in bottom_up(root):
            self._define(node)
            self._rows[node] = self._deciding(node, keys)
        self.rows = self._rows[root]
        """The input columns whose values decide which output rows exist."""

    def values(self, *scalars: Scalar) -> frozenset[Column]:
        return _looked_up(self._values, scalars)

    def influences(self, *scalars: Scalar) -> frozenset[Column]:
        return _looked_up(self._influences, scalars)

    def origins(self, *scalars: Scalar) -> frozenset[str]:
        return self.gather(
            self.values(*scalars), lambda _, column: column.origins if column else frozenset()
        )

    def sources(self, column: Column) -> frozenset[tuple[str, str]]:
        """The direct inputs, and their columns, that it is computed from."""
        read = map(self.inputs.__getitem__, self.values(column))
        return frozenset([(scan.name, facts.name) for scan, facts in read if facts])

    def stored_inputs(self, columns: Iterable[Column]) -> frozenset[str]:
        """The stored relations behind these input columns, through any views."""
        return self.gather(columns, lambda scan, c: c.depends_on if c else scan.facts.deciding)

    def gather(
        self, columns: Iterable[Column], fact: Callable[[Scan, ColumnFacts | None], frozenset[T]]
    ) -> frozenset[T]:
        return union([fact(*self.inputs[column]) for column in columns])

    def fingerprint(self, value: Scalar) -> str:
        """The same for the same formula over the same input columns, whatever they are called.

        Casts do not count, so that a column with another type can be told from another column.
        """
        value = _uncast(value)
        if isinstance(value, Constant):
            return repr(value.value)
        if isinstance(value, Call):
            return f"{value.name}({','.join(map(self.fingerprint, value.args))})"
        if value not in self._fingerprints:
            if value.formula is None:
                scan, facts = self.inputs[value]
                self._fingerprints[value] = f"{scan.name}.{facts.name.lower() if facts else ''}"
            elif isinstance(inner := _uncast(value.formula), Column):
                self._fingerprints[value] = self.fingerprint(inner)
            else:
                text = self.fingerprint(inner).encode()
                self._fingerprints[value] = blake2b(text, digest_size=8).hexdigest()
        return self._fingerprints[value]

    def _define(self, node: Relation) -> None:
        if isinstance(node, Scan):
            for column, facts in zip(node.defines, (*node.facts.columns, None), strict=True):
                self.inputs[column] = InputColumn(node, facts)
                self._values[column] = self._influences[column] = column.reads
            return
        # A value drawn from several rows, or from a subquery, depends on which rows there are.
        many = node.inputs[-1:] if isinstance(node, Aggregate | Window | Join) else ()
        context = union([self._rows[child] for child in many])
        for column in node.defines:
            if column.formula is not None:
                self._values[column] = self.values(column.formula)
                self._influences[column] = self.influences(column.formula) | context

    def _deciding(self, node: Relation, keys: Keys) -> frozenset[Column]:
        below = union([self._rows[child] for child in node.inputs])
        match node:
            case Scan():
                return node.row.reads
            case Join("value"):
                return self._rows[node.left]
            case Join("left") if keys[node].is_key(keys[node.left].identity):
                # A lookup adds and drops no rows. It only decides its own columns' values.
                matching = self._rows[node.right] | self.influences(*node.conditions)
                for column in node.right.columns & self._influences.keys():
                    self._influences[column] |= matching
                return self._rows[node.left]
            case Join():
                return below | self.influences(*node.conditions)
            case Aggregate():
                return below | self.influences(*node.groups)
            case Filter() | Limit() | Opaque():
                return below | self.influences(*node.scalars)
        return below


def _looked_up(
    known: dict[Column, frozenset[Column]], scalars: tuple[Scalar, ...]
) -> frozenset[Column]:
    if len(scalars) == 1 and isinstance(scalars[0], Column):
        return known.get(scalars[0], NONE)
    return union([known.get(column, NONE) for column in reads_of(*scalars)])


def _uncast(value: Scalar) -> Scalar:
    match value:
        case Call("cast" | "trycast", (Call("round" | "floor" | "ceil" | "trunc", (inner, *_)), _)):
            return _uncast(inner)
        case Call("cast" | "trycast", (inner, _)):
            return _uncast(inner)
    return value
