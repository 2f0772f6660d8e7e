"""Whose data a change alters, and what the next run does about it.

Both follow changed columns down the graph, and stop where nothing reads them. They differ where a
table keeps its history, or is rebuilt to hold the same rows.
"""

from collections import Counter
from collections.abc import Callable, Iterable

from smelt.analysis.binder import Binder
from smelt.analysis.definition import words_of
from smelt.diagnostics import SmeltError
from smelt.diff.after_merge import NextRun
from smelt.diff.outlines import Outlines
from smelt.diff.report import Impact
from smelt.planning.evolution import Changed, differences, reached, signature_of, together
from smelt.project.entries import Kind
from smelt.project.seeds import Seed
from smelt.workspace.derivation import Derived
from smelt.workspace.workspace import Workspace


class Impacts:
    """Visit each entity below the edits, upstream first."""

    def __init__(self, old: Workspace, new: Workspace, binder: Binder | None) -> None:
        """With a binder, it spares the analysis of what an outline can answer."""
        self.found: list[Impact] = []
        self.next_run = NextRun(new)
        self._old, self._new = old, new
        self._changed: dict[str, Changed] = {}
        self._outlines = binder and Outlines(new, binder, self._carries_change)
        self._reworded: set[str] = set()
        """Those that now put other logic, or other columns, into a query that reads them."""
        self._recompiled: set[str] = set()
        """Those that put any other text there."""

    def visit(self, name: str, *, is_twin: bool) -> None:
        """A twin is defined alike in both versions, so only its inputs' data can change it."""
        project = self._new.project
        if name not in project.entries or project.entries[name].kind not in _HOLDING_DATA:
            return
        parents = project.graph.references(name)
        self.next_run.follow(name, parents)
        if not is_twin:
            before = self._old[name] if name in self._old.project.entries else None
            if project.entries[name].kind is Kind.MODEL:
                self._compare_model(name, before, parents)
            else:
                self._compare_input(name, before)
            return
        for marked in (self._reworded, self._recompiled):
            if not marked.isdisjoint(parents) and not self.next_run.is_stored(name):
                marked.add(name)
        if any(map(self._carries_change, parents)):
            self._follow_twin(name)

    def _carries_change(self, name: str) -> bool:
        return name in self._changed or self.next_run.carries_change(name)

    def _follow_twin(self, name: str) -> None:
        outlines, redefined = self._outlines, self.next_run.redefined
        if outlines and (outline := outlines.of(name, self._changed, redefined)):
            columns, changed, rewritten = outline
            self._record(name, changed, columns)
            self.next_run.inherit(name, rewritten)
            return
        after = self._new[name]
        changed = reached(after.profile, self._changed) if after.profile else None
        self._record(name, changed, _columns(after))
        self.next_run.judge(name, after, after, same_text=True)

    def _compare_model(self, name: str, before: Derived | None, parents: Iterable[str]) -> None:
        after = self._new[name]
        old, new = before and before.profile, after.profile
        same_sql = before is not None and self._same(name, lambda w: w.query(name).text)
        same_words = same_sql or (
            before is not None and self._same(name, lambda w: words_of(w.query(name)))
        )
        same_logic = same_words and self._reworded.isdisjoint(parents)
        same_text = same_sql and self._recompiled.isdisjoint(parents)
        if old and new:
            changed = together(reached(new, self._changed), reached(old, self._changed))
            if not same_logic or _types(before) != _types(after):
                changed = together(differences(signature_of(old), signature_of(new)), changed)
        else:
            changed = () if same_logic and self._changed.keys().isdisjoint(parents) else None
        self._record(name, changed, _columns(after))
        self.next_run.judge(name, before, after, same_text=same_text)
        is_stored, was_stored = (_is_stored(one) for one in (after, before))
        reshaped = _columns(before) != _columns(after)
        if reshaped or not (is_stored or same_logic):
            self._reworded.add(name)
        if reshaped or is_stored != was_stored or not (is_stored or same_text):
            self._recompiled.add(name)

    def _compare_input(self, name: str, before: Derived | None) -> None:
        after, kind = self._new[name], self._new.project.entries[name].kind
        if not after.published:
            return  # It breaks its readers, which say so.
        changed: Changed = None
        if before and before.published and self._old.project.entries[name].kind is kind:
            old, new = (one.facts.definition for one in (before.published, after.published))
            if kind is Kind.SEED:
                changed = _seed_changes(self._old.project.seed(name), self._new.project.seed(name))
            elif old and new and old.rows == new.rows:
                changed = ()
        if before or kind is Kind.SEED:
            self._record(name, changed, _columns(after))
        reshaped = _columns(before) != _columns(after)
        if reshaped:
            self._reworded.add(name)
        if reshaped or changed is None:
            self._recompiled.add(name)
        # A run tells edited rows by a hash of all the declared columns.
        is_rehashed = reshaped and after.published.inputs[0].edited_in_place
        if before and (changed != () or is_rehashed):
            self.next_run.replace(name)
        same_file = before and self._same(name, lambda w: w.project.entries[name].text)
        if kind is Kind.SEED and not same_file:
            self.next_run.reload(name)

    def _same(self, name: str, aspect: Callable[[Workspace], object]) -> bool:
        try:
            kinds = {workspace.project.entries[name].kind for workspace in (self._old, self._new)}
            return len(kinds) == 1 and aspect(self._old) == aspect(self._new)
        except SmeltError:
            return False

    def _record(self, name: str, changed: Changed, columns: tuple[str, ...]) -> None:
        if changed != ():
            self._changed[name] = changed
            self.found.append(Impact(name, changed is None, changed or columns))


_HOLDING_DATA = (Kind.MODEL, Kind.SOURCE, Kind.SEED)


def _types(derived: Derived | None) -> list[tuple[str, str]]:
    facts = derived and derived.published and derived.published.facts
    return [(column.name, column.type) for column in facts.columns] if facts else []


def _columns(derived: Derived | None) -> tuple[str, ...]:
    return tuple(name for name, _ in _types(derived))


def _is_stored(derived: Derived | None) -> bool:
    return bool(derived and derived.published and derived.published.facts.stored)


def _seed_changes(old: Seed, new: Seed) -> Changed:
    """Rows are paired by position, unless the file was only sorted."""
    before, after = list(old.rows()), list(new.rows())
    was, now = (
        {c.name: (c.type, [row[i] for row in rows]) for i, c in enumerate(seed.columns)}
        for seed, rows in ((old, before), (new, after))
    )
    shapes = ([(c.name, c.type) for c in seed.columns] for seed in (old, new))
    if len(before) != len(after):
        return None
    if next(shapes) == next(shapes) and Counter(before) == Counter(after):
        return ()
    return tuple(name for name in was | now if was.get(name) != now.get(name))
