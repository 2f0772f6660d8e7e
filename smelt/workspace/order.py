"""Upstream first."""

from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import groupby

BATCH = 32


def batches(names: Set[str], parents: Callable[[str], Iterable[str]]) -> Iterator[list[str]]:
    """A few names of one depth at a time, from the top."""
    depth = depths(names, parents)
    for _, group in groupby(sorted(names, key=lambda name: (depth[name], name)), depth.get):
        layer = list(group)
        yield from (layer[start : start + BATCH] for start in range(0, len(layer), BATCH))


def depths(names: Set[str], parents: Callable[[str], Iterable[str]]) -> dict[str, int]:
    """The longest way down to each name from among the others. In or below a cycle, one more."""
    sorter = TopologicalSorter({name: [p for p in parents(name) if p in names] for name in names})
    with suppress(CycleError):  # The sorter still gives all that the cycle does not block.
        sorter.prepare()
    found: dict[str, int] = {}
    depth = 0
    while ready := sorter.get_ready():
        found |= dict.fromkeys(ready, depth)
        sorter.done(*ready)
        depth += 1
    return dict.fromkeys(names, depth) | found
