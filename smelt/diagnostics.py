"""What smelt says about bad input: a code, a place, the problem and a way out."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Location(NamedTuple):
    """A project-relative POSIX path and a 1-based line."""

    file: str
    line: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    code: str
    message: str
    location: Location | None = None
    remedy: str = ""
    severity: Literal["error", "warning"] = "error"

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
