"""What has changed in a model's inputs since it last looked.

A model's writes are in its ledger entry. Anything else is surveyed, a partition at a time, and the
stamps compared with those that the reader kept.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from smelt.planning.bounds import microseconds
from smelt.planning.evolution import reached
from smelt.planning.inputs import Input
from smelt.planning.profile import Profile
from smelt.planning.window import Window
from smelt.runner import stamps
from smelt.runner.inventory import Inventory
from smelt.runner.layouts import feed_identity, follows_writes, layout_of
from smelt.runner.records import Entry, Seen
from smelt.runner.redefinitions import fractions_of, redefined_since
from smelt.statements.compiler import Compiler
from smelt.statements.ranges import EVERYTHING, NOTHING, Ranges
from smelt.statements.regions import arrived, partitions_of
from smelt.statements.surveys import (
    Layout,
    entries_after,
    feed_query,
    survey_query,
    up_to_peaks_query,
)


@dataclass(frozen=True)
class Change:
    read: Input
    seen: Seen
    """What to record once the change is applied."""
    new: Ranges = NOTHING
    """Partitions that the model has never processed."""
    grown: Ranges = NOTHING
    """Those that only gained rows."""
    altered: Ranges = NOTHING
    """Those in which rows may have changed or gone."""
    times: Mapping[str, Ranges] = field(default_factory=dict)
    """For each tracked column, where the rows of those partitions lie, and where they lay."""
    unplaced: bool = False
    """The change cannot be tied to partitions."""
    new_entries: str = ""
    """For a feed that has only grown: a condition on the entries that it gained."""
    drift: int = 0
    surveyed: Ranges = EVERYTHING
    leaves_rows_out: bool = False
    """The input may have rows in partitions that the ledger does not cover."""

    def __bool__(self) -> bool:
        return bool(self.unplaced or self.partitions)

    def already_applied(self) -> "Change":
        nothing_new = replace(self, new=NOTHING, grown=NOTHING, altered=NOTHING, times={})
        return replace(nothing_new, unplaced=False, new_entries="")

    @property
    def partitions(self) -> Ranges:
        return self.new | self.grown | self.altered

    @property
    def has_untimed_rows(self) -> bool:
        kept = self.seen.stamps
        return None in kept or any(stamp.untimed for stamp in kept.values())


@dataclass
class Surveyor:
    inventory: Inventory
    ask: Callable[[str], list[tuple[Any, ...]]]
    """Runs a query, once for all the readers that ask it."""
    now: int

    @property
    def compiler(self) -> Compiler:
        return self.inventory.compiler

    def change_in(
        self, profile: Profile, read: Input, seen: Seen, window: Window | None, *, probing: bool
    ) -> Change:
        append_only = read.mutation == "append_only"
        is_new_promise = append_only and bool(seen.stamps) and not seen.append_only
        fractions = fractions_of(self.inventory, read.name)
        probing = probing or is_new_promise
        layout = layout_of(self.compiler, profile, read, fractions or (), probing=probing)
        if is_new_promise:  # It says nothing of what has happened since the last look.
            read, window = replace(read, mutation=None), None
        by_writes = follows_writes(self.compiler, profile, read, layout)
        label = f"{layout} by {'writes' if by_writes else 'stamps'}"
        # What was kept in other terms says nothing of which rows have come or gone.
        reset = seen.layout not in ("", label)
        seen = Seen() if reset else seen
        seen = seen._replace(layout=label, append_only=append_only, fractions=fractions)
        if upstream := self.inventory.entry(read.name):
            change = self._in_model(profile, read, seen, upstream, None if by_writes else layout)
        else:
            limiting = None if reset or feed_identity(self.compiler, read) else window
            change = self._in_table(profile, read, seen, layout, limiting)
        return replace(change, unplaced=True, new_entries="") if reset else change

    def _in_model(
        self, profile: Profile, read: Input, seen: Seen, upstream: Entry, layout: Layout | None
    ) -> Change:
        """Its entry says where it has written. With a layout, a survey of that says how."""
        written = _written_since(upstream, seen, profile, read)
        is_forgotten = bool(seen.table) and not self.inventory.ledger.is_kept
        redefined = redefined_since(self.inventory, read.name, seen)
        frontier = upstream.coverage.end if upstream.coverage else None
        seen = seen._replace(table=upstream.table, serial=upstream.serial, frontier=frontier)
        if layout is None:
            by_partition = read.clock and profile.cells
            return Change(read, seen, altered=written, unplaced=bool(written) and not by_partition)
        change = self._surveyed(read, seen, layout, written) if written else Change(read, seen)
        if written and is_forgotten:  # A survey cannot show where the rows that have gone lay.
            change = replace(
                change, altered=written, unplaced=change.unplaced or bool(layout.tracked)
            )
        if not redefined:
            return change
        # An edit rewrites every partition. That is no change of data, but it dates the stamps.
        whole = self._surveyed(read, change.seen, layout, EVERYTHING)
        return replace(change, seen=whole.seen, drift=max(change.drift, whole.drift))

    def _in_table(
        self, profile: Profile, read: Input, seen: Seen, layout: Layout, window: Window | None
    ) -> Change:
        """Nothing says where it has changed, unless the run's window does."""
        scope = EVERYTHING
        if window and layout.unit and window.integers == read.integer_axis:
            scope = arrived(read, window)
        change = self._surveyed(read, seen, layout, scope)
        if profile.folds and profile.environment.capabilities.shared:
            # A partition may arrive at any moment. Recomputed now, it would be folded in again.
            change = replace(change, leaves_rows_out=True)
        elif scope != EVERYTHING and (profile.folds or not profile.reach):
            change = replace(change, leaves_rows_out=self._has_uncovered_rows(change))
        if len(identity := feed_identity(self.compiler, read)) == 1 and change:
            change = self._with_new_entries(change, seen, identity[0])
        return change

    def _surveyed(self, read: Input, seen: Seen, layout: Layout, scope: Ranges) -> Change:
        unit = layout.unit
        scope = scope.whole(unit) if unit else EVERYTHING
        rows = self.ask(survey_query(self.compiler, read.name, layout, scope))
        if layout.hashed:
            hasher = repr([self.inventory.hasher, layout.hashed, seen.fractions])
            seen = stamps.in_terms_of(seen, hasher, tuple(c.name for c in layout.rising))
        before = seen.stamps
        horizon = self.now - microseconds(read.retention) if read.retention and unit else None
        compared = stamps.compare(
            before,
            {start: stamps.stamp_of(row, len(layout.tracked)) for start, *row in rows},
            surveyed=scope.holds,
            expired=lambda start: horizon is not None and start < horizon,
            append_only=read.mutation == "append_only",
        )
        seen = seen._replace(stamps=compared.stamps)
        if not unit:
            altered = EVERYTHING if "altered" in compared.differences.values() else NOTHING
            may_differ = bool(compared.differences) or not self.inventory.ledger.is_kept
            return Change(read, seen, altered=altered, unplaced=may_differ)
        past = [s for s in seen.stamps if s is not None and (read.integer_axis or s <= self.now)]
        if past and read.kind != "model":
            seen = seen._replace(frontier=unit.following(max(past)))
        if layout.rising and compared.outgrown:
            peaks = {start: stamp.peaks for start, stamp in compared.outgrown.items()}
            query = up_to_peaks_query(self.compiler, read.name, layout, peaks)
            compared = compared.given_rows_up_to_peaks(self.ask(query))
        tracked = [column.name for column in layout.tracked]
        events = [
            i for i, name in enumerate(tracked) if read.clock and name == read.clock.event_column
        ]
        return Change(
            read,
            seen,
            compared.ranges("new", unit),
            compared.ranges("grown", unit),
            compared.ranges("altered", unit),
            times={name: compared.times(index) for index, name in enumerate(tracked)},
            unplaced=None in compared.differences or any(s.untimed for s in compared.involved),
            drift=max(
                (stamps.drift(s, i, unit) for i in events for s in (before, seen.stamps)), default=0
            ),
            surveyed=scope,
        )

    def _has_uncovered_rows(self, change: Change) -> bool:
        read = change.read
        assert read.clock
        uncovered = ~stamps.partitions(change.seen.stamps, read.clock.unit)
        rows = self.compiler.rows(read.name, partitions_of(self.compiler, read, uncovered))
        return bool(self.ask(f"{rows} LIMIT 1"))

    def _with_new_entries(self, change: Change, before: Seen, identity: str) -> Change:
        """A feed has only grown if the entries up to the last one seen are just those seen."""
        name, last = change.read.name, before.last_entry
        [(newest, digest)] = self.ask(feed_query(self.compiler, name, identity, last))
        intact = last is not None and digest == sum(s.digest or 0 for s in before.stamps.values())
        entries = entries_after(self.compiler, name, identity, last) if last and intact else ""
        return replace(change, seen=change.seen._replace(last_entry=newest), new_entries=entries)


def _written_since(upstream: Entry, seen: Seen, profile: Profile, read: Input) -> Ranges:
    """Leaving out the writes that touched only columns which this model does not read."""
    if upstream.table != seen.table:
        return EVERYTHING
    return Ranges(
        one
        for write in upstream.writes_since(seen, by_edit=False)
        if write.columns is None or reached(profile, {read.name: write.columns}) != ()
        for one in write.ranges
    )
