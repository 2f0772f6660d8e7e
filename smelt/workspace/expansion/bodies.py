"""What each name in a function's body is: a parameter, one of the body's own, or a mistake."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError

from smelt.analysis.query import DIALECT
from smelt.diagnostics import Diagnostic, SmeltError, did_you_mean
from smelt.project.functions import Function
from smelt.project.tokens import Tokens
from smelt.workspace.expansion.calls import Place, has_alias

_TAKES_A_LAMBDA = re.compile("list|array|transform|apply|filter|reduce|columns", re.IGNORECASE)
_BARE_FUNCTIONS = {"localtime", "localtimestamp", "session_user", "user", "current_user"}


class Use(NamedTuple):
    """One token of the body."""

    offsets: slice
    name: str
    role: Literal["parameter", "local", "unaliased"]
    """A local is an alias, a CTE or a lambda's parameter. An unaliased table lends its name."""
    place: Place = "operand"
    aliased: bool = False
    enclosed: bool = False
    """It is within a query of the body's own."""
    hidden_by: frozenset[str] = frozenset()
    """The body's column aliases that would take the place of a column named here."""
    before: str = ""
    after: str = ""


class Body(NamedTuple):
    uses: tuple[Use, ...]
    is_query: bool
    tables: frozenset[str]
    """The parameters that are tables."""
    words: frozenset[str]


@lru_cache(maxsize=256)
def read_body(function: Function) -> Body:
    """Raises SmeltError."""
    tokens = Tokens.starting(function.body_start, function.body or "")
    names = _Names(function, tokens, *_parse(function, tokens))
    return Body(
        tuple(sorted(names.uses(), key=lambda use: use.offsets.start)),
        tokens.is_query(tokens.all),
        names.table_parameters,
        frozenset(token.value.lower() for token in tokens if token.is_name),
    )


def _parse(function: Function, tokens: Tokens) -> tuple[exp.Expr, dict[int, int]]:
    """The body's tree, and the index of the token at each position in it."""
    text, indexes = "(", {}
    parameters = {parameter.name.lower() for parameter in function.parameters}
    for index, plain in enumerate(_as_plain_sql(tokens, parameters)):
        text += tokens.text[tokens[index - 1].end if index else 0 : tokens[index].start]
        indexes[len(text)] = index
        text += plain
    try:
        return DIALECT.parse(f"{text})")[0] or exp.null(), indexes
    except (SqlglotError, RecursionError) as error:
        found = error.errors[0] if isinstance(error, ParseError) and error.errors else {}
        at = function.body_start._replace(line=function.body_start.line + found.get("line", 1) - 1)
        near = f' near "{found["highlight"][:40]}"' if found.get("highlight") else ""
        message = f"smelt cannot read the body of {function.name}{near}"
        remedy = "write one SQL expression or one query"
        raise SmeltError(Diagnostic("SqlSyntaxError", message, at, remedy)) from None


def _as_plain_sql(tokens: Tokens, parameters: set[str]) -> list[str]:
    """What sqlglot is to read for each token: `f(a) PASSING p AS (b).*` becomes `f(a, b)`."""
    plain = [token.text for token in tokens]
    for index, token in enumerate(tokens):
        following = [tokens[index + ahead].word for ahead in range(1, 6)]
        if token.word == ")" and following[0] == "passing" and following[2:4] == ["as", "("]:
            is_alone = tokens[index - 1].word == "(" or following[4] == ")"
            plain[index : index + 5] = ["" if is_alone else ",", "", "", "", ""]
        elif token.word == ")" and following[:2] == [".", "*"]:
            plain[index + 1 : index + 3] = ["", ""]
        elif token.value.lower() in parameters and following[0] in ("over", "filter"):
            plain[index] += " + aggregate()"  # Only a call can have a window.
    return plain


