"""DuckDB's verdict on a valid query."""

from typing import NamedTuple

READS_A_FILE = "it reads a file, which a review never opens"


class Binding(NamedTuple):
    columns: list[tuple[str, str]] | None
    """Names and types; None where only a warehouse could tell."""
    gap: str = ""
    """Why DuckDB could not check all of the query."""
    unknown_functions: frozenset[str] = frozenset()
