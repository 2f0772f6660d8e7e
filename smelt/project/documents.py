"""YAML as smelt reads it: immutable, bounded, and with every scalar left as the text typed.

The key that holds a scalar decides its type, so `on`, `no`, `007` and `1.10` are never guessed
at. Values are built from libyaml's events, because its own composer recurses without a limit.
"""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import yaml

from smelt.diagnostics import Diagnostic, Location, SmeltError

MAX_DEPTH = 64
MAX_VALUES = 200_000  # an alias counts as all that it stands for

Keys = tuple[str | int, ...]

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_STANDARD_TAG = "tag:yaml.org,2002:"
_TAGS = {None, "!", *(_STANDARD_TAG + tag for tag in ["str", "int", "float", "bool", "map", "seq"])}
_ACCIDENTS = (
    (r"^ *\t", "a tab in the indentation", "indent with spaces"),
    (r"\xa0", "a no-break space", "type an ordinary space"),
    (r"^```", "a Markdown code fence", "remove the line"),
    (r"^([<=>])\1{6}", "a merge conflict marker", "resolve the conflict"),
)


class FrozenMap(dict[str, Any]):
    """A mapping that nobody changes, so that it can be part of a cache key."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


@dataclass(frozen=True)
class Document:
    """The YAML text that starts at some line of a file."""

    path: str
    text: str
    first_line: int = 1

    def parse(self, code: str) -> Hashable:
        """Text, None, tuples and FrozenMaps. A syntax error is reported under `code`."""
        try:
            return _parse(self.text)
        except _Malformed as error:
            line, message, remedy = error.args
            raise SmeltError(Diagnostic(code, message, self._at(line), remedy)) from None

    def find(self, *keys: str | int) -> Location | None:
        """The line of the longest leading part of a key path that is written here."""
        for length in range(len(keys), 0, -1):
            if (line := self._lines.get(keys[:length])) is not None:
                return self._at(line)
        return None

    def locate(self, *keys: str | int) -> Location:
        return self.find(*keys) or Location(self.path, self.first_line)

    def _at(self, line: int) -> Location:
        # libyaml may point past the end, and also counts Unicode line separators as lines.
        return Location(self.path, self.first_line + min(line, self.text.rstrip("\n").count("\n")))

    @cached_property
    def _lines(self) -> dict[Keys, int]:
        reader = _Reader(self.text)
        reader.document()
        return reader.lines


class _Malformed(Exception):
    """A line counted from 0, a message and a remedy."""


@lru_cache(maxsize=4096)
def _parse(text: str) -> Hashable:
    try:
        return _Reader(text).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(text, error) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n")
        raise _Malformed(line, f"invalid YAML: {error.reason}", "remove the character") from None


def _syntax_error(text: str, error: yaml.MarkedYAMLError) -> _Malformed:
    # The line itself is never quoted, since it may hold a password.
    line = getattr(error.problem_mark, "line", 0)
    lines = text.split("\n")
    for suspect in range(max(line - 1, 0), min(line + 1, len(lines))):  # libyaml notices late
        for pattern, cause, remedy in _ACCIDENTS:
            if re.search(pattern, lines[suspect]):
                return _Malformed(suspect, f"invalid YAML: {cause}", remedy)
    message = " ".join(filter(None, ["invalid YAML:", error.problem, error.context]))
    start = getattr(error.context_mark, "line", line)
    if start < line:
        message += f" that starts {line - start} line(s) above"
    remedy = "check the indentation and brackets, and quote values that hold : # , { or ["
    return _Malformed(line, message, remedy)


class _Reader:
    def __init__(self, text: str) -> None:
        self._next: Any = yaml.CBaseLoader(text).get_event
        self._anchors: dict[str, tuple[Hashable, int, int]] = {}  # value, size, height
        self._size = 0
        self._deepest = 0
        self.lines: dict[Keys, int] = {}

    def document(self) -> Hashable:
        self._next()
        found = None
        for _ in self._until(yaml.StreamEndEvent):
            event = self._next()
            if (value := self._value(event, ())) is not None:
                if found is not None:
                    raise _refuse(event, "a second YAML document", "give it a file of its own")
                found = value
            self._next()
        return found

    def _value(self, event: Any, keys: Keys) -> Hashable:
        if type(event) is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                message = "an alias (*) with no finished anchor (&) above it"
                raise _refuse(event, message, "define the anchor first, or quote the value")
            value, size, height = self._anchors[event.anchor]
            self._count(event, size, len(keys) + height)
            return value
        if event.tag not in _TAGS:
            raise _refuse(event, "YAML tags (!) are not supported", "remove it, or quote the value")
        size_before, deepest_before, self._deepest = self._size, self._deepest, 0
        self._count(event, 1, len(keys))
        if type(event) is yaml.ScalarEvent:
            self._size += len(event.value) // 100  # or aliases could multiply one long text
            value = None if event.implicit[0] and event.value in _NULLS else event.value
        elif type(event) is yaml.SequenceStartEvent:
            value = self._sequence(keys)
        else:
            value = self._mapping(keys)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - size_before, self._deepest - len(keys)
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _sequence(self, keys: Keys) -> tuple[Hashable, ...]:
        items = []
        for index, event in enumerate(self._until(yaml.SequenceEndEvent)):
            self.lines[path := (*keys, index)] = _line(event)
            items.append(self._value(event, path))
        return tuple(items)

    def _mapping(self, keys: Keys) -> FrozenMap:
        written = FrozenMap()
        for event in self._until(yaml.MappingEndEvent):
            if type(event) is not yaml.ScalarEvent:
                raise _refuse(event, "a key must be plain text", "quote a value that starts with {")
            if event.value in written:
                raise _refuse(event, f'the key "{event.value}" is written twice', "keep one")
            self.lines[path := (*keys, event.value)] = _line(event)
            written[event.value] = self._value(self._next(), path)
        bases = written.pop("<<", ())
        for base in bases if isinstance(bases, tuple) else (bases,):
            if not isinstance(base, FrozenMap):
                line = self.lines[(*keys, "<<")]
                raise _Malformed(line, "<< merges only mappings", "give it an alias of a mapping")
            written = FrozenMap(base | written)
        return written

    def _until(self, end: type) -> Iterator[Any]:
        while type(event := self._next()) is not end:
            yield event

    def _count(self, event: Any, size: int, depth: int) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise _refuse(event, f"YAML nested more than {MAX_DEPTH} deep", "flatten it")
        if self._size > MAX_VALUES:
            message = f"more than {MAX_VALUES:,} YAML values, with aliases expanded"
            raise _refuse(event, message, "split the file, or use fewer aliases")


def _refuse(event: Any, message: str, remedy: str) -> _Malformed:
    return _Malformed(_line(event), message, remedy)


def _line(event: Any) -> int:
    return int(event.start_mark.line)
