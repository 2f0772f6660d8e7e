"""What each engine can do. Plans and runs ask this table, never for an engine's name."""

from typing import NamedTuple


class Capabilities(NamedTuple):
    transactions: bool
    """Several statements can commit as one, and read one snapshot."""
    shared: bool
    """Others can write to the sources during a run."""
    materialized_views: bool


ENGINES = {
    "duckdb": Capabilities(transactions=True, shared=False, materialized_views=False),
    "postgres": Capabilities(transactions=True, shared=True, materialized_views=True),
    "trino": Capabilities(transactions=False, shared=True, materialized_views=False),
}
