"""An entity or a column in a few lines of Markdown. Project text stays text."""

import json
from collections.abc import Iterable, Iterator, Mapping

from smelt.analysis.facts import Facts
from smelt.diagnostics import SmeltError
from smelt.editor.cursor import Cursor, Symbol
from smelt.planning.bounds import bound_in_words, in_words, microseconds
from smelt.planning.profile import Profile
from smelt.project.entries import Kind
from smelt.project.loader import Project
from smelt.project.names import short_name
from smelt.render.escaping import code, prose
from smelt.render.explain_entities import column_text
from smelt.workspace.derivation import Derived
from smelt.workspace.workspace import Workspace

_MOST_COLUMNS = 40

_Fields = Mapping[str, str | None]


def describe(cursor: Cursor, symbol: Symbol) -> str | None:
    if symbol.entity and symbol.column:
        return _column(cursor.workspace, symbol.entity, symbol.column)
    if symbol.entity:
        return _entity(cursor.workspace, symbol.entity)
    if symbol.cte and (type_ := cursor.type_in(symbol.cte, symbol.column)):
        return f"{code(f'{symbol.column} {type_}')} of {code(symbol.cte.name)}"
    return None


def _entity(workspace: Workspace, name: str) -> str:
    project, derived = workspace.project, workspace[name]
    title = f"{project.entries[name].kind} {code(f'smelt.{name}')}"
    if derived.errors:
        return _card(title, None, {"Broken": prose(derived.errors[0].message)})
    description, declared = _declared(project, name)
    card = _card(title, description, {**declared, **_guarantees(derived)})
    return "\n\n".join([card, *([_columns(derived.published.facts)] if derived.published else [])])


def _column(workspace: Workspace, name: str, column_name: str) -> str | None:
    derived = workspace[name]
    if derived.published is None:
        return None
    facts = derived.profile.facts if derived.profile else derived.published.facts
    if (column := facts.column(column_name)) is None:
        return None
    key, clock = _key(derived) or (), derived.published.facts.clock
    lineage = sorted(f"{short_name(entity)}.{read}" for entity, read in column.lineage)
    fields = {
        "Part of the key" if len(key) > 1 else "The key": _list(key) if column.name in key else "",
        "Partitions by": code(column.name) if clock and clock.column == column.name else "",
        "Copy of" if column.copied else "Computed from": _list(lineage) if derived.profile else "",
        "Varies": prose(column.volatility.why),
    }
    title = f"{code(column_text(column))} of {code(f'smelt.{name}')}"
    return _card(title, _column_description(workspace, name, column.name), fields)


def _declared(project: Project, name: str) -> tuple[str | None, _Fields]:
    """Its description, and what else its file says."""
    match project.entries[name].kind:
        case Kind.MODEL:
            settings = project.model(name).settings
            kept = f", incremental by {settings.grain}" if settings.refresh == "incremental" else ""
            return settings.description, {"Stored as": settings.materialization + kept}
        case Kind.SOURCE:
            source = project.source(name)
            return source.description, {
                "Changes": source.mutation and code(source.mutation),
                "Lateness": in_words(microseconds(source.lateness)) if source.lateness else "",
                "Produced by": ", ".join(_producers(project, name)),
            }
        case Kind.SEED:
            return project.seed(name).description, {}
        case Kind.STEP:
            step = project.step(name)
            return step.description, {
                "Produces": _list(f"smelt.{source}" for source in step.produces),
                "Command": code(json.dumps(step.command, ensure_ascii=False)),
                "Cadence": step.cadence and prose(step.cadence),
            }
        case Kind.FUNCTION:
            return None, {"Parameters": _list(p.name for p in project.function(name).parameters)}
    return None, {}


def _producers(project: Project, source: str) -> Iterator[str]:
    for name in project.graph.producers.get(source, ()):
        try:
            description = project.step(name).description
        except SmeltError:
            description = None
        yield code(name) + (f" ({prose(description)})" if description else "")


def _guarantees(derived: Derived) -> _Fields:
    gap = {"Not fully analysed": prose(derived.gap)}
    if derived.published is None:
        return gap
    key, clock = _key(derived), derived.published.facts.clock
    return {
        "Key": "none known" if key is None else _list(key) or "a single row",
        "Partitions by": clock and code(clock.column),
        **(_maintenance(derived.profile) if derived.profile else {}),
        **gap,
    }


def _maintenance(profile: Profile) -> _Fields:
    if not profile.cells:
        return {"Refused": "; ".join(prose(refusal.message) for refusal in profile.refusals)}
    reads = {
        f"Reads {code(short_name(name))}": bound_in_words(profile.bounds.get(name))
        for name in profile.inputs
        if name in profile.bounds or profile.inputs[name].clock is None
    }
    techniques = dict.fromkeys(cell.technique for cell in profile.cells)
    return {**reads, "Maintained by": ", ".join(techniques)}


def _key(derived: Derived) -> tuple[str, ...] | None:
    if derived.profile:
        return derived.profile.key
    return next(iter(derived.published.facts.keys), None) if derived.published else None


def _column_description(workspace: Workspace, name: str, column: str) -> str | None:
    """Its own, or else that of the column which it copies."""
    project, passed = workspace.project, set()
    while (profile := workspace[name].profile) and name not in passed:
        passed.add(name)
        written = {n.lower(): c.description for n, c in profile.model.settings.columns.items()}
        facts = profile.facts.column(column)
        if written.get(column.lower()) or not (facts and facts.copied and len(facts.lineage) == 1):
            return written.get(column.lower())
        ((name, column),) = facts.lineage
    if profile or not workspace[name].published:
        return None
    stored = project.stored(name)
    return next((c.description for c in stored.columns if c.name.lower() == column.lower()), None)


def _columns(facts: Facts) -> str:
    more = len(facts.columns) - _MOST_COLUMNS
    shown = _list(map(column_text, facts.columns[:_MOST_COLUMNS]))
    return f"Columns: {shown}" + (f" and {more} more" if more > 0 else "")


def _card(title: str, description: str | None, fields: _Fields) -> str:
    lines = "\n".join(f"- {label}: {value}" for label, value in fields.items() if value)
    return "\n\n".join(filter(None, [title, description and prose(description), lines]))


def _list(names: Iterable[str]) -> str:
    return ", ".join(map(code, names))
