"""Plant a wrong rule in smelt, in memory only, and see whether the oracles catch it.

python -m tests.generated.faults
"""

import importlib
import inspect
import sys
from collections.abc import Callable
from contextlib import contextmanager
from textwrap import dedent
from typing import NamedTuple

from tests.generated.soak import soak

SEEDS = range(1, 2001)


def judge_queries(seeds):
    return soak(seeds, until=lambda results: results.faults).faults


class Fault(NamedTuple):
    function: str
    """As `module:function` or `module:Class.method`."""
    right: str
    wrong: str
    """Source text to put in place of `right`."""
    judge: Callable = judge_queries
    """From seeds to the findings of the first one that has any."""


FAULTS = {
    "join rule: an outer join keeps the optional side's keys strict": Fault(
        "smelt.analysis.keys.joins:_where_matched",
        "rule.guard | guard | {marker}",
        "rule.guard | guard",
    ),
    "join rule: an inequality counts as an equality": Fault(
        "smelt.analysis.equalities:equated", '"eq" | "nullsafeeq"', '"eq" | "nullsafeeq" | "gte"'
    ),
    "bound: a descending frame reaches the same way as an ascending one": Fault(
        "smelt.analysis.reach:_frame_end", "!= descending", ""
    ),
    "bound: a truncated time needs only the start of its period": Fault(
        "smelt.analysis.time_terms:_truncated", "Widen(unit), Align(unit)", "Align(unit)"
    ),
    "additivity: a left join is additive in its optional side": Fault(
        "smelt.analysis.additivity:derive_additivity", 'node.kind == "inner"', "node.shows_right"
    ),
    "review: an input that starts to repeat goes untold": Fault(
        "smelt.diff.routes:_repeated", "if was < now", "if was and was < now"
    ),
}


@contextmanager
def planted(fault):
    """Swap the function's code, so that every module that has imported it runs the fault."""
    module, _, path = fault.function.partition(":")
    function = importlib.import_module(module)
    for name in path.split("."):
        function = getattr(function, name)
    source, original = dedent(inspect.getsource(function)), function.__code__
    assert source.count(fault.right) == 1, f"{fault.function} no longer says {fault.right}"
    defined = {}
    exec(source.replace(fault.right, fault.wrong), function.__globals__, defined)
    function.__code__ = defined[function.__name__].__code__
    try:
        yield
    finally:
        function.__code__ = original


def first_catch(fault):
    """The first finding that is there with the fault and gone without it, or None."""
    with planted(fault):
        findings = fault.judge(SEEDS)
    return findings[0] if findings and not fault.judge([findings[0].seed]) else None


def main(faults=FAULTS):
    missed = 0
    for name, fault in faults.items():
        finding = first_catch(fault)
        print(f"{name}\n    {f'caught by {finding}' if finding else 'MISSED'}", flush=True)
        missed += finding is None
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
