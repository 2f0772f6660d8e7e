"""Addresses that lead nowhere, and cycles, as far as the scan of the graph can tell."""

from collections.abc import Iterator
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import islice

from smelt.diagnostics import Diagnostic, Location
from smelt.project.entries import Entry, Kind
from smelt.project.functions import VARIABLE
from smelt.project.loader import Project
from smelt.project.sql_files import sql_of
from smelt.project.suggestions import Suggestions
from smelt.project.tokens import Tokens

READABLE = (Kind.MODEL, Kind.SOURCE, Kind.SEED)

_MOST_CYCLES = 100  # each is a search of the whole graph


def wiring_problems(project: Project) -> Iterator[Diagnostic]:
    for entry in project.entries.values():
        if entry.origin and entry.problems:  # A generator that failed is not SQL.
            continue
        for address in sorted(project.graph.references(entry.name)):
            if address in project.entries or address.lower() == VARIABLE:
                continue
            # A function's callers inherit its addresses, and need not repeat its mistakes.
            for at, is_called in islice(_mentions(entry, address), 1):
                yield from undefined(project, address, at, is_called=is_called)
    yield from _cycles(project)


def undefined(
    project: Project, address: str, at: Location, *, is_called: bool = False
) -> tuple[Diagnostic, ...]:
    """Why nothing has this address."""
    close = _suggestions(project, (Kind.FUNCTION,) if is_called else READABLE).remedy(address)
    if is_called:
        message = f"there is no function smelt.{address}"
        return (Diagnostic("UnknownSmeltFn", message, at, close or "declare it with smelt.define"),)
    message, remedy = f"smelt.{address} does not exist", "restore it, or stop reading it here"
    missing = Diagnostic("UndefinedModelRef", message, at, close or remedy)
    return project.why_not_generated(address) or (missing,)


def recursion(chain: list[str], at: Location) -> Diagnostic:
    message = f"{chain[0]} calls itself: {' → '.join(chain)}"
    return Diagnostic("FunctionCallCycle", message, at, "use a recursive CTE instead")


def circle(name: str, onward: str, at: Location) -> Diagnostic:
    message = f"{name} depends on itself, through smelt.{onward}"
    remedy = "move what they share into a model that reads neither"
    return Diagnostic("CircularDependency", message, at, remedy)


@lru_cache(maxsize=4)  # both versions of a diff
def _suggestions(project: Project, kinds: tuple[Kind, ...]) -> Suggestions:
    return Suggestions(name for name, entry in project.entries.items() if entry.kind in kinds)


def _cycles(project: Project) -> Iterator[Diagnostic]:
    entries = project.entries
    parents = {
        name: [parent for parent in sorted(project.graph.named_in(name)) if parent in entries]
        for name in entries
    }
    for _ in range(_MOST_CYCLES):
        try:
            return TopologicalSorter(parents).prepare()
        except CycleError as error:
            chain: list[str] = error.args[1][::-1]
        for member in chain[1:]:
            del parents[member]
        entry = entries[chain[0]]
        at = next((at for at, _ in _mentions(entry, chain[1])), entry.location)
        models = {name for name in chain if entries[name].kind is not Kind.FUNCTION}
        if not models:
            yield recursion(chain, at)
        elif len(models) > 1:  # A model may read its own earlier partitions.
            yield circle(chain[0], chain[1], at)


def _mentions(entry: Entry, address: str) -> Iterator[tuple[Location, bool]]:
    """Each place where an entry's SQL spells an address, and whether it is called there."""
    _, sql, line = sql_of(entry)
    tokens = Tokens.starting(Location(entry.path, line), sql)
    wanted = f"smelt.{address}".lower()
    for start in (index for index in tokens.all if tokens[index].value.lower() == "smelt"):
        end = start + 1
        while tokens[end].word == "." and tokens[end + 1].is_name:
            end += 2
        if "".join(tokens[index].value for index in range(start, end)).lower() == wanted:
            yield tokens.at(start), tokens[end].word == "("
