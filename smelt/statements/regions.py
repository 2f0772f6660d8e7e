"""The part of a table that a statement writes, and the input rows that it reads for that."""

from typing import NamedTuple

from smelt.analysis.facts import ColumnFacts, Facts
from smelt.analysis.functions import family_of_type
from smelt.analysis.query import quoted
from smelt.analysis.timeline import DAY, Drifts, margins_around
from smelt.diagnostics import Diagnostic
from smelt.planning.bounds import in_words, microseconds
from smelt.planning.inputs import Input
from smelt.planning.profile import Profile
from smelt.planning.window import Window
from smelt.statements import sql
from smelt.statements.compiler import Compiler, Filters
from smelt.statements.ranges import EVERYTHING, NOTHING, Ranges, before, footprint, needed


class Region(NamedTuple):
    """As conditions. An empty one holds of every row."""

    rows: str
    inputs: Filters

    def reading_only(self, name: str, condition: str) -> "Region":
        narrowed = sql.all_of(self.inputs.get(name, ""), condition)
        return Region(self.rows, {**self.inputs, name: narrowed})


WHOLE = Region("", {})


def region_of(compiler: Compiler, profile: Profile, ranges: Ranges, drifts: Drifts) -> Region:
    if ranges == EVERYTHING or not profile.clock:
        return WHOLE
    inputs = {}
    for name, reach in profile.reach.items():
        if by_column := needed(reach, ranges, drifts):
            facts = compiler.facts(name)
            inputs[name] = sql.any_of(
                [sql.within(_column(facts, c), r) for c, r in by_column.items()]
            )
    return Region(sql.within(_column(profile.facts, profile.clock.column), ranges), inputs)


def partitions_of(compiler: Compiler, read: Input, ranges: Ranges) -> str:
    """That a row of a clocked input lies in these partitions."""
    assert read.clock
    return sql.within(_column(compiler.facts(read.name), read.clock.column), ranges)


def check_axis(profile: Profile, window: Window) -> Diagnostic | None:
    axes = {read.integer_axis for read in profile.inputs.values() if read.clock}
    if not profile.cells or not axes or window.integers in axes:
        return None
    wanted = "dates" if window.integers else "integers"
    message = f"the input of {profile.name} is partitioned by {wanted}, but the window is {window}"
    remedy = f"give {wanted}, or leave the model out"
    return Diagnostic("InvalidWindow", message, profile.model.locate("timeseries"), remedy)


def arrived(read: Input, window: Window) -> Ranges:
    """The partitions of a clocked input in which a run's window says that rows arrived."""
    assert read.clock
    lateness = 0 if window.integers else microseconds(read.lateness)
    return Ranges([(window.start - lateness, window.end)]).whole(read.clock.unit)


def window_footprint(profile: Profile, window: Window, drifts: Drifts) -> Ranges:
    """The output that the input in a window affects, if its event times lie in their partitions."""
    if not profile.reach or not profile.clock:
        return EVERYTHING
    affected = NOTHING
    for name, read in profile.inputs.items():
        if read.clock and read.integer_axis == window.integers and name != profile.name:
            event_column = None if read.integer_axis else read.clock.event_column
            columns = filter(None, [read.clock.column, event_column])
            changed = dict.fromkeys(columns, arrived(read, window))
            affected |= footprint(profile.reach[name], changed, profile.clock.unit, drifts)
    return affected


def expired_footprint(profile: Profile, read: Input, now: int) -> Ranges:
    """The output that rests on rows which an input may have dropped by now."""
    reach = profile.reach.get(read.name)
    if not read.retention:
        return NOTHING
    if not profile.clock or not reach or not reach.spans:
        return EVERYTHING
    expired = {column: before(now - microseconds(read.retention)) for column, _ in reach.spans}
    return footprint(reach, expired, profile.clock.unit, {})


def symbolic_region(compiler: Compiler, profile: Profile) -> Region:
    """For reading, not for running: `{{window_start}}` and `{{window_end}}` stand for the ends."""
    if not profile.clock or not profile.reach:
        return WHOLE
    inputs = {}
    for name, reach in profile.reach.items():
        if reach.spans and not reach.obstacle:
            facts, unit = compiler.facts(name), profile.clock.unit
            tests = [symbolic(_column(facts, c), *margins_around(s, unit)) for c, s in reach.spans]
            inputs[name] = sql.any_of(tests)
    return Region(symbolic(_column(profile.facts, profile.clock.column)), inputs)


def symbolic(column: ColumnFacts, before: int = 0, after: int = 0) -> str:
    integers = family_of_type(column.type) == "integer"

    def end(name: str, sign: str, margin: int) -> str:
        value = f"{{{{{name}}}}}" if integers else f"{sql.time_type(column)} '{{{{{name}}}}}'"
        if margin and column.type == "DATE":
            margin = -(-margin // DAY) * DAY
        step = str(margin // DAY) if integers else f"INTERVAL '{in_words(margin)}'"
        return f"{value} {sign} {step}" if margin else value

    name = quoted(column.name)
    start, stop = end("window_start", "-", before), end("window_end", "+", after)
    return f"{name} >= {start} AND {name} < {stop}"


def _column(facts: Facts, name: str) -> ColumnFacts:
    column = facts.column(name)
    assert column, name
    return column
