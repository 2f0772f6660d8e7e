"""Ask DuckDB to describe a query, and put what it objects to in smelt's terms."""

import re
from collections.abc import Mapping

import duckdb
from sqlglot import exp

from smelt.analysis.binding import READS_A_FILE, Binding
from smelt.analysis.facts import UNKNOWN_TYPE, Facts
from smelt.analysis.query import Query, quoted
from smelt.diagnostics import Diagnostic, Location, SmeltError, did_you_mean
from smelt.project.names import short_name
from smelt.project.sql_files import code_only

_QUERY_STARTS = {"SELECT", "WITH", "FROM", "VALUES", "PIVOT", "UNPIVOT", "TABLE", "("}
_UNKNOWN_FUNCTION = re.compile(r'Function with name "?([^"\s]+)"? (?:does not exist|is not in the)')
_JINJA = re.compile(r"\{[{%#]")
_UNKNOWN_TABLE = re.compile(r'Table with name "?([^"\s]+)"? does not exist')
_UNKNOWN_COLUMN = re.compile(
    r'(?:Referenced column|have a column named|^Binder Error: Column) "([^"]+)"'
    r"(?= not found| does not exist| in \w+ list not found|\s*$)",
    re.MULTILINE,
)


class Describer:
    def __init__(self, database: duckdb.DuckDBPyConnection) -> None:
        self._database = database

    def describe(self, sql: str, query: Query, inputs: Mapping[str, Facts]) -> Binding:
        """`sql` is the query over stand-ins for its inputs. Raises SmeltError if invalid."""
        stubs: list[str] = []
        try:
            self._require_one_query(query, sql)
            if self._pivots_on_data(sql):
                return Binding(None, "the columns of a PIVOT without IN depend on the data")
            while True:
                try:
                    return self._columns(sql, query, inputs, stubs)
                except duckdb.CatalogException as error:
                    if not self._stub_function(str(error), query, stubs):
                        raise
        except duckdb.PermissionException:
            return Binding(None, READS_A_FILE)
        except duckdb.Error as error:
            return _verdict(error, query, inputs, _untyped(stubs, query))
        finally:
            for name in stubs:
                self._database.execute(f"DROP MACRO {quoted(name)}")

    def _require_one_query(self, query: Query, sql: str) -> None:
        starts_well = bool(query.tokens) and query.tokens[0].text.upper() in _QUERY_STARTS
        if starts_well and ";" not in sql:
            return
        if len(self._database.extract_statements(sql)) != 1 or not starts_well:
            remedy = "write exactly one SELECT, with any others in CTEs or models of their own"
            message = "a model must be a single query"
            raise SmeltError(Diagnostic("NotAQuery", message, query.first_line, remedy))

    def _pivots_on_data(self, sql: str) -> bool:
        if "pivot" not in sql.lower():
            return False
        return self._database.extract_statements(sql)[0].type == duckdb.StatementType.MULTI

    def _columns(
        self, sql: str, query: Query, inputs: Mapping[str, Facts], stubs: list[str]
    ) -> Binding:
        described = self._database.execute(f"DESCRIBE {sql}").fetchall()
        unknown = _untyped(stubs, query)
        untyped = UNKNOWN_TYPE if unknown or _has_unknown_types(inputs) else "INTEGER"
        columns = [(name, untyped if type_ == '"NULL"' else type_) for name, type_, *_ in described]
        gap = f"DuckDB has no function {', '.join(unknown)}" if unknown else ""
        steady = {extern.name for extern in query.externs if extern.deterministic}
        return Binding(columns, gap, frozenset(stubs) - steady)

    def _stub_function(self, message: str, query: Query, stubs: list[str]) -> bool:
        """Stand in for a function that only the warehouse has, so that the rest is checked."""
        match = _UNKNOWN_FUNCTION.search(message)
        if not match or not query.tree or (name := match[1].lower()) in stubs:
            return False
        calls = [c for c in query.tree.find_all(exp.Anonymous) if c.name.lower() == name]
        cast = "".join(f"::{e.type}" for e in query.externs if e.name == name and e.type)
        overloads = []
        for count in {len(call.expressions) for call in calls}:
            args = [f"a{index}" for index in range(count)]
            used = f"row({', '.join([*args, '0'])})"
            overloads.append(f"({', '.join(args)}) AS CASE WHEN {used} IS NULL THEN NULL{cast} END")
        if overloads:
            self._database.execute(f"CREATE MACRO {quoted(name)}{', '.join(overloads)}")
            stubs.append(name)
        return bool(overloads)


def _untyped(stubs: list[str], query: Query) -> list[str]:
    typed = {extern.name for extern in query.externs if extern.type}
    return [name for name in stubs if name not in typed]


def _verdict(
    error: duckdb.Error, query: Query, inputs: Mapping[str, Facts], stubs: list[str]
) -> Binding:
    """Raise the error in smelt's terms, unless it only shows what a review cannot know."""
    text = str(error)
    if match := _UNKNOWN_COLUMN.search(text):
        known = [column.name for facts in inputs.values() for column in facts.columns]
        lacking = [short_name(name) for name, facts in inputs.items() if not facts.column(match[1])]
        where = f" in {' or '.join(lacking)}" if lacking else " at this point of the query"
        remedy = did_you_mean(match[1], set(known) - {match[1]})
        code, message = "UndeclaredColumn", f'no column "{match[1]}"{where}'
        remedy = remedy or "select it upstream, or stop reading it here"
    elif match := _UNKNOWN_TABLE.search(text):
        code, message = "UndefinedModelRef", f'"{match[1]}" is not a CTE or a smelt address'
        remedy = "read a model as smelt.<name>, and declare an outside table as a source"
    elif match := _UNKNOWN_FUNCTION.search(text):
        return Binding(None, f"DuckDB has no function {match[1]}")
    elif "Sequence with name" in text:
        return Binding(None, "it uses a sequence, which only the warehouse has")
    elif "Max expression depth" in text:
        code, message = "InputTooDeep", "the query is deeper than DuckDB's limit of 1,000 levels"
        remedy = "split the longest chain of operators or CTEs over several models"
    elif isinstance(error, duckdb.ParserException) and _JINJA.search(code_only(query.text)):
        code, message = "SqlSyntaxError", "a model is plain SQL, with no Jinja"
        remedy = "write smelt.NAME for a ref or source, and put settings between --- lines on top"
    elif isinstance(error, duckdb.ParserException):
        code, message, remedy = "SqlSyntaxError", _headline(text), "correct the SQL at this line"
    elif stubs or _has_unknown_types(inputs):
        return Binding(None, "it rests on a function that DuckDB does not have")
    else:
        code, message, remedy = "InvalidSql", _headline(text), "correct the SQL at this line"
    word = match[1] if match else ""
    raise SmeltError(Diagnostic(code, message, _locate(text, word, query), remedy))


def _has_unknown_types(inputs: Mapping[str, Facts]) -> bool:
    return any(c.type == UNKNOWN_TYPE for facts in inputs.values() for c in facts.columns)


def _headline(text: str) -> str:
    first = text.splitlines()[0]
    return re.sub(r"^[\w ]+ Error: ", "", first).rstrip(".!")[:300]


def _locate(text: str, word: str, query: Query) -> Location:
    if line := re.search(r"^LINE (\d+):", text, re.MULTILINE):
        return query.at_line(int(line[1]))
    if "at end of input" in text:
        return query.at_line(query.text.count("\n") + 1)
    lines = (token.line for token in query.tokens if token.text.lower() == word.lower())
    return next(map(query.at_line, lines), query.first_line)
