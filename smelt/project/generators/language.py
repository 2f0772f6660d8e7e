"""The expressions of a generator. Each is read once, into a function of the names in scope.

expression := or ("|>" ("map" | "filter") "(" "fn" name "=>" expression ")")*
or         := comparisons joined by AND, OR and NOT
comparison := text (operator text | [NOT] IN list | IS [NOT] NULL)?
text       := term ("||" term)*
term       := (literal | name | list | record | ModelDef record | call) ("." field)*
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from typing import Any, TypeAlias

from smelt.diagnostics import SmeltError
from smelt.project.annotations import read_annotation
from smelt.project.config import variable
from smelt.project.generators.data import DataFiles
from smelt.project.generators.values import ModelDef, Value, as_sql, as_text, kind_of, size_of
from smelt.project.tokens import Cursor, Tokens
from smelt.project.validation import suggest

MAX_STEPS = 10_000
MAX_SIZE = 8_000_000

Scope: TypeAlias = Mapping[str, Value]
Expression: TypeAlias = Callable[[Scope], Value]

_CODE = "MalformedGenerator"
_FORM = "load_yaml(...) |> map(fn row => ModelDef {name: row.name, body: SELECT ...})"
_FIELDS = (
    "name",
    "body",
    "materialization",
    "tags",
    "description",
    "timeseries",
    "safety_overrides",
)
_CONSTANTS = {"true": True, "false": False, "null": None}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    **dict.fromkeys(["=", "=="], operator.eq),
    **dict.fromkeys(["<>", "!="], operator.ne),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def evaluate(tokens: Tokens, data: DataFiles, variables: Mapping[str, str | None]) -> Value:
    reader = _Reader(tokens, data, variables)
    try:
        return reader.whole()({})
    except RecursionError:
        raise tokens.error(
            0, "InputTooDeep", "the generator nests too deep", "flatten it"
        ) from None


class _Reader:
    def __init__(self, tokens: Tokens, data: DataFiles, variables: Mapping[str, str | None]):
        self._tokens, self._cursor = tokens, Cursor(tokens, _CODE, _FORM)
        self._data, self._variables = data, variables
        self._names: list[str] = []
        self._size = 0

    def whole(self) -> Expression:
        expression = self._expression()
        self._cursor.finish()
        return expression

    def _expression(self) -> Expression:
        cursor = self._cursor
        result = self._joined("or", lambda: self._joined("and", self._comparison))
        while cursor.take("|>"):
            at = cursor.index
            if cursor.dotted_name() not in ("map", "filter"):
                raise self._unsupported(at)
            cursor.expect("(")
            result = self._transformed(result, at)
        if cursor.next.word in ("+", "-", "*", "/", "%", "::", "[", "like", "between"):
            cursor.advance()
            raise self._unsupported(cursor.index - 1)
        return result

    def _transformed(self, source: Expression, at: int) -> Expression:
        cursor, keeps = self._cursor, self._tokens[at].word == "filter"
        cursor.expect("fn")
        self._names.append(name := cursor.name())
        cursor.expect("=>")
        body = self._expression()
        self._names.pop()
        cursor.expect(")")
        steps = 0

        def transform(scope: Scope) -> Value:
            nonlocal steps
            items: tuple[Value, ...] = self._require(tuple, source(scope), at)
            if (steps := steps + len(items)) > MAX_STEPS:
                raise self._too_large(at, f"works through more than {MAX_STEPS:,} items")
            if keeps:
                return tuple(item for item in items if self._truth(body({**scope, name: item}), at))
            return tuple(self._counted(body({**scope, name: item}), at) for item in items)

        return transform

    def _joined(self, word: str, operand: Callable[[], Expression]) -> Expression:
        at, operands = self._cursor.index, [operand()]
        while self._cursor.take(word):
            operands.append(operand())

        def join(scope: Scope) -> Value:
            truths, decisive = {self._truth(one(scope), at) for one in operands}, word == "or"
            return decisive if decisive in truths else None if None in truths else not decisive

        return join if operands[1:] else operands[0]

    def _comparison(self) -> Expression:
        cursor, at = self._cursor, self._cursor.index
        if cursor.take("not"):
            return self._negated(self._comparison(), at)
        left = self._text()
        if cursor.take("is"):
            negated = cursor.take("not")
            cursor.expect("null")
            return lambda scope: (left(scope) is None) != negated
        if cursor.take("not", "in"):
            return self._negated(self._membership(left, at), at)
        if cursor.take("in"):
            return self._membership(left, at)
        if cursor.next.word not in _COMPARISONS:
            return left
        sign, right = cursor.advance().word, self._text()
        return lambda scope: self._compare(sign, left(scope), right(scope), at)

    def _negated(self, inner: Expression, at: int) -> Expression:
        return lambda scope: None if (truth := self._truth(inner(scope), at)) is None else not truth

    def _membership(self, left: Expression, at: int) -> Expression:
        among = self._list(")") if self._cursor.take("(") else self._text()

        def is_among(scope: Scope) -> Value:
            value, items = left(scope), self._require(tuple, among(scope), at)
            self._counted(items, at)
            truths = {self._compare("=", value, item, at) for item in items}
            return True if True in truths else None if None in truths else False

        return is_among

    def _compare(self, sign: str, left: Value, right: Value, at: int) -> bool | None:
        if left is None or right is None:
            return None
        if type(left) is not type(right) or isinstance(left, tuple | dict | ModelDef):
            message = f"{kind_of(left)} cannot be compared with {kind_of(right)}"
            raise self._tokens.error(at, _CODE, message, "compare two values of one type")
        return _COMPARISONS[sign](left, right)

    def _text(self) -> Expression:
        at, parts = self._cursor.index, [self._term()]
        while self._cursor.take("||"):
            parts.append(self._term())

        def join(scope: Scope) -> Value:
            texts = [as_text(self._counted(part(scope), at)) for part in parts]
            return None if None in texts else "".join(self._require(str, t, at) for t in texts)

        return join if parts[1:] else parts[0]

    def _term(self) -> Expression:
        term = self._primary()
        while self._cursor.take("."):
            term = self._field(term, self._cursor.index, self._cursor.name())
        return term

    def _field(self, record: Expression, at: int, name: str) -> Expression:
        def read(scope: Scope) -> Value:
            fields: dict[str, Value] = self._require(dict, record(scope), at)
            if name not in fields:
                message = f'the record has no field "{name}"'
                raise self._tokens.error(at, _CODE, message, suggest(name, fields))
            return fields[name]

        return read

    def _primary(self) -> Expression:
        cursor, at, token = self._cursor, self._cursor.index, self._cursor.next
        if cursor.take("("):
            inner = self._expression()
            cursor.expect(")")
            return inner
        if cursor.take("["):
            return self._list("]")
        if cursor.take("{"):
            fields = {self._key(): self._expression() for _ in cursor.each_until("}")}
            return lambda scope: {key: value(scope) for key, value in fields.items()}
        if cursor.take("modeldef", "{"):
            return self._model(at)
        if token.is_name and token.value in self._names:
            cursor.advance()
            return lambda scope: scope[token.value]
        if token.word in ("map", "filter") and cursor.take(token.word, "("):
            source = self._expression()
            cursor.expect(",")
            return self._transformed(source, at)
        value = (
            self._call(at) if token.is_name and token.word not in _CONSTANTS else self._literal()
        )
        return lambda _: value

    def _literal(self) -> Value:
        cursor = self._cursor
        sign = "-" if cursor.take("-") else ""
        if cursor.next.kind == "number" and len(cursor.next.text) < 20:
            return Decimal(sign + cursor.advance().text)
        if not sign and cursor.next.word in _CONSTANTS:
            return _CONSTANTS[cursor.advance().word]
        if not sign and cursor.next.text.startswith("'"):
            return cursor.advance().value
        raise cursor.unexpected("a value")

    def _call(self, at: int) -> Value:
        cursor = self._cursor
        name = cursor.dotted_name().removeprefix("smelt.config.")
        if name not in ("load_yaml", "var") or not cursor.take("("):
            raise self._unsupported(at)
        argument: str = self._require(str, self._literal(), at)
        if name == "var":
            cursor.expect(")")
            return variable(self._variables, argument, self._tokens.at(at))
        cursor.expect(",")
        type_ = read_annotation(cursor)
        cursor.expect(")")
        return self._data.load(argument, type_, self._tokens.at(at))

    def _list(self, closer: str) -> Expression:
        items = [self._expression() for _ in self._cursor.each_until(closer)]
        return lambda scope: tuple(item(scope) for item in items)

    def _key(self) -> str:
        name = self._cursor.name()
        self._cursor.expect(":")
        return name

    def _model(self, at: int) -> Expression:
        cursor, tokens = self._cursor, self._tokens
        closer, location, sql_line = tokens.inside(cursor.index - 1).stop, tokens.at(at), 0
        fields: dict[str, Expression] = {}
        for _ in cursor.each_until("}"):
            here, key = cursor.index, self._key()
            if key not in _FIELDS or key in fields:
                message = f'ModelDef has {"one" if key in fields else "no"} field "{key}"'
                remedy = f"{suggest(key, _FIELDS)} (other settings go in the frontmatter)"
                raise tokens.error(here, _CODE, message, "keep one" if key in fields else remedy)
            sql_line = cursor.at.line if key == "body" else sql_line
            fields[key] = self._body(closer) if key == "body" else self._expression()
        for key in {"name", "body"} - fields.keys():
            raise tokens.error(at, _CODE, "a ModelDef needs a name and a body", f"add {key}:")

        def define(scope: Scope) -> Value:
            values = {key: value(scope) for key, value in fields.items()}
            return ModelDef(values, str(values.pop("body")), sql_line, location)

        return define

    def _body(self, closer: int) -> Expression:
        """SQL, up to the next field, in which each name in scope becomes its value."""
        cursor, tokens = self._cursor, self._tokens
        commas = (i for i in tokens.outermost(range(cursor.index, closer)) if tokens[i].word == ",")
        ends = (comma for comma in commas if tokens[comma + 2].word == ":" or comma + 1 == closer)
        span = range(cursor.index, next(ends, closer))
        if not (tokens.is_query(span) or cursor.next.word == "smelt"):
            raise cursor.unexpected("a query, without quotes")
        parts = list(self._template(span))
        cursor.index = span.stop

        def fill(scope: Scope) -> Value:
            return "".join(
                part if isinstance(part, str) else as_sql(self._counted(part(scope), span.start))
                for part in parts
            )

        return fill

    def _template(self, span: range) -> Iterator[str | Expression]:
        tokens, whole = self._tokens, self._tokens.offsets(span)
        done = whole.start
        for index in span:
            token, before = tokens[index], tokens[index - 1]
            if token.kind != "word" or token.text not in self._names or before.word == ".":
                continue
            if before.word == "as":
                message = f"the alias {token.text} is also the name of the fn's argument"
                raise tokens.error(index, _CODE, message, "rename one of them")
            self._cursor.index = index
            yield from (tokens.text[done : token.start], self._term())
            done = tokens[self._cursor.index - 1].end
        yield tokens.text[done : whole.stop]

    def _truth(self, value: Value, at: int) -> bool | None:
        return None if value is None else bool(self._require(bool, value, at))

    def _require(self, kind: type, value: Any, at: int) -> Any:
        if not isinstance(value, kind):
            message = f"expected {kind_of(kind())}, and found {kind_of(value)}"
            raise self._tokens.error(at, _CODE, message, "check it against the type in load_yaml")
        return value

    def _counted(self, value: Value, at: int) -> Value:
        self._size += size_of(value)
        if self._size > MAX_SIZE:
            raise self._too_large(at, f"builds more than {MAX_SIZE:,} characters")
        return value

    def _too_large(self, at: int, what: str) -> SmeltError:
        remedy = "split it, or load the data as a seed and join to it"
        return self._tokens.error(at, "ExpansionTooLarge", f"the generator {what}", remedy)

    def _unsupported(self, at: int) -> SmeltError:
        construct = self._tokens.spelling(range(at, self._cursor.index))
        remedy = "use lists, records, load_yaml, var, map, filter, || and comparisons"
        message = f"a generator cannot use {construct}"
        return self._tokens.error(at, "UnsupportedConstruct", message, remedy)
