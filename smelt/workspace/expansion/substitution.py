"""Put arguments into a body, so that no name of one can be taken for a name of the other.

The danger                                        What is done
`a + b` lands in `x * 2`                          parentheses
`1` lands in GROUP BY, and becomes a position     a cast
an argument names what is also an alias, a CTE    the body's is renamed
  or a lambda's parameter in the body
a bare column lands in the body's own subquery    it is selected outside, and read from there
a column of a table argument has the name of      an error, since `*` would expose a renaming
  a column alias in the body
"""

from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError

from smelt.analysis.query import DIALECT, quoted
from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.functions import Function, Parameter
from smelt.workspace.expansion.bodies import Use, read_body
from smelt.workspace.expansion.calls import Call, Place
from smelt.workspace.expansion.spliced import Spliced, is_atom, parenthesised

_FRAGMENTS = ("aggexpr", "windowexpr", "selectitems", "orderspec")


class Argument(NamedTuple):
    parameter: Parameter
    sql: Spliced
    location: Location
    passed: bool

    @property
    def names(self) -> set[str]:
        """Those that a scope could provide: in `a.b`, only `a`."""
        tokens = self.sql.tokens
        free = (i for i in tokens.all if tokens[i].is_name and tokens[i - 1].word != ".")
        return {tokens[index].value.lower() for index in free}

    @property
    def is_address(self) -> bool:
        return is_atom(self.sql) and self.sql.text.lower().startswith("smelt.")


