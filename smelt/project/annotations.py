"""Type annotations, as functions and generators write them: `List<{slug: Text}>`."""

from typing import NamedTuple

from smelt.project.columns import MAX_TYPE_DEPTH
from smelt.project.tokens import Cursor


class Annotation(NamedTuple):
    name: str
    """As written. A record has none."""
    of: tuple["Annotation", ...] = ()
    fields: tuple[tuple[str, "Annotation"], ...] = ()

    @property
    def kind(self) -> str:
        return self.name.lower().partition("(")[0]

    def __str__(self) -> str:
        if not self.name:
            return "{" + ", ".join(f"{name}: {type_}" for name, type_ in self.fields) + "}"
        return f"{self.name}<{', '.join(map(str, self.of))}>" if self.of else self.name


def read_annotation(cursor: Cursor, depth: int = 0) -> Annotation:
    if depth > MAX_TYPE_DEPTH:
        raise cursor.error(f"the type nests more than {MAX_TYPE_DEPTH} levels deep")
    if cursor.take("{"):
        return Annotation("", fields=_fields(cursor, depth))
    name = cursor.name()
    if cursor.take("with", "time", "zone"):
        name += "Tz"
    if cursor.next.word == "(":
        name += f"({cursor.tokens.spelling(cursor.bracketed())})"
    inner = cursor.each_until(">") if cursor.take("<") else ()
    found = Annotation(name, tuple(read_annotation(cursor, depth + 1) for _ in inner))
    cursor.take("not", "null")
    return Annotation("List", (found,)) if cursor.take("[", "]") else found


def _fields(cursor: Cursor, depth: int) -> tuple[tuple[str, Annotation], ...]:
    fields = []
    for _ in cursor.each_until("}"):
        if not cursor.take(".", "."):
            name = cursor.name()
            cursor.expect(":")
            fields.append((name, read_annotation(cursor, depth + 1)))
        elif cursor.next.is_name:  # `..rest` allows other columns, as smelt always does
            cursor.advance()
    return tuple(fields)
