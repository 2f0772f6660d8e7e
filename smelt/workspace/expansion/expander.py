"""Replace each call of a function by its body, so that all that follows sees only plain SQL.

Arguments are expanded where they are written and put into the body, whose own calls come next.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from smelt.analysis.query import Extern, Query, quoted
from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.config import variable
from smelt.project.entries import Kind
from smelt.project.functions import VARIABLE, Function, sql_type
from smelt.project.loader import Project
from smelt.project.tokens import Tokens, string_literal
from smelt.project.wiring import recursion, undefined
from smelt.workspace.expansion.bodies import read_body
from smelt.workspace.expansion.calls import Call, find_calls, match_arguments
from smelt.workspace.expansion.guards import Claim, Guards, is_checked
from smelt.workspace.expansion.spliced import Spliced, parenthesised
from smelt.workspace.expansion.substitution import Argument, Substitution, operand

MAX_CHARACTERS = 300_000
MAX_CALLS = 2_000
MAX_DEPTH = 50

TypeCheck = Callable[[Callable[[Query], object]], None]
"""Given a way to bind, raises if an argument or a result is not of its declared type."""
_Callers = tuple[str, ...]


class _Setting(NamedTuple):
    """What a model's text, an argument or a body cannot tell of the place where it stands."""

    callers: _Callers
    sees_columns: bool
    is_table: bool


def expand_calls(project: Project, sql: str, start: Location) -> tuple[Query, TypeCheck | None]:
    """The plain query, and a check of its annotations if it has any. Raises SmeltError."""
    expander = partial(_Expander, project, Spliced.written(sql, start), start)

    def check_types(bind: Callable[[Query], object]) -> None:
        guards = Guards()
        try:
            bind(expander(guards).query())
        except SmeltError as error:  # Any other error is for the plain query to show.
            if failure := guards.failure(error.diagnostics[0]):
                raise SmeltError(failure) from None

    plain = expander(None)
    return plain.query(), check_types if plain.is_annotated else None


def function_errors(project: Project, name: str) -> tuple[Diagnostic, ...]:
    """What is wrong with a function, however it is called."""
    try:
        function = _load(project, name)
    except SmeltError as error:
        return error.diagnostics
    graph = project.graph
    onward = (one for one in sorted(graph.named_in(name)) if name in graph.functions_of(one))
    for through in (one for one in onward if one in graph.functions_of(name)):
        return (recursion([*dict.fromkeys([name, through]), name], function.location),)
    return ()


