"""Columns that cut a query into independent parts: a user's history, or a key's latest value.

If every window and grouping above an input keeps rows with different values of these columns
apart, then a new input row can change only the output rows that share its values.
"""

from typing import NamedTuple

from smelt.analysis.relations import Aggregate, Filter, Join, Lowered, Project, Scan, Window, walk


class Entities(NamedTuple):
    relation: str
    """The direct input that has these columns."""
    columns: tuple[str, ...]
    outputs: tuple[str, ...]
    """What the query calls them."""
    inputs: frozenset[str]
    """The stored inputs whose added rows show, through `relation`, which entities they touch."""


def find_entities(query: Lowered) -> Entities | None:
    names = {output.column: output.name for output in reversed(query.outputs)}
    node, apart, crosses_rows = query.relation, set(names), False
    elsewhere: set[str] = set()
    while not isinstance(node, Scan):
        match node:
            case Window():
                apart.intersection_update(*(window.partition for window in node.calls))
            case Aggregate() if node.plain:
                apart.intersection_update(node.groups)
            case Join() if node.kind != "full":
                scans = (scan for scan in walk(node.right) if isinstance(scan, Scan))
                elsewhere.update(*(scan.facts.inputs for scan in scans))
            case Filter() | Project():
                pass
            case _:
                return None
        crosses_rows |= isinstance(node, Window | Aggregate)
        node = node.inputs[0]
    columns = {name: names[column] for name, column in node.by_name.items() if column in apart}
    if not crosses_rows or not columns or elsewhere & node.facts.inputs:
        return None
    return Entities(node.name, tuple(columns), tuple(columns.values()), node.facts.additive)
