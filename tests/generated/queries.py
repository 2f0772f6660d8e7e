"""Random queries over some named relations."""

from dataclasses import replace
from itertools import count

from tests.generated.syntax import (
    Dedupe,
    Field,
    Generated,
    Item,
    Join,
    Ref,
    Select,
    SetOperation,
    Table,
    term,
)
from tests.generated.terms import EQUAL, Terms, name_of

_JOINS = {"INNER": 6, "LEFT": 7, "RIGHT": 1, "FULL": 2, "SEMI": 1, "ANTI": 1, "CROSS": 0.3}
_JOINS |= {"ASOF": 0.5, "ASOF LEFT": 0.5, "LATERAL": 1.2, "GENERATED": 0.8}
_SET_OPERATORS = ("UNION ALL",) * 4 + ("UNION", "UNION", "INTERSECT", "EXCEPT", "EXCEPT ALL")
_GROUPINGS = ("ROLLUP ({all})", "CUBE ({all})", "GROUPING SETS (({all}), ({first}), ({last}))")


class Queries:
    """With `lookups_only`, no join or grouping repeats a row of the first table."""

    def __init__(self, rng, relations, *, lookups_only=False):
        self.rng = rng
        self.relations = list(relations)
        self.lookups_only = lookups_only
        self._tables = count()

    def query(self, depth=2, reading=None):
        """`reading` is the relation to start from."""
        left = self.select(depth, reading)
        while self._chance(0.13):
            left = self._set_operation(left, depth)
        return left

    def select(self, depth, reading=None, outer=None):
        """`outer` is the scope of an enclosing query, for a correlated subquery."""
        rng = self.rng
        select = Select(self.table(depth, reading))
        scope = select.first.refs
        for _ in range(rng.choice([0, 0, 1, 1, 1, 2, 3] if depth > 1 else [0, 0, 0, 1])):
            if join := self._join(Terms(rng, scope), depth):
                select = replace(select, joins=(*select.joins, join))
                scope += join.table.refs if join.shows_table else []
        scope += _coalesced_keys(select)
        terms = Terms(rng, scope)
        where = [self._condition(terms, depth) for _ in range(rng.choice([0, 0, 0, 1, 1, 2]))]
        where += [outer.match(terms) for _ in range(rng.choice([1, 1, 2]) if outer else 0)]
        select = replace(select, where=tuple(where))
        shapes = {self._rows: 8, self._grouped: 6, self._windowed: 3, self._deduplicated: 2}
        (shape,) = rng.choices(list(shapes), shapes.values())
        select = shape(select, terms, depth)
        if not select.dedupe and self._chance(0.07):
            select = replace(select, distinct=True)
        if not select.dedupe and self._chance(0.25 if outer else 0.04):
            order = Terms(rng, [item.value for item in select.items]).columns(0, 2)
            order = [value for value in order if name_of(value)]
            select = replace(select, order=tuple(order), limit=rng.choice([1, 1, 3]))
        return select

    def table(self, depth=0, reading=None):
        nested = depth > 0 and self._chance(0.22)
        rows = self.query(depth - 1, reading) if nested else reading
        return Table(next(self._tables), rows or self.rng.choice(self.relations))

    def _join(self, left, depth):
        rng = self.rng
        (kind,) = rng.choices(list(_JOINS), _JOINS.values())
        if self.lookups_only and kind not in ("INNER", "SEMI", "ANTI"):
            kind = "LEFT"
        if kind == "LATERAL":
            table = Table(next(self._tables), self.select(0, outer=left), lateral=True)
            return Join(rng.choice(["INNER", "LEFT"]), table)
        if kind == "GENERATED":
            return Join("CROSS", Table(next(self._tables), _generated(rng, left), lateral=True))
        table = self.table(depth)
        right = Terms(rng, table.refs)
        if kind == "CROSS":
            return Join(kind, table)
        if kind.startswith("ASOF"):
            same = term("bool", "{0} = {1}", left.column("int"), right.column("int"))
            times = (side.column("time", "date") for side in (left, right))
            return Join(kind, table, (same, term("bool", "{0} >= {1}", *times)))
        if table.rows.key and (self.lookups_only or self._chance(0.55)):
            return self._lookup(kind, left, table)
        if self.lookups_only and kind in ("INNER", "LEFT"):
            return None
        on = [left.match(right) for _ in range(rng.choice([1, 1, 2]))]
        on += [rng.choice([left, right]).test()] if self._chance(0.2) else []
        return Join(kind, table, tuple(on))

    def _lookup(self, kind, left, table):
        pairs = []
        for theirs in (ref for ref in table.refs if ref.field.name in table.rows.key):
            namesakes = [ref for ref in left.scope if ref.field[:2] == theirs.field[:2]]
            ours = namesakes[0] if namesakes and self._chance(0.7) else left.column(theirs.type)
            pairs.append((ours, theirs))
        on = tuple(term("bool", EQUAL, *pair) for pair in pairs)
        if self._chance(0.2):
            return Join(kind, table, (*on, left.match(Terms(self.rng, table.refs))))
        names = [ref.field.name for ref in left.scope]
        shared = all(name_of(a) == name_of(b) and names.count(name_of(a)) == 1 for a, b in pairs)
        return Join(kind, table, on, table.rows.key if shared else ())

    def _condition(self, terms, depth):
        if not depth or self._chance(0.8):
            return terms.test()
        inner = self.select(0, outer=terms if self._chance(0.7) else None)
        if self._chance(0.5):
            return term("bool", self.rng.choice(["EXISTS {0}", "NOT EXISTS {0}"]), inner)
        inner = replace(inner, items=inner.items[:1], order=())
        template = self.rng.choice(
            ["{0} IN {1} | {0} = ANY {1}", "{0} NOT IN {1}", "{0} >= ALL {1}"]
        )
        return term("bool", template, terms.column(inner.fields[0].type), inner)

    def _rows(self, select, terms, depth, more=()):
        values = [*self._identifying(select, terms), *self._some(terms.value, 1, 3), *more]
        if depth and self._chance(0.12):
            values.append(self._scalar_subquery(terms))
        if not self.lookups_only and self._chance(0.03):
            values.append(term("int", "unnest([{0}, 2])", terms.column("int")))
        if not self.lookups_only and self._chance(0.015):
            values.append(term("float", "random()"))
        return replace(select, items=self._named(values))

    def _identifying(self, select, terms):
        """Columns that are likely to make a key, and a time."""
        tables = [select.first, *(join.table for join in select.joins if join.shows_table)]
        keys = [
            ref
            for table in tables
            if self._chance(0.85 if table is select.first else 0.5)
            for ref in table.refs
            if ref.field.name in (table.rows.key or ())
        ]
        time = terms.time() if self._chance(0.8) else None
        return [*keys, *_coalesced_keys(select), *filter(None, [time])]

    def _scalar_subquery(self, outer):
        table = self.table()
        terms = Terms(self.rng, table.refs)
        inner = Select(table, where=tuple(self._some(lambda: outer.match(terms), 0, 2)))
        if self._chance(0.7):
            inner = replace(inner, items=(Item("v", terms.aggregate()),))
        else:
            order = tuple(terms.columns(1, 2))
            inner = replace(inner, items=(Item("v", terms.column()),), order=order, limit=1)
        return term(inner.fields[0].type, "{0}", inner)

    def _grouped(self, select, terms, _):
        rng = self.rng
        time = terms.time() if self._chance(0.6) else None
        groups = [*filter(None, [time]), *self._some(terms.value, 0, 2)]
        groups = list(dict.fromkeys(value for value in groups if name_of(value)))
        several_sets = groups and not self.lookups_only and self._chance(0.15)
        shown = [value for value in groups if self._chance(0.93)]
        measures = self._some(terms.aggregate, 1, 3)
        if several_sets and self._chance(0.5):
            measures += [term("int", "grouping({0})", value) for value in groups]
        if self._chance(0.15):
            measures.append(Terms(rng, [*shown, *measures]).value())
        elif self._chance(0.08):
            measures.append(Terms(rng, [*shown, *measures[:1]]).window())
        items = self._named([*shown, *measures])
        keyed = shown == groups and not several_sets
        return replace(
            select,
            items=items,
            groups=tuple(groups),
            grouping=rng.choice(_GROUPINGS) if several_sets else "",
            having=term("bool", "{0} > 1", term("int", "count(*)")) if self._chance(0.1) else None,
            key=tuple(item.name for item in items[: len(groups)]) if keyed else None,
        )

    def _windowed(self, select, terms, depth):
        windows = self._some(terms.window, 1, 2)
        if self._chance(0.25):
            select = replace(select, qualify=Terms(self.rng, windows).test())
        if self._chance(0.1):
            bound = self.rng.choice(["= 1", "<= 2"])
            template = f"row_number() OVER (PARTITION BY {{0}} ORDER BY {{1}}) {bound} AND {{2}}"
            args = terms.column(), terms.column(), terms.test()
            select = replace(select, qualify=term("bool", template, *args))
        return self._rows(select, terms, depth, windows)

    def _deduplicated(self, select, terms, _):
        partition = terms.columns(1, 2)
        items = self._named([*partition, *self._identifying(select, terms), terms.value()])
        dedupe = Dedupe(tuple(partition), tuple(terms.columns(1, 3)))
        key = tuple(item.name for item in items[: len(partition)])
        return replace(select, items=items, dedupe=dedupe, key=key)

    def _set_operation(self, left, depth):
        if isinstance(left, Select) and not (left.groups or left.order) and self._chance(0.4):
            terms = Terms(self.rng, left.first.refs)
            right = replace(left, where=(*left.where, terms.test()))
        else:
            table = self.table(depth - 1)
            terms = Terms(self.rng, table.refs)
            items = (Item(field.name, terms.of_type(field.type)) for field in left.fields)
            right = Select(table, items=tuple(items), distinct=self._chance(0.3))
        if isinstance(left, Select) and self._chance(0.5):
            name = f"arm{next(self._tables)}"
            left, right = (
                replace(arm, items=(*arm.items, Item(name, term("text", label))))
                for arm, label in ((left, "'left'"), (right, "'right'"))
            )
            return SetOperation("UNION ALL", left, right)
        return SetOperation(self.rng.choice(_SET_OPERATORS), left, right)

    def _named(self, values):
        """A name that shadows an input column's is the one that tests a resolver."""
        items = {}
        for value in dict.fromkeys(values) if self._chance(0.9) else values:
            name = name_of(value) if isinstance(value, Ref) or self._chance(0.4) else ""
            while not name or name in items:
                name = f"c{self.rng.randrange(30)}"
            items[name] = Item(name, value)
        return tuple(items.values())

    def _some(self, make, least, most):
        return [make() for _ in range(self.rng.randint(least, most))]

    def _chance(self, probability):
        return self.rng.random() < probability


def _coalesced_keys(select):
    return [
        term(condition.args[1].type, "coalesce({0}, {1})", *condition.args)
        for join in select.joins
        if join.kind == "FULL"
        for condition in join.on
        if condition.spellings[0] == "{0} = {1}"
        and condition.args[0].type == condition.args[1].type
    ]


def _generated(rng, left):
    number = left.column("int")
    call = rng.choice(
        [
            term("int", "unnest([{0}, 2])", number),
            term("int", "generate_series(1, ({0} % 3)::BIGINT)", number),
            term("int", "(VALUES (1), (2))"),
            term("int", "(VALUES (1), (1), (NULL))"),
        ]
    )
    return Generated(call, (Field("g", "int"),))
