"""A digest of what a query computes, for its rows and for each column.

Where two queries' rows have equal digests, equal inputs give them the same rows, and those rows
agree in each column whose digests are equal. Layout, aliases, CTE boundaries and the order of
conditions and inner joins leave a digest alone; anything else may change it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import blake2b

from sqlglot import exp

from smelt.analysis.equalities import repeatable
from smelt.analysis.facts import Definition, Facts, Level, Recipe, Volatility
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
    WindowCall,
    bottom_up,
)
from smelt.analysis.scalars import Column, Constant, Scalar

_COMMUTATIVE = {"and", "or", "eq", "neq", "nullsafeeq", "nullsafeneq"}
_MIRRORED = {"gt": "lt", "gte": "lte"}
_NAMED_BY_ALIASES = {"row", "struct", "struct_insert", "struct_update", "alias"}
_MADE_UP = ""
"""In `uses`, stands for the rows that come from no input, such as VALUES."""
_NO_READS: frozenset[tuple[str, str]] = frozenset()

Rows = frozenset[Recipe]
"""Tables that are crossed and conditions that are met, in no order."""


def derive_definition(
    query: Query, lowered: Lowered, is_lookup: Callable[[Join], bool]
) -> Definition:
    """`is_lookup` tells the LEFT JOINs that match at most one row."""
    nodes = bottom_up(lowered.relation)
    scans = [node for node in nodes if isinstance(node, Scan)]

    def as_written() -> Recipe:
        return _as_written(query, ((scan.name, scan.facts) for scan in scans))

    digests = _Digests(is_lookup, as_written)
    for node in nodes:
        digests.rows[node] = digests.visit(node)
    columns = tuple(digests.of(output.column) for output in lowered.outputs)
    sorts = _sorts(query) or any(s.facts.definition and s.facts.definition.order for s in scans)
    order = as_written() if sorts else None
    return Definition(digests.rows[lowered.relation], columns, tuple(digests.uses.items()), order)


def lookups_by(keys: Keys) -> Callable[[Join], bool]:
    return lambda join: keys[join].is_key(keys[join.left].identity)


def with_ties(definition: Definition, facts: Facts) -> Definition:
    """A subquery's ORDER BY means nothing in SQL, yet engines break ties by it."""
    order = definition.order
    if order is None:
        return definition

    def picks(volatility: Volatility) -> bool:
        return volatility.level > Level.CLEAN

    columns = zip(definition.columns, facts.columns, strict=True)
    return definition._replace(
        rows=definition.rows | {order} if picks(facts.row_volatility) else definition.rows,
        columns=tuple(recipe("ties", c, order) if picks(f.volatility) else c for c, f in columns),
    )


def opaque_definition(query: Query, inputs: Iterable[tuple[str, Facts]], width: int) -> Definition:
    """Of a query that smelt cannot follow."""
    everything = _as_written(query, inputs)
    columns = tuple(recipe(index, everything) for index in range(width))
    return Definition(frozenset([everything]), columns, ((_MADE_UP, 1),), everything)


def definition_of(name: str, facts: Facts, table: object = None) -> Definition:
    """As a reader sees it. A stored relation is whatever its table holds."""
    if facts.definition:
        return facts.definition
    rows, *columns = (
        Recipe(repr((table or name, column.lower())), frozenset([(name, column.lower())]))
        for column in ("", *(column.name for column in facts.columns))
    )
    return Definition(frozenset([rows]), tuple(columns), ((repr(table or name), 1),))


def recipe(label: object, *parts: Recipe) -> Recipe:
    text = "\0".join([repr(label), *[part.digest for part in parts]])
    digest = blake2b(text.encode(), digest_size=10).hexdigest()
    reads = parts[0].reads if len(parts) == 1 else _NO_READS.union(*[part.reads for part in parts])
    return Recipe(digest, reads)


def all_of(rows: Iterable[Recipe]) -> Recipe:
    return recipe("all", *sorted(rows))


def words_of(query: Query) -> list[str]:
    """Its text, without comments or layout. Letter case can end up in a struct's keys."""
    return [query.text[token.start : token.end + 1] for token in query.tokens]


def _as_written(query: Query, inputs: Iterable[tuple[str, Facts]]) -> Recipe:
    """The query's tokens, and all of every input."""
    parts = []
    for name, facts in inputs:
        rows, columns, _, order = definition_of(name, facts)
        names = [column.name for column in facts.columns]
        parts.append(recipe(names, all_of(rows), *columns, *filter(None, [order])))
    return recipe(words_of(query), *parts)


def _sorts(query: Query) -> bool:
    orders = query.tree.find_all(exp.Order) if query.tree and "order" in query.text.lower() else ()
    return any(isinstance(order.parent, exp.Query) for order in orders)


