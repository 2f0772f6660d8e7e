"""Dependencies through UNION ALL: each arm's key, with labels that tell the arms apart."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice, product

from smelt.analysis.dependencies import Dependencies
from smelt.analysis.keys.rows import settles
from smelt.analysis.relations import UnionAll
from smelt.analysis.scalars import Column, is_null


def united(union: UnionAll, below: list[Dependencies]) -> Dependencies:
    arms = [(rows, columns) for rows, (_, columns) in zip(below, union.each_arm(), strict=True)]
    presents = [rows.present() for rows in below]
    not_null = {
        output
        for output in union.outputs
        if all(columns[output] in p for (_, columns), p in zip(arms, presents, strict=True))
    }
    rules = [settles([union.row], union.defines)]
    exact = [c for c in union.outputs if _widens_exactly([columns[c] for _, columns in arms])]
    labels = [c for c in exact if all(columns[c] in rows.values for rows, columns in arms)]
    labels = [c for c in labels if c.family != "interval"]  # A month equals 30 days.
    written = {c: [rows.values[columns[c]].value for rows, columns in arms] for c in labels}
    rules += [settles(chosen, [union.arm]) for chosen in _telling_labels(written, len(arms))]
    rules += [settles([union.arm], labels)]
    arm_keys = []
    for rows, columns in arms:
        output_of = {columns[output]: output for output in reversed(exact)}
        arm_keys.append([[output_of[c] for c in key] for key in rows.keys([*reversed(output_of)])])
    for choice in islice(product(*arm_keys), 16):
        rules.append(settles([union.arm, *(c for key in choice for c in key)], [union.row]))
    return Dependencies((union.row,), tuple(rules), frozenset((union.row, *not_null)))


def _telling_labels(
    labels: Mapping[Column, Sequence[object]], arms: int
) -> Iterator[tuple[Column, ...]]:
    """The constants that tell the arms apart: one alone, two together, or all of them."""

    def tells(chosen: tuple[Column, ...]) -> bool:
        return len({tuple(labels[c][arm] for c in chosen) for arm in range(arms)}) == arms

    yield from filter(tells, combinations(labels, 1))
    others = [c for c in labels if not tells((c,))]
    yield from filter(tells, [*combinations(others, 2), tuple(others)])


def _widens_exactly(columns: list[Column]) -> bool:
    """Whether values that differ still do, once cast to their common type."""
    families = {column.family for column in columns if not is_null(column)}
    return len(families) <= 1 or families in ({"integer", "decimal"}, {"date", "timestamp"})
