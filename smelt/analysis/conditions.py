"""The conditions that an operator's rows have met, here or in the models above."""

from dataclasses import replace
from itertools import product

from smelt.analysis.clauses import clauses_of
from smelt.analysis.equalities import as_equality, repeatable
from smelt.analysis.facts import Facts, Matching, Screens
from smelt.analysis.global_names import GlobalNames
from smelt.analysis.keys import Keys
from smelt.analysis.lineage import Lineage
from smelt.analysis.predicates import Clause, are_exclusive, is_flag, relates
from smelt.analysis.relations import Filter, Join, Opaque, Relation, Scan, UnionAll, bottom_up, walk
from smelt.analysis.scalars import Scalar

_UNSCREENED: Screens = (frozenset(),)

# Past either of these, less is known of the rows.
_MOST_CLAUSES = 24
_MOST_SCREENS = 16


class Conditions:
    def __init__(self, root: Relation, keys: Keys, lineage: Lineage) -> None:
        self._keys = keys
        self._lineage = lineage
        self.names = GlobalNames(lineage)
        self._written: list[tuple[Filter | Join, Scalar, list[Clause]]] = []
        self._screens: dict[Relation, Screens] = {}
        for node in bottom_up(root):
            self._screens[node] = self._follow(node)
        self.screens = self._screens[root]

    def are_exclusive(self, one: Relation, other: Relation) -> bool:
        """Whether no input row can pass through both."""
        pairs = product(self._screens[one], self._screens[other])
        return all(are_exclusive(ours, theirs) for ours, theirs in pairs)

    def matching(self, joined: Relation) -> Matching:
        """What is asked of a joined relation's rows."""
        asked = set(_common(self._screens[joined]))
        picking = set(filter(is_flag, asked))
        for node, condition, clauses in self._written:
            read = self._lineage.values(condition)
            if not read.isdisjoint(joined.columns):
                asked.update(clauses)
                pairs_rows = isinstance(node, Join) or not read <= joined.columns
                picking.update(clauses if pairs_rows else filter(is_flag, clauses))
        return Matching(frozenset(asked), frozenset(picking))

    def _follow(self, node: Relation) -> Screens:
        match node:
            case Scan():
                return node.facts.screens
            case Opaque():
                return _UNSCREENED
            case UnionAll():
                return _capped([screen for arm in node.arms for screen in self._screens[arm]])
            case Filter():
                return _both((self._read(node),), self._screens[node.input])
            case Join():
                on, left = self._read(node), self._screens[node.left]
                if node.kind == "full":
                    return _UNSCREENED
                # What a second use of an input has met says nothing of the rows of the first.
                if node.kind != "inner" or _drivers(node.left) & _drivers(node.right):
                    return left
                literal = frozenset(clause for clause in on if not relates(clause))
                return _both(_both((literal,), left), self._screens[node.right])
        return self._screens[node.input]

    def _read(self, node: Filter | Join) -> frozenset[Clause]:
        steady = filter(repeatable, node.conditions[:_MOST_CLAUSES])
        conditions = (as_equality(one, self._keys[node].ranks) for one in steady)
        written = [(node, one, clauses_of(one, self.names)) for one in conditions]
        self._written += written
        return frozenset(clause for _, _, clauses in written for clause in clauses)


def without_filters(facts: Facts) -> Facts:
    """Without the conditions that only a UNION further down can make anything of."""
    flags = (frozenset(filter(is_flag, screen)) for screen in facts.screens)
    return replace(facts, screens=tuple(dict.fromkeys(flags)))


def _both(ours: Screens, theirs: Screens) -> Screens:
    """Where that makes too many clauses, only ours."""
    if theirs == _UNSCREENED:
        return ours
    return _capped([a if len(a | b) > _MOST_CLAUSES else a | b for a, b in product(ours, theirs)])


def _capped(screens: list[frozenset[Clause]]) -> Screens:
    distinct = tuple(dict.fromkeys(screens))
    return distinct if len(distinct) <= _MOST_SCREENS else (_common(distinct),)


def _common(screens: Screens) -> frozenset[Clause]:
    return frozenset.intersection(*screens)


def _drivers(relation: Relation) -> set[str]:
    scans = (node for node in walk(relation) if isinstance(node, Scan))
    return {name for scan in scans for name in scan.facts.drivers or [scan.name]}