class _Digests:
    def __init__(self, is_lookup: Callable[[Join], bool], as_written: Callable[[], Recipe]) -> None:
        self.rows: dict[Relation, Rows] = {}
        self.uses: dict[str, int] = {}
        self._is_lookup = is_lookup
        self._as_written = as_written
        self._columns: dict[Column, Recipe] = {}

    def of(self, value: Scalar) -> Recipe:
        if isinstance(value, Column):
            return self._columns[value]
        if isinstance(value, Constant):
            return Recipe(repr(tuple(value)), _NO_READS)
        name, args = value.name, [self.of(arg) for arg in value.args]
        if name in _MIRRORED:
            name, args = _MIRRORED[name], args[::-1]
        elif name in _COMMUTATIVE:
            args.sort()
        elif name == "in":
            args[1:] = sorted(args[1:])
        elif name in _NAMED_BY_ALIASES and any(isinstance(arg, Column) for arg in value.args):
            args.append(self._as_written())
        return recipe(name, *args)

    def visit(self, node: Relation) -> Rows:
        below = [self.rows[child] for child in node.inputs]
        match node:
            case Scan():
                return self._scan(node)
            case Filter():
                return below[0].union(self._evaluated(node.conditions, below[0]))
            case Join():
                return self._join(node, *below)
            case Aggregate():
                rows = self._aggregate(node, below[0])
            case Limit():
                rows = self._limit(node, below[0])
            case UnionAll():
                rows = recipe("union", *map(all_of, below))
            case Opaque():
                use = self._use([(_MADE_UP, 1)]), node.single
                rows = recipe(use, *map(all_of, below), *map(self.of, node.scalars))
            case Window():
                context = all_of(below[0])
                for window in node.calls:
                    self._columns[window.call.column] = self._window(window, context)
                return below[0]
            case _:
                values = self._evaluated(node.scalars, below[0])
                self._columns.update(zip(node.defines, values, strict=True))
                return below[0]
        self._define(node.defines, rows)
        return frozenset([rows])

    def _evaluated(self, values: Sequence[Scalar], rows: Rows) -> Iterator[Recipe]:
        """A random value is drawn once for each row, so it matters which rows those are."""
        for value in values:
            digest = self.of(value)
            yield digest if repeatable(value) else recipe("drawn", digest, all_of(rows))

    def _scan(self, scan: Scan) -> Rows:
        rows, columns, uses, _ = definition_of(scan.name, scan.facts)
        if use := self._use(uses):
            rows = frozenset(recipe(use, part) for part in rows)
            columns = tuple(recipe(use, column) for column in columns)
        self._columns.update(zip(scan.by_name.values(), columns, strict=True))
        return rows

    def _use(self, uses: Sequence[tuple[str, int]]) -> int:
        """Two uses of one input are two sets of rows, so each takes a number that no other has."""
        first = max(self.uses.get(name, 0) for name, _ in uses)
        self.uses.update((name, first + count) for name, count in uses)
        return first

    def _join(self, join: Join, left: Rows, right: Rows) -> Rows:
        conditions = set(self._evaluated(join.conditions, left | right))
        if join.kind == "inner" and not join.nearest:
            return left | right | conditions
        match = recipe((join.kind, join.nearest), all_of(right), all_of(conditions))
        if join.kind == "full":
            match = recipe("with", all_of(left), match)
            self._pad(join.left.columns, match)
        self._pad(join.right.columns, match)
        self._define(join.computed, match)
        if join.kind == "value" or (join.kind == "left" and self._is_lookup(join)):
            return left
        return frozenset([match]) if join.kind == "full" else left | {match}

    def _aggregate(self, node: Aggregate, below: Rows) -> Recipe:
        if not node.sets:
            return recipe("group", all_of(below), all_of(map(self.of, node.groups)))
        sets = [[column in one for column in node.groups] for one in node.sets]
        rows = recipe(sets, all_of(below), *map(self.of, node.groups))
        for position, column in enumerate(node.groups):
            self._pad([column], recipe(position, rows))
        return rows

    def _limit(self, node: Limit, below: Rows) -> Recipe:
        label = node.spelling, [key[1:] for key in node.order]
        # The order of a set operation is known only as text.
        unlowered = [self._as_written()] if "ORDER BY" in node.spelling else []
        return recipe(label, all_of(below), *map(self.of, node.scalars), *unlowered)

    def _window(self, window: WindowCall, rows: Recipe) -> Recipe:
        label = len(window.partition), [key[1:] for key in window.order]
        if window.call.function == "rownumber":  # As DISTINCT ON has it too.
            order = (self.of(key.column) for key in window.order)
            return recipe(
                ("rownumber", label), all_of(map(self.of, window.partition)), *order, rows
            )
        assert window.call.column.formula is not None
        return recipe(label, self.of(window.call.column.formula), rows)

    def _define(self, columns: Iterable[Column], context: Recipe) -> None:
        for column in columns:
            if column.formula is not None:
                self._columns[column] = recipe("in", self.of(column.formula), context)

    def _pad(self, columns: Iterable[Column], context: Recipe) -> None:
        """From here up, these columns also hold the NULLs that an operator pads them with."""
        for column in self._columns.keys() & columns:
            self._columns[column] = recipe("padded", self._columns[column], context)
