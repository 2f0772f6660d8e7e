"""Small edits that can make a query repeat rows. Whether one does is for the data to say."""

from dataclasses import replace

from tests.generated.sources import SOURCES
from tests.generated.syntax import Field, Generated, Join, Ref, Select, SetOperation, Table, term
from tests.generated.terms import EQUAL, Terms

_NEW_TABLE = 1000


def mutations(query, rng):
    """Every edited query, with a name for the edit."""
    if isinstance(query, SetOperation):
        if query.operator == "UNION":
            yield "UNION ALL", replace(query, operator="UNION ALL")
        for name, arm in mutations(query.left, rng) if query.operator.startswith("UNION") else ():
            yield name, replace(query, left=arm)
        return
    if query.limit:
        return
    yield from _new_joins(query, rng)
    if query.distinct:
        yield "no DISTINCT", replace(query, distinct=False)
    for index, join in enumerate(query.joins):
        for name, edited in _loosened(join):
            yield name, query.with_join(index, edited)
    if isinstance(rows := query.first.rows, Select | SetOperation):
        for name, inner in mutations(rows, rng):
            yield name, replace(query, first=replace(query.first, rows=inner))


def _new_joins(select, rng):
    table = Table(_NEW_TABLE, rng.choice(SOURCES[:4]).relation)
    ours = Terms(rng, select.first.refs).column("int")
    on = term("bool", EQUAL, ours, Ref(table.number, Field("k", "int")))
    twice = Generated(term("int", "unnest([1, 2])"), (Field("g", "int"),))
    for name, join in {
        "a join on no key": Join("LEFT", table, (on,)),
        "UNNEST": Join("CROSS", Table(_NEW_TABLE, twice, lateral=True)),
    }.items():
        yield name, replace(select, joins=(*select.joins, join))


def _loosened(join):
    join = replace(join, using=())
    if join.kind == "SEMI":
        yield "SEMI made INNER", replace(join, kind="INNER")
    if not join.shows_table or not join.on:
        return
    first, *others = join.on
    if others:
        yield "a join condition dropped", replace(join, on=tuple(others))
    loosenings = {"a range join": "{0} >= {1}", "OR in a join": "({0} = {1} OR {0} > {1})"}
    if first.spellings[0] != "{0} = {1}":
        loosenings = {}
    elif first.args[1].type == "text":
        loosenings["a function of the key"] = "lower({0}) = lower({1})"
    for name, template in loosenings.items():
        yield name, replace(join, on=(term("bool", template, *first.args), *others))
    if isinstance(rows := join.table.rows, Select) and rows.dedupe:
        table = replace(join.table, rows=replace(rows, dedupe=None))
        yield "no deduplication", replace(join, table=table)
