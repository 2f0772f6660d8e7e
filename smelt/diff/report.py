"""The property diff as a value. Every surface prints this and decides nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, TypeAlias

from smelt.diagnostics import Diagnostic, Location
from smelt.project.baseline import Baseline

Json: TypeAlias = "str | int | bool | Sequence[Json] | Mapping[str, Json] | None"


class Direction(StrEnum):
    DOWNGRADE = "downgrade"
    UPGRADE = "upgrade"
    NEUTRAL = "neutral"


class Severity(StrEnum):
    """Worst first."""

    RISK = "risk"
    COST = "cost"
    IMPROVEMENT = "improvement"
    INFO = "info"

    @property
    def is_downgrade(self) -> bool:
        return self in (Severity.RISK, Severity.COST)


@dataclass(frozen=True, slots=True)
class Change:
    """One verdict that differs between two profiles of a model."""

    dimension: str
    subject: str
    direction: Direction
    old: Json
    new: Json
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Story:
    """One or more changes, told as a sentence. All text is plain and may quote the project."""

    kind: str
    severity: Severity
    subject: str
    lead: str
    detail: str
    changes: tuple[int, ...]
    """Indexes into the model's changes."""
    location: Location | None
    """In the working tree. A removed model has none."""
    hint: str = ""


@dataclass(frozen=True, slots=True)
class Cause:
    kind: Literal["edited", "added", "removed", "downstream"]
    of: tuple[str, ...] = ()
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Shift:
    """A model whose profile differs. Its stories are sorted worst first."""

    model: str
    cause: Cause
    stories: tuple[Story, ...]
    changes: tuple[Change, ...]


@dataclass(frozen=True, slots=True)
class Unanalysed:
    """A model that the change reaches but that smelt could not, or could only partly, analyse."""

    model: str
    reason: str


@dataclass(frozen=True, slots=True)
class Report:
    baseline: Baseline
    edited_files: tuple[str, ...]
    shifts: tuple[Shift, ...]
    """Upstream first, then by name."""
    unanalysed: tuple[Unanalysed, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    """For standard error: problems in edited files that break no model."""
    parents: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each shifted model, the nearest shifted or edited entities above it."""
