"""The sources of a history. What happens to their rows never breaks what is declared of them."""

from dataclasses import replace
from datetime import date, datetime, timedelta

import yaml

from tests.generated import sources
from tests.generated.sources import DAYS, Source

_COLUMNS = "id INTEGER, k INTEGER?, tag VARCHAR?, n INTEGER?"
_OWN = (
    Source("pulses", f"{_COLUMNS}, ts TIMESTAMPTZ", ("id",), "ts", "ts", "hour"),
    Source("notes", f"{_COLUMNS}, ts TIMESTAMP?", ("id",), "ts", "ts"),
    Source("resends", f"{_COLUMNS}, ts TIMESTAMP, d DATE", ("id",), "ts", "d"),
)
SOURCES = {source.name: source for source in (*sources.SOURCES, *_OWN)}
RECURRENCE = 2
"""In `resends`, the rows of one `k` lie within this many days."""

_PROFILES = ("append_only", "mutable_snapshot", None, "change_feed")


class World:
    """Each method gives SQL that any engine runs, or files."""

    def __init__(self, rng, names, retention=None):
        self._rng = rng
        self.sources = [SOURCES[name] for name in names]
        self.clocked = [source for source in self.sources if source.partition]
        self.dimensions = [source for source in self.sources if not source.partition]
        self.dated = [source for source in self.clocked if source.name != "batches"]
        self._profiles = {}
        self._retention = retention
        self._declared = set()
        self._keys = set()
        self._next_id = 1

    def declare(self, source):
        """A new declaration for the source."""
        rng, keys = self._rng, yaml.safe_load(source.yaml)
        (kind,) = rng.choices(_PROFILES, [8, 2, 1, 1.5] if source.partition else [1, 7, 1, 1])
        if (source, kind) in self._declared:  # What was done in between would make it false.
            kind = "mutable_snapshot"
        self._declared.add((source, kind))
        self._profiles[source] = kind
        keys["mutation_profile"] = profile = {"kind": kind}
        if kind == "change_feed" and source.key == ("id",) and rng.random() < 0.8:
            profile["delta_identity"] = ["id"]
            self._profiles[source] = "numbered_feed"
        if source.name == "resends":
            profile["kind"] = kind or "mutable_snapshot"
            profile["key_recurrence"] = {"key": ["k"], "window": f"{RECURRENCE} days"}
        if not profile["kind"]:
            del keys["mutation_profile"]
        if source in self.dated and rng.random() < 0.2:
            keys["source_lateness"] = rng.choice(["2 hours", "1 day"])
        if self._retention and source in self.dated:
            keys["retention"] = f"{self._retention} days"
        text = yaml.safe_dump(keys, default_flow_style=None)
        return {f"models/sources/{source.name}.yml": text}

    def create(self, source):
        columns = ", ".join(f"{column.name} {column.type}" for column in source.declared.columns)
        return f"CREATE TABLE {_table(source)} ({columns})"

    def load(self, source, days=DAYS, count=4, *, untimed=False):
        timed = source.columns if untimed else source.columns.replace("TIMESTAMP?", "TIMESTAMP")
        rows = replace(source, columns=timed).rows(self._rng, count, days, self._next_id)
        self._next_id += count
        tuples = []
        for row in rows:
            if source.name == "resends":
                row["k"] = (row["d"] - DAYS[0]).days // RECURRENCE * 2 + row["id"] % 2
            key = (source.name, *(row[name] for name in source.key))
            if not source.key or key not in self._keys:
                self._keys.add(key)
                values = (_literal(row[c.name], c.type) for c in source.declared.columns)
                tuples.append(f"({', '.join(values)})")
        return tuples and f"INSERT INTO {_table(source)} VALUES {', '.join(tuples)}"

    def change(self, source, days=DAYS):
        """Rows arrive late or, where the declaration allows it, change, move or vanish."""
        rng, profile = self._rng, self._profiles[source]
        allowed = {"append_only": 1, "numbered_feed": 3}.get(profile, 6)
        what = rng.choice(["add", "delete", "empty", "update", "update", "move"][:allowed])
        if what == "add":
            return self.load(source, [rng.choice(days)], rng.randint(1, 3), untimed=len(days) > 1)
        (row,) = source.rows(rng, 1, days)
        types = {column.name: column.type for column in source.declared.columns}
        some = f"{rng.choice([c for c in ('id', 'k', 'n') if c in types])} % 3 = {rng.randrange(3)}"
        if what == "delete":
            return f"DELETE FROM {_table(source)} WHERE {some}"
        if what == "empty":
            return f"DELETE FROM {_table(source)} WHERE {self._one_day(source, days) or some}"
        times = {source.event_time, source.partition} - {""}
        names = times if what == "move" and times else {rng.choice(["k", "n", "tag"])}
        fixed = {*source.key, *(("k", *times) if source.name == "resends" else ())}
        values = [
            f"{name} = {_literal(row[name], types[name])}"
            for name in sorted(names & types.keys() - fixed)
        ]
        return values and f"UPDATE {_table(source)} SET {', '.join(values)} WHERE {some}"

    def expire(self, source, today):
        horizon = today - timedelta(self._retention)
        return f"DELETE FROM {_table(source)} WHERE {source.partition} < DATE '{horizon}'"

    def _one_day(self, source, days):
        day, column = self._rng.choice(days), source.partition
        if source.name == "batches":
            return f"{column} = {(day - DAYS[0]).days}"
        return column and f"CAST({column} AS DATE) = DATE '{day}'"


def window(first, last, *, integers):
    """From the start of one day to the start of another, by their numbers."""
    start, end = (n if integers else DAYS[0] + timedelta(n) for n in (first, last))
    return f"--start {start} --end {end}"


def _table(source):
    return f"sources_{source.name}"


def _literal(value, type_):
    if isinstance(value, date | datetime):
        return f"{type_} '{value}'"
    return "NULL" if value is None else repr(value)
