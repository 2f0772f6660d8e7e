"""Whether a query is valid, and its columns' names and types.

Each input is a stand-in with the right columns, in a database that can reach no file or network.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from smelt.analysis.binding import READS_A_FILE, Binding
from smelt.analysis.facts import UNKNOWN_TYPE, Facts
from smelt.analysis.query import Extern, Query, quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from smelt.analysis.describer import Describer


class Binder:
    def __init__(
        self,
        open_database: "Callable[[], DuckDBPyConnection] | None" = None,
        with_files: "Binder | None" = None,
    ) -> None:
        """The database is a sandbox by default. `with_files` takes the queries that read a file."""
        self._open_database = open_database
        self._with_files = with_files
        self._bound: dict[tuple[str, frozenset[Extern]], Binding] = {}

    def bind(self, query: Query, inputs: Mapping[str, Facts]) -> Binding:
        """`inputs` is by address, as the query writes it. Raises SmeltError for invalid SQL."""
        sql = query.with_inputs(lambda reference: _stand_in(inputs[reference.address]))
        asked = sql, query.externs
        if asked not in self._bound:  # The other version of a project often asks the same.
            binding = self._describer.describe(sql, query, inputs)
            if binding.gap == READS_A_FILE and self._with_files:
                binding = self._with_files.bind(query, inputs)._replace(gap=READS_A_FILE)
            self._bound[asked] = binding
        return self._bound[asked]

    @cached_property
    def _describer(self) -> "Describer":
        """A command that finds all in the cache never imports DuckDB."""
        from smelt.analysis.describer import Describer
        from smelt.analysis.sandbox import sandbox

        return Describer((self._open_database or sandbox)())


def _stand_in(facts: Facts) -> str:
    """A relation with these columns. A bare NULL passes for any type."""
    nulls = (
        f"NULL{'' if c.type == UNKNOWN_TYPE else f'::{c.type}'} AS {quoted(c.name)}"
        for c in facts.columns
    )
    return f"(SELECT {', '.join(nulls)})"
