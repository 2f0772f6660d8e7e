"""Check a model's settings against the columns and inputs of its query."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from smelt.analysis.facts import UNKNOWN_TYPE, Facts
from smelt.analysis.functions import family_of_type
from smelt.diagnostics import Diagnostic, did_you_mean
from smelt.planning.inputs import Input
from smelt.project.models import Model
from smelt.project.names import short_name
from smelt.project.settings import CellContract, CellSettings, RetainDeparted


def check_declarations(
    model: Model, facts: Facts, inputs: Mapping[str, Input], readable: Iterable[str]
) -> Iterator[Diagnostic]:
    """`readable` is the names of the direct inputs' columns."""
    settings = model.settings
    selected = [column.name for column in facts.columns]
    visible = [*selected, *readable]

    def known(
        code: str, names: Iterable[str], among: list[str], *keys: str | int
    ) -> Iterator[Diagnostic]:
        spellings = {name.lower() for name in among}
        for name in names:
            if name.lower() not in spellings:
                message = f'{keys[0]} names "{name}", which the query does not select'
                remedy = did_you_mean(name, among) or "select it, or name another column"
                yield Diagnostic(code, message, model.locate(*keys), remedy)

    if series := settings.timeseries:
        code, keys = "MalformedTimeseries", ("timeseries", "partition_column")
        yield from known(code, [series.partition_column], selected, *keys)
        yield from known(code, [series.event_time_column], visible, keys[0], "event_time_column")
        yield from _check_partition_type(model, facts)
    yield from known("UndeclaredColumn", settings.unique_key, selected, "unique_key")
    yield from known("UndeclaredColumn", settings.merge_key, selected, "merge_key")
    for index, rule in enumerate(settings.functional_dependencies):
        code, names = "MalformedFunctionalDependency", [*rule.key, rule.determines]
        yield from known(code, names, visible, "functional_dependencies", index)
    if domain := settings.bounded_domain:
        yield from known("MalformedBoundedDomain", [domain.column], visible, "bounded_domain")
    for name, column in settings.columns.items():
        if column.tests:
            yield from known("ColumnTestOnUnknownColumn", [name], selected, "columns", name)
    if isinstance(kept := settings.contract.retain_departed, RetainDeparted):
        code = "ContractRetainDepartedInvalid"
        yield from known(code, [kept.tombstone], selected, "contract", "retain_departed")
    triggers = [*map(short_name, inputs), "backfill"]
    blocks: dict[str, Sequence[CellSettings | CellContract]] = {
        "maintenance": settings.maintenance.cells,
        "contract": settings.contract.cells,
    }
    for block, cells in blocks.items():
        for index, cell in enumerate(cells):
            yield from known("UndeclaredColumn", cell.columns, selected, block, "cells", index)
            if short_name(cell.on.removeprefix("smelt.")) not in triggers:
                message = f'the model has no cell on "{cell.on}"'
                remedy = did_you_mean(cell.on, triggers) or f"name one of {', '.join(triggers)}"
                at = model.locate(block, "cells", index, "on")
                yield Diagnostic("MalformedFrontmatter", message, at, remedy)


def _check_partition_type(model: Model, facts: Facts) -> Iterator[Diagnostic]:
    series = model.settings.timeseries
    column = series and facts.column(series.partition_column)
    if not series or not column or column.type == UNKNOWN_TYPE:
        return
    family = family_of_type(column.type)
    if family not in ("date", "timestamp", "integer"):
        message = f"the partition column {column.name} is {column.type}, which is not a time"
        remedy = "select it as a DATE, a TIMESTAMP or an integer"
        yield Diagnostic("MalformedTimeseries", message, column.location, remedy)
    elif family == "date" and series.granularity == "hour":
        message = f"hourly partitions need a timestamp, but {column.name} is a DATE"
        remedy = "partition by a timestamp, or write granularity: day"
        at = model.locate("timeseries", "granularity")
        yield Diagnostic("MalformedTimeseries", message, at, remedy)
