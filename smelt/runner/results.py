"""What became of each part of a run."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Literal, NamedTuple

from smelt.diagnostics import Diagnostic
from smelt.planning.window import Window
from smelt.project.entries import Kind


class Outcome(StrEnum):
    SUCCESS = "success"
    FAILED = "failed"
    SKIPPED = "skipped"


class Node(NamedTuple):
    """A column test and a model may have the same name."""

    kind: Kind
    name: str


class ProbeOutcome(NamedTuple):
    fact: str
    probe: str
    outcome: Literal["dispatched", "skipped"]


@dataclass
class Built:
    strategy: str
    wrote: bool
    row_count: int
    definition_hash: str
    time_range: tuple[str, str] | None = None
    probes: tuple[ProbeOutcome, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    note: str = ""


class Invoked(NamedTuple):
    command: tuple[str, ...]
    produces: tuple[str, ...]


class Loaded(NamedTuple):
    row_count: int | None
    """None if the table already held the file's rows."""


class Verdict(StrEnum):
    PASS = "PASS"
    PROVEN = "PROVEN"
    WARN = "WARN"
    FAIL = "FAIL"


class Tested(NamedTuple):
    verdict: Verdict
    violations: int = 0
    sample: tuple[dict[str, str | None], ...] = ()


class Difference(NamedTuple):
    place: dict[str, str | None]
    """A partition or a key."""
    extra: int
    missing: int


class Compared(NamedTuple):
    left_out: tuple[str, ...]
    """The columns and partitions that may rightly differ."""
    places: int = 0
    sample: tuple[Difference, ...] = ()
    span: Window | None = None


class Resumed(NamedTuple):
    """An earlier run did the work."""

    run_id: str


@dataclass(frozen=True, slots=True)
class Result:
    node: Node
    outcome: Outcome
    detail: Built | Invoked | Loaded | Tested | Compared | Resumed | None = None
    errors: tuple[Diagnostic, ...] = ()
    note: str = ""
    """Why it was skipped."""
    cause: str = ""
    """The failure that keeps whatever is downstream of this from running."""
    seconds: float = 0

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return self.detail.warnings if isinstance(self.detail, Built) else ()


def failed(
    node: Node, *errors: Diagnostic, detail: Invoked | Tested | Compared | None = None
) -> Result:
    return Result(node, Outcome.FAILED, detail, errors, cause=node.name)


@dataclass(slots=True)
class Run:
    id: str
    command: str
    target: str
    window: Window | None
    started_at: datetime
    results: dict[Node, Result]
    """In the order of the plan. What has not finished stands as skipped."""
    fingerprints: dict[str, str] = field(default_factory=dict)
    """Of each model's declaration, for a later run to tell whether it was edited."""
    retries: Counter[Node] = field(default_factory=Counter)
    seconds: float | None = None
    """None until it has run to its end."""
    interrupted: bool = False
    errors: tuple[Diagnostic, ...] = ()
    """What stopped it after its steps had run."""

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results.values() if result.outcome is Outcome.FAILED]

    @property
    def all_errors(self) -> list[Diagnostic]:
        """Each once, however many models it stopped."""
        found = (error for result in self.failures for error in result.errors)
        return list(dict.fromkeys([*self.errors, *found]))

    @property
    def succeeded(self) -> bool:
        return self.seconds is not None and not self.failures

    def count(self, outcome: Outcome, kind: Kind | None = None) -> int:
        results = self.results.values()
        return sum(r.outcome is outcome and kind in (None, r.node.kind) for r in results)
