"""How to say that rows count more often: what happens to the data, why, and what mends it."""

from collections.abc import Set

from smelt.analysis.facts import Multiplier
from smelt.analysis.global_names import split_name
from smelt.diff.repeat_changes import FanOut
from smelt.diff.routes import Duplicated
from smelt.diff.telling import Changes, Words, bracketed, listed


def fan_out_words(fan_outs: list[FanOut], origins: list[str], changes: Changes) -> Words:
    """Of inputs that share one cause."""
    cause, names = fan_outs[0].cause, listed(origins)
    in_output = any(fan_out.in_output for fan_out in fan_outs)
    totals = [name for fan_out in fan_outs for name in fan_out.totals]
    lead, verb = (
        ("Rows may duplicate", "appear") if in_output else ("Totals may inflate", "be counted")
    )
    harm = "" if in_output else " by an aggregate that a filter tests"
    if totals:
        harm = f", which inflates {listed(totals)}"
    if isinstance(cause, Duplicated):
        detail = f"Duplicates in {names} can now {verb}{harm}: {_no_longer_reduced(cause)}."
        return Words(lead, detail, "deduplicate as before, or declare the unique_key that holds")
    rows = f"{'Rows' if len(origins) > 1 else 'A row'} of {names}"
    can = "can" if changes.added else "can now"
    place = "" if cause.by.model == changes.model else f"in {cause.by.model}, "
    if cause.loosened:
        why = f"the join to {cause.by.name} is now looser on {_named(cause.loosened)}"
        hint = f"restore the condition, or {_reduce(cause.by)}"
    else:
        why, hint = _why(cause.by), _mend(cause.by)
    how = "more than once" if cause.was_once else "more often"
    return Words(lead, f"{rows} {can} {verb} {how}{harm}: {place}{why}.", hint)


def _no_longer_reduced(cause: Duplicated) -> str:
    was, now = cause
    if now and now.deduplications >= was.deduplications:
        return f"the deduplication now also keeps rows apart by {_named(now.columns - was.columns)}"
    return f"nothing keeps one row for each {_named(was.columns)} any more"


def _named(global_names: Set[str]) -> str:
    return bracketed(sorted({split_name(name)[1] or "an expression" for name in global_names}))


def _why(cause: Multiplier) -> str:
    if cause.kind == "unnest":
        return "UNNEST makes a row for each element"
    if cause.kind == "grouping":
        return "the grouping splits it over several groups"
    if cause.kind == "union":
        return "two arms of the UNION ALL can both select it"
    join = f"the join to {cause.name}"
    if not cause.key:
        return f"{join} can match several rows, since it has no known key"
    if cause.matched in ((), cause.key):
        return f"{join} does not pin down its key, {bracketed(cause.key)}"
    return f"{join} matches on {listed(cause.matched)} but its key is {bracketed(cause.key)}"


def _mend(cause: Multiplier) -> str:
    if cause.kind == "union":
        return "write UNION, or give the arms conditions that exclude each other"
    if cause.kind != "join":
        return "aggregate back to one row for each key before anything sums these rows"
    if not cause.key:
        return f"{_reduce(cause)}, or declare its unique_key if it has one"
    missing = [name for name in cause.key if name not in cause.matched]
    if not cause.matched or not missing:
        return f"{_reduce(cause)}, or match on {listed(cause.key)} by plain equality"
    return f"match on {listed(missing)} by plain equality, or {_reduce(cause)}"


def _reduce(join: Multiplier) -> str:
    return f"reduce {join.name} to one row for each match before joining"