class _Names:
    def __init__(
        self, function: Function, tokens: Tokens, tree: exp.Expr, indexes: dict[int, int]
    ) -> None:
        self._function, self._tokens, self._tree, self._indexes = function, tokens, tree, indexes
        self._parameters = {parameter.name.lower() for parameter in function.parameters}
        tables = list(tree.find_all(exp.Table))
        read = {t.name.lower() for t in tables if not t.db and not _is_cte(t)} & self._parameters
        declared = {p.name.lower() for p in function.parameters if p.sort == "tableexpr"}
        self.table_parameters = frozenset(read | declared)
        self._tables = {alias.name.lower() for alias in tree.find_all(exp.TableAlias)}
        self._tables |= {table.parts[-1].name.lower() for table in tables if not table.alias}

    def uses(self) -> Iterator[Use]:
        for node in self._tree.find_all(exp.Identifier):
            index = self._indexes.get(node.meta_get("start"), -1)
            if self._tokens[index].is_name and (use := self._use(node, index)):
                yield use

    def _use(self, node: exp.Expr, index: int) -> Use | None:
        tokens, parent, name = self._tokens, node.parent, node.name.lower()
        before, after = tokens[index - 1].word, tokens[index + 1].word
        offsets = tokens.offsets(range(index, index + 1))
        use = Use(offsets, name, "local", before=before, after=after)
        table = _table_ending_in(node)
        if before == ".":
            return use._replace(role="unaliased") if table and not table.alias else None
        if name == "smelt" or after in ("=>", ":=") or parent is None:
            return None
        if table:
            return self._table(table, use, index)
        if isinstance(parent, exp.TableAlias):
            return use if node.arg_key == "this" else None
        arrow = _lambda_of(node)
        if (arrow and not self._is_json_arrow(arrow)) or (after == "." and name in self._tables):
            return use
        value = parent if isinstance(parent, exp.Column) else node
        is_receiver = isinstance(parent, exp.Dot) and node.arg_key == "this"
        if value is node and not (arrow or is_receiver or node.arg_key == "using"):
            return None  # the name of a window, or of a column that is being defined
        if name in self._parameters:
            return self._value(value, use)
        if not _in_a_select(value):
            self._refuse_free_column(name, index)
        return None

    def _table(self, table: exp.Expr, use: Use, index: int) -> Use:
        if _is_cte(table):
            return use
        if use.name not in self._parameters:
            message = f'"{table.name}" is not a parameter, a CTE or a smelt address'
            remedy = did_you_mean(use.name, self._parameters) or "pass the table as an argument"
            raise self._tokens.error(index, "UndefinedModelRef", message, remedy)
        aliased = has_alias(self._tokens, range(index, index + 1))
        return use._replace(role="parameter", place="table", aliased=aliased)

    def _value(self, value: exp.Expr, use: Use) -> Use:
        parent = value.parent
        if use.name in self.table_parameters and not isinstance(parent, exp.Anonymous | exp.Kwarg):
            return use  # its whole row
        place: Place = "operand"
        if isinstance(parent, exp.Select) and use.after != ".":
            place = "item"
        elif isinstance(parent, exp.Group | exp.Ordered | exp.Tuple):
            place = "sort key"
        select = value.find_ancestor(exp.Select)
        hiding = (
            self._hiding(value, select, use.name) if select and select.args.get("from_") else ()
        )
        hidden_by = frozenset(hiding)
        return use._replace(
            role="parameter", place=place, enclosed=select is not None, hidden_by=hidden_by
        )

    def _hiding(self, value: exp.Expr, select: exp.Expr, parameter: str) -> Iterator[str]:
        order = value.parent and value.parent.parent
        sources = [select.args["from_"].this, *(j.this for j in select.args.get("joins") or [])]
        selects = [select] if isinstance(order, exp.Order) and order.parent is select else []
        selects += (inner for source in sources for inner in _selects_behind(source))
        for item in (item for inner in selects for item in inner.expressions):
            is_copy = isinstance(item.this, exp.Column) and item.this.name.lower() == parameter
            if item.alias and not is_copy:
                yield item.alias.lower()

    def _is_json_arrow(self, node: exp.Expr) -> bool:
        """Within a call, sqlglot takes `payload -> 'key'` for a lambda."""
        if not isinstance(node, exp.Lambda) or node.parent is None:
            return False
        index = self._indexes.get(node.expressions[0].meta_get("start"), -9)
        has_key = self._tokens[index + 2].kind in ("string", "number")
        call = node.parent.name if isinstance(node.parent, exp.Anonymous) else node.parent.key
        return has_key and not node.args.get("colon") and not _TAKES_A_LAMBDA.search(call)

    def _refuse_free_column(self, name: str, index: int) -> None:
        """It would silently mean a column of whichever query calls the function."""
        if name not in _BARE_FUNCTIONS and not name.startswith("current_"):
            message = f'"{name}" is not a parameter of {self._function.name}'
            remedy = did_you_mean(name, self._parameters) or "pass it as an argument"
            raise self._tokens.error(index, "UnknownIdentifier", message, remedy)


def _ancestors(node: exp.Expr) -> Iterator[exp.Expr]:
    while node.parent is not None:
        yield (node := node.parent)


def _table_ending_in(node: exp.Expr) -> exp.Table | None:
    table = node.find_ancestor(exp.Table)
    return table if table and table.parts and table.parts[-1] is node else None


def _lambda_of(node: exp.Expr) -> exp.Expr | None:
    """The lambda or list comprehension that has this name as a parameter."""
    inner = node
    for outer in _ancestors(node):
        declared: list[exp.Expr | None] = []
        if isinstance(outer, exp.Lambda):
            declared = outer.expressions
        elif isinstance(outer, exp.Comprehension) and inner.arg_key != "iterator":
            declared = [outer.args.get("expression"), outer.args.get("position")]
        if any(name and name.name.lower() == node.name.lower() for name in declared):
            return outer
        inner = outer
    return None


def _in_a_select(node: exp.Expr) -> bool:
    """Where a name can be a column or an alias of the body's own."""
    return any(
        isinstance(outer, exp.SetOperation | exp.Pivot)
        or (isinstance(outer, exp.Select) and outer.args.get("from_"))
        or (isinstance(outer, exp.Select) and any(x.alias == node.name for x in outer.expressions))
        for outer in _ancestors(node)
    )


def _cte_of(table: exp.Expr) -> exp.Expr | None:
    inner = table
    for outer in _ancestors(table) if not table.args.get("db") else ():
        ctes: list[exp.Expr] = []
        if isinstance(outer, exp.With):
            ctes = outer.expressions[: None if outer.args.get("recursive") else inner.index]
        elif (clause := outer.args.get("with_")) and clause is not inner:
            ctes = clause.expressions
        if found := next((cte for cte in ctes if cte.alias.lower() == table.name.lower()), None):
            return found
        inner = outer
    return None


def _is_cte(table: exp.Expr) -> bool:
    return _cte_of(table) is not None


def _selects_behind(source: exp.Expr) -> list[exp.Expr]:
    """Those of a subquery or a CTE, and of the CTEs that it reads in turn."""
    seen, pending = {id(source): source}, [source]
    while pending:
        for cte in filter(None, map(_cte_of, pending.pop().find_all(exp.Table))):
            if id(cte) not in seen:
                pending.append(seen.setdefault(id(cte), cte))
    return [select for part in seen.values() for select in part.find_all(exp.Select)]
