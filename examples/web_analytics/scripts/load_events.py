"""Load the events received on the days START <= day < END: load_events.py DATABASE START END

The traffic is made up from a fixed seed. Some events arrive up to two days late, and some twice.
"""

import random
import sys
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import count

import duckdb

FIRST_DAY, DAYS, VISITS_A_DAY = datetime(2026, 4, 1), 7, 8
HOSTS = ["shop.example.com", "docs.example.com"]
PAGES = ["/", "/pricing?ref=ad", "/Pricing", "/guide/start", "/guide/sql"]
COLUMNS = """event_id BIGINT, visitor_id INTEGER, happened_at TIMESTAMP, event_date DATE,
    received_at TIMESTAMP, host VARCHAR, url VARCHAR, new_plan VARCHAR"""

Delivery = tuple[int, int, datetime, date, datetime, *tuple[str | None, ...]]


def load(database: str, start: str, end: str) -> None:
    first, last = datetime.fromisoformat(start), datetime.fromisoformat(end)
    arrived = [row for row in deliveries() if first <= row[4] < last]
    with duckdb.connect(database) as db:
        db.execute("BEGIN; CREATE SCHEMA IF NOT EXISTS raw")
        db.execute(f"CREATE TABLE IF NOT EXISTS raw.events ({COLUMNS})")
        db.execute(f"CREATE TEMP TABLE arrived ({COLUMNS})")
        if arrived:
            db.executemany("INSERT INTO arrived VALUES (?, ?, ?, ?, ?, ?, ?, ?)", arrived)
        # Loading a day twice must add nothing.
        db.execute("INSERT INTO raw.events FROM arrived EXCEPT FROM raw.events; COMMIT")


def deliveries() -> Iterator[Delivery]:
    rng, ids = random.Random(1), count(1)
    for visit in range(DAYS * VISITS_A_DAY):
        visitor, host = rng.randint(1, 12), rng.choice(HOSTS)
        # Each day's first visit runs past midnight.
        minute = rng.randrange(1200) if visit % VISITS_A_DAY else 1430
        at = FIRST_DAY + timedelta(days=visit // VISITS_A_DAY, minutes=minute, seconds=visit)
        for _ in range(rng.randint(2, 5)):
            plan = rng.choice(["free", "team", "business"]) if rng.random() < 0.1 else None
            event, seen = next(ids), (host, rng.choice(PAGES), plan)
            delays = [rng.choice([0, 0, 0, 0, 5, 30])]
            if rng.random() < 0.15:
                delays.append(delays[0] + rng.randint(1, 17))
            for hours in delays:
                yield event, visitor, at, at.date(), at + timedelta(hours=hours), *seen
            at += timedelta(minutes=rng.choice([1, 4, 12, 45]))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    load(*sys.argv[1:])
