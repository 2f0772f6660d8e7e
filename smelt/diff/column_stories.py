"""Stories about a model's columns, and about whether it binds at all."""

from collections.abc import Iterator

from smelt.diagnostics import Diagnostic
from smelt.diff.dimensions import DIMENSIONS, Delta
from smelt.diff.telling import Changes, Told, Words, grouped, listed, sentence


def broken(changes: Changes) -> Iterator[Told]:
    for delta in changes.claim("analysis"):
        if delta.is_downgrade:
            detail = sentence(f"It cannot be built ({delta.subject}): {delta.reason}")
            remedy = delta.topic(Diagnostic).remedy
            yield Told("broken", [delta], delta.subject, "Broken", detail, remedy)
        else:
            detail = f"It was broken ({delta.old}), and can now be built."
            yield Told("broken", [delta], str(delta.old), "Mended", detail)


def column_semantics(changes: Changes) -> Iterator[Told]:
    claimed = changes.claim("determinism", "comparability")
    for group in grouped(claimed, lambda delta: (delta.direction, delta.reason)):
        main, names = group[0], listed(delta.subject for delta in group)
        yield Told("column_semantics", group, names, *_semantics_words(main, names))


def _semantics_words(main: Delta, names: str) -> Words:
    if main.dimension == "comparability":
        if not main.is_downgrade:
            return Words("Now comparable", f"A run can now tell whether {names} changed.")
        detail = f"A run can no longer tell whether {names} changed: {main.reason}."
        return Words("No longer comparable", detail)
    if not main.is_downgrade:
        within = " within a run" if main.new == "Run" else ""
        detail = f"The same input now gives the same values of {names}{within}."
        return Words("More repeatable", detail)
    what = "rows" if main.about else f"values of {names}"
    detail = f"The same input can now give different {what}: {main.reason}."
    by_function = main.reason.endswith("()")
    hint = "take the value from the input" if by_function else "choose among rows by a full key"
    return Words("No longer deterministic", detail, hint)


def schema(changes: Changes) -> Iterator[Told]:
    added, removed, retyped = map(changes.claim, ("column_added", "column_removed", "column_type"))
    if not (claimed := [*added, *removed, *retyped]):
        return
    names = listed(delta.subject for delta in claimed)
    if changes.added:
        origin = f" It has the SQL of {changes.moved}." if changes.moved else ""
        yield Told(
            "schema", claimed, names, "New model", f"It selects {names}.{origin}{_staleness(added)}"
        )
        return
    if changes.removed:
        moved = f"It moved to {changes.moved}. " if changes.moved else ""
        detail = f"{moved}What it built stays in the warehouse, and no run updates it."
        hint = "drop its table or view once nothing reads it"
        yield Told("schema", claimed, names, "Model removed", detail, hint)
        return
    clauses = {
        "Added": [delta.subject for delta in added if not delta.about],
        "Removed": [delta.subject for delta in removed if not delta.reason],
        "Renamed": [f"{delta.about} to {delta.subject}" for delta in added if delta.about],
        "Retyped": [f"{delta.subject} from {delta.old} to {delta.new}" for delta in retyped],
    }
    detail = " ".join(f"{verb} {listed(items)}." for verb, items in clauses.items() if items)
    touched = {delta.subject for delta in claimed}
    claimed += changes.claim("discriminant", "literal_column", where=lambda d: d.subject in touched)
    yield Told("schema", claimed, names, "Columns changed", detail + _staleness(added))


def _staleness(added: list[Delta]) -> str:
    """Of the new columns of an incremental model that read the clock."""
    names = [delta.subject for delta in added if delta.reason and not delta.about]
    return (
        f" The clock in {listed(names)} moves on only when a run rewrites the row." if names else ""
    )


def other(changes: Changes) -> Iterator[Told]:
    if claimed := changes.claim(*DIMENSIONS):
        detail = sentence(listed(map(_clause, claimed)))
        yield Told("other", claimed, changes.model, "Other changes", detail)


def _clause(delta: Delta) -> str:
    match delta.dimension:
        case "discriminant":
            return f"{delta.subject} is now another kind of aggregate"
        case "literal_column" if delta.new is None:
            return f"{delta.subject} is no longer a constant"
        case "literal_column":
            return f"{delta.subject} is now always {delta.new}"
        case "set_op_barrier":
            return f"The query {'now' if delta.new else 'no longer'} has a set operation"
    return f"{delta.dimension} {delta.subject} changed"
