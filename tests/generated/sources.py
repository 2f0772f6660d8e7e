"""The sources that every generated project reads, and rows for them.

Values come from domains small enough that joins match, groups collide and orderings tie.
"""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

import yaml

from tests.generated.syntax import Field, Named
from tests.support import reference

# They cross a week, a month and a year.
DAYS = tuple(date(2025, 12, 27) + timedelta(n) for n in range(9))
TIMES = (time(0), time(0), time(1, 30), time(12), time(22), time(23, 59, 59, 999_999))
# Distinct as text, but equal after a cast, a change of case or a concatenation.
WORDS = ("a", "A", "1", "01", "11")
NULL_SHARE = 0.2

_TYPES = {"INTEGER": "int", "VARCHAR": "text", "BOOLEAN": "bool", "DATE": "date"}


@dataclass(frozen=True)
class Source:
    name: str
    columns: str
    """`name TYPE`, with a `?` if it may be NULL."""
    key: tuple[str, ...] = ()
    event_time: str = ""
    partition: str = ""
    granularity: str = "day"
    days_late: tuple[int, ...] = (0,)
    """How long after an event its partition can be."""
    recurring: bool = False
    """The rows of one `k` lie within two days."""

    @property
    def address(self):
        return f"sources.{self.name}"

    @property
    def declared(self):
        """As `tests.support.reference` takes it."""
        columns = tuple(
            reference.Column(name, type_.rstrip("?"), type_.endswith("?"))
            for name, type_ in map(str.split, self.columns.split(","))
        )
        table = f"main.sources_{self.name}"
        return reference.Source(self.address, table, columns, self.key, self.partition or None)

    @property
    def relation(self):
        fields = tuple(
            Field(
                column.name,
                _TYPES.get(column.type, "time"),
                self.address if self.key == (column.name,) else "",
                column.name in (self.event_time, self.partition),
            )
            for column in self.declared.columns
        )
        return Named(self.address, fields, self.key or None)

    @property
    def yaml(self):
        keys = {
            "columns": [vars(column) for column in self.declared.columns],
            "mutation_profile": "append_only" if self.partition else "mutable_snapshot",
        }
        if self.recurring:
            recurrence = {"key": ["k"], "window": "2 days"}
            keys["mutation_profile"] = {"kind": "append_only", "key_recurrence": recurrence}
        if self.key:
            keys["unique_key"] = list(self.key)
        if self.partition:
            keys["timeseries"] = {
                "event_time_column": self.event_time,
                "partition_column": self.partition,
                "granularity": self.granularity,
            }
        return yaml.safe_dump(keys)

    def rows(self, rng, count=14, days=DAYS, first_id=1):
        """Up to `count` rows, as dicts. For a later batch, pass later `days` and `first_id`."""
        rows = {}
        for number in range(count):
            day = rng.choice(days)
            row = {
                column.name: first_id + number
                if column.name == "id"
                else self._value(column, rng, day)
                for column in self.declared.columns
            }
            if self.recurring:
                row["k"] = max(0, (day - DAYS[0]).days) // 2
            rows[tuple(row[name] for name in self.key) or number] = row
        return list(rows.values())

    def _value(self, column, rng, day):
        if column.nullable and rng.random() < NULL_SHARE:
            return None
        if column.name == self.event_time:
            day -= timedelta(rng.choice(self.days_late))
        elif column.name != self.partition:
            day = rng.choice(DAYS)
        match column.type:
            case "INTEGER":
                return (day - DAYS[0]).days if column.name == self.partition else rng.randint(1, 4)
            case "VARCHAR":
                return rng.choice(WORDS)
            case "BOOLEAN":
                return rng.random() < 0.5
            case "DATE":
                return day
        return datetime.combine(day, rng.choice(TIMES))


SOURCES = (
    Source(
        "events",
        "id INTEGER, k INTEGER?, tag VARCHAR?, n INTEGER, ts TIMESTAMP, d DATE",
        ("id",),
        event_time="ts",
        partition="d",
    ),
    Source(
        "arrivals",
        "id INTEGER, k INTEGER, n INTEGER?, ts TIMESTAMP, loaded DATE",
        ("id",),
        event_time="ts",
        partition="loaded",
        days_late=(0, 0, 1, 2, -1),
    ),
    Source(
        "pings",
        "k INTEGER?, tag VARCHAR, ts TIMESTAMPTZ, due DATE?",
        event_time="ts",
        partition="ts",
        granularity="hour",
    ),
    Source(
        "batches",
        "batch INTEGER, k INTEGER, n INTEGER?, ts TIMESTAMP",
        ("batch", "k"),
        event_time="ts",
        partition="batch",
    ),
    Source(
        "retries",
        "id INTEGER, k INTEGER, n INTEGER?, ts TIMESTAMP, d DATE",
        ("id",),
        event_time="ts",
        partition="d",
        recurring=True,
    ),
    Source("things", "k INTEGER, tag VARCHAR?, n INTEGER?, flag BOOLEAN?, d DATE?", ("k",)),
    Source("labels", "tag VARCHAR, n INTEGER", ("tag",)),
    Source("pairs", "k INTEGER?, tag VARCHAR, n INTEGER, ts TIMESTAMP?", ("k", "tag")),
)
