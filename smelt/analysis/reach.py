"""Which input rows a range of output depends on.

A range on one output column is pushed down the tree. Each operator passes on the ranges that its
input's rows must lie within to matter, so that adding, changing or removing any other row leaves
that range of output as it was. What arrives at a stored input is its reach.
"""

from collections.abc import Iterable, Iterator
from functools import reduce

from smelt.analysis import functions
from smelt.analysis.facts import Obstacle, Reach
from smelt.analysis.recurrence import of_some_member, peers
from smelt.analysis.relations import (
    Aggregate,
    FrameEdge,
    Join,
    Limit,
    Opaque,
    Output,
    Relation,
    Scan,
    UnionAll,
    Window,
    WindowCall,
)
from smelt.analysis.scalars import Call, Column
from smelt.analysis.time_links import Links, Ranges, condition_links, spread
from smelt.analysis.time_terms import is_time, links_of_conditions, own_grid, shifted
from smelt.analysis.timeline import DAYS, OPEN, SAME, End, Span, Widen, along


def derive_reach(root: Relation, output: Output, links: dict[Relation, Links]) -> tuple[Reach, ...]:
    """What a range of an output column needs of each stored input."""
    name, column, at = output
    why = f"{name} is not a truncation or shift of the input's own time"
    by_input: dict[str, list[Reach]] = {}
    for reach in _Descent(links).into(
        root, {column: own_grid(column)}, Obstacle("computed", why, at)
    ):
        by_input.setdefault(reach.input, []).append(reach)
    return tuple(_either(by_input[name]) for name in sorted(by_input))


class _Descent:
    def __init__(self, links: dict[Relation, Links]) -> None:
        self._links = links

    def into(self, node: Relation, ranges: Ranges, obstacle: Obstacle) -> Iterator[Reach]:
        """`obstacle` is the reason to give for any input that ends up without a closed range."""
        ranges = self._spread(node, ranges)
        if isinstance(node, Scan):
            yield from _scan(node, ranges, obstacle)
            return
        for child, passed, why in self._pass_down(node, ranges):
            lost = why is not None and not _bounded(child, self._spread(child, passed))
            if why and lost and (_bounded(node, ranges) or (ranges and why.kind == "row_offset")):
                yield from self.into(child, passed, why)
            else:
                yield from self.into(child, passed, obstacle)

    def _spread(self, node: Relation, ranges: Ranges) -> Ranges:
        return spread(ranges, self._links[node].sure)

    def _pass_down(
        self, node: Relation, ranges: Ranges
    ) -> Iterator[tuple[Relation, Ranges, Obstacle | None]]:
        outer = _without(ranges, node.columns)
        match node:
            case Join():
                yield from self._join(node, ranges)
            case Aggregate():
                grouped = {column: ranges[column] for column in node.groups if column in ranges}
                if node.plain:
                    member = self._spread(node.input, {**grouped, **of_some_member(node, ranges)})
                    grouped = {**peers(node.input, frozenset(node.groups), member), **grouped}
                why = "each group draws on rows from any time"
                yield node.input, {**outer, **grouped}, Obstacle("unbounded", why, node.location)
            case Window():
                yield self._window(node, ranges, outer)
            case UnionAll():
                for arm, columns in node.each_arm():
                    own = {columns[c]: span for c, span in ranges.items() if c in columns}
                    fits = {
                        c: span for c, span in own.items() if is_time(c) or c.family == "integer"
                    }
                    why = "an arm of the UNION does not take the column from its input"
                    yield arm, {**outer, **fits}, Obstacle("unbounded", why, node.location)
            case Limit():
                why = "LIMIT chooses among rows from any time"
                yield node.input, outer, Obstacle("limit", why, node.location)
            case Opaque():
                why = f"smelt cannot see through {node.name}"
                for child in node.inputs:
                    yield child, {}, Obstacle("unbounded", why, node.location)
            case _:
                yield node.inputs[0], ranges, None

    def _join(self, join: Join, ranges: Ranges) -> Iterator[tuple[Relation, Ranges, Obstacle]]:
        why = _untied(join, ranges)
        if join.kind == "full":
            for column in join.computed:
                if column in ranges and column.formula:
                    ranges = {**dict.fromkeys(column.formula.reads, ranges[column]), **ranges}
            yield join.left, _without(ranges, join.right.columns), why
            yield join.right, _without(ranges, join.left.columns), why
            return
        yield join.left, _without(ranges, join.right.columns), why
        if join.nearest or not join.shows_right:
            # Dropping a right row here could let another take its place.
            ranges = _without(ranges, join.right.columns)
        sides = self._links[join.left], self._links[join.right]
        on = condition_links(join.conditions, join.location, sides)
        yield join.right, spread(ranges, on + sides[1].sure), why

    def _window(
        self, node: Window, ranges: Ranges, outer: Ranges
    ) -> tuple[Relation, Ranges, Obstacle | None]:
        """Each function needs the rows of its own frames. The input must provide them all."""
        needs = []
        for window in node.calls:
            framed = _frames(window, ranges)
            for time, span in peers(node.input, frozenset(window.partition), ranges).items():
                framed[time] = span.narrowed(framed.get(time, OPEN))
            needs.append(self._spread(node.input, {**outer, **framed}))
        spans = {c: reduce(Span.union, (need.get(c, OPEN) for need in needs)) for c in needs[0]}
        obstacles = [
            _unbounded_window(window)
            for window, need in zip(node.calls, needs, strict=True)
            if not _bounded(node.input, need)
        ]
        why = max(obstacles, key=_seriousness, default=_unbounded_window(node.calls[0]))
        return node.input, {c: span for c, span in spans.items() if span != OPEN}, why


