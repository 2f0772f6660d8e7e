"""How the time columns of one row bound each other, and what a range of one says of the rest."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from smelt.analysis.relations import (
    Aggregate,
    Filter,
    Join,
    Opaque,
    Project,
    Relation,
    Scan,
    UnionAll,
    bottom_up,
)
from smelt.analysis.scalars import Column, Scalar
from smelt.analysis.time_terms import Link, is_time, links_of_conditions, links_of_formula
from smelt.analysis.timeline import OPEN, SAME, Span
from smelt.diagnostics import Location

Ranges: TypeAlias = Mapping[Column, Span]
"""For each column, the span that it lies within. It is then not NULL."""

# Conditions that contradict each other would tighten a range for ever.
_MOST_TIGHTENINGS = 8


class Links(NamedTuple):
    sure: tuple[Link, ...] = ()
    if_matched: tuple[Link, ...] = ()
    """Into the optional side of an outer join: the target lies in the span, or is NULL."""


def derive_links(root: Relation) -> dict[Relation, Links]:
    links: dict[Relation, Links] = {}
    for node in bottom_up(root):
        links[node] = _derive(node, [links[child] for child in node.inputs])
    return links


def spread(ranges: Ranges, links: Sequence[Link]) -> Ranges:
    """Add every range that follows from these."""
    if not links:
        return ranges
    onward: dict[Column, list[Link]] = {}
    for link in links:
        onward.setdefault(link.source, []).append(link)
    known, tightenings = dict(ranges), Counter[Column]()
    pending = list(known)
    for source in pending:
        for _, target, span in onward.get(source, ()):
            before = known.get(target, OPEN)
            after = before.narrowed(known[source].then(span))
            if after != before and tightenings[target] < _MOST_TIGHTENINGS:
                known[target] = after
                tightenings[target] += 1
                pending.append(target)
    return known


def links_among(columns: Sequence[Column], links: Links) -> Iterable[Link]:
    for source in columns if len(columns) > 1 else ():
        ranges = spread({source: SAME}, links.sure)
        for target in columns:
            if target is not source and target in ranges:
                yield Link(source, target, ranges[target])


def condition_links(
    conditions: tuple[Scalar, ...], at: Location | None, below: Iterable[Links]
) -> tuple[Link, ...]:
    """A comparison is never true of NULL, so it makes sure of a link that held only if matched."""
    null_safe = [c for c in conditions if getattr(c, "name", "") == "nullsafeeq"]
    strict = tuple(links_of_conditions((c for c in conditions if c not in null_safe), at))
    onward = (
        Link(first.source, second.target, first.span.then(second.span))
        for links in below
        for first in links.if_matched
        for second in strict
        if first.target is second.source
    )
    return (*strict, *onward, *links_of_conditions(null_safe, at))


def _derive(node: Relation, below: list[Links]) -> Links:
    match node:
        case Scan():
            named = node.facts.time_links
            return Links(
                tuple(Link(node.by_name[a], node.by_name[b], span) for a, b, span in named)
            )
        case Filter():
            return _with(below[0], condition_links(node.conditions, node.location, below))
        case Project():
            defined = (links_of_formula(c, c.formula) for c in node.computed if c.formula)
            return _with(below[0], [link for links in defined for link in links])
        case Join():
            return _join(node, *below)
        case Aggregate():
            return below[0] if node.plain else Links()
        case UnionAll():
            return _union(node, below)
        case Opaque():
            return Links()
    return below[0]


def _join(join: Join, left: Links, right: Links) -> Links:
    if not join.shows_right:
        return left
    if join.kind == "full":
        return Links(left.sure + right.sure)
    matched = right.sure + condition_links(join.conditions, join.location, (left, right))
    if join.kind == "inner":
        return Links(left.sure + matched, left.if_matched + right.if_matched)
    # A range on the optional side shows that the row matched. One on the kept side does not.
    optional = join.right.columns
    sure = tuple(link for link in matched if link.source in optional)
    inward = tuple(k for k in matched if k.source not in optional and k.target in optional)
    return Links(left.sure + sure, left.if_matched + right.if_matched + inward)


def _union(union: UnionAll, below: list[Links]) -> Links:
    """Two columns are linked if they are in every arm."""
    times = [column for column in union.outputs if is_time(column)]
    spans = {(a, b): SAME for a in times for b in times if a is not b}
    for index, (links, (_, columns)) in enumerate(zip(below, union.each_arm(), strict=True)):
        reached = {a: spread({columns[a]: SAME}, links.sure) for a in times}
        for (a, b), span in spans.items():
            here = reached[a].get(columns[b], OPEN)
            spans[a, b] = span.union(here) if index else here
    return Links(tuple(Link(a, b, span) for (a, b), span in spans.items() if span != OPEN))


def _with(links: Links, more: Iterable[Link]) -> Links:
    return links._replace(sure=(*links.sure, *more))
