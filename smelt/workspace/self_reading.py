"""A model that reads its own earlier partitions needs its own facts before it can be analysed.

They are found by induction: suppose something of the earlier partitions, and keep it if the query
then gives the same of the next.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from smelt.analysis.binding import Binding
from smelt.analysis.derive import Analysis
from smelt.analysis.facts import UNKNOWN_TYPE
from smelt.analysis.functions import family_of_type
from smelt.analysis.stored import declared_facts
from smelt.diagnostics import Diagnostic, SmeltError
from smelt.planning.inputs import Input, Published, clock_of
from smelt.project.entries import Kind
from smelt.project.loader import Project
from smelt.project.models import Model

_MOST_ROUNDS = 100

Columns = Mapping[str, str]


def may_read_itself(project: Project, name: str) -> bool:
    return (
        project.entries[name].kind is Kind.MODEL
        and project.model(name).settings.grain == "partition"
    )


def earlier_partitions(
    model: Model,
    bind: Callable[[Published], Binding],
    analyse: Callable[[Published, Binding], Analysis],
    *,
    integer_axis: bool,
) -> Published:
    """Both functions take what is supposed of the model's own table."""
    columns, binding = _settled_columns(model, bind, integer_axis)
    single_row = _supposed(model, columns, ((),))
    clock = single_row.facts.clock
    hoped = analyse(single_row, binding).facts.keys
    keys = tuple(key for key in hoped if clock and clock.column in key)
    if keys:
        proven = analyse(_supposed(model, columns, keys), binding).facts
        keys = keys if all(map(proven.is_key, keys)) else ()
    return _supposed(model, columns, keys)


def _settled_columns(
    model: Model, bind: Callable[[Published], Binding], integer_axis: bool
) -> tuple[Columns, Binding]:
    """Start from the partition column alone, and add whichever other column the query asks for."""
    series = model.settings.timeseries
    assert series
    time = "BIGINT" if integer_axis else "TIMESTAMP" if series.granularity == "hour" else "DATE"
    columns, guessing = {series.partition_column: time}, True
    for _ in range(_MOST_ROUNDS):
        try:
            binding = bind(_supposed(model, columns, ()))
        except SmeltError as error:
            first = error.diagnostics[0]
            asked = (
                re.search(r'"(.+?)"', first.message) if first.code == "UndeclaredColumn" else None
            )
            if not guessing or not asked or asked[1] in columns:
                raise
            columns[asked[1]] = UNKNOWN_TYPE
            continue
        if binding.columns is None:
            break
        if binding.columns == list(columns.items()):
            return columns, binding
        columns, guessing = dict(binding.columns), False
    message = f"smelt cannot settle the types of the columns that {model.name} reads of itself"
    remedy = "name them, and CAST each where it is read and where it is selected"
    raise SmeltError(Diagnostic("CircularDependency", message, model.locate(), remedy))


def _supposed(model: Model, columns: Columns, keys: tuple[tuple[str, ...], ...]) -> Published:
    series = model.settings.timeseries
    assert series
    name = next((c for c in columns if c.lower() == series.partition_column.lower()), None)
    integer_axis = bool(name and family_of_type(columns[name]) == "integer")
    clock = clock_of(series, name, integer_axis=integer_axis) if name else None
    facts = declared_facts(model.name, ((c, t, True) for c, t in columns.items()), keys, clock)
    itself = Input(model.name, "model", clock, integer_axis, locate=model.locate)
    return Published(replace(facts, occurrences=()), (itself,))
