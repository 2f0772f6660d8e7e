"""The project as one HTML file: the values that `explain` prints, and a script that draws them."""

import json
import zlib
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

import jinja2

from smelt.diff.report import Json, Report
from smelt.project.entries import Kind
from smelt.render import diff_phrases
from smelt.render.page_entities import STATES, Entities, Summary
from smelt.workspace.workspace import Workspace

_SCRIPTS = ("dom", "layout", "graph", "code", "findings", "plan", "entity", "overview", "main")
_DRAWN = (Kind.MODEL, Kind.SOURCE, Kind.SEED, Kind.STEP)


def page(workspace: Workspace, report: Report | None = None) -> str:
    """With a report, `workspace` is its working tree."""
    templates = files("smelt.templates") / "page"
    style = (templates / "page.css").read_text("utf-8")
    script = "\n".join((templates / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    shell = (templates / "page.html.jinja").read_text("utf-8")
    return (
        jinja2.Environment(autoescape=True)
        .from_string(shell)
        .render(
            data=_project(workspace, report),
            style=style,
            script=script,
            digest=lambda text: b64encode(sha256(text.encode()).digest()).decode(),
        )
    )


def _project(workspace: Workspace, report: Report | None) -> Json:
    entities = Entities(workspace, report)
    listed = sorted(entities.summaries(), key=_worst_first)
    numbers = {one.name: number for number, one in enumerate(listed)}

    def entity(one: Summary) -> Json:
        return one._asdict() | {
            "parents": [numbers[parent] for parent in one.parents if parent in numbers],
            "drawn": one.kind in _DRAWN or bool(one.state),
            "details": _packed(entities.details(one.name)),
        }

    return {
        "name": workspace.project.config.name,
        "entities": list(map(entity, listed)),
        "problems": entities.project_problems(),
        "diff": _diff(report, entities) if report else None,
    }


def _diff(report: Report, entities: Entities) -> Json:
    return {
        "baseline": f"{diff_phrases.baseline(report.baseline)} at {report.baseline.commit[:8]}",
        "headline": report.headline,
        "coverage": diff_phrases.coverage(report),
        "findings": [entities.finding(finding) for finding in report.worst_first()],
        "impact": [[one.model, diff_phrases.changes(one)] for one in report.impact or ()],
        "after_merge": [one._asdict() for one in report.after_merge],
    }


def _worst_first(one: Summary) -> tuple[int, bool, str]:
    return STATES.index(one.state), not one.edited, one.name


def _packed(details: Json) -> str:
    """Statements repeat a great deal, and the page unpacks only the entity that it shows."""
    return b64encode(zlib.compress(json.dumps(details, separators=(",", ":")).encode())).decode()
