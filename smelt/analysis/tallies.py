"""The rows that each duplicate-sensitive aggregate counts, and how often."""

from smelt.analysis import functions
from smelt.analysis.deduplication import counts_duplicates
from smelt.analysis.dependencies import Dependencies
from smelt.analysis.facts import Occurrence, Tally
from smelt.analysis.global_names import GlobalNames
from smelt.analysis.keys import Keys
from smelt.analysis.lineage import Lineage
from smelt.analysis.relations import (
    Aggregate,
    Aggregation,
    Filter,
    Join,
    Relation,
    Scan,
    Window,
    bottom_up,
)
from smelt.analysis.repeats import Repeats, Route, merged
from smelt.analysis.scalars import Column, Scalar, reads_of

_NO_TALLY = Tally()


class Tallies:
    def __init__(
        self, root: Relation, keys: Keys, lineage: Lineage, repeats: Repeats, names: GlobalNames
    ) -> None:
        self._keys = keys
        self._lineage = lineage
        self._repeats = repeats
        self._names = names
        self._tallies: dict[Column, Tally] = {}
        self.of_filters = _NO_TALLY
        for node in bottom_up(root):
            self._visit(node)

    def of(self, *values: Scalar) -> Tally:
        return _combined([self._tallies[c] for c in reads_of(*values) if c in self._tallies])

    def _visit(self, node: Relation) -> None:
        if isinstance(node, Scan):
            tallies = zip(node.by_name.values(), node.facts.columns, strict=True)
            self._tallies.update((c, Tally(f.tally.counted)) for c, f in tallies if f.tally.counted)
            self.of_filters = _combined([self.of_filters, Tally(node.facts.filter_tally.counted)])
            return
        if isinstance(node, Filter | Join):
            self.of_filters = _combined([self.of_filters, self.of(*node.conditions)])
        for column in node.defines if self._tallies else ():
            if column.formula is not None and (tally := self.of(column.formula)).counted:
                self._tallies[column] = tally
        if isinstance(node, Aggregate):
            for call in filter(counts_duplicates, node.aggregations):
                self._count(call, node.input, node.groups)
        elif isinstance(node, Window):
            for window in node.calls:
                if counts_duplicates(window.call):
                    self._count(window.call, node.input, window.partition)

    def _count(self, call: Aggregation, over: Relation, groups: tuple[Column, ...]) -> None:
        read, rows = self._lineage.values(*call.args), self._keys[over]
        routes = [self._within_a_group(route, rows, groups) for route in self._repeats.at(over)]
        own = [r.occurrence([r.origin]) for r in routes if not read.isdisjoint(r.feeds)]
        others = (r.occurrence([]) for r in routes if read.isdisjoint(r.feeds))
        # An aggregate of an input that arrives once is right, whatever else the join repeats.
        counted = [*own, *others] if all(one.multipliers for one in own) else own
        inflated = own[:1] if own and self._inflates(call, routes[0], rows, groups) else ()
        below = self._tallies.get(call.column, _NO_TALLY)
        self._tallies[call.column] = _combined([Tally(merged(counted), tuple(inflated)), below])

    def _within_a_group(
        self, route: Route, rows: Dependencies, groups: tuple[Column, ...]
    ) -> Route:
        """Arms that overlap count nothing twice if their labels keep them in different groups."""
        if all(one.kind != "union" for one in route.multipliers):
            return route
        settled = set(map(self._names.of, rows.closure(groups)))
        left = (m for m in route.multipliers if m.kind != "union" or settled.isdisjoint(m.key))
        return route._replace(multipliers=tuple(left))

    def _inflates(
        self, call: Aggregation, first: Route, rows: Dependencies, groups: tuple[Column, ...]
    ) -> bool:
        """Whether it sums values of the first input alone, and meets a row twice in one group."""
        return (
            call.function in functions.SUMS
            and bool(first.multipliers and first.feeds & self._lineage.values(*call.args))
            and self._lineage.origins(*call.args) == {first.origin}
            and reads_of(*call.args) <= first.settles(rows)
            and not rows.is_key([*first.shared, *groups], first.row.reads)
        )


def _combined(tallies: list[Tally]) -> Tally:
    tallies = [tally for tally in tallies if tally.counted]
    if len(tallies) < 2:
        return tallies[0] if tallies else _NO_TALLY
    counted, inflated = (
        sorted((one for part in parts for one in part), key=_rank)
        for parts in zip(*tallies, strict=True)
    )
    return Tally(merged(counted), merged(inflated))


def _rank(one: Occurrence) -> tuple[object, ...]:
    return one.origin, [(m.name, m.model, m.key, m.matched) for m in one.multipliers]
