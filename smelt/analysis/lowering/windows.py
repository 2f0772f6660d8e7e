"""Read a window's PARTITION BY, ORDER BY and frame, through any named windows that it builds on."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, Literal

from sqlglot import exp

from smelt.analysis.lowering.expressions import Expressions
from smelt.analysis.relations import Frame, FrameEdge, SortKey
from smelt.analysis.scalars import NULL, Call, Column, Constant, Scalar
from smelt.diagnostics import Location


def window_clause(window: exp.Expr, name: str) -> Any:
    """`partition_by`, `order` or `spec`, from the window itself or else the one that it names."""
    select = window.find_ancestor(exp.Select)
    named = {w.name.lower(): w for w in (select.args.get("windows") or [])} if select else {}
    while not window.args.get(name) and window.alias.lower() in named:
        window = named.pop(window.alias.lower())
    return window.args.get(name)


def sort_keys(order: exp.Expr | None, define: Callable[[exp.Expr], Column]) -> tuple[SortKey, ...]:
    return tuple(
        SortKey(define(key.this), bool(key.args.get("desc")), bool(key.args.get("nulls_first")))
        for key in (order.expressions if order else [])
    )


def lower_frame(window: exp.Window, expressions: Expressions) -> Frame | None:
    spec = window_clause(window, "spec")
    if not spec:
        return None
    query = expressions.context.query
    # A frame has no position in the tree, so look for its keywords after the ORDER BY.
    tokens = query.tokens_after(spec.parent.args.get("order") or spec.parent.this)
    places = (
        query.at_line(before.line)
        for before, token in pairwise(tokens)
        if token.text.lower() in ("preceding", "following")
    )

    def edge(name: str, fallback: Location) -> FrameEdge:
        side = spec.text(f"{name}_side").lower()
        if not side:
            return FrameEdge("current", None, fallback)
        size = spec.args[name]
        offset = None if isinstance(size, str) else expressions.lower(size)
        at = next(places, fallback)
        return FrameEdge("preceding" if side == "preceding" else "following", offset, at)

    kinds: dict[str, Literal["range", "rows"]] = {"range": "range", "rows": "rows"}
    at = query.locate(window)
    return Frame(kinds.get(spec.text("kind").lower(), "groups"), edge("start", at), edge("end", at))


def frame_scalar(window: exp.Window, frame: Frame | None) -> Scalar:
    """A frame as an operand, so that it is part of the function's formula."""
    if frame is None:
        return NULL
    edges = (Call(edge.side, (edge.offset or NULL,)) for edge in (frame.start, frame.end))
    excluded = Constant(window_clause(window, "spec").text("exclude").lower(), None)
    return Call(f"{frame.kind} frame", (*edges, excluded))
