"""The conditions that an operator's rows have met, here or in the models above."""

import re
from decimal import Decimal
from itertools import product
from math import prod

from smelt.analysis.equalities import as_equality, repeatable
from smelt.analysis.facts import Matching, Screens
from smelt.analysis.global_names import GlobalNames
from smelt.analysis.keys import Keys
from smelt.analysis.lineage import Lineage
from smelt.analysis.predicates import (
    IS_NULL,
    TRUE,
    Clause,
    Test,
    Value,
    are_exclusive,
    is_flag,
    negated,
    relates,
)
from smelt.analysis.relations import Filter, Join, Opaque, Relation, Scan, UnionAll, bottom_up, walk
from smelt.analysis.scalars import NULL, Call, Column, Constant, Scalar

_PASSING = {"eq": "=", "neq": "<>", "lt": "<", "lte": "<=", "gt": ">", "gte": "=>"}
_MIRRORED = {"=": "=", "<>": "<>", "<": ">", "<=": "=>", ">": "<", "=>": "<="}
_PREFIX = re.compile(r"[ -$&-^`-~]+%")
_UNSCREENED: Screens = (frozenset(),)

# Past any of these, less is known of the rows, which is always safe.
_MOST_TESTS = 64
_MOST_CLAUSES = 24
_MOST_SCREENS = 16


class Conditions:
    def __init__(self, root: Relation, keys: Keys, lineage: Lineage, names: GlobalNames) -> None:
        self._keys = keys
        self._lineage = lineage
        self._names = names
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
        ranks = self._keys[node].ranks
        conditions = (
            as_equality(c, ranks) for c in node.conditions[:_MOST_CLAUSES] if repeatable(c)
        )
        written = [(node, one, self._clauses(one, truth=True)) for one in conditions]
        self._written += written
        return frozenset(clause for _, _, clauses in written for clause in clauses)

    def _clauses(self, condition: Scalar, *, truth: bool) -> list[Clause]:
        match condition:
            case Call("not", (inner,)):
                return self._clauses(inner, truth=not truth)
            case Call("eq", (flag, Constant(bool() as wanted))):
                return self._clauses(flag, truth=truth == wanted)
            case Call("and" | "or" as name, parts) if len(parts) <= _MOST_TESTS:
                each = [self._clauses(part, truth=truth) for part in parts]
                if (name == "and") == truth:
                    return [clause for clauses in each for clause in clauses]
                if prod(map(len, each)) <= _MOST_CLAUSES:
                    return [frozenset().union(*choice) for choice in product(*each)]
            case Call("nullsafeeq", sides) if truth and all(side.reads for side in sides):
                equal = self._test(Call("eq", sides))
                return [frozenset([equal, Test(self._names.of(side), IS_NULL)]) for side in sides]
            case Call() if plainer := _in_comparisons(condition):
                return self._clauses(plainer, truth=truth)
        test = self._test(condition)
        return [frozenset([test if truth else negated(test)])]

    def _test(self, condition: Scalar) -> Test:
        name = self._names.of
        match condition:
            case Call("isnull", (value,)):
                return Test(name(value), IS_NULL)
            case Call(operator, (left, right)) if operator in _PASSING:
                ours, theirs = (_value(side) or name(side) for side in (left, right))
                if isinstance(ours, str) and (isinstance(theirs, Value) or ours < theirs):
                    return Test(ours, _PASSING[operator], theirs)
                return Test(name(right), _MIRRORED[_PASSING[operator]], ours)
        return Test(name(condition), "=", TRUE)


def _in_comparisons(condition: Call) -> Call | None:
    """The same condition, if AND, OR, NOT and comparisons can say it."""
    match condition:
        case Call("in", (value, *listed)) if len(listed) <= _MOST_TESTS:
            return Call("or", tuple(Call("eq", (value, one)) for one in listed))
        case Call("nullsafeneq", args):
            return Call("not", (Call("nullsafeeq", args),))
        case Call("nullsafeeq", (Constant() as constant, Column() | Call() as value)):
            return Call("nullsafeeq", (value, constant))
        case Call("nullsafeeq" | "is", (value, Constant() as constant)) if constant != NULL:
            is_present = Call("not", (Call("isnull", (value,)),))
            return Call("and", (is_present, Call("eq", (value, constant))))
        case Call("like", (value, Constant(str(pattern)))) if _PREFIX.fullmatch(pattern):
            first, beyond = pattern[:-1], pattern[:-2] + chr(ord(pattern[-2]) + 1)
            ends = (("gte", first), ("lt", beyond))
            return Call("and", tuple(Call(op, (value, Constant(end, "text"))) for op, end in ends))
    return None


def _value(constant: Scalar) -> Value | None:
    match constant:
        case Constant(str() | Decimal() as value) | Call("cast", (Constant(str() as value), _)):
            return Value(value)
    return None


def _both(ours: Screens, theirs: Screens) -> Screens:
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
