"""What the page says of each entity."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from smelt.analysis.facts import ColumnFacts, Level
from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.diff.report import Finding, Json, Report, Shift
from smelt.planning.bounds import bound_in_words, in_words, margins_of
from smelt.planning.profile import Bound, Profile
from smelt.planning.publishing import trusted_facts
from smelt.project.entries import Entry, Kind
from smelt.render import diff_phrases
from smelt.render.explain_entities import column_json, step_json, stored_json
from smelt.render.explain_json import model_json, present
from smelt.statements.compiler import Compiler
from smelt.statements.preview import cell_sql
from smelt.workspace.workspace import Workspace

STATES = ("broken", "risk", "cost", "refused", "unanalysed", "improvement", "info", "")
"""An entity takes the first that applies."""


class Summary(NamedTuple):
    name: str
    kind: Kind
    role: str
    """How a model is stored, or else the kind."""
    state: str
    edited: bool
    parents: list[str]


class Entities:
    def __init__(self, workspace: Workspace, report: Report | None) -> None:
        self._workspace, self._project = workspace, workspace.project
        self._baseline = report.versions[0] if report and report.versions else workspace
        self._shifts = {shift.model: shift for shift in report.shifts} if report else {}
        self._compiler = cache(partial(Compiler, workspace))
        self._in_file: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in self._project.entries.values():
            if entry.kind is not Kind.SEED:  # Its text is data, which stays off the page.
                self._in_file[entry.path].append(entry)

    def summaries(self) -> Iterator[Summary]:
        """Of the working tree's entities, and of those that the change removes."""
        entries, old = self._project.entries, self._baseline.project
        for name, derived in self._workspace.derive_all(sorted(entries)):
            role = _role(derived.profile) if derived.profile else entries[name].kind
            parents = sorted(self._project.graph.references(name))
            edited = name not in old.entries or old.entries[name].text != entries[name].text
            yield Summary(name, entries[name].kind, role, self._state(name), edited, parents)
        for name in self._shifts.keys() - entries.keys():
            state = self._shifts[name].stories[0].severity
            parents = sorted(old.graph.references(name))
            yield Summary(name, old.entries[name].kind, "removed", state, True, parents)

    def details(self, name: str) -> dict[str, Json]:
        shift = self._shifts.get(name)
        shifted = _shift(shift) if shift else {}
        if name not in self._project.entries:
            return shifted
        entry, derived = self._project.entries[name], self._workspace[name]
        problems = [*derived.errors, *self._project.diagnostics([name])]
        declared: dict[str, Json] = {}
        if profile := derived.profile:
            problems += [*profile.warnings, *(refusal.diagnostic for refusal in profile.refusals)]
        try:
            declared = self._model(profile) if profile else self._declaration(entry)
        except SmeltError as error:
            problems += error.diagnostics
        return {
            "file": entry.path,
            "first_line": entry.line,
            "text": "" if entry.kind is Kind.SEED else entry.text,
            "gap": derived.gap,
            "problems": [self._problem(problem, name) for problem in dict.fromkeys(problems)],
            **declared,
            **shifted,
        }

    def project_problems(self) -> list[Json]:
        """Those that belong to no entity."""
        of_entities = set(self._project.diagnostics(self._project.entries))
        return [self._problem(p, "") for p in self._project.diagnostics() if p not in of_entities]

    def finding(self, finding: Finding) -> Json:
        shift, story = finding
        shown: Json = None
        if witness := story.witness:
            tables = [*witness.inputs, witness.before, witness.after]
            shown = {"summary": witness.summary, "tables": [table._asdict() for table in tables]}
        return {
            "model": shift.model,
            "cause": diff_phrases.cause(shift.cause),
            "severity": story.severity,
            "lead": story.lead,
            "detail": story.detail,
            "place": self._place(story.location, shift.model),
            **present(hint=story.hint, id=finding.id, witness=shown),
        }

    def _state(self, name: str) -> str:
        derived, shift = self._workspace[name], self._shifts.get(name)
        refusals = derived.profile.refusals if derived.profile else ()
        applies = {
            "broken": bool(derived.errors),
            "refused": any(refusal.stops_run for refusal in refusals),
            "unanalysed": bool(derived.gap),
            **{story.severity.value: True for story in (shift.stories if shift else ())},
        }
        return next(filter(applies.get, STATES), "")

    def _declaration(self, entry: Entry) -> dict[str, Json]:
        project, name = self._project, entry.name
        if entry.kind is Kind.STEP:
            return {"declared": step_json(project, name)}
        if entry.kind not in (Kind.SOURCE, Kind.SEED):
            return {}
        stored = project.stored(name)
        columns = [column_json(c) | {"description": c.description} for c in stored.columns]
        return {"declared": stored_json(project, stored), "columns": columns}

    def _model(self, profile: Profile) -> dict[str, Json]:
        settings = profile.model.settings
        compiler = self._compiler(profile.environment.target, profile.environment.schema)
        sql = {cell: cell_sql(compiler, profile, cell, None) for cell in profile.cells}
        described = {name.lower(): column.description for name, column in settings.columns.items()}
        return {
            "plan": model_json(profile, {}, None, sql),
            "declared": present(
                description=settings.description, owner=settings.owner, tags=settings.tags
            ),
            "keys": [
                {"columns": key, "proven": profile.facts.is_key(key)}
                for key in trusted_facts(profile).keys
            ],
            "columns": [
                _column(profile, column) | {"description": described.get(column.name.lower())}
                for column in profile.facts.columns
            ],
            "reads": list(self._reads(profile)) if profile.cells or profile.bounds else [],
        }

    def _reads(self, profile: Profile) -> Iterator[Json]:
        name = profile.name
        existed = name in self._shifts and name in self._baseline.project.entries
        earlier = self._baseline[name].profile if existed else None
        for read in profile.inputs:
            bound = profile.bounds.get(read)
            now = _bound(bound)
            was = _bound(earlier.bounds[read]) if earlier and read in earlier.bounds else now
            causes = [bound] if bound and bound.location else margins_of(profile.reach.get(read))
            yield {
                "input": read,
                "now": now,
                "was": was if was["words"] != now["words"] else None,
                "places": [self._place(cause.location, name) for cause in causes],
            }

    def _problem(self, problem: Diagnostic, name: str) -> Json:
        return {
            "severity": problem.severity,
            "lead": problem.code,
            "detail": problem.message,
            "hint": problem.remedy,
            "place": self._place(problem.location, name),
        }

    def _place(self, location: Location | None, viewer: str) -> Json:
        """With the entity whose text has that line: `viewer` itself, where several do."""
        if location is None:
            return None
        label, calls = str(location), location.called_at
        place: dict[str, Json] = {"label": label, "line": location.line, "calls": calls}
        for entry in sorted(self._in_file[location.file], key=lambda entry: entry.name != viewer):
            lines = entry.text.split("\n")
            if 0 <= (index := location.line - entry.line) < len(lines):
                return {**place, "entity": entry.name, "code": lines[index].strip()}
        return place


