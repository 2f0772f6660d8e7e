"""What smelt says about bad input: a code, a place, the problem and a way out."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple


class Location(NamedTuple):
    """A project-relative POSIX path and a 1-based line."""

    file: str
    line: int = 1
    called_at: tuple[str, ...] = ()
    """Within a function: the calls that lead here, innermost first, each as `file:line`."""

    def called_from(self, call: "Location") -> "Location":
        return self._replace(called_at=(f"{call.file}:{call.line}", *call.called_at))

    def as_json(self) -> dict[str, str | int | tuple[str, ...]]:
        return {key: value for key, value in self._asdict().items() if value != ()}

    def __str__(self) -> str:
        calls = f" (called at {self.called_at[-1]})" if self.called_at else ""
        return f"{self.file}:{self.line}{calls}"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    code: str
    message: str
    location: Location | None = None
    remedy: str = ""
    severity: Literal["error", "warning"] = "error"

    def called_from(self, call: Location) -> "Diagnostic":
        return replace(self, location=self.location and self.location.called_from(call))

    def __str__(self) -> str:
        place = f" {self.location}" if self.location else ""
        remedy = f"; {self.remedy}" if self.remedy else ""
        text = f"{self.severity}[{self.code}]{place}: {self.message}{remedy}"
        # Project text must not start a line of its own, move the cursor or command a CI runner.
        return "".join(c if c.isprintable() else " " for c in text).replace("##[", "# #[")


class SmeltError(Exception):
    """Every problem found in one pass over some input."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A remedy naming the known word closest to a mistyped one, or nothing."""
    from difflib import get_close_matches

    spellings = {candidate.lower(): candidate for candidate in known}
    close = get_close_matches(word.lower(), spellings, n=1)
    return f'did you mean "{spellings[close[0]]}"?' if close else ""
