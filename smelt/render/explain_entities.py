"""A step, a source or a seed: what it declares, and who reads it."""

import json
from collections.abc import Iterable, Iterator

from smelt.analysis.facts import ColumnFacts
from smelt.diff.report import Json
from smelt.planning.bounds import in_words, microseconds
from smelt.planning.interfaces import interface_of
from smelt.project.columns import Column
from smelt.project.entries import Entry, Kind
from smelt.project.loader import Project
from smelt.project.seeds import Seed
from smelt.project.sources import Source
from smelt.render.explain_json import contract_json, present
from smelt.render.explain_text import contract_lines
from smelt.render.terminal import indented, or_none, paragraphs


def origin_json(entry: Entry) -> Json:
    if not (origin := entry.origin):
        return None
    return {"type": "generated", "generator_file": origin.file, "generator_name": origin.name}


def column_json(column: Column | ColumnFacts) -> dict[str, Json]:
    return {"name": column.name, "type": column.type, "nullable": column.nullable}


def column_text(column: Column | ColumnFacts) -> str:
    return f"{column.name} {column.type}{'' if column.nullable else ' NOT NULL'}"


def step_json(project: Project, name: str) -> dict[str, Json]:
    step = project.step(name)
    return {
        "kind": "external_step",
        "address": f"smelt.{name}",
        "produces": [f"smelt.{source}" for source in step.produces],
        "command": step.command,
        **present(cadence=step.cadence, description=(step.description or "").strip()),
        "consumers": _consumers(project, step.produces),
    }


def step_text(project: Project, name: str) -> str:
    step = project.step(name)
    fields = {
        "description": step.description,
        "produces": ", ".join(f"smelt.{source}" for source in step.produces),
        "command": json.dumps(step.command, ensure_ascii=False),
        "cadence": step.cadence,
        "consumers": or_none(_consumers(project, step.produces)),
    }
    return paragraphs([f"External step: {name}", *indented(2, _lines(fields))])


def stored_json(project: Project, stored: Source | Seed) -> dict[str, Json]:
    return {
        "kind": project.entries[stored.name].kind,
        "address": f"smelt.{stored.name}",
        **present(**_declared(project, stored)),
        "contract": contract_json(interface_of(stored)),
        "columns": list(map(column_json, stored.columns)),
        "consumers": _consumers(project, [stored.name]),
    }


def stored_text(project: Project, stored: Source | Seed) -> str:
    consumers = or_none(_consumers(project, [stored.name]))
    declared = _lines(_declared(project, stored) | {"consumers": consumers})
    columns = (f"  {column_text(column)}" for column in stored.columns)
    return paragraphs(
        [f"{project.entries[stored.name].kind.title()}: {stored.name}", *indented(2, declared)],
        ["Relation contract:", *indented(2, contract_lines(interface_of(stored)))],
        ["Columns:", *columns],
    )


def _declared(project: Project, stored: Source | Seed) -> dict[str, str | None]:
    if isinstance(stored, Seed):
        return {"description": stored.description, "materialization": stored.materialization}
    lengths = {"lateness": stored.lateness, "retention": stored.retention}
    return {
        "description": stored.description,
        "mutation_profile": stored.mutation,
        **{name: in_words(microseconds(length)) for name, length in lengths.items() if length},
        "produced_by": ", ".join(project.graph.producers.get(stored.name, ())),
    }


def _lines(fields: dict[str, str | None]) -> Iterator[str]:
    return (f"{name}: {value}" for name, value in fields.items() if value)


def _consumers(project: Project, names: Iterable[str]) -> list[str]:
    """The models that read any of these directly."""
    graph = project.graph
    readers = {c for name in names for c in graph.children(name) if name in graph.references(c)}
    return sorted(name for name in readers if project.entries[name].kind is Kind.MODEL)