def _scan(scan: Scan, ranges: Ranges, obstacle: Obstacle) -> Iterator[Reach]:
    facts = scan.facts
    spans = {name: ranges[column] for name, column in scan.by_name.items() if column in ranges}
    if facts.stored:
        clock = [facts.clock.column, facts.clock.event_column] if facts.clock else []
        candidates = []
        for name in dict.fromkeys(name for name in [*clock, *spans] if name in spans):
            # A date stands for its whole day.
            whole = SAME if scan.by_name[name].family == "timestamp" else along(Widen(DAYS))
            candidates.append(Reach(scan.name, ((name, spans[name].then(whole)),)))
        yield _best(scan.name, candidates, obstacle)
        return
    through_view: dict[str, list[Reach]] = {name: [] for name in facts.inputs}
    for name, reaches in facts.reach:
        for reach in reaches if name in spans else ():
            through_view[reach.input].append(_through(spans[name], reach))
    for name, found in through_view.items():
        yield _best(name, found, obstacle)


def _through(span: Span, reach: Reach) -> Reach:
    spans = tuple((column, span.then(onward)) for column, onward in reach.spans)
    return Reach(reach.input, spans, reach.obstacle if span.closed else None)


def _best(name: str, candidates: list[Reach], obstacle: Obstacle) -> Reach:
    """Any candidate is enough alone, so take the one that reads least."""

    def cost(reach: Reach) -> tuple[int, int]:
        spans = [span for _, span in reach.spans] or [OPEN]
        open_ends = max((not span.lower) + (not span.upper) for span in spans)
        return open_ends, sum(span.drifts for span in spans)

    best = min(candidates, key=cost, default=Reach(name, ()))
    open_ends, _ = cost(best)
    spans = best.spans if open_ends < 2 else ()
    return Reach(name, spans, (best.obstacle or obstacle) if open_ends else None)


