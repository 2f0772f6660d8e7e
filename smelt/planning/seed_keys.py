"""The keys of a seed. Its rows are at hand, so they need no declaring."""

from decimal import Decimal, InvalidOperation
from itertools import combinations

from smelt.project.seeds import Seed

_PAIRS_AMONG_FIRST = 6


def seed_keys(seed: Seed) -> tuple[tuple[str, ...], ...]:
    """Each column whose values never repeat, and each such pair of the leading columns."""
    cells = list(zip(*seed.rows(), strict=True)) or [() for _ in seed.columns]
    values = {
        column.name: [_value(cell, column.type) for cell in column_cells]
        for column, column_cells in zip(seed.columns, cells, strict=True)
        if not column.type.startswith(("TIME", "DOUBLE", "FLOAT"))  # One value, many spellings.
    }

    def is_key(*names: str) -> bool:
        rows = list(zip(*(values[name] for name in names), strict=True))
        return len(set(rows)) == len(rows)

    singles = [(name,) for name in values if is_key(name)]
    rest = [name for name in values if (name,) not in singles][:_PAIRS_AMONG_FIRST]
    return (*singles, *(pair for pair in combinations(rest, 2) if is_key(*pair)))


def _value(cell: str | None, type_: str) -> object:
    if cell is None or type_ == "VARCHAR":
        return cell
    try:
        return Decimal(cell)
    except InvalidOperation:
        return cell.lower()
