"""A function: `smelt.define`, which calls expand to, or `smelt.extern`, which the engine has."""

from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.annotations import Annotation, read_annotation
from smelt.project.columns import canonical_type
from smelt.project.entries import Entry
from smelt.project.sql_files import split_frontmatter
from smelt.project.tokens import Cursor, Tokens
from smelt.project.validation import Block, Rejected, suggest, validate

VARIABLE = "config.var"
"""The address of the one function that smelt itself provides."""

_CODE = "MalformedFunction"
_FORM = "smelt.define name(a: Expr<Numeric>, b = 1) -> Expr<Numeric> AS (a + b)"
_SORTS = ("Expr", "AggExpr", "WindowExpr", "TableExpr", "SelectItems", "OrderSpec")
_FAMILIES = ("any", "numeric", "ordered", "struct", "list", "array", "map")


class Parameter(NamedTuple):
    name: str
    annotation: Annotation | None
    default: str | None
    location: Location

    @property
    def sort(self) -> str:
        return self.annotation.kind if self.annotation else ""


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    location: Location
    parameters: tuple[Parameter, ...]
    returns: Annotation | None
    body: str | None
    """None for an extern."""
    body_start: Location
    deterministic: bool
    warnings: tuple[Diagnostic, ...] = field(compare=False)

    @property
    def bare_name(self) -> str:
        return self.name.rpartition(".")[2]


class _Frontmatter(Block):
    IGNORED: ClassVar[frozenset[str]] = frozenset(
        {"backends", "idempotent", "append_only", "provenance", "joins"}
    )

    deterministic: bool = False
    description: str | None = None


def load_function(entry: Entry) -> Function:
    frontmatter, text, line = split_frontmatter(entry)
    checked = validate(_Frontmatter, frontmatter.parse(_CODE), _CODE)
    settings, warnings = checked.accept(frontmatter.locate)
    cursor = Cursor(tokens := Tokens.starting(Location(entry.path, line), text), _CODE, _FORM)
    location, is_extern = cursor.at, cursor.dotted_name() == "smelt.extern"
    cursor.name()
    generic = [_type_variable(cursor) for _ in cursor.each_until(">")] if cursor.take("<") else []
    cursor.expect("(")
    parameters: dict[str, Parameter] = {}
    for _ in cursor.each_until(")"):
        if (key := cursor.next.value.lower()) in parameters:
            raise cursor.error(f"the parameter {cursor.next.text} is declared twice")
        parameters[key] = _parameter(cursor, generic)
    returns = _annotation(cursor, generic) if cursor.take("->") else None
    body, body_start = None, location
    if not is_extern:
        cursor.expect("as")
        if not (span := cursor.bracketed()):
            raise cursor.error("the function has no body")
        body, body_start = tokens.spelling(span), tokens.at(span.start)
    cursor.finish()
    return Function(
        entry.name,
        location,
        tuple(parameters.values()),
        returns,
        body,
        body_start,
        settings.deterministic,
        warnings,
    )


def sql_type(annotation: Annotation) -> str | None:
    """None where the annotation allows several types."""
    if annotation.kind in ("list", "array") and annotation.of:
        return (element := sql_type(annotation.of[0])) and f"{element}[]"
    if annotation.kind == "struct" and annotation.of and annotation.of[0].fields:
        types = {name: sql_type(type_) for name, type_ in annotation.of[0].fields}
        listed = ", ".join(f'"{name}" {type_}' for name, type_ in types.items())
        return canonical_type(f"STRUCT({listed})") if all(types.values()) else None
    if not annotation.name or annotation.name.lower() in _FAMILIES:
        return None
    return canonical_type(annotation.name)


def _type_variable(cursor: Cursor) -> str:
    name = cursor.name()
    if cursor.take(":"):
        read_annotation(cursor)
    return name


def _parameter(cursor: Cursor, generic: list[str]) -> Parameter:
    location, name = cursor.at, cursor.name()
    tokens = cursor.tokens
    annotation = _annotation(cursor, generic) if cursor.take(":") else None
    if not cursor.take("="):
        return Parameter(name, annotation, None, location)
    rest = range(cursor.index, tokens.all.stop)
    end = next((i for i in tokens.outermost(rest) if tokens[i].word in (",", ")")), rest.stop)
    if end == cursor.index:
        raise cursor.unexpected("a default value")
    default, cursor.index = tokens.spelling(range(cursor.index, end)), end
    return Parameter(name, annotation, default, location)


def _annotation(cursor: Cursor, generic: list[str]) -> Annotation:
    at, annotation = cursor.at, read_annotation(cursor)
    if annotation.kind not in map(str.lower, _SORTS):
        remedy = f"write Expr<{annotation}> for a value, or {suggest('', _SORTS)}"
        raise SmeltError(Diagnostic(_CODE, f"{annotation} is no kind of parameter", at, remedy))
    if annotation.kind in ("selectitems", "orderspec"):
        return annotation

    def checked(type_: Annotation) -> Annotation:
        if type_.name in generic:
            return Annotation("Any")
        fields = tuple((name, checked(inner)) for name, inner in type_.fields)
        type_ = Annotation(type_.name, tuple(map(checked, type_.of)), fields)
        try:
            sql_type(type_)
        except Rejected as error:
            raise SmeltError(Diagnostic(_CODE, str(error), at, error.remedy)) from None
        return type_

    return annotation._replace(of=tuple(map(checked, annotation.of[:1])))
