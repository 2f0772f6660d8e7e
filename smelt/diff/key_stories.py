"""Stories about which rows a model has: what identifies them, and what repeats them."""

from collections.abc import Iterator

from smelt.analysis.facts import Multiplier
from smelt.diff.dimensions import Delta
from smelt.diff.fan_out_words import fan_out_words
from smelt.diff.key_changes import PADDED, Key, KeyShift
from smelt.diff.repeat_changes import FanOut
from smelt.diff.report import Direction
from smelt.diff.routes import Repeated
from smelt.diff.telling import Changes, Told, Words, bracketed, grouped, listed
from smelt.planning.profile import Probe

_KEY_DIMENSIONS = ("grain", "row_identity", "cell_row_identity", "fd_added", "fd_removed")


def rows_may_duplicate(changes: Changes) -> Iterator[Told]:
    # A wider GROUP BY repeats rows too, but the change of key is the better way to say so.
    regrouped = any(delta.is_downgrade for delta in changes.peek("grain"))

    def is_fan_out(delta: Delta) -> bool:
        match delta.topic(FanOut).cause:
            case Repeated(Multiplier("grouping", model=changes.model)) if regrouped:
                return False
        return delta.is_downgrade

    deltas = changes.claim("fan_out_join", where=is_fan_out)
    for group in grouped(deltas, _culprit):
        keys, fan_outs = _claim_key_changes(changes), [delta.topic(FanOut) for delta in group]
        origins = [delta.subject for delta in group]
        lead, detail, hint = fan_out_words(fan_outs, origins, changes)
        detail += _key_lost(keys)
        yield Told("rows_may_duplicate", group + keys, listed(origins), lead, detail, hint)
    for delta in changes.peek("row_identity"):
        old, new, _ = delta.topic(KeyShift)
        if new is None:
            keys = _claim_key_changes(changes)
            why, hint = _why_keyless(keys)
            detail = f"{_rows_were(old)}; now {why}."
            yield Told(
                "rows_may_duplicate", keys, bracketed(old), "Rows may duplicate", detail, hint
            )


def _culprit(delta: Delta) -> object:
    """One join is one story, however it looks from each input."""
    cause = delta.topic(FanOut).cause
    if isinstance(cause, Repeated):
        return cause.loosened or (cause.by.name, cause.by.location)
    return cause.was


def row_key(changes: Changes) -> Iterator[Told]:
    of_keys = changes.peek("grain", "row_identity")
    fan_outs = changes.claim("fan_out_join", where=lambda delta: not delta.is_downgrade)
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
        hint = f"check every reader that joins on {bracketed(old)}"
    yield Told("row_key", claimed, bracketed(old or new), lead, detail, hint)


def _key_words(delta: Delta) -> Words:
    old, new, proven = delta.topic(KeyShift)
    if new is None:
        why = f", as {delta.reason}" if delta.reason else ""
        return Words("Row key lost", f"{_rows_were(old)}; that can no longer be proven{why}.")
    if not proven:
        instead = "" if old is None else f" instead of {bracketed(old)}"
        detail = f"The declared key is now {bracketed(new)}{instead}. The SQL does not prove it."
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
        *changes.claim("fan_out_join", where=lambda delta: delta.is_downgrade),
        *changes.claim("probe_added", "probe_removed", where=follows_from_key),
    ]


def _why_keyless(keys: list[Delta]) -> tuple[str, str]:
    """What the rows are like now, and what would give them a key again."""
    reasons = {delta.dimension: delta.reason for delta in keys if delta.is_downgrade}
    if "set_op_barrier" in reasons:
        hint = "give each arm a constant label, or declare unique_key so that runs test it"
        return "two arms of the UNION ALL may each give a row with the same one", hint
    if reasons.get("grain") == PADDED:
        hint = "select what tells those rows apart: the other side's key, or GROUPING()"
        return "an outer join or a rollup can give several rows NULL there", hint
    hint = "select the key's columns and keep one row for each, with GROUP BY or QUALIFY"
    return "nothing tells two rows apart, so they can repeat", hint


def _key_lost(keys: list[Delta]) -> str:
    grains = (delta for delta in keys if delta.dimension == "grain" and delta.is_downgrade)
    lost = next((delta.topic(KeyShift).old for delta in grains), None)
    return f" {bracketed(lost)} no longer identifies a row." if lost else ""


def _rows_were(key: Key | None) -> str:
    return f"There was {_one_row(key or ())}"


def _one_row(key: Key) -> str:
    return f"one row per {bracketed(key)}" if key else "a single row"
