"""What smelt records of a stored model: a mark on its table, and an entry in the ledger."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, NamedTuple

from smelt.engines import Stored
from smelt.planning.evolution import Changed, Signature
from smelt.statements.ranges import EVERYTHING, NOTHING, Ranges

_MOST_WRITES = 32


class Mark(NamedTuple):
    """The comment on a table or view that smelt made. No other is ever replaced unasked."""

    table: str
    """Names one incarnation, so that the record of a table that was dropped does not count."""
    text: str

    def on(self, kind: str, relation: str) -> str:
        return f"COMMENT ON {kind} {relation} IS 'smelt {self.table} {self.text}'"

    @staticmethod
    def of(stored: Stored | None) -> "Mark | None":
        match (stored.comment or "").split() if stored else None:
            case ["smelt", table, text]:
                return Mark(table, text)
        return None


def new_table_id() -> str:
    return os.urandom(8).hex()


class Stamp(NamedTuple):
    """One partition of an input, summed up."""

    rows: int
    digest: int | None
    untimed: int
    """Rows with NULL in a tracked column."""
    extremes: tuple[int | None, ...]
    """The least and the greatest instant of each tracked column."""
    peaks: tuple[int | None, ...] = ()
    """The greatest value of each rising column."""


Stamps = Mapping[int | None, Stamp]
"""By the partition's first instant. Rows with no partition are under None."""


class Seen(NamedTuple):
    """How far a model has followed one input."""

    layout: str = ""
    hasher: str = ""
    """Digests can be compared only while this stays the same."""
    stamps: Stamps = MappingProxyType({})
    table: str = ""
    """For a model: which incarnation of its table, and up to which of its writes."""
    serial: int = 0
    frontier: int | None = None
    """The end of the newest partition."""
    last_entry: str | None = None
    """For a change feed: the greatest `delta_identity`."""
    append_only: bool = False
    """It was declared so then, which is what makes a later change a broken promise."""
    fractions: Mapping[str, str] | None = None
    """The real types of its columns that can hold a fraction. None if they are not known."""
    rising: tuple[str, ...] = ()
    """The columns of the stamps' peaks."""


class Write(NamedTuple):
    """Kept for the model's readers, however many runs they sit out."""

    serial: int
    ranges: Ranges
    columns: tuple[str, ...] | None = None
    """None if rows may have come or gone."""
    by_edit: bool = False
    """Logic changed, not data, so a reader of these columns is rebuilt."""


@dataclass(frozen=True)
class Entry:
    table: str
    """As in the table's mark."""
    text: str
    """A digest of the SQL. While it holds, the signature is not even looked at."""
    signature: Signature
    inputs: Mapping[str, Seen] = field(default_factory=dict)
    extent: Ranges = NOTHING
    """The partitions that have been written and must be kept current."""
    pending: Ranges = NOTHING
    """Those that a run in batches has yet to rewrite."""
    unverified: Ranges = NOTHING
    """Those written from mutable rows that a windowed run read but did not survey."""
    coverage: Ranges = NOTHING
    """The time whose input has been processed."""
    writes: tuple[Write, ...] = ()
    runs: int = 0
    windowed: bool = False
    """The last run was given a window, so it left other input unprocessed on purpose."""

    @property
    def serial(self) -> int:
        return self.writes[-1].serial if self.writes else 0

    def redefined(self, columns: Changed) -> "Entry":
        return self if columns == () else self.wrote(EVERYTHING, columns, by_edit=True)

    def writes_since(self, seen: Seen, *, by_edit: bool) -> list[Write]:
        return [w for w in self.writes if w.serial > seen.serial and w.by_edit == by_edit]

    def wrote(self, ranges: Ranges, columns: Changed = None, *, by_edit: bool = False) -> "Entry":
        writes = (*self.writes, Write(self.serial + 1, ranges, columns, by_edit))
        if len(writes) > _MOST_WRITES:  # A reader this far behind redoes a little too much.
            oldest, second, *rest = writes
            writes = (Write(second.serial, oldest.ranges | second.ranges), *rest)
        return replace(self, writes=writes) if ranges else self


EntryOf = Callable[[str], Entry | None]


def encode(entry: Entry) -> dict[str, Any]:
    inputs = {
        name: {**seen._asdict(), "stamps": list(seen.stamps.items())}
        for name, seen in entry.inputs.items()
    }
    return {**vars(entry), "inputs": inputs}


def decode(data: dict[str, Any]) -> Entry:
    rows, upkeep, columns, key, excuses, state = data["signature"]
    columns = {name: tuple(pair) for name, pair in columns.items()}
    return Entry(
        table=data["table"],
        text=data["text"],
        signature=Signature(rows, upkeep, columns, tuple(key), tuple(excuses), state),
        inputs={name: _decode_seen(seen) for name, seen in data["inputs"].items()},
        extent=Ranges(data["extent"]),
        pending=Ranges(data["pending"]),
        unverified=Ranges(data["unverified"]),
        coverage=Ranges(data["coverage"]),
        writes=tuple(
            Write(serial, Ranges(ranges), None if names is None else tuple(names), by_edit)
            for serial, ranges, names, by_edit in data["writes"]
        ),
        runs=data["runs"],
        windowed=data["windowed"],
    )


def _decode_seen(data: dict[str, Any]) -> Seen:
    seen = Seen(**data)
    stamps = {
        start: Stamp(rows, digest, untimed, *map(tuple, lists))
        for start, (rows, digest, untimed, *lists) in data["stamps"]
    }
    return seen._replace(stamps=stamps, rising=tuple(seen.rising))
