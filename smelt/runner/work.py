"""From the changes in a model's inputs to the work that applies them, by the plan's cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from smelt.analysis.facts import Reach
from smelt.analysis.timeline import DAY
from smelt.planning.profile import Cell, Profile, Technique
from smelt.runner.changes import Change
from smelt.runner.records import Entry
from smelt.runner.request import Request
from smelt.runner.stamps import partitions
from smelt.statements.compiler import Compiler
from smelt.statements.ranges import EVERYTHING, NOTHING, Ranges, footprint, is_open, needed, union
from smelt.statements.regions import (
    Region,
    expired_footprint,
    partitions_of,
    region_of,
    window_footprint,
)
from smelt.statements.techniques import Techniques


class Action(NamedTuple):
    technique: Technique
    statements: list[str]
    region: Region
    writes: Ranges
    columns: tuple[str, ...] | None = None
    """None if rows may come or go."""


@dataclass
class Work:
    """Decides as it is built. `actions` then gives the SQL."""

    compiler: Compiler
    profile: Profile
    changes: Sequence[Change]
    entry: Entry
    request: Request
    trusts_stamps: bool
    """False where no ledger kept them, so that a partition may only seem new."""
    dirty: Ranges = NOTHING
    """Output to rewrite because its input changed, or because the run says that it did."""
    unwritten: Ranges = NOTHING
    """Output that windowed runs have left out, and that a catch-up fills in."""
    merges: list[tuple[Cell, Ranges]] = field(default_factory=list)
    regroups: list[Change] = field(default_factory=list)
    folds: list[Change] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.techniques = Techniques(self.compiler, self.profile)
        self._drifts = {change.read.name: change.drift for change in self.changes}
        self.dirty = self.entry.pending | self._forced()
        if not self._window_applies:
            self.dirty |= self.entry.unverified - self._expired()
            self.unwritten = ~self.entry.extent
        # An unclocked input can change any row that is stored, so it goes last.
        for change in sorted(filter(None, self.changes), key=lambda c: not c.read.clock):
            self._route(change)
        if self.dirty or self.merges:
            self._stop_folding()
        self._spare_merges(self.dirty)
        if self and any(change.has_untimed_rows for change in self.changes):
            self.rewrite_instead(EVERYTHING)

    def __bool__(self) -> bool:
        return bool(self.dirty or self.unwritten or self.merges or self.regroups or self.folds)

    @property
    def affected(self) -> Ranges:
        """Every partition that the work may write."""
        merged = (ranges for _, ranges in self.merges)
        keyed = map(self._footprint, self.regroups + self.folds)
        return union([self.dirty, self.unwritten, *merged, *keyed])

    def rewrite_instead(self, ranges: Ranges) -> None:
        """What is always right, for when a cheaper technique's premise fails."""
        self.dirty = (ranges | self.affected) - self.unwritten if self.profile.reach else EVERYTHING
        self.merges, self.regroups, self.folds = [], [], []

    def leave_alone(self, ranges: Ranges) -> None:
        self.dirty -= ranges
        self._spare_merges(ranges)

    def first_extent(self) -> Ranges:
        """What a table that does not exist yet is created with."""
        by_ranges = self._window_applies and self.profile.reach and not self.profile.folds
        return self.affected if by_ranges else EVERYTHING

    def actions(self) -> Iterator[Action]:
        """All but the rewriting of ranges, which `batches` cuts up."""
        techniques = self.techniques
        for change in self.folds:
            rows = {change.read.name: partitions_of(self.compiler, change.read, change.new)}
            suppressed = self._cells(change)[0].suppressed
            statements = techniques.keyed_fold(rows, suppressed=suppressed)
            region = Region("", rows)
            yield Action(Technique.KEYED_FOLD, statements, region, self._footprint(change))
        for change in self.regroups if self.dirty != EVERYTHING else ():
            added = change.new_entries or partitions_of(
                self.compiler, change.read, change.partitions
            )
            region = self.region(EVERYTHING)
            statements = techniques.per_group_recompute(change.read.name, added, region)
            yield Action(Technique.PER_GROUP_RECOMPUTE, statements, region, self._footprint(change))
        for cell, ranges in self.merges:
            region = self.region(ranges)
            merge = techniques.column_scoped_merge(cell.columns, region, suppressed=cell.suppressed)
            yield Action(cell.technique, merge, region, ranges, cell.columns)

    def rewrite(self, ranges: Ranges) -> Action:
        region = self.region(ranges)
        by_region = self.profile.reach or self.profile.model.settings.grain == "partition"
        technique = Technique.DELETE_INSERT if by_region else Technique.PER_GROUP_RECOMPUTE
        return Action(technique, self.techniques.delete_insert(region), region, ranges)

    def batches(self, ranges: Ranges) -> list[Ranges]:
        clock, size = self.profile.clock, self.request.batch_size
        untimed = any(change.has_untimed_rows for change in self.changes)
        if size is None or not clock or untimed or not all(r.spans for r in self._clocked_reach()):
            return [ranges] if ranges else []
        # Open ends have no partitions to count, so cut only where input is known to lie.
        pieces = (one for r in (ranges, *map(self._footprint, self.changes)) for one in r)
        known = Ranges(one for one in pieces if not any(map(is_open, one)))
        return [*(ranges & known).batches(clock.unit, size * DAY), *filter(None, [ranges - known])]

    def region(self, ranges: Ranges) -> Region:
        """A model that is not kept by ranges holds just the input that its ledger covers."""
        region = region_of(self.compiler, self.profile, ranges, self._drifts)
        limited = self.profile.folds or not self.profile.reach
        for change in self.changes if limited and self.trusts_stamps else ():
            clock, kept = change.read.clock, change.seen.stamps
            if clock and change.leaves_rows_out and None not in kept:
                covered = partitions_of(self.compiler, change.read, partitions(kept, clock.unit))
                region = region.reading_only(change.read.name, covered)
        return region

    def unverified(self, ranges: Ranges) -> Ranges:
        """These ranges, if writing them reads mutable rows that the ledger knows nothing of."""
        for change in self.changes:
            read, reach = change.read, self.profile.reach.get(change.read.name)
            if read.kind == "source" and read.edited_in_place and read.clock:
                by_column = needed(reach, ranges, self._drifts) if reach else {}
                partition_only = by_column.keys() == {read.clock.column}
                reads = by_column[read.clock.column] if partition_only else EVERYTHING
                if reads - change.surveyed:
                    return ranges
        return NOTHING

    @property
    def _window_applies(self) -> bool:
        return bool(self.request.window) and any(change.read.clock for change in self.changes)

    def _clocked_reach(self) -> list[Reach]:
        reach = self.profile.reach
        return [reach.get(c.read.name, Reach("", ())) for c in self.changes if c.read.clock]

    def _spare_merges(self, ranges: Ranges) -> None:
        self.merges = [(cell, rest) for cell, merged in self.merges if (rest := merged - ranges)]

    def _expired(self) -> Ranges:
        """What can no longer be checked against its input."""
        inputs = self.profile.inputs.values() if self.profile.reach else ()
        return union(expired_footprint(self.profile, read, self.request.instant) for read in inputs)

    def _forced(self) -> Ranges:
        """A window says that its input arrived. A fold needs no telling, and must not be told."""
        window, profile = self.request.window, self.profile
        if not window or not self._window_applies:
            return NOTHING
        if self.request.rewrite or (profile.reach and not profile.folds and not self._by_groups):
            return window_footprint(profile, window, self._drifts)
        return NOTHING

    @property
    def _by_groups(self) -> bool:
        return any(cell.technique is Technique.PER_GROUP_RECOMPUTE for cell in self.profile.cells)

    def _cells(self, change: Change) -> list[Cell]:
        return [cell for cell in self.profile.cells if cell.trigger.input == change.read.name]

    def _route(self, change: Change) -> None:
        cells = self._cells(change)
        merges = [cell for cell in cells if cell.technique is Technique.COLUMN_SCOPED_MERGE]
        technique = cells[0].technique
        known = self.trusts_stamps or change.read.mutation == "append_only"
        only_added = change.new_entries or (known and not change.altered and not change.unplaced)
        if any(cell.write_pin == "full_rebuild" for cell in cells):
            self.dirty = EVERYTHING
        elif merges:
            self.merges += [(cell, self._footprint(change)) for cell in merges]
        elif technique is Technique.KEYED_FOLD and only_added and not change.grown:
            self.folds.append(change)
        elif only_added and self._regroups(change, technique):
            self.regroups.append(change)
        else:
            self.dirty |= self._footprint(change)

    def _regroups(self, change: Change, technique: Technique) -> bool:
        repairs_fold = technique is Technique.KEYED_FOLD and not self.profile.reach
        by_groups = repairs_fold or technique is Technique.PER_GROUP_RECOMPUTE
        return by_groups and self.techniques.finds_keys_of(change.read.name)

    def _stop_folding(self) -> None:
        """Recomputed state already counts the new rows; a fold would count them again."""
        if self.profile.folds and (self.folds or self.regroups):
            merges = self.merges
            self.merges = []
            self.rewrite_instead(self.dirty)
            self.merges = merges

    def _footprint(self, change: Change) -> Ranges:
        profile, read = self.profile, change.read
        if not change:
            return NOTHING
        if not profile.reach or not profile.clock or (read.clock and change.unplaced):
            return EVERYTHING
        if not read.clock:
            return self.entry.extent | self.dirty
        changed = {read.clock.column: change.partitions, **change.times}
        return footprint(profile.reach[read.name], changed, profile.clock.unit, self._drifts)
