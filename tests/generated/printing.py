"""A tree as SQL. Each choice that the printer makes leaves the meaning as it is.

So one tree printed from two seeds is a rewrite: other aliases, spellings and join orders, with
subqueries moved into CTEs or views.
"""

import random
from dataclasses import replace

from tests.generated.syntax import Generated, Item, Named, Ref, Select, SetOperation, Term, term

_MIRRORED = {"INNER": "INNER", "LEFT": "RIGHT", "RIGHT": "LEFT", "FULL": "FULL"}


def print_model(name, query, style, *, compiled=False):
    """The SQL of a model, and of any views that parts of it were moved to, by name.

    With `compiled`, it is what DuckDB must run to give the rows that smelt means.
    """
    printer = _Printer(name, random.Random(f"{style} {name}"), compiled)
    sql = printer.model(query)
    return {**printer.views, name: sql}


class _Printer:
    def __init__(self, name, rng, compiled):
        self.views = {}
        self._name = name
        self._rng = rng
        self._compiled = compiled
        self._alias = rng.choice(["t{}", "x_{}", '"Table {}"'])
        self._column = rng.choice(["{}", "{}", '"{}"'])
        self._ctes = []
        self._terms = {}

    def model(self, query):
        outer, self._ctes = self._ctes, []
        sql = self._query(query)
        if self._chance(0.15):
            sql = f"SELECT * FROM {self._moved(sql)}"
        ctes, self._ctes = self._ctes, outer
        return ("WITH " + ",\n".join(ctes) + "\n" if ctes else "") + sql

    def _query(self, query):
        if isinstance(query, SetOperation):
            by_name = " BY NAME" * (query.operator.startswith("UNION") and self._chance(0.2))
            left, right = self._query(query.left), self._query(query.right)
            return f"({left})\n{query.operator}{by_name}\n({right})"
        return self._deduplicated(query) if query.dedupe else self._select(query)

    def _select(self, select, distinct_on=""):
        tables, conditions = self._from(select)
        conditions += map(self._value, select.where)
        self._rng.shuffle(conditions)
        items = ", ".join(f"{self._value(value)} AS {name}" for name, value in select.items)
        clauses = {
            "SELECT": (distinct_on or "DISTINCT " * select.distinct) + items,
            "FROM": tables,
            "WHERE": " AND ".join(conditions),
            "GROUP BY": self._groups(select),
            "HAVING": select.having and self._value(select.having),
            "QUALIFY": select.qualify and self._value(select.qualify),
            "ORDER BY": self._list(select, select.order),
            "LIMIT": select.limit,
        }
        if self._chance(0.1):
            clauses = {"FROM": tables} | clauses
        return "\n".join(f"{keyword} {text}" for keyword, text in clauses.items() if text)

    def _deduplicated(self, select):
        partition, order = (", ".join(map(self._value, part)) for part in select.dedupe)
        number = f"row_number() OVER (PARTITION BY {partition} ORDER BY {order})"
        first = self._rng.choice(["= 1", "= 1", "<= 1", "< 2"])
        match self._rng.choice(["qualify", "distinct on", "subquery"]):
            case "qualify":
                return self._select(replace(select, qualify=term("bool", f"{number} {first}")))
            case "distinct on":
                ordered = replace(select, order=select.dedupe.order)
                return self._select(ordered, f"DISTINCT ON ({partition}) ")
        inner = replace(select, items=(*select.items, Item("rn", term("int", number))))
        return f"SELECT * EXCLUDE (rn) FROM ({self._select(inner)}) WHERE rn {first}"

    def _from(self, select):
        """The FROM clause, and any conditions that it leaves to WHERE."""
        first, joins, moved = select.first, list(select.joins), []
        if (
            joins
            and joins[0].kind in _MIRRORED
            and not joins[0].table.lateral
            and self._chance(0.25)
        ):
            first, joins[0] = (
                joins[0].table,
                replace(joins[0], kind=_MIRRORED[joins[0].kind], table=first),
            )
        parts = [self._table(first)]
        for index, join in enumerate(joins):
            table, conditions = self._table(join.table), [self._value(part) for part in join.on]
            self._rng.shuffle(conditions)
            on = " AND ".join(conditions) or "TRUE"
            movable = all(later.kind in ("INNER", "LEFT") for later in joins[index + 1 :])
            if join.kind == "CROSS":
                parts.append(f"CROSS JOIN {table}")
            elif not join.shows_table and movable and self._chance(0.5):
                moved.append(f"{'NOT ' * (join.kind == 'ANTI')}EXISTS (FROM {table} WHERE {on})")
            elif join.kind == "INNER" and movable and self._chance(0.25):
                parts.append(f"{',' if join is joins[-1] else 'CROSS JOIN'} {table}")
                moved += conditions
            elif join.using and self._chance(0.5):
                parts.append(f"{join.kind} JOIN {table} USING ({', '.join(join.using)})")
            else:
                parts.append(f"{join.kind} JOIN {table} ON {on}")
        return "\n".join(parts), moved

    def _table(self, table):
        rows, alias = table.rows, self._alias.format(table.number)
        if isinstance(rows, Generated):
            return f"{self._value(rows.call)} AS {alias}({rows.fields[0].name})"
        if table.lateral:
            return f"LATERAL ({self._query(rows)}) AS {alias}"
        if isinstance(rows, Named):
            sql = f"smelt.{rows.address}"
            return f"{self._moved(f'SELECT * FROM {sql}') if self._chance(0.1) else sql} AS {alias}"
        if self._chance(0.25):
            if (name := f"{self._name}_part{table.number}") not in self.views:
                self.views[name] = self.model(rows)
            return f"smelt.{name} AS {alias}"
        return f"{self._moved(self._query(rows))} AS {alias}"

    def _moved(self, sql):
        """A query that reads no enclosing one, as a subquery or a CTE."""
        if self._chance(0.4):
            return f"({sql})"
        self._ctes.append(f"part{len(self._ctes)} AS ({sql})")
        return f"part{len(self._ctes) - 1}"

    def _groups(self, select):
        if not select.grouping:
            return self._list(select, self._rng.sample(select.groups, len(select.groups)))
        groups = [self._value(value) for value in select.groups]
        return select.grouping.format(all=", ".join(groups), first=groups[0], last=groups[-1])

    def _list(self, select, values):
        selected = [item.value for item in select.items]
        by_position = self._chance(0.4)
        return ", ".join(
            str(selected.index(value) + 1)
            if by_position and value in selected
            else self._value(value)
            for value in values
        )

    def _value(self, value):
        match value:
            case Ref(table, field):
                return f"{self._alias.format(table)}.{self._column.format(field.name)}"
            case Select() | SetOperation():
                return f"({self._query(value)})"
        assert isinstance(value, Term)
        if value not in self._terms:  # GROUP BY must spell a value as SELECT does.
            template = self._rng.choice(value.spellings)
            template = value.compiled if self._compiled and value.compiled else template
            sql = template.format(*map(self._value, value.args))
            self._terms[value] = f"({sql})" if value.type == "bool" else sql
        return self._terms[value]

    def _chance(self, probability):
        return self._rng.random() < probability
