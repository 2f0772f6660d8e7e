"""What story rules work with."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from smelt.diff.dimensions import Delta

_MOST_NAMED = 6


@dataclass
class Changes:
    """One model's changes that no story has claimed yet."""

    model: str
    unclaimed: list[Delta]
    added: bool = False
    removed: bool = False
    moved: str = ""
    """The added or removed model that has the same SQL."""

    def peek(self, *dimensions: str) -> list[Delta]:
        return [delta for delta in self.unclaimed if delta.dimension in dimensions]

    def claim(self, *dimensions: str, where: Callable[[Delta], bool] | None = None) -> list[Delta]:
        claimed = list(filter(where, self.peek(*dimensions)))
        taken = set(claimed)
        self.unclaimed = [delta for delta in self.unclaimed if delta not in taken]
        return claimed


class Words(NamedTuple):
    lead: str
    detail: str
    hint: str = ""


class Told(NamedTuple):
    kind: str
    claimed: list[Delta]
    """The first of the worst gives the story its location."""
    subject: str
    lead: str
    detail: str
    hint: str = ""


Rule: TypeAlias = Callable[[Changes], Iterator[Told]]


def grouped(deltas: Iterable[Delta], by: Callable[[Delta], Hashable]) -> list[list[Delta]]:
    groups: dict[Hashable, list[Delta]] = {}
    for delta in deltas:
        groups.setdefault(by(delta), []).append(delta)
    return list(groups.values())


def listed(names: Iterable[str]) -> str:
    """`a`, `a and b`, `a, b and c`, and for many, the first few and a count."""
    *rest, last = words = list(dict.fromkeys(names))
    if len(words) > _MOST_NAMED:
        rest, last = words[: _MOST_NAMED - 1], f"{len(words) - _MOST_NAMED + 1} more"
    return f"{', '.join(rest)} and {last}" if rest else last


def bracketed(columns: Iterable[str] | None) -> str:
    return f"({', '.join(columns or ())})"


def sentence(text: str) -> str:
    """With a full stop. The first word is left alone, since it may be a name."""
    return text if text.endswith((".", "?")) else f"{text}."
