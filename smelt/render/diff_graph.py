"""The blast radius of a change, as a small Mermaid flowchart."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from smelt.diff.report import Report, Severity, Shift
from smelt.project.names import short_name
from smelt.render.escaping import plain

_MOST_MODELS = 7
_MOST_NODES = 10
_LONGEST_LABEL = 48
_STYLES = {
    "risk": "fill:#ffebe9,stroke:#cf222e,color:#1f2328",
    "cost": "fill:#fff8c5,stroke:#9a6700,color:#1f2328",
    "improvement": "fill:#dafbe1,stroke:#1a7f37,color:#1f2328",
    "info": "fill:#f6f8fa,stroke:#818b98,color:#1f2328",
}


def blast_radius(report: Report, worst_first: Sequence[Shift]) -> str:
    """Draw the worst few models and the edits above them. The others are one node."""
    drawn = {shift.model: shift for shift in worst_first[:_MOST_MODELS]}
    hidden = {shift.model for shift in worst_first[_MOST_MODELS:]}
    above = (parent for model in drawn for parent in report.parents.get(model, ()))
    names = islice(dict.fromkeys([*drawn, *above]), _MOST_NODES)
    shifts = {shift.model: shift for shift in worst_first}
    nodes = {name: f"n{index}" for index, name in enumerate(names)}
    hidden -= nodes.keys()

    lines = [f"{node}{_shape(name, shifts.get(name))}" for name, node in nodes.items()]
    if hidden:
        lines.append(f'more(["{len(hidden)} more"]):::info')
    lines += dict.fromkeys(_edges(report, nodes, hidden))
    lines += [f"classDef {name} {style}" for name, style in _STYLES.items()]
    return "\n  ".join(["flowchart LR", *lines])


def _edges(report: Report, nodes: dict[str, str], hidden: set[str]) -> Iterator[str]:
    for model, parents in report.parents.items():
        target = "more" if model in hidden else nodes.get(model)
        yield from (f"{nodes[p]} --> {target}" for p in parents if target and p in nodes)


def _shape(name: str, shift: Shift | None) -> str:
    name = plain(short_name(name))
    if len(name) > _LONGEST_LABEL:
        name = "…" + name[-_LONGEST_LABEL:]
    # Mermaid reads Markdown, HTML and entities in a label, and no escape holds in all its versions.
    label = re.sub(r"[^\w .…-]|(?<=www)\.", "?", name)
    if shift is None or shift.cause.kind != "downstream":
        label = f"✎ {label}"
    worst = shift.stories[0].severity if shift and shift.stories else Severity.INFO
    return f'["{label}"]:::{worst}'
