"""The project as one HTML file: the values that `explain` prints, and a script that draws them."""

import json
import zlib
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files

import jinja2
from rich.cells import cell_len

from smelt.diff.report import Json, Report
from smelt.project.entries import Kind
from smelt.render import diff_phrases
from smelt.render.explain_json import present
from smelt.render.page_entities import STATES, Entities, Summary
from smelt.render.page_graph import Graph
from smelt.workspace.workspace import Workspace

_SCRIPTS = ("dom", "graph", "code", "findings", "plan", "entity", "overview", "main")
_DRAWN = (Kind.MODEL, Kind.SOURCE, Kind.SEED, Kind.STEP)
_MOST_DRAWN_WHOLE = 60
_LONGEST_LABEL = 36
_CHARACTER_WIDTH, _PADDING, _NARROWEST = 7.3, 26, 150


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
    drawn = {one.name for one in listed if one.kind in _DRAWN or one.state}
    graph = Graph(
        [[numbers[p] for p in one.parents if {p, one.name} <= drawn] for one in listed],
        [_width(_label(one.name)) for one in listed],
    )

    def entity(number: int, one: Summary) -> Json:
        picture = graph.picture(graph.around(number)) if one.name in drawn else None
        details = entities.details(one.name) | present(picture=picture)
        parents = [numbers[parent] for parent in one.parents if parent in numbers]
        return one._asdict() | {
            "parents": parents,
            "label": _label(one.name),
            "drawn": one.name in drawn,
            "details": _packed(details),
        }

    return {
        "name": workspace.project.config.name,
        "entities": [entity(number, one) for number, one in enumerate(listed)],
        **_overview(graph, sorted(numbers[name] for name in drawn), listed),
        "problems": entities.project_problems(),
        "diff": _diff(report, entities) if report else None,
    }


def _overview(graph: Graph, drawn: list[int], listed: Sequence[Summary]) -> dict[str, Json]:
    """A large project opens on what is worst, or else on what is most read."""
    if len(drawn) <= _MOST_DRAWN_WHOLE:
        return {"picture": graph.picture(drawn), "centre": None}
    worst = (node for node in drawn if listed[node].state == listed[0].state)
    centre = max(worst, key=lambda node: (listed[node].edited, len(graph.children[node])))
    return {"picture": graph.picture(graph.around(centre)), "centre": centre}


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


def _label(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else "…" + name[1 - _LONGEST_LABEL :]


def _width(label: str) -> int:
    return max(_NARROWEST, round(cell_len(label) * _CHARACTER_WIDTH) + _PADDING)


def _packed(details: Json) -> str:
    """Statements repeat a great deal, and the page unpacks only the entity that it shows."""
    return b64encode(zlib.compress(json.dumps(details, separators=(",", ":")).encode())).decode()
