"""The query that sums up each partition of an input, so that a run can tell what changed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from smelt.analysis.facts import ColumnFacts
from smelt.analysis.functions import family_of_type
from smelt.analysis.query import quoted
from smelt.analysis.timeline import DAY, Unit
from smelt.statements import sql
from smelt.statements.compiler import Compiler
from smelt.statements.ranges import Ranges


class Layout(NamedTuple):
    hashed: tuple[str, ...]
    partition: ColumnFacts | None = None
    """None for an input that is summed up as a whole."""
    unit: Unit | None = None
    tracked: tuple[ColumnFacts, ...] = ()
    """Other columns that a reader's reach is measured in."""
    rising: tuple[ColumnFacts, ...] = ()
    """Columns, such as an id, in which a row that is added probably exceeds those before it."""

    def __str__(self) -> str:
        columns = [column.name for column in (self.partition, *self.tracked) if column]
        return f"{columns} in {tuple(self.unit or ())}"


def survey_query(compiler: Compiler, name: str, layout: Layout, scope: Ranges) -> str:
    """For each partition: its start, rows, hash, rows with no time, extremes and peaks."""
    start, condition = "0", ""
    if (column := layout.partition) and layout.unit:
        unplaced = [f"{quoted(column.name)} IS NULL"] if column.nullable else []
        start = _start(column, layout.unit)
        condition = sql.any_of([sql.within(column, scope), *unplaced])
    times = [_instant(column) for column in layout.tracked]
    untimed = " OR ".join(f"{time} IS NULL" for time in times) or "FALSE"
    extremes = "".join(f", MIN({time}), MAX({time})" for time in times)
    peaks = "".join(f", MAX({_number(column)})" for column in layout.rising)
    digest = _digest(layout.hashed)
    return (
        f"SELECT {start}, COUNT(*), {digest}, COUNT(*) FILTER ({untimed}){extremes}{peaks} "
        f"FROM ({compiler.rows(name, condition)}) AS surveyed GROUP BY 1"
    )


def up_to_peaks_query(
    compiler: Compiler, name: str, layout: Layout, peaks: Mapping[int, Sequence[int | None]]
) -> str:
    """For each of these partitions: its start, and the rows and hash of what passes no peak."""
    partition, unit = layout.partition, layout.unit
    assert partition and unit

    def below(start: int) -> str:
        pairs = zip(map(_number, layout.rising), peaks[start], strict=True)
        tests = (f"({value} > {peak}) IS NOT TRUE" for value, peak in pairs if peak is not None)
        return sql.all_of(sql.within(partition, Ranges([(start, unit.following(start))])), *tests)

    rows = compiler.rows(name, sql.any_of([*map(below, peaks)]))
    start, digest = _start(partition, unit), _digest(layout.hashed)
    return f"SELECT {start}, COUNT(*), {digest} FROM ({rows}) AS surveyed GROUP BY 1"


def extremes_query(rows: str, column: ColumnFacts) -> str:
    return f"SELECT MIN({_instant(column)}), MAX({_instant(column)}) FROM ({rows}) AS surveyed"


def feed_query(compiler: Compiler, name: str, identity: str, last: str | None) -> str:
    """A feed's greatest identity, and the hash of those that are not after `last`."""
    column = quoted(identity)
    old = f"({entries_after(compiler, name, identity, last)}) IS NOT TRUE" if last else "FALSE"
    digest = f"{_digest((identity,))} FILTER ({old})"
    return f"SELECT CAST(MAX({column}) AS VARCHAR), {digest} FROM {compiler.table(name)}"


def entries_after(compiler: Compiler, name: str, identity: str, last: str) -> str:
    column = compiler.facts(name).column(identity)
    assert column
    return f"{quoted(identity)} > CAST({sql.text(last)} AS {column.type})"


def _digest(columns: tuple[str, ...]) -> str:
    return f"SUM(hash({sql.names(columns)}))" if columns else "NULL"


def _number(column: ColumnFacts) -> str:
    return quoted(column.name) if family_of_type(column.type) == "integer" else _instant(column)


def _start(column: ColumnFacts, unit: Unit) -> str:
    if family_of_type(column.type) == "integer":
        return _instant(column)
    time = f"CAST({quoted(column.name)} AS TIMESTAMP)"
    if unit.months:
        name = {1: "month", 3: "quarter", 12: "year"}[unit.months]
        return f"epoch_us(date_trunc('{name}', {time}))"
    bucket = f"time_bucket(to_microseconds({unit.length}), {time}, make_timestamp({unit.origin}))"
    return f"epoch_us({bucket})"


def _instant(column: ColumnFacts) -> str:
    if family_of_type(column.type) == "integer":
        return f"CAST({quoted(column.name)} AS HUGEINT) * {DAY}"
    return f"epoch_us({quoted(column.name)})"
