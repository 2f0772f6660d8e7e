"""The warehouse table with a row for each stored model, which is written with the model's data."""

import json
import threading
from typing import Any

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.engines import Session, Stored
from smelt.runner.records import Entry, Mark, decode, encode
from smelt.statements import sql
from smelt.statements.ranges import Ranges
from smelt.statements.tables import LEDGER

FORMAT = 1

_MOST_OUTDATED_ROWS = 500
_STEP = "step "
_COLUMNS = "model, format, entry"
_NEWEST = "QUALIFY ROW_NUMBER() OVER (PARTITION BY model ORDER BY version DESC) = 1"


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
            entry = decode(data)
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
        self._put(session, model, encode(entry) | lapsing)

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
