"""A witness's rows as aligned lines of plain text, for a terminal or a code block."""

from collections.abc import Iterator
from itertools import islice

from smelt.diff.report import Table, Witness
from smelt.render.escaping import plain
from smelt.render.terminal import aligned

_MOST_ROWS = 8
_MOST_COLUMNS = 10
_WIDEST_CELL = 32


def witness_lines(witness: Witness) -> list[str]:
    """Inputs show only the columns that the SQL names. The JSON report has them all."""
    inputs = (_only(table, witness.mentioned) for table in witness.inputs)
    results = {"before": witness.before, "after": witness.after}
    tables = [*inputs, *(t._replace(name=f"{t.name}, {when}") for when, t in results.items())]
    empty = [table.name for table in witness.inputs if not table.rows]
    lines = [line for table in tables[:-2] if table.rows for line in _lines(table)]
    lines += [plain(f"{', '.join(empty[:_MOST_ROWS])}: no rows")] if empty else []
    return lines + [line for table in tables[-2:] for line in _lines(table)]


def _only(table: Table, names: frozenset[str]) -> Table:
    kept = [i for i, name in enumerate(table.columns) if name.lower() in names] or [0]
    rows = tuple(tuple(row[index] for index in kept) for row in table.rows)
    return Table(table.name, tuple(table.columns[index] for index in kept), rows)


def _lines(table: Table) -> Iterator[str]:
    yield plain(f"{table.name}:" if table.rows else f"{table.name}: no rows")
    grid = [[_cell(v) for v in row[:_MOST_COLUMNS]] for row in (table.columns, *table.rows)]
    for line in islice(aligned(grid), _MOST_ROWS + 1) if table.rows else ():
        yield "  " + plain(line)
    if len(table.rows) > _MOST_ROWS:
        yield f"  and {len(table.rows) - _MOST_ROWS} more"


def _cell(value: str | None) -> str:
    text = "NULL" if value is None else plain(value) or "''"
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…"
