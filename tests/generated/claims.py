"""Hold each fact that smelt derives of a model to the model's rows.

Inputs are changed by leaving rows out. That covers adding rows, which is the same pair of inputs
taken the other way round, and changing them, which is one and then the other.
"""

from collections import Counter
from decimal import Decimal
from operator import add

from smelt.analysis.facts import Level
from smelt.analysis.functions import family_of_type
from smelt.analysis.timeline import DAY, HOUR

_COMBINERS = {"sum": add, "count": add, "min": min, "max": max}


class Claims:
    """Each public method yields a kind of claim, what was claimed, and whether it holds."""

    def __init__(self, workspace, warehouse, name, rng, fields=()):
        self._workspace = workspace
        self._warehouse = warehouse
        self._name = name
        self._rng = rng
        self._fields = fields
        self._profile = workspace[name].profile
        self._facts = self._profile.facts
        self._rows = warehouse.rows(name)
        self._index = {column.name: i for i, column in enumerate(self._facts.columns)}
        clean = [c.name for c in self._facts.columns if c.volatility.level is Level.CLEAN]
        # Where smelt admits that two evaluations can differ, comparing two shows nothing.
        self._clean = clean if self._facts.row_volatility.level is Level.CLEAN else None

    def of_rows(self):
        """Those that the rows alone can refute."""
        facts = self._facts
        for key in facts.keys:
            yield "key", key, self._unique(self._pick(key))
        for key in facts.lax_keys:
            yield "lax key", key, self._unique([v for v in self._pick(key) if None not in v])
        for given, follows in facts.determinations:
            holds = len(set(self._pick(given))) == len(set(self._pick(given + follows)))
            yield "determination", (given, follows), holds
        for column in facts.columns:
            values = {value for (value,) in self._pick([column.name])}
            if not column.nullable:
                yield "not null", column.name, None not in values
            if column.constant:
                yield "constant", column.name, _is_only(column.constant.value, values)
            if column.rank:
                yield "rank", column.name, all(v is None or v >= 1 for v in values)
        yield from self._links()
        yield from self._unrepeated()

    def of_changes(self):
        """Those that take another evaluation to refute."""
        if self._clean is None:
            return
        shuffled = self._warehouse.rows_shuffled(self._name)
        yield "clean", self._clean, self._bag(shuffled) == self._bag(self._rows)
        for column, reaches in self._facts.reach:
            bounded = [reach for reach in reaches if reach.spans]
            if bounded and column in self._clean:
                yield from self._reach(column, bounded)
                yield from self._footprint(column, self._rng.choice(bounded))
        for name in sorted(self._facts.inputs):
            yield from self._halves(name)

    def _links(self):
        for source, target, span in self._facts.time_links:
            pairs = zip(self._instants(source), self._instants(target), strict=True)
            drifts = self._drifts(span)
            holds = all(a is None or _within(b, span.over(a, a, drifts)) for a, b in pairs)
            yield "time link", (source, target), holds

    def _unrepeated(self):
        for field in self._fields:
            routes = [one for one in self._facts.occurrences if one.origin == field.id_of]
            if routes and not any(one.multipliers for one in routes):
                copies = Counter(v for v in self._pick([field.name]) if None not in v)
                holds = max(copies.values(), default=0) <= sum(one.paths for one in routes)
                yield "unrepeated", field.id_of, holds

    def _reach(self, column, reaches):
        """A region is the same when all the input outside its reach is left out."""
        present = [instant for instant in self._instants(column) if instant is not None]
        if not present:
            return
        instant, unit = self._rng.choice(present), self._rng.choice([DAY, DAY, HOUR])
        first = instant - instant % unit
        region = first, first + unit * self._rng.choice([1, 1, 2]) - 1
        kept = {}
        for reach in reaches:
            kept[reach.input] = {
                position
                for name, span in reach.spans
                for bounds in [span.over(*region, self._drifts(span))]
                for position, instant in enumerate(self._input_instants(reach.input, name))
                if _within(instant, bounds)
            }
        whole, part = (
            self._bag(
                r
                for r, at in zip(rows, self._instants(column, rows), strict=True)
                if _within(at, region)
            )
            for rows in (self._rows, self._warehouse.rows_given(self._name, kept))
        )
        yield "reach", column, whole == part

    def _footprint(self, column, reach):
        """An input row changes only the output that its reach, reversed, covers."""
        positions = list(range(len(self._warehouse.rows(reach.input))))
        if not positions:
            return
        gone = positions.pop(self._rng.randrange(len(positions)))
        footprint = [
            span.reversed().over(instant, instant, self._drifts(span))
            for name, span in reach.spans
            if (instant := self._input_instants(reach.input, name)[gone]) is not None
        ]
        whole, part = (
            self._bag(
                row
                for row, at in zip(rows, self._instants(column, rows), strict=True)
                if at is not None and not any(_within(at, bounds) for bounds in footprint)
            )
            for rows in (
                self._rows,
                self._warehouse.rows_given(self._name, {reach.input: positions}),
            )
        )
        yield "footprint", (column, reach.input), whole == part

    def _halves(self, name):
        """What is claimed of one input, against the rows that each half of it gives."""
        facts, grouping = self._facts, self._profile.grouping
        folds = grouping and grouping.key and name in grouping.additive and not grouping.filter_at
        if name in facts.deciding and name not in facts.additive and not folds:
            return
        positions = list(range(len(self._warehouse.rows(name))))
        self._rng.shuffle(positions)
        first, second = (
            self._warehouse.rows_given(self._name, {name: positions[half::2]}) for half in (0, 1)
        )
        if name in facts.additive:
            yield "additive", name, self._bag(first + second) == self._bag(self._rows)
        if name not in facts.deciding:
            yield "not deciding", name, len(first) == len(second) == len(self._rows)
            aloof = [c for c in self._clean if name not in facts.column(c).depends_on]
            bags = [Counter(self._pick(aloof, rows)) for rows in (first, second, self._rows)]
            yield "independent", (name, aloof), bags[0] == bags[1] == bags[2]
        for measure in grouping.measures if folds else ():
            call = measure.aggregations[0]
            plain = measure.direct and not call.distinct and measure.name in self._clean
            if plain and (combine := _COMBINERS.get(call.function)):
                merged, whole = (
                    _folded(self._pick([*grouping.key, measure.name], rows), combine)
                    for rows in (first + second, self._rows)
                )
                yield "fold", (name, measure.name), merged == whole

    def _drifts(self, span):
        """How far each input's event times lie outside their partitions."""
        drifts = {}
        for name in {step.input for step in span.steps if hasattr(step, "input")}:
            column, unit, event = self._workspace[name].published.facts.clock
            pairs = zip(*(self._input_instants(name, c) for c in (column, event)), strict=True)
            strays = (
                max(unit.floor(partition) - at, at - unit.following(partition) + 1)
                for partition, at in pairs
                if None not in (partition, at)
            )
            drifts[name] = max([0, *strays])
        return drifts

    def _instants(self, column, rows=None):
        return _instants(self._facts, column, self._rows if rows is None else rows)

    def _input_instants(self, name, column):
        return _instants(self._workspace[name].published.facts, column, self._warehouse.rows(name))

    def _pick(self, columns, rows=None):
        positions = [self._index[name] for name in columns]
        return [
            tuple(_hashable(row[i]) for i in positions)
            for row in (self._rows if rows is None else rows)
        ]

    def _bag(self, rows):
        return Counter(self._pick(self._clean, rows))

    @staticmethod
    def _unique(values):
        return len(set(values)) == len(values)


def _instants(facts, name, rows):
    column = facts.column(name)
    position = facts.columns.index(column)
    scale = DAY if family_of_type(column.type) == "integer" else 1
    return [None if row[position] is None else row[position] * scale for row in rows]


def _within(instant, bounds):
    first, last = bounds
    return (
        instant is not None
        and (first is None or first <= instant)
        and (last is None or instant <= last)
    )


def _is_only(constant, values):
    if isinstance(constant, Decimal):
        return all(value is not None and float(value) == float(constant) for value in values)
    return len(values) <= 1 if isinstance(constant, tuple) else values <= {constant}


def _folded(rows, combine):
    groups = {}
    for *key, value in rows:
        values = [one for one in (groups.get(tuple(key)), value) if one is not None]
        groups[tuple(key)] = combine(*values) if len(values) == 2 else next(iter(values), None)
    return groups


def _hashable(value):
    if isinstance(value, float):
        return round(value, 9)  # Past the noise of summing in another order.
    return repr(value) if isinstance(value, list | dict) else value
