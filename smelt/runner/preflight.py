"""What can be known to be wrong with a run before it writes anything."""

from collections.abc import Iterator, Set

from smelt.analysis.functions import family_of_type
from smelt.diagnostics import Diagnostic, did_you_mean
from smelt.engines import Stored
from smelt.planning.window import Window
from smelt.project.names import short_name
from smelt.project.sources import Source
from smelt.runner.inventory import Inventory
from smelt.statements.compiler import Compiler
from smelt.statements.regions import check_axis

_SEED_FIRST = "run `smelt seed` or `smelt build`"
_NUMBERS = {"integer", "decimal", "float"}


def preflight(inventory: Inventory, names: Set[str], window: Window | None) -> Iterator[Diagnostic]:
    """`names` is all that the run will build or load."""
    compiler, workspace = inventory.compiler, inventory.compiler.workspace
    profiles = filter(None, (workspace[name].profile for name in sorted(names)))
    checked = set(names)
    for profile in profiles:
        if window and (wrong_axis := check_axis(profile, window)):
            yield wrong_axis
        for name in sorted(profile.inputs.keys() - checked):
            checked.add(name)
            stored, kind = inventory.stored(name), profile.inputs[name].kind
            if kind == "source":
                table = ".".join(compiler.relation(name))
                yield from _check_source(workspace.project.source(name), table, stored)
            elif not compiler.is_inline_seed(name) and (problem := _unfit(compiler, name, stored)):
                remedy = _SEED_FIRST if kind == "seed" else f"select +{profile.name}"
                message = f"{profile.name} reads {name}, which {problem}"
                yield Diagnostic("InputNotBuilt", message, profile.read_at(name), remedy)


def _unfit(compiler: Compiler, name: str, stored: Stored | None) -> str:
    """Old rows can be read, and put right later. A missing column cannot."""
    if not stored:
        return "is not built"
    published = compiler.workspace[name].published
    columns = published.facts.columns if published else ()
    held = {column.lower() for column in stored.columns}
    if any(column.name.lower() not in held for column in columns):
        return "has gained a column since it was built"
    return ""


def _check_source(source: Source, table: str, stored: Stored | None) -> Iterator[Diagnostic]:
    name = short_name(source.name)
    if stored is None:
        remedy = "load it first, or say where it is with name: schema.table"
        message = f"the table of {name}, {table}, does not exist"
        yield Diagnostic("SourceTableMissing", message, source.locate(), remedy)
        return
    types = {column.lower(): type_ for column, type_ in stored.columns.items()}
    for index, column in enumerate(source.columns):
        actual = types.get(column.name.lower())
        if actual is None:
            remedy = did_you_mean(column.name, stored.columns) or "add it there, or remove it here"
            message = f'{table} has no column "{column.name}", which {name} declares'
            yield Diagnostic(
                "SourceColumnMissing", message, source.locate("columns", index), remedy
            )
            continue
        families = {family_of_type(actual), family_of_type(column.type)}
        # The analysis rests on the declared types, so a time must be the kind that it claims.
        if len(families) > 1 and not families <= _NUMBERS and not families & {"uuid", "other"}:
            message = (
                f"{name} declares {column.name} as {column.type}, but in {table} it is {actual}"
            )
            at = source.locate("columns", index)
            yield Diagnostic("SourceTypeError", message, at, f"declare it as {actual}")
