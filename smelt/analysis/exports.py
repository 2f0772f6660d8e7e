"""A relation's dependencies, restated in its output names alone."""

from collections.abc import Iterator, Sequence

from smelt.analysis.dependencies import Dependencies
from smelt.analysis.facts import Determination
from smelt.analysis.relations import Output
from smelt.analysis.scalars import Column


class ExportedDependencies:
    def __init__(self, rows: Dependencies, outputs: Sequence[Output]) -> None:
        self._rows = rows
        self._outputs = outputs
        self._names = {output.column: output.name for output in reversed(outputs)}
        self._columns = list(dict.fromkeys(output.column for output in outputs))
        self._order = {column: index for index, column in enumerate(self._columns)}
        self._keys = sorted(rows.keys(self._columns), key=self._rank)
        self.keys = tuple(map(self._named, self._keys))

    def lax_keys(self) -> Iterator[tuple[str, ...]]:
        rows = self._rows
        nullable = frozenset(self._columns) - rows.present()
        if nullable and any(rule.guard for rule in rows.rules):
            for key in sorted(rows.keys(self._columns, nullable), key=self._rank):
                if not rows.is_key(key) and rows.is_key(key, frozenset(key)):
                    yield self._named(key)

    def determinations(self) -> Iterator[Determination]:
        rows, visible = self._rows, self._order.keys()
        found: dict[tuple[Column, ...], set[Column]] = {}
        twins = [o.column for o in self._outputs if self._names[o.column] != o.name]
        for given in dict.fromkeys([*(c.reads for c in twins), *(r.given for r in rows.rules)]):
            known = rows.closure(given)
            if known.issuperset(rows.identity) and given.isdisjoint(twins):
                continue
            among = [column for column in self._columns if column in known]
            if not among or (len(among) == 1 and given == among[0].reads and among[0] not in twins):
                continue
            if given <= visible:
                found[tuple(column for column in among if column in given)] = known
            elif (least := rows.least(among, given)) is not None:
                found[least] = known
        for given_columns in sorted(found, key=self._rank):
            named = self._named(given_columns)
            follows = (o.name for o in self._outputs if o.column in found[given_columns])
            if rest := tuple(name for name in follows if name not in named):
                yield Determination(named, rest)
        for output in self._outputs:
            if (first := self._names[output.column]) != output.name:
                yield Determination((output.name,), (first,))

    def _named(self, columns: Sequence[Column]) -> tuple[str, ...]:
        return tuple(self._names[column] for column in columns)

    def _rank(self, columns: Sequence[Column]) -> tuple[int, list[int]]:
        return len(columns), [self._order[column] for column in columns]
