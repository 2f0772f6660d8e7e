"""Conditions in a form that outlives their query: when two exclude, or imply, each other.

A row meets a set of clauses if it passes at least one test of each.
"""

from collections import defaultdict
from collections.abc import Iterable, Set
from decimal import Decimal
from typing import NamedTuple, TypeAlias


class Value(NamedTuple):
    """A constant. A date is compared by its ISO spelling."""

    value: str | Decimal


class Test(NamedTuple):
    """`x <= 3` is `Test("x", "<=", Value(3))`. With nothing to compare with, it tests for NULL."""

    subject: str
    passing: str
    """The outcomes that pass, out of `<=>`. NULL has none of them."""
    against: Value | str | None = None


Clause: TypeAlias = frozenset[Test]

IS_NULL, IS_NOT_NULL = "", "<=>"
TRUE = Value("TRUE")


def are_exclusive(ours: Set[Clause], theirs: Set[Clause]) -> bool:
    """Whether no row can meet both. Tests that another clause rules out are struck off in turn."""
    pending = sorted(ours | theirs, key=len)  # Short ones settle most cases, and soon.
    only_about: defaultdict[str, set[Clause]] = defaultdict(set)
    to_revisit: defaultdict[str, set[Clause]] = defaultdict(set)
    for clause in pending:
        left = frozenset(t for t in clause if not _is_ruled_out(t, only_about[t.subject]))
        if not left:
            return True
        subject, *others = subjects = {test.subject for test in left}
        if not others and left not in only_about[subject]:
            only_about[subject].add(left)
            pending += to_revisit.pop(subject, ())
        for subject in subjects if len(left) > 1 else ():
            to_revisit[subject].add(left)
    return False


def implies(given: Set[Clause], clause: Clause) -> bool:
    return any(all(any(_entails(a, b) for b in clause) for a in one) for one in given)


def is_flag(clause: Clause) -> bool:
    """Such as `is_current` or `valid_to IS NULL`, which pick one version of a row."""
    tests_a_flag = (test.passing == IS_NULL or test.against == TRUE for test in clause)
    return all(tests_a_flag) and all("." in test.subject for test in clause)


def relates(clause: Clause) -> bool:
    """Whether it compares two values with each other, and not only with constants."""
    return any(isinstance(test.against, str) for test in clause)


def values_in(clauses: Iterable[Clause]) -> frozenset[str]:
    """The names of all that they compare, constants aside."""
    sides = (side for clause in clauses for test in clause for side in (test.subject, test.against))
    return frozenset(side for side in sides if isinstance(side, str))


def negated(test: Test) -> Test:
    return test._replace(passing="".join(c for c in IS_NOT_NULL if c not in test.passing))


def _is_ruled_out(test: Test, clauses: Iterable[Clause]) -> bool:
    return any(all(_contradict(test, other) for other in clause) for clause in clauses)


def _contradict(a: Test, b: Test) -> bool:
    if a.subject != b.subject:
        return False
    if a.against == b.against:
        return a != b and set(a.passing).isdisjoint(b.passing)
    if IS_NULL in (a.passing, b.passing):
        return True
    return _is_below(a, b) or _is_below(b, a)


def _is_below(low: Test, high: Test) -> bool:
    """Whether one passes nothing above its constant, and the other nothing below a larger one."""
    a, b = low.against, high.against
    if isinstance(a, Value) and isinstance(b, Value) and type(a.value) is type(b.value):
        return a < b and ">" not in low.passing and "<" not in high.passing
    return False


def _entails(a: Test, b: Test) -> bool:
    return a == b or (a.passing != IS_NULL and _contradict(a, negated(b)))
