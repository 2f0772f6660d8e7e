"""A digest of what a query computes, for its rows and for each column.

Equal digests mean equal data from equal inputs. Layout, aliases, CTE boundaries and the order of
conditions and inner joins leave them alone; anything else may change them.
"""

from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b

from smelt.analysis.facts import Definition, Facts, Recipe
from smelt.analysis.keys import Keys
from smelt.analysis.query import Query
from smelt.analysis.relations import (
    Aggregate,
    Filter,
    Join,
    Limit,
    Lowered,
    Opaque,
    Relation,
    Scan,
    UnionAll,
    Window,
    bottom_up,
)
from smelt.analysis.scalars import Column, Constant, Scalar

_COMMUTATIVE = {"and", "or", "eq", "neq", "nullsafeeq", "nullsafeneq"}
_MIRRORED = {"gt": "lt", "gte": "lte"}

Rows = frozenset[Recipe]
"""Tables that are crossed and conditions that are met, in no order."""


def derive_definition(query: Lowered, keys: Keys) -> Definition:
    digests = _Digests(keys)
    for node in bottom_up(query.relation):
        digests.rows[node] = digests.visit(node)
    columns = tuple(digests.of(output.column) for output in query.outputs)
    return Definition(digests.rows[query.relation], columns)


def opaque_definition(query: Query, inputs: Iterable[tuple[str, Facts]], width: int) -> Definition:
    """Of a query that smelt cannot follow: its tokens, and all of every input."""
    words = [
        token.text.lower() if query.text[token.start].isalpha() else (token.token_type, token.text)
        for token in query.tokens
    ]
    read = [definition_of(name, facts) for name, facts in inputs]
    everything = recipe(words, *(r for one in read for r in (*sorted(one.rows), *one.columns)))
    return Definition(frozenset([everything]), tuple(recipe(i, everything) for i in range(width)))


def definition_of(name: str, facts: Facts) -> Definition:
    """As a reader sees it. A stored relation is whatever it holds."""
    if facts.definition:
        return facts.definition
    rows, *columns = (
        Recipe(recipe((name, column.lower())).digest, frozenset([(name, column)]))
        for column in ("", *(column.name for column in facts.columns))
    )
    return Definition(frozenset([rows]), tuple(columns))


def recipe(label: object, *parts: Recipe) -> Recipe:
    text = repr([label, *(part.digest for part in parts)])
    digest = blake2b(text.encode(), digest_size=10).hexdigest()
    return Recipe(digest, frozenset().union(*(part.reads for part in parts)))


def all_of(rows: Iterable[Recipe]) -> Recipe:
    return recipe("all", *sorted(rows))


class _Digests:
    def __init__(self, keys: Keys) -> None:
        self.rows: dict[Relation, Rows] = {}
        self._keys = keys
        self._columns: dict[Column, Recipe] = {}
        self._uses: Counter[str] = Counter()

    def of(self, value: Scalar) -> Recipe:
        if isinstance(value, Column):
            return self._columns[value]
        if isinstance(value, Constant):
            return recipe(tuple(value))
        name, args = value.name, [self.of(arg) for arg in value.args]
        if name in _MIRRORED:
            name, args = _MIRRORED[name], args[::-1]
        return recipe(name, *(sorted(args) if name in _COMMUTATIVE else args))

    def visit(self, node: Relation) -> Rows:
        below = [self.rows[child] for child in node.inputs]
        match node:
            case Scan():
                return self._scan(node)
            case Filter():
                return below[0] | set(map(self.of, node.conditions))
            case Join():
                return self._join(node, *below)
            case Aggregate():
                sets = (all_of(map(self.of, one)) for one in node.sets or [node.groups])
                rows = recipe("group", all_of(below[0]), all_of(sets))
                self._depend(node.groups if node.sets else (), rows)
            case Limit():
                label = node.spelling, [key[1:] for key in node.order]
                rows = recipe(label, all_of(below[0]), *map(self.of, node.scalars))
            case UnionAll():
                rows = recipe(self._use(["UNION"]), *map(all_of, below))
            case Opaque():
                use = self._use(["rows"]), node.single
                rows = recipe(use, *map(all_of, below), *map(self.of, node.scalars))
            case Window():
                for window in node.calls:
                    order = len(window.partition), [key[1:] for key in window.order]
                    self._define([window.call.column], recipe(order, all_of(below[0])))
                return below[0]
            case _:
                self._define(node.defines)
                return below[0]
        self._define(node.defines, rows)
        return frozenset([rows])

    def _scan(self, scan: Scan) -> Rows:
        rows, columns = definition_of(scan.name, scan.facts)
        if use := self._use([scan.name, *scan.facts.inputs]):
            rows = frozenset(recipe(use, part) for part in rows)
            columns = tuple(recipe(use, column) for column in columns)
        self._columns.update(zip(scan.by_name.values(), columns, strict=True))
        return rows

    def _use(self, names: list[str]) -> int:
        """Two uses of one input are two sets of rows, so each after the first is numbered."""
        use = max(self._uses[name] for name in names)
        for name in names:
            self._uses[name] = use + 1
        return use

    def _join(self, join: Join, left: Rows, right: Rows) -> Rows:
        conditions = set(map(self.of, join.conditions))
        if join.kind == "inner" and not join.nearest:
            return left | right | conditions
        match = recipe((join.kind, join.nearest), all_of(right), all_of(conditions))
        if join.kind == "full":
            match = recipe("with", all_of(left), match)
            self._depend(join.left.columns, match)
        self._depend(join.right.columns, match)
        self._define(join.computed, match)
        one_each = join.kind == "left" and self._keys[join].is_key(self._keys[join.left].identity)
        if join.kind == "value" or one_each:
            return left
        return frozenset([match]) if join.kind == "full" else left | {match}

    def _define(self, columns: Iterable[Column], *context: Recipe) -> None:
        for column in columns:
            if column.formula is not None:
                value = self.of(column.formula)
                self._columns[column] = recipe("in", value, *context) if context else value

    def _depend(self, columns: Iterable[Column], context: Recipe) -> None:
        """From here up, these columns also hold the NULLs that an operator pads them with."""
        for column in self._columns.keys() & columns:
            self._columns[column] = recipe("padded", self._columns[column], context)
