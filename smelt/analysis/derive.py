"""Analyse one model: bind it, lower it, fold each property over its tree, and export the facts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from smelt.analysis.additivity import derive_additivity
from smelt.analysis.binding import Binding
from smelt.analysis.bulk import room_to_recurse
from smelt.analysis.conditions import Conditions
from smelt.analysis.definition import derive_definition, lookups_by, opaque_definition, with_ties
from smelt.analysis.determinism import Determinism
from smelt.analysis.entities import Entities, find_entities
from smelt.analysis.exports import ExportedDependencies
from smelt.analysis.facts import ColumnFacts, Facts, TimeLink
from smelt.analysis.functions import family_of_type
from smelt.analysis.grouping import Grouping, find_grouping
from smelt.analysis.keys import derive_keys
from smelt.analysis.lineage import Lineage
from smelt.analysis.lookups import Lookup, find_lookups
from smelt.analysis.lowering import Unsupported, distinct_names, lower
from smelt.analysis.matches import Matches
from smelt.analysis.opaque import opaque_facts
from smelt.analysis.padding import find_padded
from smelt.analysis.query import Query
from smelt.analysis.reach import derive_reach
from smelt.analysis.recurrence import exported_recurrences
from smelt.analysis.relations import Lowered, Output, Scan, UnionAll, Window, walk
from smelt.analysis.repeats import Repeats
from smelt.analysis.scalars import Column
from smelt.analysis.tallies import Tallies
from smelt.analysis.time_links import derive_links, links_among
from smelt.analysis.time_terms import is_midnight, is_time
from smelt.diagnostics import Location

# Every two times that come from the same columns are linked, which is quadratic.
_MOST_SIBLING_TIMES = 24


class Analysis(NamedTuple):
    facts: Facts
    """As a view's reader would see them."""
    gap: str = ""
    """What smelt could not follow, if anything."""
    grouping: Grouping | None = None
    lookups: tuple[Lookup, ...] = ()
    set_operation: Location | None = None
    framed_offsets: bool = False
    """It has a LAG or LEAD whose RANGE frame smelt must compile in."""
    entities: Entities | None = None


@room_to_recurse()
def analyse(
    model: str,
    query: Query,
    binding: Binding,
    inputs: Mapping[str, tuple[str, Facts]],
    partition_column: str | None = None,
    *,
    define: bool = False,
) -> Analysis:
    """`inputs` gives the name and facts behind each address that the query reads."""
    assert binding.columns is not None
    names, types = ([column[part] for column in binding.columns] for part in (0, 1))
    columns = list(zip(distinct_names(names), types, strict=True))
    try:
        lowered = lower(query, inputs)
        if len(lowered.outputs) != len(columns):
            raise Unsupported("a select item that expands to several columns")
    except Unsupported as construct:
        facts = opaque_facts(model, query, columns, inputs)
        definition = opaque_definition(query, inputs.values(), len(columns)) if define else None
        return Analysis(
            replace(facts, definition=definition), binding.gap or f"smelt cannot follow {construct}"
        )
    outputs = []
    for output, (name, type_) in zip(lowered.outputs, columns, strict=True):
        outputs.append(output._replace(name=name))
        output.column.family = output.column.family or family_of_type(type_)
    lowered = Lowered(lowered.relation, tuple(outputs))
    return _derive(model, lowered, types, binding, partition_column, query if define else None)


def _derive(
    model: str,
    query: Lowered,
    types: list[str],
    binding: Binding,
    partition_column: str | None,
    to_define: Query | None,
) -> Analysis:
    root, outputs = query
    nodes = list(walk(root))
    scans = [node for node in nodes if isinstance(node, Scan)]
    keys = derive_keys(root)
    lineage = Lineage(root, keys)
    conditions = Conditions(root, keys, lineage)
    repeats = Repeats(model, root, keys, lineage, conditions)
    tallies = Tallies(root, keys, lineage, repeats, conditions.names)
    determinism = Determinism(query, keys, binding.unknown_functions)
    lookups = tuple(find_lookups(root, lineage))
    matches = Matches(model, root, keys, lineage, lookups)
    links, padded = derive_links(root), find_padded(root)
    rows, present = keys[root], keys[root].present()

    def column_facts(output: Output, type_: str) -> ColumnFacts:
        column = output.column
        return ColumnFacts(
            output.name,
            type_,
            nullable=column not in present,
            padded=column not in present and column in padded,
            constant=rows.values.get(column),
            collated=column.family == "collated",
            rank=column in rows.ranks,
            volatility=determinism.of(column),
            origins=lineage.origins(column),
            global_name=conditions.names.exported(model, output),
            depends_on=lineage.stored_inputs(lineage.influences(column)),
            tally=tallies.of(column),
            lineage=lineage.sources(column),
            copied=column.formula is None,
            midnight=is_midnight(column),
            fingerprint=lineage.fingerprint(column),
            location=output.location,
        )

    times = list(_time_outputs(outputs, scans, lineage, partition_column))
    names = {output.column: output.name for output in reversed(outputs)}
    exported = ExportedDependencies(rows, outputs)
    facts = Facts(
        columns=tuple(map(column_facts, outputs, types)),
        keys=exported.keys,
        lax_keys=tuple(exported.lax_keys()),
        determinations=tuple(exported.determinations()),
        occurrences=repeats.occurrences(outputs),
        drivers=matches.drivers,
        matches=matches.all,
        screens=conditions.screens,
        filter_tally=tallies.of_filters,
        row_volatility=determinism.rows,
        time_links=tuple(
            TimeLink(names[source], names[target], span)
            for source, target, span in links_among([t.column for t in times], links[root])
        ),
        recurrences=exported_recurrences(root, names),
        inputs=frozenset().union(*(scan.facts.inputs for scan in scans)),
        deciding=lineage.stored_inputs(lineage.rows),
        additive=derive_additivity(root).additive,
        reach=tuple((t.name, derive_reach(root, t, links)) for t in times),
        read_at=tuple((name, scan.location) for scan in scans for name in scan.facts.inputs),
    )
    if to_define:
        definition = derive_definition(to_define, query, lookups_by(keys))
        facts = replace(facts, definition=with_ties(definition, facts))
    windows = [window for node in nodes if isinstance(node, Window) for window in node.calls]
    return Analysis(
        facts,
        binding.gap,
        find_grouping(query),
        lookups,
        next((node.location for node in nodes if isinstance(node, UnionAll)), None),
        any(window.is_framed_offset for window in windows),
        find_entities(query),
    )


def _time_outputs(
    outputs: Iterable[Output], scans: list[Scan], lineage: Lineage, partition_column: str | None
) -> Iterator[Output]:
    """The columns whose reach and links are worth deriving."""
    counters = _integer_clocks(scans)
    siblings = Counter[frozenset[Column]]()
    for output in outputs:
        read = lineage.values(output.column)
        if output.name.lower() == (partition_column or "").lower():
            yield output
        elif is_time(output.column) or not counters.isdisjoint(read):
            siblings[read] += 1
            if siblings[read] <= _MOST_SIBLING_TIMES:
                yield output


def _integer_clocks(scans: list[Scan]) -> set[Column]:
    """The input columns that count partitions on an integer axis."""
    clocks = set()
    for scan in scans:
        stored = [scan.facts.clock.column] if scan.facts.clock else []
        for name in [*stored, *(name for name, _ in scan.facts.reach)]:
            if scan.by_name[name].family == "integer":
                clocks.add(scan.by_name[name])
    return clocks