class _Expander:
    def __init__(self, project: Project, sql: Spliced, start: Location, guards: Guards | None):
        self._project, self._sql, self._start, self._guards = project, sql, start, guards
        self._characters = self._calls = self._depth = 0
        self._externs: set[Extern] = set()
        self.is_annotated = False

    def query(self) -> Query:
        whole = _Setting(callers=(), sees_columns=False, is_table=True)
        text, places = self._expand(self._sql, whole).laid_out(self._start)
        return Query(text, self._start, places, frozenset(self._externs))

    def _expand(self, sql: Spliced, setting: _Setting) -> Spliced:
        tokens, changes = sql.tokens, []
        self._depth += 1
        for call in find_calls(tokens, self._project.graph.externs):
            self._calls += 1
            if self._calls > MAX_CALLS:
                raise _too_large(tokens, call, f"the query makes over {MAX_CALLS:,} calls in all")
            if self._depth > MAX_DEPTH:
                raise _too_large(tokens, call, f"calls nest more than {MAX_DEPTH} deep")
            call = call._replace(sees_columns=call.sees_columns or setting.sees_columns)
            if (
                setting.is_table
                and call.span.start == 0
                and tokens[call.span.stop].word in ("", ";")
            ):
                call = call._replace(place="table", aliased=True)
            changes.append((tokens.offsets(call.span), self._call(sql, call, setting.callers)))
        self._depth -= 1
        return sql.replacing(changes)

    def _call(self, sql: Spliced, call: Call, callers: _Callers) -> Spliced:
        tokens, at = sql.tokens, sql.tokens.at(call.span.start)
        if call.address.lower() == VARIABLE:
            return self._variable(tokens, call)
        function = self._function(tokens, call, callers)
        arguments = self._arguments(sql, call, function, callers)
        guard = partial(self._guarded_argument, function)
        if function.body is None:
            return self._extern(function, [guard(one, False) for one in arguments.values()])
        is_table = _gives_a_table(function, call)
        if (call.place == "table") != is_table and call.place != "operand":
            given, remedy = ("a table", "in FROM") if is_table else ("a value", "outside FROM")
            message = f"{function.name} gives {given}"
            raise SmeltError(Diagnostic("ReturnTypeMismatch", message, at, f"call it {remedy}"))
        if is_table and call.place == "operand":  # as in `WITH a AS (f())` or `x IN (f())`
            call = call._replace(place="table", aliased=True)
        substitution = Substitution(function, call, arguments, guard)
        self._spend(substitution.size, tokens, call)
        within = _Setting((*callers, function.name), call.sees_columns, is_table)
        body = self._expand(substitution.result(at), within)
        return _spread(body) if call.spread else self._placed(function, body, call, at)

    def _placed(self, function: Function, body: Spliced, call: Call, at: Location) -> Spliced:
        if function.returns and is_checked(function.returns):
            subject = f"the result of {function.name}"
            claim = Claim("ReturnTypeMismatch", subject, function.returns, function.location)
            at = function.body_start.called_from(at)
            body = self._guarded(parenthesised(body), claim, at, call.place == "table")
        if call.place != "table":
            return operand(body, call.place, function.bare_name)
        alias = "" if call.aliased else f" AS {quoted(function.bare_name)}"
        return Spliced(parenthesised(body), alias)

    def _function(self, tokens: Tokens, call: Call, callers: _Callers) -> Function:
        project, at = self._project, tokens.at(call.span.start)
        externs = project.graph.externs
        name = externs[call.address] if call.is_extern else project.resolve(call.address)
        if name is None or project.entries[name].kind is not Kind.FUNCTION:
            raise SmeltError(*undefined(project, call.address, at, is_called=True))
        if name in callers:
            raise SmeltError(recursion([*callers[callers.index(name) :], name], at))
        try:
            return _load(project, name)
        except SmeltError as error:
            raise SmeltError(*(found.called_from(at) for found in error.diagnostics)) from None

    def _spend(self, characters: int, tokens: Tokens, call: Call) -> None:
        self._characters += characters
        if self._characters > MAX_CHARACTERS:
            raise _too_large(tokens, call, f"calls expand to over {MAX_CHARACTERS:,} characters")

    def _arguments(
        self, sql: Spliced, call: Call, function: Function, callers: _Callers
    ) -> dict[str, Argument]:
        at, matched = sql.tokens.at, match_arguments(call, function, sql.tokens)
        tables = () if function.body is None else read_body(function).tables
        arguments = {}
        for parameter in function.parameters:
            if written := matched.get(name := parameter.name.lower()):
                value, location, within = sql.part(written.span), at(written.span.start), callers
            else:
                location = parameter.location.called_from(at(call.span.start))
                value = Spliced.written(parameter.default or "", location)
                within = (*callers, function.name)
            value = self._expand(value, _Setting(within, call.sees_columns, name in tables))
            value = value if value.tokens.unwrapped(value.tokens.all) else Spliced()
            arguments[name] = Argument(parameter, value, location, bool(written and written.passed))
        return arguments

    def _variable(self, tokens: Tokens, call: Call) -> Spliced:
        spans = [argument.span for argument in call.arguments]
        if len(spans) != 1 or len(spans[0]) != 1 or not tokens[spans[0].start].text.startswith("'"):
            message, remedy = "a variable is named in quotes", "write smelt.config.var('its_name')"
            raise tokens.error(call.span.start, "InvalidArgument", message, remedy)
        name = tokens[spans[0].start].value
        value = variable(self._project.config.vars, name, tokens.at(call.span.start))
        self._spend(len(value), tokens, call)
        return operand(Spliced(string_literal(value)), call.place, name)

    def _extern(self, function: Function, arguments: list[Spliced]) -> Spliced:
        returned = function.returns and function.returns.of and sql_type(function.returns.of[0])
        name = function.bare_name.lower()
        self._externs.add(Extern(name, returned or None, function.deterministic))
        return Spliced(f"{name}(", *[part for one in arguments for part in (", ", one)][1:], ")")

    def _guarded_argument(self, function: Function, argument: Argument, is_table: bool) -> Spliced:
        name, annotation, _, declared = argument.parameter
        if not annotation or not is_checked(annotation):
            return argument.sql
        claim = Claim("ArgTypeMismatch", f"{name} of {function.name}", annotation, declared)
        return self._guarded(argument.sql, claim, argument.location, is_table)

    def _guarded(self, sql: Spliced, claim: Claim, at: Location, is_table: bool) -> Spliced:
        self.is_annotated = True
        return self._guards.wrap(sql, claim, at, is_table=is_table) if self._guards else sql


def _load(project: Project, name: str) -> Function:
    function = project.function(name)
    if function.body is not None:
        read_body(function)
    return function


def _gives_a_table(function: Function, call: Call) -> bool:
    """Without an annotation, a query is a table in FROM and a scalar subquery elsewhere."""
    if function.returns:
        return function.returns.kind == "tableexpr"
    is_call = (function.body or "").lower().startswith("smelt.")
    return call.place == "table" and (is_call or read_body(function).is_query)


def _spread(struct: Spliced) -> Spliced:
    """Its fields as select items, each by its own expression where the body spells them out."""
    tokens = struct.tokens
    span = tokens.unwrapped(tokens.all)
    opener = span.start + (tokens[span.start].word == "struct_pack")
    if tokens[opener].word in ("{", "(") and tokens.inside(opener).stop == span.stop - 1:
        fields = tokens.items(tokens.inside(opener))
        if all(tokens[field.start + 1].word in (":", ":=", "=>") for field in fields):
            items = (
                (", ", struct.part(field[2:]), f" AS {quoted(tokens[field.start].value)}")
                for field in fields
            )
            return Spliced(*[part for item in items for part in item][1:])
    return Spliced("UNNEST(", parenthesised(struct), ")")


def _too_large(tokens: Tokens, call: Call, message: str) -> SmeltError:
    remedy = "compute part of it in a CTE or a model of its own"
    return tokens.error(call.span.start, "ExpansionTooLarge", message, remedy)
