"""Stories about which rows a model has: what identifies them, and what repeats them."""

from collections.abc import Iterator

from smelt.analysis.facts import Multiplier
from smelt.diff.dimensions import Delta
from smelt.diff.key_changes import Key, KeyShift
from smelt.diff.repeat_changes import FanOut
from smelt.diff.report import Direction
from smelt.diff.telling import Changes, Told, Words, grouped, listed
from smelt.planning.profile import Probe

_KEY_DIMENSIONS = ("grain", "row_identity", "cell_row_identity", "fd_added", "fd_removed")


def rows_may_duplicate(changes: Changes) -> Iterator[Told]:
    # A wider GROUP BY repeats rows too, but the change of key is the better way to say so.
    regrouped = any(delta.is_downgrade for delta in changes.peek("grain"))

    def is_fan_out(delta: Delta) -> bool:
        cause = delta.topic(FanOut).cause
        own_grouping = cause.kind == "grouping" and cause.model == changes.model
        return delta.is_downgrade and not (regrouped and own_grouping)

    deltas = changes.claim("fan_out_join", where=is_fan_out)
    for group in grouped(deltas, lambda delta: delta.topic(FanOut).cause):
        keys, fan_outs = _claim_key_changes(changes), [delta.topic(FanOut) for delta in group]
        cause, origins = fan_outs[0].cause, [delta.subject for delta in group]
        lead, effect = _effect(fan_outs, origins, is_new=changes.added)
        detail = f"{effect}: {_cause(cause, changes.model)}.{_key_lost(keys)}"
        yield Told("rows_may_duplicate", group + keys, listed(origins), lead, detail, _mend(cause))
    for old, new, _ in [delta.topic(KeyShift) for delta in changes.peek("row_identity")]:
        if new is None:
            keys = _claim_key_changes(changes)
            detail = f"{_rows_were(old)}; now nothing tells two rows apart, so they can repeat."
            hint = "select the key's columns and keep one row for each, with GROUP BY or QUALIFY"
            yield Told(
                "rows_may_duplicate", keys, _columns(old), "Rows may duplicate", detail, hint
            )


def row_key(changes: Changes) -> Iterator[Told]:
    of_keys = changes.peek("grain", "row_identity")
    fan_outs = changes.claim("fan_out_join")
    if not of_keys and not fan_outs:
        return
    claimed = _claim_key_changes(changes) + fan_outs
    main = min(of_keys + fan_outs, key=lambda delta: delta.severity.rank)
    if main in fan_outs:
        origins = listed(delta.subject for delta in fan_outs)
        detail = f"Each row of {origins} now counts at most once."
        yield Told("row_key", claimed, origins, "Rows no longer repeat", detail)
        return
    old, new, _ = main.topic(KeyShift)
    lead, detail, hint = _key_words(main)
    if main.is_downgrade and old:
        hint = f"check every reader that joins on {_columns(old)}"
    yield Told("row_key", claimed, _columns(old or new), lead, detail, hint)


def _key_words(delta: Delta) -> Words:
    old, new, proven = delta.topic(KeyShift)
    if new is None:
        why = f", as {delta.reason}" if delta.reason else ""
        return Words("Row key lost", f"{_rows_were(old)}; that can no longer be proven{why}.")
    if not proven:
        instead = "" if old is None else f" instead of {_columns(old)}"
        detail = f"The declared key is now {_columns(new)}{instead}. The SQL does not prove it."
        return Words("Row key declared", detail, "a run stops if two rows share this key")
    if old is None:
        return Words("Row key proven", f"There is now {_one_row(new)}.")
    if delta.direction is Direction.NEUTRAL:
        return Words("Row key restated", f"There is {_one_row(new)}; the grain is unchanged.")
    if delta.direction is Direction.UPGRADE and not set(new) < set(old):
        return Words("Row key proven", f"There is now also {_one_row(new)}.")
    verb = "widened" if set(new) > set(old) else "narrowed" if set(new) < set(old) else "changed"
    return Words(f"Row key {verb}", f"{_rows_were(old)}; now there is {_one_row(new)}.")


def _claim_key_changes(changes: Changes) -> list[Delta]:
    def follows_from_key(delta: Delta) -> bool:
        """A declared key is tested only for as long as the SQL does not prove it."""
        return delta.topic(Probe).code == "DeclaredUniqueKeyViolated" and not delta.is_downgrade

    return [
        *changes.claim("set_op_barrier", where=lambda delta: delta.is_downgrade),
        *changes.claim(*_KEY_DIMENSIONS),
        *changes.claim("probe_added", "probe_removed", where=follows_from_key),
    ]


def _effect(fan_outs: list[FanOut], origins: list[str], *, is_new: bool) -> tuple[str, str]:
    """The lead, and what happens to the data."""
    rows = f"{'Rows' if len(origins) > 1 else 'A row'} of {listed(origins)}"
    can = f"{rows} can" if is_new else f"{rows} can now"
    totals = [name for fan_out in fan_outs for name in fan_out.totals]
    inflates = f", which inflates {listed(totals)}" if totals else ""
    if any(fan_out.in_output for fan_out in fan_outs):
        return "Rows may duplicate", f"{can} appear more than once{inflates}"
    consequence = inflates or " by an aggregate that a filter tests"
    return "Totals may inflate", f"{can} be counted more than once{consequence}"


def _cause(cause: Multiplier, model: str) -> str:
    place = "" if cause.model == model else f"in {cause.model}, "
    if cause.kind == "unnest":
        return f"{place}UNNEST makes a row for each element"
    if cause.kind == "grouping":
        return f"{place}the grouping splits it over several groups"
    if cause.kind == "union":
        return f"{place}two arms of the UNION ALL can both select it"
    join = f"{place}the join to {cause.name}"
    if not cause.key:
        return f"{join} can match several rows, since it has no known key"
    if not cause.matched:
        return f"{join} does not pin down its key, {_columns(cause.key)}"
    return f"{join} matches on {listed(cause.matched)} but its key is {_columns(cause.key)}"


def _mend(cause: Multiplier) -> str:
    if cause.kind == "union":
        return "write UNION, or give the arms conditions that exclude each other"
    if cause.kind != "join":
        return "aggregate back to one row for each key before anything sums these rows"
    reduce = f"reduce {cause.name} to one row for each match before joining"
    if not cause.key:
        return f"{reduce}, or declare its unique_key if it has one"
    if not cause.matched:
        return f"{reduce}, or match on {listed(cause.key)} by plain equality"
    missing = [name for name in cause.key if name not in cause.matched]
    return f"match on {listed(missing)} by plain equality, or {reduce}"


def _key_lost(keys: list[Delta]) -> str:
    grains = (delta for delta in keys if delta.dimension == "grain" and delta.is_downgrade)
    lost = next((delta.topic(KeyShift).old for delta in grains), None)
    return f" {_columns(lost)} no longer identifies a row." if lost else ""


def _rows_were(key: Key | None) -> str:
    return f"There was {_one_row(key or ())}"


def _one_row(key: Key) -> str:
    return f"one row per {_columns(key)}" if key else "a single row"


def _columns(key: Key | None) -> str:
    return f"({', '.join(key or ())})"
