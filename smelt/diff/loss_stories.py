"""Stories about what can go missing: rows, a key's values, digits, or a safeguard."""

from collections.abc import Iterator

from smelt.analysis.facts import ColumnFacts, Match
from smelt.diff.dimensions import Delta
from smelt.diff.drop_changes import BY_DECLARATION
from smelt.diff.telling import Changes, Told, Words, grouped, listed
from smelt.project.names import short_name


def rows_may_drop(changes: Changes) -> Iterator[Told]:
    claimed = changes.claim("rows_may_drop")
    for group in grouped(claimed, lambda d: (d.direction, d.topic(Match).kind, d.location)):
        origins, match = listed(delta.subject for delta in group), group[0].topic(Match)
        others = listed(short_name(n) for d in group for n in sorted(d.topic(Match).other))
        if group[0].reason == BY_DECLARATION:
            words = _promise_words(origins, others, withdrawn=group[0].is_downgrade)
        elif group[0].is_downgrade:
            words = _drop_words(match, origins, others, changes.model)
        elif match.kind == "not in":
            words = Words("Rows kept", f"A NULL in {others} no longer drops the rows of {origins}.")
        else:
            words = Words("Rows kept", f"{_unmatched(origins, others)} now stays.")
        yield Told("rows_may_drop", group, origins, *words)


def _unmatched(origins: str, others: str) -> str:
    other_side = "on the join's other side" if others == origins else f"in {others}"
    return f"A row of {origins} with no match {other_side}"


def _promise_words(origins: str, others: str, *, withdrawn: bool) -> Words:
    promise = f"that each row of {origins} has a match (referential_integrity)"
    if not withdrawn:
        return Words("Match declared", f"{others} now declares {promise}.")
    detail = f"{others} no longer declares {promise}, and the inner join drops a row that has none."
    return Words("Rows may drop", detail, "declare it again, or write LEFT JOIN")


def _drop_words(match: Match, origins: str, others: str, model: str) -> Words:
    place = "" if match.model == model else f"in {match.model}, "
    if match.kind == "not in":
        cause = f"NOT IN tests {listed(sorted(match.on))} of {others}, which can be NULL"
        detail = f"One NULL drops every row of {origins}: {place}{cause}."
        return Words(
            "Rows may drop", detail, "write NOT EXISTS, or leave the NULLs out of the subquery"
        )
    effect = f"{_unmatched(origins, others)} was kept, and is now lost"
    if match.kind == "filter":
        detail = f"{effect}: {place}a filter rejects the NULLs that the outer join gives it."
        return Words("Rows may drop", detail, "move the condition into ON, or let it pass NULL")
    hint = "keep the outer join, or declare referential_integrity if every row has a match"
    return Words("Rows may drop", f"{effect}: {place}a join now requires the match.", hint)


def key_nullable(changes: Changes) -> Iterator[Told]:
    for group in grouped(changes.claim("key_nullable"), lambda delta: delta.direction):
        names = listed(delta.subject for delta in group)
        if group[0].is_downgrade:
            why = (
                ", through an outer join or a rollup" if group[0].topic(ColumnFacts).padded else ""
            )
            detail = f"The key's {names} can now be NULL{why}, and a join on it misses such rows."
            words = Words("Key may be NULL", detail, "filter those rows out, or COALESCE the value")
        else:
            words = Words("Key never NULL", f"The key's {names} can no longer be NULL.")
        yield Told("key_nullable", group, names, *words)


def lossy_type(changes: Changes) -> Iterator[Told]:
    for group in grouped(changes.claim("lossy_type"), lambda delta: (delta.old, delta.new)):
        main, names = group[0], [delta.subject for delta in group]
        retyped = _claim_types(changes, names)
        detail = f"{listed(names)} went from {main.old} to {main.new}, so {main.reason}."
        hint = f"keep {main.old}, and convert only where the value is shown"
        yield Told("lossy_type", group + retyped, listed(names), "Type loses data", detail, hint)


def _claim_types(changes: Changes, names: list[str]) -> list[Delta]:
    return changes.claim("column_type", where=lambda delta: delta.subject in names)


def safety_override(changes: Changes) -> Iterator[Told]:
    for group in grouped(changes.claim("safety_override"), lambda delta: delta.direction):
        names = listed(delta.subject for delta in group)
        if group[0].is_downgrade:
            detail = f"With {names}, runs go ahead where smelt cannot prove them safe."
            hint = "remove it, and mend what smelt explain then refuses"
            words = Words("Safety check waived", detail, hint)
        else:
            words = Words("Safety check restored", f"The model no longer sets {names}.")
        yield Told("safety_override", group, names, *words)


def key_declared(changes: Changes) -> Iterator[Told]:
    for delta in changes.claim("key_declared"):
        rests = f"the verdicts on {listed(delta.topic(list))} rest on it"
        detail = f"{delta.subject} is now declared unique. Nothing proves it, and {rests}."
        hint = "make sure that it holds in the source's table, and keep a check on it"
        yield Told("key_declared", [delta], delta.subject, "Key taken on trust", detail, hint)
