"""The facts of a stored relation: a source, a seed, or a model's table."""

from collections.abc import Iterable
from dataclasses import replace

from smelt.analysis.facts import (
    CLEAN,
    Clock,
    ColumnFacts,
    Facts,
    Grain,
    Level,
    Occurrence,
    TimeLink,
    Volatility,
)
from smelt.analysis.functions import family_of_type
from smelt.analysis.global_names import global_name
from smelt.analysis.timeline import DAYS, Align, Drift, Widen, along


def declared_facts(
    name: str,
    columns: Iterable[tuple[str, str, bool]],
    keys: tuple[tuple[str, ...], ...],
    clock: Clock | None,
) -> Facts:
    """Of a source or seed, from each column's name, type and whether it may be NULL."""
    origins = frozenset([name])
    declared = tuple(
        ColumnFacts(*column, origins=origins, global_name=global_name(name, column[0]))
        for column in columns
    )
    grain = Grain(frozenset(global_name(name, column) for column in keys[0])) if keys else None
    itself = Occurrence(name, frozenset(column.name for column in declared), grain)
    facts = Facts(declared, keys=keys, occurrences=(itself,))
    return as_stored(name, facts, clock)


def as_stored(name: str, facts: Facts, clock: Clock | None) -> Facts:
    """Readers of a table see its rows, and no longer the query or the inputs that made them."""
    itself = frozenset([name])
    columns = tuple(
        replace(column, depends_on=itself, padded=False, volatility=_settled(column.volatility))
        for column in facts.columns
    )
    exact = tuple(link for link in facts.time_links if not link.span.drifts)
    return replace(
        facts,
        columns=columns,
        row_volatility=_settled(facts.row_volatility),
        clock=clock,
        time_links=exact + _clock_links(name, facts, clock, exact),
        recurrences=(),
        stored=True,
        inputs=itself,
        deciding=itself,
        additive=itself,
        reach=(),
        read_at=(),
        definition=None,
    )


def _settled(volatility: Volatility) -> Volatility:
    return volatility if volatility is CLEAN else replace(volatility, called=Level.CLEAN)


def _clock_links(
    name: str, facts: Facts, clock: Clock | None, exact: tuple[TimeLink, ...]
) -> tuple[TimeLink, ...]:
    """An event time lies in its row's partition, give or take what a run finds in the data."""
    if not clock or not clock.event_column:
        return ()
    pair = clock.column, clock.event_column
    families = [family_of_type(c.type) for name in pair if (c := facts.column(name))]
    proven = any((link.source, link.target) == pair and link.span.closed for link in exact)
    if proven or not {"date", "timestamp"}.issuperset(families):
        return ()
    grid = [Align(DAYS)] if families[0] == "date" else []
    span = along(*grid, Widen(clock.unit), Drift(name))
    links = TimeLink(*pair, span), TimeLink(*pair[::-1], span.reversed())
    return tuple(link for link in links if not _can_lose_its_target(link, facts))


def _can_lose_its_target(link: TimeLink, facts: Facts) -> bool:
    """An outer join can leave one of the two times NULL beside the other."""
    is_derived = any(other[:2] == link[:2] for other in facts.time_links)
    return not is_derived and any(c.padded and c.name == link.target for c in facts.columns)
