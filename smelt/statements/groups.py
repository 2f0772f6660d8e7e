"""A keyed model's GROUP BY, taken apart: its keys alone, its fold state, and the rows from that."""

from sqlglot import exp

from smelt.analysis.grouping import Grouping
from smelt.analysis.query import DIALECT, Query, quoted
from smelt.planning.folds import State, states_of
from smelt.planning.profile import Profile
from smelt.statements import sql
from smelt.statements.compiler import Compiler, Filters, standing_alone

_WRAPPERS = (exp.Filter, exp.IgnoreNulls, exp.RespectNulls)


class Groups:
    def __init__(self, compiler: Compiler, profile: Profile, grouping: Grouping) -> None:
        self._compiler = compiler
        self._profile = profile
        self._grouping = grouping
        self.key = grouping.key or ()
        self.states = states_of(grouping)
        self._carried = [name for name in grouping.carried if name]

    @property
    def state_columns(self) -> list[str]:
        return [*self._carried, *(name for s in self.states for name in s.columns.values())]

    def keys(self, filters: Filters) -> str:
        """The keys of the groups that these input rows fall in, before any HAVING."""
        return f"SELECT {sql.names(self.key)} FROM ({self._grouped({}, filters)}) AS grouped"

    def state(self, filters: Filters) -> str:
        """The state of each group over these input rows."""
        parts = {
            state.columns[part.name]: part.of_rows.format(*arguments) + condition
            for state in self.states
            for arguments, condition in [self._operands(state)]
            for part in state.family.parts
        }
        grouped = self._grouped(parts, filters)
        return f"SELECT {sql.names(self.state_columns)} FROM ({grouped}) AS grouped"

    def combined(self, stored: str, incoming: str) -> dict[str, str]:
        """Each state column, once a row of incoming state is folded into the stored row."""
        values = {}
        for state in self.states:
            sides = {"old": stored, "new": incoming}
            known = {
                f"{side}_{part}": f"{table}.{quoted(column)}"
                for side, table in sides.items()
                for part, column in state.columns.items()
            }
            for part in state.family.parts:
                own = {side: known[f"{side}_{part.name}"] for side in sides}
                values[state.columns[part.name]] = part.combined.format(**known, **own)
        return values

    def presented(self, state_rows: str) -> str:
        """The model's own query, with its GROUP BY replaced by a read of the state."""
        written = self._grouping.written
        tree = written.node.root().copy()
        copies = {id(a): b for a, b in zip(written.node.root().walk(), tree.walk(), strict=True)}
        states = {state.call.column: state for state in self.states}
        select = copies[id(written.node)]
        for node, column in written.calls:
            if id(node) in copies:
                state = states.get(column)
                parts = {k: quoted(v) for k, v in state.columns.items()} if state else None
                value = state.family.presentation.format(**parts) if state and parts else "NULL"
                copies[id(node)].replace(exp.Var(this=f"({value})"))
        items = [
            f"{quoted(name)} AS {quoted(item.output_name or name)}" if name else _text(item)
            for item, name in zip(select.expressions, self._grouping.carried, strict=True)
        ]
        from_state = exp.Var(this=f"SELECT {', '.join(items)} FROM ({state_rows}) AS state")
        select.replace(from_state)
        text = _text(from_state if select is tree else tree)
        name, columns = self._profile.name, (c.name for c in self._profile.facts.columns)
        return self._compiler.rewritten(name, Query(text, self._query.start), columns)

    @property
    def _query(self) -> Query:
        return self._compiler.query(self._profile.name)

    def _grouped(self, extra: dict[str, str], filters: Filters) -> str:
        """The select list stays whole, since GROUP BY may name its items by position or alias."""
        written = self._grouping.written.node
        select = written.copy()
        for clause in ("having", "order"):
            select.set(clause, None)
        for value in extra.values():
            select.append("expressions", exp.Var(this=value))
        names = [name or f"item {index}" for index, name in enumerate(self._grouping.carried)]
        query = standing_alone(written, _text(select), self._query)
        return self._compiler.rewritten(self._profile.name, query, [*names, *extra], filters)

    def _operands(self, state: State) -> tuple[list[str], str]:
        """An aggregate's arguments, and its FILTER clause."""
        calls = self._grouping.written.calls
        node, condition = next(n for n, column in calls if column is state.call.column), ""
        while isinstance(node, _WRAPPERS):
            if isinstance(node, exp.Filter):
                condition = f" FILTER (WHERE {_text(node.expression.this)})"
            node = node.this
        operands = [
            _text(operand)
            for argument in node.iter_expressions()
            for operand in (
                argument.expressions if isinstance(argument, exp.Distinct) else [argument]
            )
        ]
        return [x if x == "*" else f"({x})" for x in operands] or ["*"], condition


def _text(node: exp.Expr) -> str:
    return node.sql(DIALECT, comments=False)
