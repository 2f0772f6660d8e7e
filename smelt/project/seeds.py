"""A seed: a CSV file that becomes a table, with an optional YAML sidecar."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, ClassVar, Literal

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.columns import Column, TypeName, repeated_columns
from smelt.project.documents import Document
from smelt.project.entries import Entry
from smelt.project.seed_csv import CsvFile
from smelt.project.seed_types import fits, infer_type, lookalike
from smelt.project.validation import AnyCase, Block, Locate, Name, Names, Problem, suggest, validate

_CODE = "MalformedSeed"


@dataclass(frozen=True, slots=True)
class Seed:
    name: str
    path: str
    columns: tuple[Column, ...]  # in the header's order
    materialization: Literal["table", "ephemeral"]
    description: str | None
    tags: tuple[str, ...]
    file: CsvFile = field(repr=False)
    locate: Locate = field(compare=False, repr=False)
    warnings: tuple[Diagnostic, ...] = field(default=(), compare=False, repr=False)

    def rows(self) -> Iterator[tuple[str | None, ...]]:
        """Each row as text for an engine to cast to `columns`. An empty cell is None."""
        is_text = [column.type == "VARCHAR" for column in self.columns]
        for _, cells in self.file.rows():
            yield tuple(
                (cell if text else cell.strip()) or None
                for cell, text in zip(cells, is_text, strict=True)
            )


class _Column(Block):
    name: Name
    type: TypeName | None = None
    nullable: bool | None = None
    description: str | None = None


class _Sidecar(Block):
    FORBIDDEN: ClassVar[Mapping[str, str]] = {"name": "a seed is named by its file, so remove it"}

    columns: tuple[_Column, ...] = ()
    materialization: Annotated[Literal["table", "ephemeral"], AnyCase] = "table"
    description: str | None = None
    tags: Names = ()


def load_seed(entry: Entry) -> Seed:
    csv_text, _, sidecar_text = entry.text.partition("\0")
    file = CsvFile(entry.path, csv_text)
    document = Document(entry.sidecar or entry.path, sidecar_text)
    checked = validate(_Sidecar, document.parse(_CODE), _CODE)
    sidecar, _ = checked.also(partial(_check_names, file=file)).accept(document.locate)
    declared = {column.name.lower(): column for column in sidecar.columns}
    columns = []
    problems: list[Diagnostic] = []
    for name, cells in zip(file.header, _distinct_cells(file), strict=True):
        column = _column(name, cells, declared.get(name.lower()))
        columns.append(column)
        problems += _check_values(file, column, cells, declared.get(name.lower()))
    if any(problem.severity == "error" for problem in problems):
        raise SmeltError(*problems)
    return Seed(
        name=entry.name,
        path=entry.path,
        columns=tuple(columns),
        materialization=sidecar.materialization,
        description=sidecar.description,
        tags=sidecar.tags,
        file=file,
        locate=lambda *keys: document.find(*keys) or Location(entry.path),
        warnings=tuple(problems),
    )


def _distinct_cells(file: CsvFile) -> Sequence[dict[str, int]]:
    """For each column, its values and the line on which each first appears."""
    columns: list[dict[str, int]] = [{} for _ in file.header]
    for line, cells in file.rows():
        for seen, cell in zip(columns, cells, strict=True):
            seen.setdefault(cell.strip(), line)
    return columns


def _column(name: str, cells: Mapping[str, int], declared: _Column | None) -> Column:
    type_ = (declared and declared.type) or infer_type(cells.keys() - {""})
    if declared is None:
        return Column(name, type_, nullable="" in cells)
    return Column(name, type_, declared.nullable is not False, declared.description)


def _check_names(sidecar: _Sidecar, file: CsvFile) -> Iterator[Problem]:
    yield from repeated_columns(sidecar.columns, _CODE)
    header = {name.lower(): name for name in file.header}
    declared = {column.name.lower() for column in sidecar.columns}
    for index, column in enumerate(sidecar.columns):
        if column.name.lower() not in header:
            message = f'"{column.name}" is not in the header of {file.path}'
            yield Problem(_CODE, ("columns", index), message, suggest(column.name, file.header))
    if declared and declared < header.keys():
        left_out = ", ".join(name for lower, name in header.items() if lower not in declared)
        message = f"columns leaves out {left_out} of {file.path}"
        yield Problem(_CODE, ("columns",), message, "list every column; its type may be left out")


def _check_values(
    file: CsvFile, column: Column, cells: Mapping[str, int], declared: _Column | None
) -> Iterator[Diagnostic]:
    def problem(value: str, message: str, remedy: str) -> Diagnostic:
        return Diagnostic(_CODE, message, Location(file.path, cells[value]), remedy)

    if "" in cells and not column.nullable:
        message = f"{column.name} is empty, but declared nullable: false"
        yield problem("", message, "fill it in, or let the column be nullable")
    values = [value for value in cells if value]
    if declared and declared.type:
        is_valid = fits(column.type)
        if wrong := [value for value in values if not is_valid(value)]:
            others = f" (nor do {len(wrong) - 1} more)" if wrong[1:] else ""
            message = f'"{wrong[0][:80]}" in {column.name} does not fit {column.type}{others}'
            yield problem(wrong[0], message, "correct it, or declare another type")
    elif column.type == "VARCHAR" and (resembled := lookalike(values)):
        kind, value = resembled
        message = f'{column.name} is loaded as text, because "{value[:80]}" is no plain {kind}'
        example = "2026-01-31" if kind == "date" else "-1234.5"
        remedy = f"write it like {example}, or declare the column VARCHAR in a sidecar"
        yield replace(problem(value, message, remedy), severity="warning")
