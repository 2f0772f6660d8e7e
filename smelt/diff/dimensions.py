"""The dimensions along which two profiles can differ, and what a downgrade in each means."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from smelt.diagnostics import Location
from smelt.diff.report import Change, Direction, Json, Severity

T = TypeVar("T")

_GUARANTEE, _COST, _NEVER_A_DOWNGRADE = Severity.RISK, Severity.COST, Severity.INFO

DIMENSIONS: Mapping[str, Severity] = {
    "analysis": _GUARANTEE,
    "maintenance_lost": _GUARANTEE,
    "maintenance_gained": _NEVER_A_DOWNGRADE,
    "grain": _GUARANTEE,
    "row_identity": _GUARANTEE,
    "cell_row_identity": _GUARANTEE,
    "fan_out_join": _GUARANTEE,
    "rows_may_drop": _GUARANTEE,
    "key_nullable": _GUARANTEE,
    "lossy_type": _GUARANTEE,
    "safety_override": _GUARANTEE,
    "key_declared": _NEVER_A_DOWNGRADE,
    "set_op_barrier": _GUARANTEE,
    "refusal_added": _GUARANTEE,
    "refusal_removed": _NEVER_A_DOWNGRADE,
    "contract_point": _GUARANTEE,
    "probe_removed": _GUARANTEE,
    "probe_added": _NEVER_A_DOWNGRADE,
    "determinism": _GUARANTEE,
    "comparability": _GUARANTEE,
    "source_bound": _COST,
    "cell_technique": _COST,
    "cell_added": _COST,
    "cell_removed": _COST,
    "state_downgrade": _COST,
    "column_added": _NEVER_A_DOWNGRADE,
    "column_removed": _NEVER_A_DOWNGRADE,
    "column_type": _NEVER_A_DOWNGRADE,
    "discriminant": _NEVER_A_DOWNGRADE,
    "cell_corner": _NEVER_A_DOWNGRADE,
    "fd_added": _NEVER_A_DOWNGRADE,
    "fd_removed": _NEVER_A_DOWNGRADE,
    "literal_column": _NEVER_A_DOWNGRADE,
}


@dataclass(frozen=True, eq=False)
class Delta:
    """A change, with what a story needs in order to tell it."""

    dimension: str
    subject: str
    direction: Direction
    old: Json
    new: Json
    reason: str = ""
    location: Location | None = None
    input: str = ""
    """The stored input that it concerns."""
    about: object = None
    """The cell, bound, refusal or the like: whatever this dimension's story reads."""
    caveat: bool = False
    """A downgrade that only costs, in a dimension that is otherwise a guarantee."""

    def topic(self, kind: type[T]) -> T:
        """`about`, for a rule that knows from the dimension what it is."""
        assert isinstance(self.about, kind)
        return self.about

    @property
    def change(self) -> Change:
        return Change(self.dimension, self.subject, self.direction, self.old, self.new, self.reason)

    @property
    def is_downgrade(self) -> bool:
        return self.direction is Direction.DOWNGRADE

    @property
    def severity(self) -> Severity:
        if self.is_downgrade:
            return Severity.COST if self.caveat else DIMENSIONS[self.dimension]
        return Severity.IMPROVEMENT if self.direction is Direction.UPGRADE else Severity.INFO


def graded(*, worse: bool, better: bool = False) -> Direction:
    return Direction.DOWNGRADE if worse else Direction.UPGRADE if better else Direction.NEUTRAL
