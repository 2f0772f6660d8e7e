"""Lines and tables for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from smelt.render.escaping import plain


def paragraphs(*sections: Iterable[str]) -> str:
    """The sections that have lines, a blank line apart, with project text made harmless."""
    return "\n\n".join(filter(None, ("\n".join(map(_harmless, lines)) for lines in sections)))


def indented(width: int, lines: Iterable[str]) -> Iterator[str]:
    return (" " * width + line for line in lines)


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def or_none(names: Iterable[str]) -> str:
    return ", ".join(names) or "(none)"


def _harmless(line: str) -> str:
    return " " * (len(line) - len(line.lstrip(" "))) + plain(line)
