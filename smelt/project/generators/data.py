"""`load_yaml`: a file of the project, read as the type that the generator declares for it."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.annotations import Annotation
from smelt.project.documents import Document, Keys
from smelt.project.generators.values import Value
from smelt.project.validation import dotted

_CODE = "MalformedGeneratorData"


class DataFiles:
    def __init__(self, read: Callable[[str], str]) -> None:
        self._read = read
        self.paths: set[str] = set()
        """The files that generators have read, which are therefore not sources."""

    def load(self, written: str, type_: Annotation, at: Location) -> Value:
        """`written` is relative to the project's folder, or else to the generator's."""
        _check_type(type_, at)
        for folder in ("", posixpath.dirname(at.file)):
            path = posixpath.normpath(posixpath.join(folder, written))
            if _is_visible_data(path):
                with suppress(FileNotFoundError):
                    document = Document(path, self._read(path))
                    self.paths.add(path)
                    return _typed(document.parse(_CODE), type_, document, ())
        message = f'the project has no YAML file "{written}"'
        remedy = "name a .yml or .yaml file by its path from smelt.yml, outside hidden folders"
        raise SmeltError(Diagnostic("GeneratorDataNotFound", message, at, remedy))


def _is_visible_data(path: str) -> bool:
    hidden = path.startswith(("/", ".", "target/")) or "/." in path
    return not hidden and path.lower().endswith((".yml", ".yaml", ".json"))


def _number(pattern: str) -> Callable[[str], Decimal]:
    def parse(text: str) -> Decimal:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(text)
        return Decimal(text)

    return parse


_SCALARS: dict[str, Callable[[str], Value]] = {
    **dict.fromkeys(["text", "varchar", "string"], str),
    **dict.fromkeys(["integer", "int", "smallint", "bigint"], _number(r"[+-]?\d+")),
    **dict.fromkeys(
        ["double", "float", "decimal", "numeric"],
        _number(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?"),
    ),
    "boolean": lambda text: bool(("false", "true").index(text.lower())),
    "date": date.fromisoformat,
    "timestamp": lambda text: _without_zone(datetime.fromisoformat(text)),
}


def _without_zone(moment: datetime) -> datetime:
    offset = moment.utcoffset()
    return moment if offset is None else moment.replace(tzinfo=None) - offset


def _check_type(type_: Annotation, at: Location) -> None:
    if type_.name and type_.kind not in _SCALARS and (type_.kind, len(type_.of)) != ("list", 1):
        message = f"load_yaml does not support the type {type_}"
        remedy = "use List<...>, {field: ...}, Text, Integer, Double, Boolean, Date or Timestamp"
        raise SmeltError(Diagnostic("UnsupportedConstruct", message, at, remedy))
    for inner in (*type_.of, *(field for _, field in type_.fields)):
        _check_type(inner, at)


def _typed(data: object, type_: Annotation, document: Document, keys: Keys) -> Value:
    def problem(what: str, remedy: str) -> SmeltError:
        message = f"{dotted(keys) or 'the file'} {what}"
        return SmeltError(Diagnostic(_CODE, message, document.locate(*keys), remedy))

    if type_.kind == "list" and isinstance(data, tuple | None):
        items = (pair for pair in enumerate(data or ()) if pair[1] is not None)
        return tuple(_typed(item, type_.of[0], document, (*keys, index)) for index, item in items)
    if not type_.name and isinstance(data, dict):
        for name in (name for name, _ in type_.fields if name not in data):
            raise problem(f"has no {name}", f"add {name}:, with no value if it has none")
        return {name: _typed(data[name], t, document, (*keys, name)) for name, t in type_.fields}
    if data is None:
        return None
    if isinstance(data, str) and type_.kind in _SCALARS:
        with suppress(ValueError, OverflowError):
            return _SCALARS[type_.kind](data)
    raise problem(f"is not of the type {type_}", "correct it, or the type in load_yaml")
