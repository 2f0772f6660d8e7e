"""The property diff as a value. Every surface prints this and decides nothing."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from smelt.diagnostics import Diagnostic, Location
from smelt.project.baseline import Baseline

if TYPE_CHECKING:
    from smelt.workspace.workspace import Workspace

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

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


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
class Acceptance:
    """Someone's word that a finding is intended."""

    id: str
    """Of the story itself, or of the upstream story that caused it."""
    reason: str


class Table(NamedTuple):
    """Rows as DuckDB prints them. None is NULL."""

    name: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str | None, ...], ...]


@dataclass(frozen=True, slots=True)
class Witness:
    """A tiny input on which both versions were run, and what each gave."""

    summary: str
    inputs: tuple[Table, ...]
    before: Table
    after: Table
    mentioned: frozenset[str]
    """The inputs' columns that the SQL names, in lower case."""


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
    accepted: Acceptance | None = None
    witness: Witness | None = None

    @property
    def is_open(self) -> bool:
        """A downgrade that nobody has accepted."""
        return self.severity.is_downgrade and not self.accepted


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

    def id_of(self, story: Story) -> str | None:
        """A downgrade's name. It follows what the story says, not where in the file it points."""
        if not story.severity.is_downgrade:
            return None
        verdicts = sorted(
            json.dumps([change.dimension, change.subject, change.old, change.new], sort_keys=True)
            for change in (self.changes[index] for index in story.changes)
            if change.direction is Direction.DOWNGRADE
        )
        finding = json.dumps([self.model, story.kind, story.subject, story.detail, verdicts])
        return hashlib.sha256(finding.encode()).hexdigest()[:8]


class Finding(NamedTuple):
    shift: Shift
    story: Story

    @property
    def id(self) -> str | None:
        return self.shift.id_of(self.story)


@dataclass(frozen=True, slots=True)
class Unanalysed:
    """A model that the change reaches but that smelt could not, or could only partly, analyse."""

    model: str
    reason: str


@dataclass(frozen=True, slots=True)
class IgnoredAcceptance:
    """An acceptance that silences nothing."""

    id: str
    problem: str


class Impact(NamedTuple):
    """A model whose data the change can alter."""

    model: str
    rows_change: bool
    columns: tuple[str, ...]
    """All of them, if its rows change."""


Action: TypeAlias = Literal["create", "backfill", "rebuild", "repair", "reload", "stop"]


class AfterMerge(NamedTuple):
    model: str
    action: Action
    command: str | None
    """What someone must type, if the next run is not enough."""
    why: str


class Summary(NamedTuple):
    """Changes counted by direction, and the models that have them."""

    downgrades: int
    upgrades: int
    neutral: int
    shifted_models: int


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
    ignored_acceptances: tuple[IgnoredAcceptance, ...] = ()
    impact: tuple[Impact, ...] | None = None
    """Upstream first. None unless it was asked for."""
    after_merge: tuple[AfterMerge, ...] = ()
    versions: "tuple[Workspace, Workspace] | None" = field(default=None, compare=False, repr=False)
    """The baseline and the working tree, as far as they were analysed."""

    def findings(self) -> Iterator[Finding]:
        return (Finding(shift, story) for shift in self.shifts for story in shift.stories)

    def worst_first(self) -> list[Finding]:
        """Open downgrades lead, and among equals a cause comes before its effects."""
        return sorted(
            self.findings(),
            key=lambda found: (
                not found.story.is_open,
                found.story.severity.rank,
                found.story.kind != "broken",
                found.shift.cause.kind == "downstream",
            ),
        )

    @property
    def summary(self) -> Summary:
        counts = Counter(change.direction for shift in self.shifts for change in shift.changes)
        return Summary(
            downgrades=counts[Direction.DOWNGRADE],
            upgrades=counts[Direction.UPGRADE],
            neutral=counts[Direction.NEUTRAL],
            shifted_models=len(self.shifts),
        )

    @property
    def headline(self) -> str:
        lost, risky, costlier, improved = (set[str]() for _ in range(4))
        models = {Severity.RISK: risky, Severity.COST: costlier, Severity.IMPROVEMENT: improved}
        for shift, story in self.findings():
            if story.kind == "maintenance_lost":
                lost.add(shift.model)
            elif story.severity in models:
                models[story.severity].add(shift.model)
        downgraded = lost | risky | costlier
        counts = {
            "lost incremental maintenance": len(lost),
            "with correctness risks": len(risky),
            "read more per run": len(costlier),
            "improved": len(improved - downgraded),
            "finding(s) accepted": sum(bool(story.accepted) for _, story in self.findings()),
        }
        clauses = [f"{len(self.shifts)} model(s) shifted"]
        clauses += [f"{count} {clause}" for clause, count in counts.items() if count]
        if not downgraded:
            clauses.append("no downgrades")
        return " · ".join(clauses)