class Substitution:
    def __init__(
        self,
        function: Function,
        call: Call,
        arguments: Mapping[str, Argument],
        guard: Callable[[Argument, bool], Spliced],
    ) -> None:
        """`guard` gives the SQL of an argument, and is told whether it is a table."""
        self._function, self._arguments, self._guard = function, arguments, guard
        self._body = body = read_body(function)
        self._as_table = call.place == "table"
        self._names = {name: argument.names for name, argument in arguments.items()}
        self._taken = set(body.words).union(*self._names.values())
        self._renamed = {name: self._fresh(name) for name in sorted(self._colliding())}
        self._row = self._fresh("arguments")
        for name, argument in arguments.items():
            self._check_sort(argument, name in body.tables)
        # A bare column is the caller's, except in a call that turns one table into another.
        takes_a_table = body.tables or any(argument.is_address for argument in arguments.values())
        transforms = takes_a_table and self._as_table and not call.is_lateral
        self._outside = list(self._at_risk()) if call.sees_columns and not transforms else []

    @property
    def size(self) -> int:
        """Of the result, near enough, before it is built."""
        used = (self._arguments[use.name] for use in self._body.uses if use.role == "parameter")
        return len(self._function.body or "") + sum(len(argument.sql.text) for argument in used)

    def result(self, call: Location) -> Spliced:
        function = self._function
        start = function.body_start.called_from(call)
        body = Spliced.written(function.body or "", start).replacing(self._changes())
        if not self._outside:
            return body
        items = [
            part
            for name in self._outside
            for part in (", ", self._guard(self._arguments[name], False), f" AS {quoted(name)}")
        ]
        row = Spliced("(SELECT ", *items[1:], f") AS {self._row}")
        if not self._as_table:
            return Spliced("SELECT (", body, ") FROM ", row)
        rows = self._fresh("result")
        return Spliced(f"SELECT {rows}.* FROM ", row, ", LATERAL (", body, f") AS {rows}")

    def _changes(self) -> Iterator[tuple[slice, Spliced | str]]:
        for use in self._body.uses:
            if use.role == "parameter" and not self._arguments[use.name].sql.text:
                yield self._with_its_comma(use), ""
            elif use.role == "parameter":
                yield use.offsets, self._table(use) if use.place == "table" else self._value(use)
            elif use.name in self._renamed and use.role == "local":
                yield use.offsets, self._renamed[use.name]
            elif use.name in self._renamed:
                yield slice(use.offsets.stop, use.offsets.stop), f" AS {self._renamed[use.name]}"

    def _table(self, use: Use) -> Spliced:
        alias = self._renamed.get(use.name) or quoted(use.name)
        table = parenthesised(self._guard(self._arguments[use.name], True))
        return table if use.aliased else Spliced(table, f" AS {alias}")

    def _value(self, use: Use) -> Spliced:
        argument = self._arguments[use.name]
        if use.name in self._body.tables:
            return parenthesised(argument.sql)
        if use.name in self._outside:
            value = Spliced(f"{self._row}.{quoted(use.name)}")
        else:
            if use.hidden_by & self._names[use.name]:
                self._refuse_capture(argument, use)
            if items := _as_items(argument):
                return items
            value = self._guard(argument, False)
        tokens = value.tokens
        is_column = is_atom(value) and tokens[0].is_name
        if use.before == "interval" if is_column else use.after in (".", "["):
            return Spliced("(", value, ")")
        name = None if is_column else use.name
        return operand(Spliced(value.text) if is_atom(value) else value, use.place, name)

    def _with_its_comma(self, use: Use) -> slice:
        text, (start, stop) = self._function.body or "", (use.offsets.start, use.offsets.stop)
        if use.after == ",":
            return slice(start, text.index(",", stop) + 1)
        return slice(text.rindex(",", 0, start) if use.before == "," else start, stop)

    def _colliding(self) -> set[str]:
        """A PASSING fragment, though, may name a table parameter."""
        tables, colliding = self._body.tables, set()
        own = {use.name for use in self._body.uses if use.role != "parameter"} - tables
        for name, argument in self._arguments.items():
            may_name_tables = argument.passed or name in tables
            colliding |= self._names[name] & (own if may_name_tables else own | tables)
        return colliding

    def _fresh(self, name: str) -> str:
        fresh = next(f"{name}_{n}" for n in count(1) if f"{name}_{n}" not in self._taken)
        self._taken.add(fresh)
        return fresh if fresh.isidentifier() else quoted(fresh)

    def _at_risk(self) -> Iterator[str]:
        """The arguments that name a column which one of the body's tables might also have."""
        uses = (
            u for u in self._body.uses if u.role == "parameter" and u.name not in self._body.tables
        )
        for name in dict.fromkeys(use.name for use in uses if use.enclosed or self._as_table):
            argument = self._arguments[name]
            is_fragment = argument.passed or argument.parameter.sort in _FRAGMENTS
            if is_fragment or argument.is_address or not self._names[name]:
                continue
            nodes = _nodes(argument.sql.text)
            own = (node for node in nodes if not node.find_ancestor(exp.Select))
            if any(isinstance(node, exp.AggFunc | exp.Window) for node in own):
                message = f"{self._function.name} would evaluate this aggregate in its own subquery"
                raise _error("ArgTypeMismatch", message, argument, "compute it first, in a CTE")
            if not nodes or any(isinstance(node, exp.Column) and not node.table for node in nodes):
                yield name

    def _check_sort(self, argument: Argument, wants_table: bool) -> None:
        tokens, parameter = argument.sql.tokens, argument.parameter
        is_table = tokens.is_query(tokens.all) or (
            tokens[0].is_name and parenthesised(argument.sql) is argument.sql
        )
        if not is_table if wants_table else parameter.sort and argument.is_address:
            wanted = "a table" if wants_table else "a value, not a table"
            message = f"{parameter.name} of {self._function.name} must be {wanted}"
            remedy = f"see its declaration at {parameter.location}"
            raise _error("ArgTypeMismatch", message, argument, remedy)

    def _refuse_capture(self, argument: Argument, use: Use) -> None:
        columns = (n for n in _nodes(argument.sql.text) if isinstance(n, exp.Column))
        for name in sorted(use.hidden_by & {c.name.lower() for c in columns if not c.table}):
            message = f'"{name}" is also a column that {self._function.name} defines for itself'
            remedy = f"rename that alias in {self._function.location.file}"
            raise _error("NameCaptured", message, argument, remedy)


def operand(value: Spliced, place: Place, name: str | None) -> Spliced:
    """A value made safe for its place. As a select item, it is given the name."""
    tokens = value.tokens
    if place == "sort key" and tokens.spelling(tokens.unwrapped(tokens.all)).isdigit():
        return Spliced("CAST(", value, " AS BIGINT)")
    alias = f" AS {quoted(name)}" if place == "item" and name else ""
    return Spliced(parenthesised(value), alias)


def _as_items(argument: Argument) -> Spliced | None:
    """A list of select items or sort keys, which parentheses would spoil."""
    tokens, sort = argument.sql.tokens, argument.parameter.sort
    if tokens.is_query(tokens.all):
        return None
    if sort in ("selectitems", "orderspec"):
        return argument.sql.part(tokens.unwrapped(tokens.all))
    words = {tokens[index].word for index in tokens.outermost(tokens.all)}
    return argument.sql if words == {"*"} or words & {",", "as", "asc", "desc"} else None


def _nodes(sql: str) -> list[exp.Expr]:
    """None at all if it cannot be parsed."""
    try:
        return [node for tree in DIALECT.parse(f"({sql})") if tree for node in tree.walk()]
    except (SqlglotError, RecursionError):
        return []


def _error(code: str, message: str, argument: Argument, remedy: str) -> SmeltError:
    return SmeltError(Diagnostic(code, message, argument.location, remedy))
