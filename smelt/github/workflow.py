"""What a step can tell the Actions runner with no token: its log, annotations, summary, outputs."""

import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from smelt.diagnostics import Location
from smelt.github.event import Job
from smelt.render.escaping import plain

Level: TypeAlias = Literal["error", "warning", "notice"]

_ANNOTATIONS_PER_LEVEL = 10
_LONGEST_ANNOTATION = 4000


@dataclass
class Step:
    job: Job
    _annotations: Counter[Level] = field(default_factory=Counter)

    def log(self, text: str) -> None:
        """Print text that `escaping.plain` has already made safe."""
        # Windows runners read UTF-8 whatever the code page is.
        sys.stdout.buffer.write(f"{text}\n".encode())
        sys.stdout.buffer.flush()

    def has_room(self, level: Level) -> bool:
        """GitHub drops a step's further annotations, so give the worst first."""
        return self._annotations[level] < _ANNOTATIONS_PER_LEVEL

    def annotate(self, level: Level, title: str, text: str, place: Location | None = None) -> None:
        """`place` is relative to the repository."""
        self._annotations[level] += 1
        properties = {"file": place.file, "line": str(place.line)} if place else {}
        properties["title"] = title
        header = ",".join(f"{name}={_property(value)}" for name, value in properties.items())
        self.log(f"::{level} {header}::{_data(text[:_LONGEST_ANNOTATION])}")

    def summarise(self, markdown: str) -> None:
        _append(self.job.step_summary, f"{markdown}\n")

    def set_outputs(self, outputs: Mapping[str, int | Path]) -> None:
        _append(self.job.output, "".join(f"{name}={value}\n" for name, value in outputs.items()))


def _data(text: str) -> str:
    return plain(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _append(path: Path | None, text: str) -> None:
    if path:
        with path.open("a", encoding="utf-8") as file:
            file.write(text)
