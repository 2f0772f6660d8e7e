"""Load the rows exported on the days START <= day < END: load_exports.py START END

smelt names the DuckDB file of the run's target in SMELT_DATABASE.
"""

import os
import sys
from pathlib import Path

import duckdb

EXPORTS = Path(__file__).parent.parent / "exports"
MONEY = "DECIMAL(10,2)"
SNAPSHOTS = {
    "books": "book_id INTEGER, title VARCHAR, genre VARCHAR",
    "customers": "customer_id INTEGER, country VARCHAR, joined_on DATE",
}
FEEDS = {
    "orders": "order_id BIGINT, customer_id INTEGER, placed_at TIMESTAMP, order_date DATE, "
    f"channel VARCHAR, goods {MONEY}, discount {MONEY}",
    "order_items": "order_id BIGINT, book_id INTEGER, order_date DATE, copies INTEGER, "
    f"unit_price {MONEY}",
    "refunds": f"refund_id BIGINT, order_id BIGINT, refund_date DATE, amount {MONEY}",
    "shipments": "order_id BIGINT, parcel_no INTEGER, carrier VARCHAR",
}


def load(database: str, start: str, end: str) -> None:
    with duckdb.connect(database) as db:
        db.execute("BEGIN; CREATE SCHEMA IF NOT EXISTS raw")
        for table, columns in SNAPSHOTS.items():
            db.execute(f"CREATE OR REPLACE TABLE raw.{table} ({columns})")
            db.execute(f"INSERT INTO raw.{table} BY NAME FROM read_csv(?)", [export(table)])
        for table, columns in FEEDS.items():
            db.execute(f"CREATE TABLE IF NOT EXISTS raw.{table} ({columns})")
            db.execute(f"CREATE OR REPLACE TEMP TABLE arrived ({columns})")
            db.execute(
                "INSERT INTO arrived BY NAME SELECT * EXCLUDE (exported_on) FROM read_csv(?) "
                "WHERE exported_on >= ?::DATE AND exported_on < ?::DATE",
                [export(table), start, end],
            )
            # Loading a day twice must add nothing.
            db.execute(f"INSERT INTO raw.{table} FROM arrived EXCEPT FROM raw.{table}")
        db.execute("COMMIT")


def export(table: str) -> str:
    return str(EXPORTS / f"{table}.csv")


if __name__ == "__main__":
    if len(sys.argv) != 3 or "SMELT_DATABASE" not in os.environ:
        sys.exit(__doc__)
    load(os.environ["SMELT_DATABASE"], *sys.argv[1:])
