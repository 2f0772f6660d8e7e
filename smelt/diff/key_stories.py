"""Stories about which rows a model has: what identifies them, and what repeats them."""

from collections.abc import Iterator

from smelt.analysis.facts import Multiplier
from smelt.diff.dimensions import Delta
from smelt.diff.key_changes import Key, KeyShift
from smelt.diff.report import Direction
from smelt.diff.telling import Changes, Told, grouped, listed

_KEY_DIMENSIONS = ("grain", "row_identity", "cell_row_identity", "fd_added", "fd_removed")


def rows_may_duplicate(changes: Changes) -> Iterator[Told]:
    # A wider GROUP BY repeats rows too, but the change of key is the better way to say so.
    regrouped = any(delta.is_downgrade for delta in changes.peek("grain"))

    def is_fan_out(delta: Delta) -> bool:
        cause = delta.about.cause
        own_grouping = cause.kind == "grouping" and cause.model == changes.model
        return delta.is_downgrade and not (regrouped and own_grouping)

    fan_outs = changes.claim("fan_out_join", where=is_fan_out)
    for group in grouped(fan_outs, lambda delta: delta.about.cause):
        keys = _claim_key_changes(changes)
        cause, origins = group[0].about.cause, listed(delta.subject for delta in group)
        detail = f"{_effects(group, origins)}: {_cause(cause, changes.model)}.{_key_lost(keys)}"
        lead = (
            "Rows may duplicate" if any(d.about.in_output for d in group) else "Totals may inflate"
        )
        yield Told("rows_may_duplicate", group + keys, origins, lead, detail, _mend(cause))
    if any(delta.is_downgrade for delta in changes.peek("row_identity")):
        keys = _claim_key_changes(changes)
        old = next(delta.about.old for delta in keys if delta.dimension == "row_identity")
        detail = f"{_rows_were(old)}; now nothing tells two rows apart, so they can repeat."
        hint = "select the key's columns and keep one row for each, with GROUP BY or QUALIFY"
        yield Told("rows_may_duplicate", keys, _columns(old), "Rows may duplicate", detail, hint)


def row_key(changes: Changes) -> Iterator[Told]:
    if not changes.peek("grain", "row_identity", "fan_out_join"):
        return
    fan_outs = changes.claim("fan_out_join")
    claimed = _claim_key_changes(changes) + fan_outs
    of_keys = [delta for delta in claimed if isinstance(delta.about, KeyShift)]
    main = min(of_keys + fan_outs, key=lambda delta: delta.severity.rank)
    if main not in of_keys:
        origins = listed(delta.subject for delta in fan_outs)
        detail = f"Each row of {origins} now counts at most once."
        yield Told("row_key", claimed, origins, "Rows no longer repeat", detail)
        return
    old, new = main.about
    if main.dimension == "row_identity" and old is not None and new is not None:
        lead, detail = "Declared key changed", f"Rows are now identified by {_columns(new)}"
        detail += f" instead of {_columns(old)}."
    elif new is None:
        why = f", as {main.reason}" if main.reason else ""
        lead, detail = "Row key lost", f"{_rows_were(old)}; that can no longer be proven{why}."
    elif old is None:
        lead, detail = "Row key proven", f"There is now {_one_row(new)}."
    elif main.direction is Direction.NEUTRAL:
        lead, detail = "Row key restated", f"There is {_one_row(new)}; the grain is unchanged."
    else:
        verb = (
            "widened" if set(new) > set(old) else "narrowed" if set(new) < set(old) else "changed"
        )
        lead, detail = f"Row key {verb}", f"{_rows_were(old)}; now there is {_one_row(new)}."
    hint = f"check every reader that joins on {_columns(old)}" if main.is_downgrade and old else ""
    yield Told("row_key", claimed, _columns(old or new), lead, detail, hint)


def _claim_key_changes(changes: Changes) -> list[Delta]:
    barrier = changes.claim("set_op_barrier", where=lambda delta: delta.is_downgrade)
    return barrier + changes.claim(*_KEY_DIMENSIONS)


def _effects(group: list[Delta], origins: str) -> str:
    totals = [name for delta in group for name in delta.about.totals]
    in_output = any(delta.about.in_output for delta in group)
    effect = f"A row of {origins} can now {'appear' if in_output else 'be counted'} more than once"
    if totals:
        return f"{effect}, which inflates {listed(totals)}"
    return effect if in_output else f"{effect} by an aggregate that a filter tests"


def _cause(cause: Multiplier, model: str) -> str:
    place = "" if cause.model == model else f"in {cause.model}, "
    if cause.kind == "unnest":
        return f"{place}UNNEST makes a row for each element"
    if cause.kind == "grouping":
        return f"{place}the grouping splits it over several groups"
    join = f"{place}the join to {cause.name}"
    if not cause.key:
        return f"{join} can match several rows, since it has no known key"
    if not cause.matched:
        return f"{join} does not pin down its key, {_columns(cause.key)}"
    return f"{join} matches on {listed(cause.matched)} but its key is {_columns(cause.key)}"


def _mend(cause: Multiplier) -> str:
    if cause.kind != "join":
        return "aggregate back to one row for each key before anything sums these rows"
    missing = [name for name in cause.key if name not in cause.matched]
    first = f"match on {listed(missing)} by plain equality" if missing else "declare its unique_key"
    return f"{first}, or reduce {cause.name} to one row for each match before joining"


def _key_lost(keys: list[Delta]) -> str:
    lost = next((d.about.old for d in keys if d.dimension == "grain" and d.is_downgrade), None)
    return f" {_columns(lost)} no longer identifies a row." if lost else ""


def _rows_were(key: Key | None) -> str:
    return f"There was {_one_row(key or ())}"


def _one_row(key: Key) -> str:
    return f"one row per {_columns(key)}" if key else "a single row"


def _columns(key: Key | None) -> str:
    return f"({', '.join(key or ())})"