def _either(uses: list[Reach]) -> Reach:
    """An input that is read twice must provide the rows for both uses."""
    spans: dict[str, Span] = {}
    for column, span in (pair for use in uses for pair in use.spans):
        spans[column] = spans[column].union(span) if column in spans else span
    obstacle = max((use.obstacle for use in uses if use.obstacle), key=_seriousness, default=None)
    if not obstacle and not all(span.closed for span in spans.values()):
        obstacle = Obstacle("unbounded", "it is read in too many different ways")
    everything = OPEN in spans.values() or not all(use.spans for use in uses)
    return Reach(uses[0].input, () if everything else tuple(sorted(spans.items())), obstacle)


def _frames(window: WindowCall, ranges: Ranges) -> dict[Column, Span]:
    """The rows that the frames of the rows in these ranges can hold, and those rows themselves."""
    needed = {column: ranges[column] for column in window.partition if column in ranges}
    if not window.order or (key := window.order[0]).column not in ranges or key.column in needed:
        return needed
    function, frame = window.call.function, window.frame
    if function in functions.WHOLE_PARTITION_RANKS:
        return needed
    earlier: End
    later: End
    ignores_frame = function in functions.RANKS | functions.OFFSETS and not window.is_framed_offset
    if frame and frame.kind == "range" and not ignores_frame:
        earlier, later = (_frame_end(edge, key.descending) for edge in (frame.start, frame.end))
    else:
        looks_ahead = function in functions.OFFSETS or (frame and frame.end.side == "following")
        earlier, later = (), () if looks_ahead and function not in functions.RANKS else SAME.upper
    span = Span(later, earlier) if key.descending else Span(earlier, later)
    if not (earlier if key.nulls_first else later):
        span = OPEN  # The frame runs on into the rows that have no time at all.
    reached = ranges[key.column].then(span.union(SAME))
    return needed if reached == OPEN else {**needed, key.column: reached}


def _frame_end(edge: FrameEdge, descending: bool) -> End:
    if edge.side == "current":
        return SAME.upper
    if edge.offset is None:
        return ()
    sign = 1 if (edge.side == "following") != descending else -1
    span = shifted(edge.offset, sign, edge.location)
    return span.upper if sign > 0 else span.lower


def _unbounded_window(window: WindowCall) -> Obstacle:
    function, frame = window.call.function, window.frame
    edges = (frame.start, frame.end) if frame else ()
    if function in functions.OFFSETS and not window.is_framed_offset:
        why = f"{function.upper()} without a RANGE frame reaches a row of any age"
        return Obstacle("row_offset", why, window.location)
    for edge in edges:
        if frame and frame.kind != "range" and edge.offset and function not in functions.RANKS:
            why = f"a {frame.kind.upper()} frame counts rows, which can be of any age"
            return Obstacle("row_offset", why, edge.location)
    endless = [edge.location for edge in edges if edge.side != "current" and not edge.offset]
    why = "a window function's frame has no limit in time"
    return Obstacle("unbounded", why, (*endless, window.location)[0])


def _untied(join: Join, ranges: Ranges) -> Obstacle:
    """Why one side of a join has no range although the other has."""
    for condition in join.conditions:
        if isinstance(condition, Call) and condition.name == "eq":
            timed = all(any(map(is_time, side.reads)) for side in condition.args)
            linked = any(links_of_conditions([condition], None))
            if timed and not linked and not condition.reads.isdisjoint(ranges):
                why = "the join matches on a computed time with no interval to bound it"
                return Obstacle("computed", why, join.location)
    why = "nothing in the join ties its time to the output's"
    return Obstacle("unbounded", why, join.location)


def _seriousness(obstacle: Obstacle) -> int:
    return ("unbounded", "limit", "computed", "row_offset").index(obstacle.kind)


def _bounded(node: Relation, ranges: Ranges) -> bool:
    return any(span.closed and column in node.columns for column, span in ranges.items())


def _without(ranges: Ranges, columns: Iterable[Column]) -> Ranges:
    return {column: span for column, span in ranges.items() if column not in columns}
