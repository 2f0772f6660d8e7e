"""Whether two arms of a UNION ALL can both let the same input row through."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from smelt.analysis.conditions import Conditions
from smelt.analysis.global_names import can_be_same
from smelt.analysis.lineage import Lineage
from smelt.analysis.relations import UnionAll
from smelt.analysis.scalars import Column

_MOST_ARMS_COMPARED = 16


class Overlap(NamedTuple):
    alike: frozenset[Column]
    """The outputs in which another arm gives the same values of the same row again."""
    labels: frozenset[Column]
    """The constants in which all such arms differ from this one."""


def find_overlaps(
    union: UnionAll, lineage: Lineage, conditions: Conditions
) -> Iterator[dict[str, Overlap]]:
    """For each arm, the sources and seeds whose rows another arm can select too."""
    shown = [[conditions.names.of(column) for column in columns] for columns in union.arm_outputs]
    compared = list(zip(union.arms, shown, strict=True))[:_MOST_ARMS_COMPARED]
    for (arm, columns), ours in zip(union.each_arm(), shown, strict=True):
        origins = {output: lineage.origins(column) for output, column in columns.items()}
        found: dict[str, Overlap] = {}
        for other, theirs in compared:
            same = list(compress(union.outputs, map(can_be_same, ours, theirs)))
            shared = frozenset[str]().union(*(origins[output] for output in same))
            if other is arm or not shared or conditions.are_exclusive(arm, other):
                continue
            labels = frozenset(c for c in union.outputs if not origins[c]).difference(same)
            for origin in shared:
                first = found.setdefault(origin, Overlap(frozenset(same), labels))
                found[origin] = first._replace(labels=first.labels & labels)
        yield found
