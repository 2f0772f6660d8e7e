"""Which name a wrong one was meant to be, at a cost that does not grow with the project."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from smelt.diagnostics import did_you_mean

_MOST_OFFERED = 5
_NEIGHBOURS = 40


class Suggestions:
    def __init__(self, names: Iterable[str]) -> None:
        self._spellings = {name.lower(): name for name in names}
        self._forwards = sorted(self._spellings)
        self._backwards = sorted(name[::-1] for name in self._spellings)
        self._by_last_part = defaultdict(list)
        for name, spelling in self._spellings.items():
            self._by_last_part[name.rpartition(".")[2]].append(spelling)
        self.remedy = cache(self._remedy)

    def _remedy(self, wrong: str) -> str:
        """Its namesakes in other folders, or else the closest spelling, or else nothing."""
        wrong = wrong.lower()
        if moved := self._by_last_part.get(wrong.rpartition(".")[2]):
            return "did you mean " + " or ".join(f'"{n}"' for n in moved[:_MOST_OFFERED]) + "?"
        # A slip leaves the start of a name or its end as it was.
        same_end = (name[::-1] for name in _around(wrong[::-1], self._backwards))
        near = [*_around(wrong, self._forwards), *same_end]
        return did_you_mean(wrong, (self._spellings[name] for name in near))


def _around(word: str, ordered: Sequence[str]) -> Sequence[str]:
    place = bisect(ordered, word)
    return ordered[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]
