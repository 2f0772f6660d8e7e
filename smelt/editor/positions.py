"""Between smelt's lines, Python's offsets and the code units in which an editor counts."""

import re
from functools import cached_property

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

_NAMED = re.compile(r'"([^"\n]+)"|(smelt\.[\w.]*\w)')


class Text:
    def __init__(self, text: str, codec: PositionCodec) -> None:
        # `splitlines` would also split at form feeds and Unicode separators, which editors do not.
        self._lines = re.split(r"\r\n?|\n", text)
        self._codec = codec

    @cached_property
    def source(self) -> str:
        """With LF newlines. Offsets count in this."""
        return "\n".join(self._lines)

    def offset(self, position: lsp.Position) -> int:
        if position.line >= len(self._lines):
            return len(self.source)
        lines = [f"{self._lines[position.line]}\n"]
        column = self._codec.position_from_client_units(lines, lsp.Position(0, position.character))
        above = sum(len(line) + 1 for line in self._lines[: position.line])
        return above + min(column.character, len(self._lines[position.line]))

    def between(self, start: int, end: int) -> lsp.Range:
        """Within one line."""
        line, margin = self.source.count("\n", 0, start), self.source.rfind("\n", 0, start) + 1
        return self._range(line, start - margin, end - margin)

    def line(self, number: int, name: str = "") -> lsp.Range:
        """The text of a line counted from 1, or just `name` if it stands there once."""
        index = min(max(number, 1), len(self._lines)) - 1
        line = self._lines[index]
        found = name and list(re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", line, re.IGNORECASE))
        if found and len(found) == 1:
            return self._range(index, *found[0].span())
        end = len(line.rstrip())
        return self._range(index, end - len(line.strip()), end)

    def _range(self, line: int, start: int, end: int) -> lsp.Range:
        text, units = self._lines[line], self._codec.client_num_units
        return lsp.Range(*(lsp.Position(line, units(text[:column])) for column in (start, end)))


def name_in(message: str) -> str:
    """The first quoted word or address of a message, which is what the message is about."""
    found = _NAMED.search(message)
    return found[1] or found[2] if found else ""
