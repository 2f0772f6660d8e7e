"""Walk down from what was edited, for as long as facts differ, and say what shifted."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from smelt.analysis.binder import Binder
from smelt.analysis.conditions import without_filters
from smelt.analysis.facts import Definition, Facts
from smelt.diagnostics import Location
from smelt.diff.changes import compare
from smelt.diff.declared_keys import declared_key
from smelt.diff.edits import Edits
from smelt.diff.impact import Impacts
from smelt.diff.report import Cause, Shift, Unanalysed
from smelt.diff.stories import tell
from smelt.diff.telling import Changes
from smelt.project.entries import Kind
from smelt.project.loader import Project
from smelt.project.names import short_name
from smelt.workspace.cache import Cache
from smelt.workspace.derivation import Derived
from smelt.workspace.order import depths
from smelt.workspace.workspace import Workspace


class Walk:
    def __init__(
        self,
        old: Project,
        new: Project,
        versions: tuple[Workspace, Workspace] | None,
        *,
        define: bool,
        lazy: bool,
        cache: Cache | None,
    ) -> None:
        self.edits = Edits(old, new)
        self.edited = {name for name in self.edits.touched if self.edits.is_edited(name)}
        self.unanalysed: list[Unanalysed] = []
        self.notable_above: dict[str, tuple[str, ...]] = {}
        """For each entity, the nearest shifted or edited ones above it."""
        self._lazy = lazy
        self._rederived = set(self.edits.touched)
        self._binder = Binder()
        if versions is None:
            after = Workspace(new, binder=self._binder, define=define, cache=cache)
            twin = (after, lambda name: name not in self._rederived) if lazy else None
            versions = Workspace(old, define=define, cache=cache, twin=twin), after
        self._old, self._new = self.versions = versions
        self._is_twin: dict[str, bool] = {}
        """For each entity that the walk passed, whether both versions define it alike."""
        self._edited_above: dict[str, tuple[str, ...]] = {}
        self._differing: set[str] = set()
        self._refiltered: set[str] = set()
        """Those that may differ, but only in which plain filters their rows have passed."""
        self._redefined: set[str] = set()
        self._notable = set(self.edited)

    def shifts(self) -> Iterator[Shift]:
        old, new, touched = self._old.project, self._new.project, self.edits.touched
        reached = touched | new.graph.descendants(touched) if touched else touched
        names = reached if self._lazy else old.entries.keys() | new.entries.keys()
        # Until the walk has passed an entity, it cannot be taken for its twin.
        self._rederived |= reached
        depth = depths(reached, self._parents)
        ordered = sorted(names, key=lambda name: (depth.get(name, 0), name))
        with self._new.working_ahead(ordered, self._prepare):
            for _, batch in groupby(ordered, lambda name: depth.get(name, 0)):
                yield from self._shifts(list(batch), depth)

    def impacts(self) -> Impacts:
        """After `shifts`."""
        impacts = Impacts(self._old, self._new, self._binder if self._lazy else None)
        for name, is_twin in self._is_twin.items():
            impacts.visit(name, is_twin=is_twin)
        return impacts

    def _prepare(self, names: Sequence[str]) -> None:
        # The working tree goes first, so that what both versions share has its positions.
        for version in (self._new, self._old):
            version.prepare(name for name in names if name in version.project.entries)

    def _versions(self, name: str) -> tuple[Derived | None, Derived | None]:
        after = self._new[name] if name in self._new.project.entries else self._not_emitted(name)
        return self._old[name] if name in self._old.project.entries else None, after

    def _not_emitted(self, name: str) -> Derived | None:
        """The models of a generator that now fails are broken, not removed."""
        entry = self._old.project.entries.get(name)
        errors = self._new.project.why_not_generated(name) if entry and entry.origin else ()
        return Derived(errors=errors) if errors and entry and not entry.problems else None

    def _shifts(self, layer: list[str], depth: dict[str, int]) -> Iterator[Shift]:
        affected = {name for name in layer if self._is_affected(name, depth)}
        for name in layer:
            parents = self._parents(name)
            self._is_twin[name] = name not in affected and self._redefined.isdisjoint(parents)
            if name not in affected and not self._refiltered.isdisjoint(parents):
                self._refiltered.add(name)
            elif self._is_twin[name] and self._lazy:
                self._rederived.discard(name)
        self._prepare([name for name in layer if not (self._lazy and self._is_twin[name])])
        for name in layer:
            parents = self._parents(name)
            self._edited_above[name] = _nearest(parents, self.edited, self._edited_above)
            self.notable_above[name] = _nearest(parents, self._notable, self.notable_above)
            if self._lazy and self._is_twin[name]:
                continue
            before, after = self._versions(name)
            if name in affected and not _publish_alike(before, after):
                is_alike = _publish_alike(before, after, without_filters)
                (self._refiltered if is_alike else self._differing).add(name)
            if _definition(before) != _definition(after):
                self._redefined.add(name)
            if shift := self._shift(name, before, after):
                self._notable.add(name)
                yield shift
            is_reported = shift is not None and any(s.kind == "broken" for s in shift.stories)
            if name in affected and after and (after.gap or (after.errors and not is_reported)):
                self._note_gap(name, after)

    def _is_affected(self, name: str, depth: dict[str, int]) -> bool:
        """A parent that is no higher is in or below a cycle, and has not been compared yet."""
        return name in self.edits.touched or any(
            parent in self._differing
            or depth.get(parent, -1) >= depth.get(name, 0)
            or (parent in self._refiltered and self._may_have_a_union(name))
            for parent in self._parents(name)
        )

    def _may_have_a_union(self, name: str) -> bool:
        project = self._new.project
        written = (project.entries[one].text for one in (name, *project.graph.functions_of(name)))
        return any("union" in text.lower() for text in written)

    def _parents(self, name: str) -> frozenset[str]:
        parents = self._new.project.graph.references(name)
        edited = name in self.edits.touched
        return parents | self._old.project.graph.references(name) if edited else parents

    def _shift(self, name: str, before: Derived | None, after: Derived | None) -> Shift | None:
        if self._is_told_by_readers(name):
            deltas = list(declared_key(name, self._old, self._new))
        else:
            deltas = compare(before, after, edited=name in self.edited)
        if not deltas:
            return None
        changes = Changes(name, list(deltas), added=before is None, removed=after is None)
        if before is None or after is None:
            changes.moved = self._namesakes.get(name, "")
        stories = tell(changes, self._first_line(name, after))
        cause = self._cause(name, before, after)
        return Shift(name, cause, stories, tuple(delta.change for delta in deltas))

    def _is_told_by_readers(self, name: str) -> bool:
        """A broken source, seed or function is reported on the models that it breaks, if any."""
        project = self._new.project
        entry = project.entries.get(name)
        if entry and entry.origin and not entry.origin.name:  # So is a generator that fails.
            lost = filter(self._not_emitted, self.edited - project.entries.keys())
            return any(project.why_not_generated(one) == entry.problems for one in lost)
        if entry is None or entry.kind not in (Kind.SOURCE, Kind.SEED, Kind.FUNCTION):
            return False
        readers = (c for c in project.graph.children(name) if name in project.graph.references(c))
        return any(project.entries[c].kind in (Kind.MODEL, Kind.CHECK) for c in readers)

    def _note_gap(self, name: str, derived: Derived) -> None:
        if not self._is_told_by_readers(name):
            reason = derived.gap or f"it was already broken: {derived.errors[0].message}"
            self.unanalysed.append(Unanalysed(name, reason))

    def _cause(self, name: str, before: Derived | None, after: Derived | None) -> Cause:
        if before is None or after is None:
            return Cause("removed" if before else "added")
        if name in self.edited:
            return Cause("edited")
        above = tuple(sorted(map(short_name, self._edited_above[name])))
        by_settings = name in self.edits.by_settings or not above
        return Cause("downstream", above, "a setting in smelt.yml changed" if by_settings else "")

    @cached_property
    def _namesakes(self) -> dict[str, str]:
        """For a model on one side only, one with its text on the other only: a renamed file."""
        old, new = self._old.project.entries, self._new.project.entries
        gone = {name: old[name].text for name in sorted(self.edited - new.keys())}
        come = {name: new[name].text for name in sorted(self.edited - old.keys())}
        found: dict[str, str] = {}
        for here, there in ((gone, come), (come, gone)):
            by_text = {text: name for name, text in reversed(there.items())}
            found |= {name: by_text[text] for name, text in here.items() if text in by_text}
        return found

    def _first_line(self, name: str, derived: Derived | None) -> Location | None:
        if derived is None:
            return None
        if derived.profile is None:
            entry = self._new.project.entries.get(name)
            return entry.location if entry else None
        return derived.start


def _publish_alike(
    before: Derived | None,
    after: Derived | None,
    compared: Callable[[Facts], Facts] = lambda facts: facts,
) -> bool:
    old, new = (before and before.published), (after and after.published)
    if not old or not new:
        return False
    return old.inputs == new.inputs and compared(old.facts) == compared(new.facts)


def _definition(derived: Derived | None) -> Definition | None:
    """A view's or a source's, which becomes part of its readers'. Facts compare without it."""
    return derived.published.facts.definition if derived and derived.published else None


def _nearest(
    parents: frozenset[str], wanted: set[str], known: dict[str, tuple[str, ...]]
) -> tuple[str, ...]:
    found = {n for p in parents for n in ((p,) if p in wanted else known.get(p, ()))}
    return tuple(sorted(found))
