"""Which entities a picture shows, and where Graphviz puts them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from pygraphviz import AGraph  # type: ignore[import-untyped]

from smelt.diff.report import Json

_HOPS = 2
_MOST_PER_HOP = 7
_NODE_HEIGHT = 40
_POINTS_PER_INCH = 72
_SETTINGS = """
    rankdir=LR; ranksep=0.5; nodesep=0.17; nslimit=4;
    node [shape=box, fixedsize=true, label=""];
    edge [arrowhead=none, tailport=e, headport=w];
"""


class Graph:
    """Entities are numbers, so no project text reaches Graphviz. Lower ones are drawn first."""

    def __init__(self, parents: Sequence[Sequence[int]], widths: Sequence[int]) -> None:
        self._widths = widths
        self._parents = dict(enumerate(map(sorted, parents)))
        self.children: dict[int, list[int]] = {node: [] for node in self._parents}
        for node, above in self._parents.items():
            for parent in above:
                self.children[parent].append(node)

    def around(self, node: int) -> list[int]:
        """A neighbourhood small enough to read."""
        return [node, *_near(node, self._parents), *_near(node, self.children)]

    def picture(self, nodes: Iterable[int]) -> dict[str, Json]:
        """Boxes by their centres and edges as Bézier control points, in pixels."""
        shown = dict.fromkeys(sorted(nodes))
        boxes = (
            f"{node} [width={_inches(self._widths[node])}, height={_inches(_NODE_HEIGHT)}];"
            for node in shown
        )
        edges = (f"{p} -> {node};" for node in shown for p in self._parents[node] if p in shown)
        graph = AGraph(string=f"digraph {{{_SETTINGS} {''.join(boxes)} {''.join(edges)}}}")
        plain: bytes = graph.draw(format="plain", prog="dot")
        graph.close()
        return _read_plain(plain.decode())


def _near(node: int, neighbours: Mapping[int, Sequence[int]]) -> list[int]:
    found: list[int] = []
    hop = [node]
    for _ in range(_HOPS):
        onward = {n for one in hop for n in islice(neighbours[one], _MOST_PER_HOP)}
        hop = sorted(onward.difference(found))[:_MOST_PER_HOP]
        found += hop
    return found


def _read_plain(text: str) -> dict[str, Json]:
    size: list[int] = []
    nodes, edges = [], []
    for kind, *fields in map(str.split, text.splitlines()):
        match kind, fields:
            case "graph", [_scale, *extent]:
                size = _pixels(extent)
            case "node", [node, *box]:
                nodes.append([int(node), *_pixels(box[:4])])
            case "edge", [tail, head, count, *points]:
                edges.append([int(tail), int(head), *_pixels(points[: 2 * int(count)])])
    return {"size": size, "nodes": nodes, "edges": edges}


def _inches(pixels: int) -> str:
    return f"{pixels / _POINTS_PER_INCH:.3f}"


def _pixels(inches: Iterable[str]) -> list[int]:
    return [round(float(length) * _POINTS_PER_INCH) for length in inches]
