"""Random rows for sources, which honour all that the sources declare."""

from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import datetime, timedelta
from random import Random

from smelt.analysis.functions import family_of_type
from smelt.project.sources import Source
from smelt.witness.values import Domain, Hints

Record = dict[str, str | None]
Rows = Sequence[tuple[str, Record]]
"""Each with the name of its source."""


class Inputs:
    def __init__(self, sources: Mapping[str, Source], hints: Hints) -> None:
        self._sources = sources
        self._hints = hints
        self._domains = {
            name: {column.name: hints.domain(column) for column in source.columns}
            for name, source in sources.items()
        }

    def draw(self, attempt: int) -> Rows:
        """Early attempts are small, alike and free of NULLs, which makes the plainest witness."""
        rng = Random(attempt)
        first, width = (0, 2) if attempt < 4 else (attempt % 3 * 2, rng.choice([2, 2, 3, 8]))
        choices = range(first, first + width)
        null_share = 0 if attempt < 2 else rng.choice([0, 0.15, 0.4])
        rows: list[tuple[str, Record]] = []
        for name, source in self._sources.items():
            count = 0 if attempt >= 4 and rng.random() < 0.1 else rng.randint(3, 4 + attempt // 6)
            for number in range(count):
                record = self._record(source, rng, choices, null_share)
                record |= _one_amount(source, self._domains[name]) if attempt == 0 else {}
                if self._repeats_key(source, [record, *_of(name, rows)]):
                    self._renumber(source, record, number)
                if not self._repeats_key(source, [record, *_of(name, rows)]):
                    rows.append((name, record))
        while orphans := list(self._orphans(rows)):
            rows = [row for row in rows if row not in orphans]
        return rows

    def completed(self, rows: Rows) -> Rows:
        """Another model's input, with rows for the sources that it has none of."""
        kept = [
            (name, record)
            for name, record in rows
            if name in self._sources and record.keys() == self._domains[name].keys()
        ]
        known = {name for name, _ in kept}
        return [*kept, *(row for row in self.draw(0) if row[0] not in known)]

    def filled(self, rows: Rows, sources: Set[str]) -> Rows:
        """The same rows, with a value in place of each NULL of these sources."""

        def fill(name: str, record: Record) -> Record:
            domains = self._domains[name]
            gaps = (c for c, value in record.items() if value is None and domains[c].plain)
            return record | {column: domains[column].plain[-1] for column in gaps}

        return [(name, fill(name, record) if name in sources else record) for name, record in rows]

    def honour(self, rows: Rows) -> bool:
        return not any(self._orphans(rows)) and not any(
            self._repeats_key(source, _of(name, rows)) for name, source in self._sources.items()
        )

    def _record(self, source: Source, rng: Random, choices: range, null_share: float) -> Record:
        record: Record = {}
        timed = _time_columns(source)
        for column in source.columns:
            domain = self._domains[source.name][column.name]
            may_be_null = column.nullable and column.name not in (*source.unique_key, *timed)
            is_null = may_be_null and rng.random() < null_share
            record[column.name] = None if is_null else _pick(domain, rng, choices)
        _align_times(source, record)
        return record

    def _renumber(self, source: Source, record: Record, number: int) -> None:
        """A few plain values do not go round as ids."""
        types = {column.name: family_of_type(column.type) for column in source.columns}
        if len(key := source.unique_key) == 1 and types[key[0]] in ("integer", "text"):
            record[key[0]] = str(number + 1)

    def _repeats_key(self, source: Source, records: Sequence[Record]) -> bool:
        feed = source.mutation_profile.delta_identity if source.mutation_profile else ()
        return any(
            len({tuple(record[name] for name in key) for record in records}) < len(records)
            for key in filter(None, [source.unique_key, feed])
        )

    def _orphans(self, rows: Rows) -> Iterator[tuple[str, Record]]:
        """The rows that name a key which a source with `referential_integrity` lacks."""
        for name, source in self._sources.items():
            promised = source.referential_integrity
            held = [[record[column] for column in promised] for record in _of(name, rows)]
            aliases = [{c.lower(), *self._hints.equated[c.lower()]} for c in promised]
            for other, record in rows if promised else ():
                named = [[v for c, v in record.items() if c.lower() in names] for names in aliases]
                if (
                    other != name
                    and all(named)
                    and not all(list(key) in held for key in zip(*named, strict=False))
                ):
                    yield other, record


def _of(name: str, rows: Rows) -> list[Record]:
    return [record for source, record in rows if source == name]


def _pick(domain: Domain, rng: Random, choices: range) -> str | None:
    if domain.literal and (not domain.plain or rng.random() < 0.7):
        return domain.literal[0] if rng.random() < 0.3 else rng.choice(domain.literal)
    return domain.plain[rng.choice(choices) % len(domain.plain)] if domain.plain else None


def _one_amount(source: Source, domains: Mapping[str, Domain]) -> Record:
    """With 10 in the first amount and 0 in the rest, a total can be checked at a glance."""
    amounts = [
        column.name
        for column in source.columns
        if family_of_type(column.type) in ("decimal", "float") and domains[column.name].plain
        if not domains[column.name].literal
    ]
    return {name: "0" if index else domains[name].plain[0] for index, name in enumerate(amounts)}


def _time_columns(source: Source) -> tuple[str, ...]:
    series = source.timeseries
    return (series.event_time_column, series.partition_column) if series else ()


def _align_times(source: Source, record: Record) -> None:
    """Each event happens within its partition, so no row is late."""
    if len(set(timed := _time_columns(source))) < 2:
        return
    event, partition = timed
    families = {column.name: family_of_type(column.type) for column in source.columns}
    if "integer" not in (families[event], families[partition]):
        start = datetime.fromisoformat(record[partition] or "")
        hour = datetime.fromisoformat(record[event] or "").hour
        moment = start + timedelta(hours=hour if families[partition] == "date" else 0)
        record[event] = str(moment.date() if families[event] == "date" else moment)
