"""Functions and variables expand to plain SQL, which is all that analysis or an engine sees.

A project that calls nothing never imports the rest of this package.
"""

from typing import TYPE_CHECKING, NamedTuple

from smelt.analysis.query import Query
from smelt.diagnostics import Location
from smelt.project.loader import Project

if TYPE_CHECKING:
    from smelt.workspace.expansion.expander import TypeCheck


class Expansion(NamedTuple):
    query: Query
    check_types: "TypeCheck | None" = None


def expand(project: Project, sql: str, start: Location) -> Expansion:
    """Raises SmeltError."""
    query = Query(sql, start)
    externs = project.graph.externs
    if not any(r.called for r in query.references) and not any(n in sql.lower() for n in externs):
        return Expansion(query)
    from smelt.workspace.expansion.expander import expand_calls

    return Expansion(*expand_calls(project, sql, start))
