"""Which columns, and whether the rows themselves, can differ between runs over the same input."""

from collections.abc import Iterable
from functools import reduce
from operator import or_

from smelt.analysis import functions
from smelt.analysis.dependencies import Dependencies
from smelt.analysis.facts import CLEAN, Level, Volatility
from smelt.analysis.keys import Keys
from smelt.analysis.relations import (
    Aggregate,
    Aggregation,
    Filter,
    Join,
    Limit,
    Lowered,
    Opaque,
    Relation,
    Scan,
    Window,
    WindowCall,
)
from smelt.analysis.scalars import Column, Scalar, calls_in, reads_of
from smelt.diagnostics import Location


class Determinism:
    def __init__(self, query: Lowered, keys: Keys, unknown_functions: frozenset[str]) -> None:
        self._keys = keys
        self._unknown = unknown_functions
        self._columns: dict[Column, Volatility] = {}
        self._unsettled: dict[Column, frozenset[Column]] = {}
        """For a row number with ties: the columns in which the tied rows can differ."""
        self.rows = self._visit(query.relation, reads_of(*(o.column for o in query.outputs)))

    def of(self, *values: Scalar) -> Volatility:
        volatility = CLEAN
        for value in values:
            for column in value.reads & self._columns.keys():
                volatility |= self._columns[column]
            for call in calls_in(value):
                if call.name in _VARYING or call.name in self._unknown:
                    volatility |= of_call(call.name, call.location, self._unknown)
        return volatility

    def _visit(self, node: Relation, used: frozenset[Column]) -> Volatility:
        """The volatility of an operator's rows. `used` is all that is read above it."""
        below = [self._visit(child, used | reads_of(*node.scalars)) for child in node.inputs]
        rows = reduce(or_, below, CLEAN)
        for column in node.defines:
            if column.formula is not None:
                self._mark([column], self.of(column.formula))
        match node:
            case Scan():
                for facts in node.facts.columns:
                    self._mark([node.by_name[facts.name]], facts.volatility)
                return node.facts.row_volatility
            case Filter():
                return rows | self._conditions(node.conditions)
            case Join("value"):
                self._mark(node.computed, below[1])
                return below[0]
            case Join():
                return rows | self._conditions(node.conditions)
            case Aggregate():
                for call in node.aggregations:
                    self._order_within(call, node.groups, self._keys[node.input])
                return rows | self.of(*node.groups)
            case Window():
                for window in node.calls:
                    self._ties(window, self._keys[node.input], used & node.input.columns)
            case Limit():
                ordered = [*node.scalars, *node.outer]
                tied = (used & node.columns) - self._keys[node.input].closure(reads_of(*ordered))
                self._mark(tied, _tie("LIMIT picks among rows that its order ties", node.location))
                return rows | self.of(*node.scalars)
            case Opaque():
                return rows | self.of(*node.scalars)
        return rows

    def _conditions(self, conditions: tuple[Scalar, ...]) -> Volatility:
        """Keeping the first of some tied rows leaves open only the columns where they differ."""
        volatility = CLEAN
        for condition in conditions:
            read = next(iter(condition.reads), None)
            if len(condition.reads) == 1 and read in self._unsettled:
                self._mark(self._unsettled[read] - {read}, self._columns.pop(read, CLEAN))
            volatility |= self.of(condition)
        return volatility

    def _order_within(
        self, call: Aggregation, groups: tuple[Column, ...], rows: Dependencies
    ) -> None:
        if call.function in functions.ORDER_SENSITIVE:
            ordered = [key for key in call.order if isinstance(key, Column)]
            sorted_by_value = bool(call.args) and call.args[0] in call.order
            if not sorted_by_value and not reads_of(*call.args) <= rows.closure(
                [*groups, *ordered]
            ):
                why = f"{call.function.upper()} depends on the order in which rows arrive"
                self._mark([call.column], _tie(why, call.column.location))

    def _ties(self, window: WindowCall, rows: Dependencies, used: frozenset[Column]) -> None:
        call = window.call
        settled = rows.closure(window.position)
        by_position = (
            window.frame is not None
            and window.frame.kind == "rows"
            and not all(
                edge.side != "current" and edge.offset is None
                for edge in (window.frame.start, window.frame.end)
            )
        )
        if call.function in functions.RANKS - {"rownumber"}:
            return
        if call.function in functions.POSITIONAL or by_position:
            unsettled = (used | reads_of(*call.args)) - settled
        elif call.function in functions.FRAME_PICKS | functions.ORDER_SENSITIVE:
            unsettled = reads_of(*call.args) - settled
        else:
            return
        if unsettled:
            if call.function == "rownumber" and call.column not in self._columns:
                self._unsettled[call.column] = unsettled
            why = "a window function orders rows that can tie"
            self._mark([call.column], _tie(why, window.location))

    def _mark(self, columns: Iterable[Column], volatility: Volatility) -> None:
        if volatility is not CLEAN:
            for column in columns:
                self._columns[column] = self._columns.get(column, CLEAN) | volatility


_VARYING = functions.VARIES_BY_ROW | functions.VARIES_BY_RUN


def of_call(function: str, at: Location | None, unknown: frozenset[str]) -> Volatility:
    if function in _VARYING:
        level = Level.ROW if function in functions.VARIES_BY_ROW else Level.RUN
        return Volatility(level, level, why=f"it depends on {function}()", location=at)
    if function in unknown:
        why = f"it depends on {function}(), which smelt does not know"
        return Volatility(unknown_function=True, why=why, location=at)
    return CLEAN


def _tie(why: str, at: Location | None) -> Volatility:
    return Volatility(Level.RUN, why=why, location=at)
