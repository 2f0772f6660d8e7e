"""What each stored model has processed: one row of a warehouse table, written with its data."""

import json
import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, NamedTuple

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.engines import Session, Stored
from smelt.planning.evolution import Changed, Signature
from smelt.statements import sql
from smelt.statements.ranges import EVERYTHING, NOTHING, Ranges
from smelt.statements.tables import LEDGER

FORMAT = 1

_MOST_WRITES = 32
_MOST_OUTDATED_ROWS = 500
_STEP = "step "
_COLUMNS = "model, format, entry"
_NEWEST = "QUALIFY ROW_NUMBER() OVER (PARTITION BY model ORDER BY version DESC) = 1"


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


class Ledger:
    """With no table, as under `warehouse_tables: none`, it remembers only this run.

    Without transactions, rows are only added, since two updates of one Iceberg file would conflict.
    """

    def __init__(
        self, session: Session, table: str | None, *, exists: bool, transactional: bool
    ) -> None:
        self._transactional = transactional
        self._table = table
        self._exists = exists
        self._writing = threading.Lock()
        self._entries: dict[str, Entry] = {}
        query = f"SELECT {_COLUMNS}, 0, 0 FROM {table}"
        if not transactional:
            query = (
                f"SELECT {_COLUMNS}, MAX(version) OVER (), COUNT(*) OVER () FROM {table} {_NEWEST}"
            )
        rows = session.rows(query) if table and exists else []
        self._version, total = rows[0][3:] if rows else (0, 0)
        self._is_bloated = total > len(rows) + _MOST_OUTDATED_ROWS
        if newer := [version for _, version, *_ in rows if version > FORMAT]:
            message = f"{LEDGER} has format {max(newer)}, and this smelt reads up to {FORMAT}"
            raise SmeltError(Diagnostic("NewerLedger", message, remedy="upgrade smelt"))
        self._texts: dict[str, str] = {model: text for model, _, text, *_ in rows}

    @property
    def is_kept(self) -> bool:
        return self._table is not None

    def current(self, model: str, stored: Stored | None) -> Entry | None:
        """The entry that this run wrote, or else the one that describes the stored table."""
        if model not in self._entries and model in self._texts:
            data, mark = json.loads(self._texts[model]), Mark.of(stored)
            entry = _decode(data)
            if mark and mark.table == entry.table and mark.text != data.get("until_marked"):
                self._entries.setdefault(model, entry)
        return self._entries.get(model)

    def prepare(self, session: Session) -> None:
        """Call before the transaction that writes an entry."""
        with self._writing:
            if self._table and not self._exists:
                columns = "model VARCHAR, format INTEGER, entry VARCHAR"
                columns += "" if self._transactional else ", version BIGINT"
                session.execute(f"CREATE TABLE {self._table} ({columns})")
            elif self._is_bloated:
                newest = f"SELECT * FROM {self._table} {_NEWEST}"
                session.execute(f"CREATE OR REPLACE TABLE {self._table} AS {newest}")
            self._exists, self._is_bloated = True, False

    def write(self, session: Session, model: str, entry: Entry, until_marked: str = "") -> None:
        """The entry lapses once the table's mark has the text `until_marked`."""
        lapsing = {"until_marked": until_marked} if until_marked else {}
        self._put(session, model, _encode(entry) | lapsing)

    def committed(self, model: str, entry: Entry) -> None:
        self._entries[model] = entry

    def loaded(self, step: str) -> Ranges:
        """The days that an external step has been asked for, and has succeeded with."""
        return Ranges(json.loads(self._texts.get(_STEP + step, "{}")).get("loaded", ()))

    def write_loaded(self, session: Session, step: str, days: Ranges) -> None:
        self._put(session, _STEP + step, {"loaded": self.loaded(step) | days})

    def _put(self, session: Session, key: str, data: dict[str, Any]) -> None:
        if not self._table:
            return
        name, text = sql.text(key), sql.text(json.dumps(data, separators=(",", ":")))
        insert, values = f"INSERT INTO {self._table} ({_COLUMNS}", f"{name}, {FORMAT}, {text}"
        if not self._transactional:
            with self._writing:  # Iceberg retries a contended commit only a few times.
                self._version += 1
                session.execute(f"{insert}, version) VALUES ({values}, {self._version})")
        elif key in self._texts or key in self._entries:
            changes = f"format = {FORMAT}, entry = {text}"
            session.execute(f"UPDATE {self._table} SET {changes} WHERE model = {name}")
        else:
            session.execute(f"{insert}) VALUES ({values})")


def _encode(entry: Entry) -> dict[str, Any]:
    inputs = {
        name: {**seen._asdict(), "stamps": list(seen.stamps.items())}
        for name, seen in entry.inputs.items()
    }
    return {**vars(entry), "inputs": inputs}


def _decode(data: dict[str, Any]) -> Entry:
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
    stamps = {start: Stamp._make([*v[:3], *map(tuple, v[3:])]) for start, v in data["stamps"]}
    return seen._replace(stamps=stamps, rising=tuple(seen.rising))
