"""Make LAG and LEAD honour a RANGE frame, which engines ignore.

The frame is what bounds the read, so a neighbour outside it must count as no neighbour.
"""

from sqlglot import exp

from smelt.analysis.lowering.windows import window_clause
from smelt.analysis.query import DIALECT, Query


def honouring_frames(query: Query) -> Query:
    words = query.text.lower()
    if "range" not in words or not ("lag" in words or "lead" in words) or query.tree is None:
        return query
    tree = query.tree.copy()
    framed = [window for window in tree.find_all(exp.Window) if _is_framed_offset(window)]
    for window in framed:
        window.replace(_within_frame(window))
    return Query(tree.sql(DIALECT, comments=False), query.start) if framed else query


def _function(window: exp.Expr) -> exp.Expr:
    call: exp.Expr = window.this
    return call.this if isinstance(call, exp.IgnoreNulls | exp.RespectNulls) else call


def _is_framed_offset(window: exp.Window) -> bool:
    if not isinstance(_function(window), exp.Lag | exp.Lead):
        return False
    spec = window_clause(window, "spec")
    return (
        bool(spec and window_clause(window, "order"))
        and spec.text("kind").lower() == "range"
        and all(str(spec.args.get(edge)).lower() != "unbounded" for edge in ("start", "end"))
    )


def _within_frame(window: exp.Window) -> exp.Expr:
    spec, key = window_clause(window, "spec"), window_clause(window, "order").expressions[0]
    call, time = _function(window), exp.paren(key.this)
    neighbour = window.copy()
    skipping = isinstance(window.this, exp.IgnoreNulls)
    has_value = exp.paren(call.this).is_(exp.null()).not_()
    _function(neighbour).set("this", exp.case().when(has_value, time) if skipping else time.copy())
    _function(neighbour).set("default", None)

    def limit(edge: str) -> exp.Expr:
        side = spec.text(f"{edge}_side").lower()
        if not side:
            return time.copy()
        later = (side == "following") != bool(key.args.get("desc"))
        step = exp.Add if later else exp.Sub
        return step(this=time.copy(), expression=exp.paren(spec.args[edge]))

    first, last = ("end", "start") if key.args.get("desc") else ("start", "end")
    inside = exp.Between(this=neighbour, low=limit(first), high=limit(last))
    return exp.case().when(inside, window.copy()).else_(call.args.get("default") or exp.null())
