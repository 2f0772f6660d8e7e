"""A seed's CSV as a header and rows, however a spreadsheet or an editor saved it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.tree import MAX_FILE_BYTES

csv.field_size_limit(MAX_FILE_BYTES)

_SEPARATORS = ",;\t|"
_HINT = re.compile(r"sep=(.)\n")  # Excel's way to name the separator


@dataclass(frozen=True)
class CsvFile:
    path: str
    text: str

    @cached_property
    def separator(self) -> str:
        """A comma, unless the header has none and uses another."""
        if hint := _HINT.match(self.text):
            return hint[1] if hint[1] in _SEPARATORS else ","
        return next((mark for mark in _SEPARATORS if mark in self._bare_header), ",")

    @cached_property
    def _bare_header(self) -> str:
        return re.sub(r'"[^"]*"', "", self.text.lstrip().partition("\n")[0])

    @cached_property
    def header(self) -> tuple[str, ...]:
        if self.text.startswith("version https://git-lfs"):
            raise self.error(
                1,
                "this is a Git LFS pointer, not the data",
                "run `git lfs fetch --all && git lfs checkout`",
            )
        line, cells = next(self._records(), (1, []))
        names = [cell.strip() for cell in cells]
        while names and not names[-1]:
            names.pop()
        if not names:
            raise self.error(line, "the file has no header", "name the columns on the first line")
        seen = set()
        for position, name in enumerate(names, 1):
            if not name or name.lower() in seen:
                what = f'repeats the name "{name}"' if name else "has no name"
                remedy = "start the file with a line that gives each column a name of its own"
                raise self.error(line, f"column {position} {what}", remedy)
            seen.add(name.lower())
        return tuple(names)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with the line on which it starts. Rows of only empty cells are left out."""
        width = len(self.header)
        records = self._records()
        next(records)
        for line, cells in records:
            if len(cells) < width or any(cell.strip() for cell in cells[width:]):
                message = f"this row has {len(cells)} cell(s), but the header has {width}"
                remedy = (
                    "keep only a header and its rows, with no title or notes, "
                    f"and quote values that hold {self.separator!r}"
                )
                raise self.error(line, message, remedy)
            yield line, cells[:width]

    def error(self, line: int, message: str, remedy: str) -> SmeltError:
        return SmeltError(Diagnostic("MalformedSeed", message, Location(self.path, line), remedy))

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        text = _HINT.sub("\n", self.text, count=1) if _HINT.match(self.text) else self.text
        spaced = f"{self.separator} " in self._bare_header  # typed as `a, b, c`
        reader = csv.reader(
            io.StringIO(text), delimiter=self.separator, skipinitialspace=spaced, strict=True
        )
        line = 1
        try:
            for cells in reader:
                if any(cell.strip() for cell in cells):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            remedy = 'close each quoted value, and write a quote inside one as ""'
            raise self.error(line, f"invalid CSV: {error}", remedy) from None
