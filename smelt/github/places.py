"""Where a line of the working tree is on GitHub."""

from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

from smelt.diagnostics import Location
from smelt.github.checkout import Checkout
from smelt.github.event import Job


@dataclass(frozen=True)
class Places:
    """smelt reads the test merge, but reviewers read the head commit, whose lines can differ."""

    job: Job
    checkout: Checkout
    commit: str

    def in_repository(self, location: Location) -> Location:
        """For an annotation, which GitHub always pins to the head commit."""
        return self._at_commit(location) or self.checkout.place(location)

    def url(self, location: Location) -> str:
        place = self._at_commit(location)
        commit = self.commit if place else self.checkout.head
        file, line, _ = place or self.checkout.place(location)
        return f"{self.job.repository_url}/blob/{commit}/{quote(file, errors='replace')}#L{line}"

    def _at_commit(self, location: Location) -> Location | None:
        place = self.checkout.place(location)
        if place.file not in self._changed_on_base:
            return place
        line = self.checkout.line_at(self.commit, place.file, place.line)
        return Location(place.file, line) if line else None

    @cached_property
    def _changed_on_base(self) -> set[str]:
        return self.checkout.files_that_differ(self.commit)
