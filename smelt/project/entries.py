"""What discovery knows of an entity before anything is parsed."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from smelt.diagnostics import Diagnostic, Location


class Kind(StrEnum):
    MODEL = "model"
    SOURCE = "source"
    SEED = "seed"
    STEP = "step"
    CHECK = "check"
    TEST = "test"
    FUNCTION = "function"


class Origin(NamedTuple):
    """The generator that emitted a model."""

    file: str
    name: str
    """Empty for the entry that stands in for a generator that failed."""
    line: int


@dataclass(frozen=True, slots=True)
class Entry:
    """Equal `text` under an equal config is an equal declaration."""

    name: str
    kind: Kind
    path: str
    text: str
    line: int = 1  # where `text` starts in the file
    problems: tuple[Diagnostic, ...] = ()  # why it cannot be loaded at all
    origin: Origin | None = None
    sidecar: str | None = None  # the path of a seed's YAML file

    @property
    def location(self) -> Location:
        return Location(self.path, self.origin.line if self.origin else self.line)
