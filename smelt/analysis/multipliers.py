"""Name the joins that make copies of a row, and say what each fails to pin down."""

from collections.abc import Sequence, Set

from smelt.analysis.conditions import Conditions
from smelt.analysis.dependencies import Dependencies
from smelt.analysis.facts import Multiplier
from smelt.analysis.keys import Keys
from smelt.analysis.relations import Aggregate, Join, Opaque, Relation, Scan, UnionAll, walk
from smelt.analysis.scalars import Column
from smelt.diagnostics import Location
from smelt.project.names import short_name

MOST_MULTIPLIERS = 8


def unsettled_rows(rows: Dependencies, settled: set[Column], own: Column) -> Sequence[Column]:
    """The fewest parts of an identity that tell apart the copies of a row that settles these."""
    parts = [row for row in rows.identity if row not in settled]
    if len(parts) > 1:
        return (rows.least(parts, frozenset(parts), own.reads, settled) or ())[:MOST_MULTIPLIERS]
    return parts


def name_of(node: Relation) -> str:
    if isinstance(node, Opaque):
        return node.name
    names = {short_name(scan.name) for scan in walk(node) if isinstance(scan, Scan)}
    return " and ".join(sorted(names)) or "a subquery"


class Multipliers:
    def __init__(self, model: str, root: Relation, keys: Keys, conditions: Conditions) -> None:
        self._model = model
        self._conditions = conditions
        self._makers: dict[Column, Scan | Opaque | Aggregate | UnionAll] = {}
        self._joined_at: dict[Column, Location] = {}
        for node in walk(root):
            if isinstance(node, Scan | Opaque | Aggregate | UnionAll):
                self._makers[node.row] = node
            elif isinstance(node, Join):
                written_last = keys[node.left if node.swapped else node.right]
                if len(written_last.identity) == 1:
                    self._joined_at[written_last.identity[0]] = node.location

    def join(self, row: Column, settled: Set[Column], *, looked_up: bool) -> Multiplier:
        """To whatever made this row. What it asks is left out where nothing will compare it."""
        node = self._makers[row]
        key: Sequence[Column] = ()
        match node:
            case Opaque(name="UNNEST"):
                return Multiplier("unnest", "UNNEST", self._model, location=node.location)
            case Aggregate() if node.plain:
                key = node.groups
            case Scan() if node.facts.keys:
                keys = [[node.by_name[name] for name in key] for key in node.facts.keys]
                key = min(keys, key=lambda key: sum(column not in settled for column in key))
        names = {column: column.name or "an expression" for column in key}
        return Multiplier(
            "join",
            name_of(node),
            self._model,
            matched=tuple(names[column] for column in key if column in settled),
            key=tuple(names.values()),
            matching=None if looked_up else self._conditions.matching(node),
            location=self._joined_at.get(row, node.location),
        )

    def grouping(self, node: Aggregate) -> Multiplier:
        return Multiplier("grouping", name_of(node), self._model, location=node.location)

    def union(self, node: UnionAll, origin: str, labels: Set[Column]) -> Multiplier:
        key = tuple(sorted(map(self._conditions.names.of, labels)))
        return Multiplier("union", short_name(origin), self._model, key=key, location=node.location)
