"""Which columns, and whether the rows themselves, can differ between runs over the same input.

Cut down to its clean columns, a relation with clean rows is the same bag of rows in every run.
"""

from collections.abc import Iterable
from functools import cached_property, reduce
from itertools import pairwise
from operator import or_

from smelt.analysis import functions
from smelt.analysis.facts import CLEAN, Level, Volatility
from smelt.analysis.keys import Keys
from smelt.analysis.query import Query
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
    bottom_up,
    walk,
)
from smelt.analysis.scalars import Call, Column, Scalar, calls_in, reads_of
from smelt.diagnostics import Location

_VARYING = functions.VARIES_BY_ROW | functions.VARIES_BY_RUN
_ROWS = {"tuple", "row"}
_CLAUSES_THAT_PICK = {"limit", "offset", "fetch", "over", "asof", "positional"}


class Determinism:
    def __init__(self, query: Lowered, keys: Keys, unknown_functions: frozenset[str]) -> None:
        self._query = query
        self._keys = keys
        self._unknown = unknown_functions
        self._columns: dict[Column, Volatility] = {}
        nodes = bottom_up(query.relation)
        conditions = (c for n in nodes if isinstance(n, Filter | Join) for c in n.conditions)
        self._tested = reads_of(*conditions)
        rows: dict[Relation, Volatility] = {}
        for node in nodes:
            rows[node] = self._visit(node, [rows[child] for child in node.inputs])
        self.rows = rows[query.relation]

    def of(self, *values: Scalar) -> Volatility:
        volatility = CLEAN
        for value in values:
            for column in value.reads & self._columns.keys():
                volatility |= self._columns[column]
            for call in calls_in(value):
                if call.name in _VARYING or call.name in self._unknown:
                    volatility |= _of_call(call.name, call.location)
        return volatility

    def _visit(self, node: Relation, below: list[Volatility]) -> Volatility:
        """Mark an operator's columns, and return the volatility of its rows."""
        rows = reduce(or_, below, CLEAN)
        for column in node.defines:
            if column.formula is not None:
                self._mark([column], self.of(column.formula))
        match node:
            case Scan():
                for facts in node.facts.columns:
                    self._mark([node.by_name[facts.name]], facts.volatility)
                return node.facts.row_volatility
            case Join("value"):
                self._mark(node.computed, below[1])
                return below[0]
            case Join(nearest=True):
                compared = (x for c in node.conditions if isinstance(c, Call) for x in c.args)
                tie = _tie("ASOF picks among rows with the same time", node.location)
                rows |= self.of(*node.conditions)
                self._mark(self._unsettled(node.right, compared), tie)
            case Filter() | Join():
                rows |= self.of(*node.conditions)
            case Aggregate():
                always_grouped = frozenset(node.groups).intersection(*node.sets)
                for call in node.aggregations:
                    if self._depends_on_order(call, node.input, always_grouped):
                        why = f"{call.function.upper()} depends on the order in which rows arrive"
                        self._mark([call.column], _tie(why, call.column.location))
                rows |= self.of(*node.groups)
            case Window():
                for window in node.calls:
                    tie = _tie("a window function orders rows that can tie", window.location)
                    self._mark(self._tied(window, node), tie)
            case Limit():
                rows |= self.of(*node.scalars)
                tie = _tie("LIMIT picks among rows that its order ties", node.location)
                self._mark(self._unsettled(node.input, [*node.scalars, *node.outer]), tie)
            case Opaque():
                rows |= self.of(*node.scalars)
        return rows

    def _tied(self, window: WindowCall, node: Window) -> Iterable[Column]:
        """The columns that depend on how the window orders its tied rows."""
        call = window.call
        if call.function in functions.RANKS_PEERS_ALIKE:
            return ()
        if call.function == "rownumber" and call.column in self._tested:
            # Keeping the first of some tied rows leaves open only the columns where they differ.
            return self._unsettled(node, window.position) - {call.column}
        by_position = call.function in functions.POSITIONAL or window.counts_rows
        if by_position and not self._keys[node.input].is_key(window.position):
            # It does not matter which of two tied rows comes first if nothing tells them apart.
            telling = (self._read_above[node] | reads_of(*call.args)) - {call.column}
            if not telling.isdisjoint(self._unsettled(node, window.position)):
                return [call.column]
        # A pick by value can tie anywhere in the frame. Any other follows the window's order.
        by_value = call.function in functions.PICKS_BY | {"mode"} or call.order
        settled = window.partition if by_value else window.position
        return [call.column] if self._depends_on_order(call, node.input, settled) else ()

    @cached_property
    def _read_above(self) -> dict[Relation, frozenset[Column]]:
        root, outputs = self._query
        read = {root: reads_of(*(output.column for output in outputs))}
        for node in walk(root):
            here = read[node].union(reads_of(*node.scalars), *(c.outer for c in node.inputs))
            read |= dict.fromkeys(node.inputs, here)
        return read

    def _depends_on_order(self, call: Aggregation, over: Relation, given: Iterable[Column]) -> bool:
        """Whether rows that agree on `given` can arrive in orders that give different results."""
        if call.function not in functions.ORDER_SENSITIVE:
            return False
        if call.function in functions.PICKS_BY:
            order, picked = call.args[1:2], call.args[:1]
        else:
            order, picked = call.order, call.args
        unsettled = self._unsettled(over, [*given, *order])
        return any(value not in order and not value.reads.isdisjoint(unsettled) for value in picked)

    def _unsettled(self, node: Relation, given: Iterable[Scalar]) -> frozenset[Column]:
        """The columns in which rows that agree on these values can differ."""
        parts = (v.args if isinstance(v, Call) and v.name in _ROWS else (v,) for v in given)
        columns = (value for values in parts for value in values if isinstance(value, Column))
        return node.columns - self._keys[node].closure(columns)

    def _mark(self, columns: Iterable[Column], volatility: Volatility) -> None:
        if volatility is not CLEAN:
            for column in columns:
                self._columns[column] = self._columns.get(column, CLEAN) | volatility


def of_words(query: Query) -> Volatility:
    """The worst that a query's words allow, for when its tree cannot be followed."""
    at, volatility = query.first_line, CLEAN
    words = [token.text.lower() for token in query.tokens]
    for word, following in pairwise([*words, ""]):
        name = functions.SYNONYMS.get(word, word)
        called = following == "(" or name.startswith(("current_", "localtime"))
        if word == "tablesample" or (word, following) == ("using", "sample"):
            volatility |= _of_call("sample", at)
        elif called and name in _VARYING:
            volatility |= _of_call(name, at)
        elif (
            word in _CLAUSES_THAT_PICK
            or (called and (name in functions.ORDER_SENSITIVE or name == "array"))
            or (word, following) == ("distinct", "on")
        ):
            volatility |= _tie(f"smelt cannot tell whether {word.upper()} meets ties", at)
    return volatility


def _of_call(function: str, at: Location | None) -> Volatility:
    if function in _VARYING:
        level = Level.ROW if function in functions.VARIES_BY_ROW else Level.RUN
        return Volatility(level, level, why=f"it depends on {function}()", location=at)
    why = f"it depends on {function}(), which smelt does not know"
    return Volatility(unknown_function=True, why=why, location=at)


def _tie(why: str, at: Location | None) -> Volatility:
    return Volatility(Level.RUN, why=why, location=at)