def _role(profile: Profile) -> str:
    settings = profile.model.settings
    return "incremental" if settings.refresh == "incremental" else settings.materialization


def _shift(shift: Shift) -> dict[str, Json]:
    value = diff_phrases.value
    return {
        "cause": diff_phrases.cause(shift.cause),
        "verdicts": [
            [c.dimension, c.subject, c.direction, value(c.old), value(c.new), c.reason]
            for c in shift.changes
        ],
    }


def _column(profile: Profile, column: ColumnFacts) -> dict[str, Json]:
    volatility = profile.volatility(column)
    varies = f"varies by {str(volatility.level).lower()}: {volatility.why}"
    return column_json(column) | {
        "lineage": sorted(column.lineage),
        "copied": column.copied,
        "origins": sorted(column.origins),
        "varies": "" if volatility.level is Level.CLEAN else varies,
    }


def _bound(bound: Bound | None) -> dict[str, Json]:
    if bound is None:
        return {"kind": "unbounded", "words": bound_in_words(bound), "why": "it has no clock"}
    late = f"{in_words(bound.lateness)} of that is for late rows" if bound.lateness else ""
    return {
        "kind": bound.kind,
        "words": bound_in_words(bound),
        "why": late if bound.kind == "bounded" else bound.why,
        "before": bound.before,
        "after": bound.after,
    }
