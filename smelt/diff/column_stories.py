"""Stories about a model's columns, and about whether it binds at all."""

from collections.abc import Iterator

from smelt.diff.dimensions import DIMENSIONS
from smelt.diff.telling import Changes, Told, grouped, listed, sentence


def broken(changes: Changes) -> Iterator[Told]:
    for delta in changes.claim("analysis"):
        if delta.is_downgrade:
            detail = sentence(f"It cannot be built ({delta.subject}): {delta.reason}")
            yield Told("broken", [delta], delta.subject, "Broken", detail, delta.about.remedy)
        else:
            detail = f"It was broken ({delta.old}), and can now be built."
            yield Told("broken", [delta], str(delta.old), "Mended", detail)


def column_semantics(changes: Changes) -> Iterator[Told]:
    claimed = changes.claim("determinism", "comparability")
    for group in grouped(claimed, lambda delta: (delta.direction, delta.reason)):
        main, names = group[0], listed(delta.subject for delta in group)
        hint = ""
        if not main.is_downgrade:
            lead = "More repeatable"
            detail = f"The same input now gives the same {names}" + (
                " within a run." if main.new == "Run" else "."
            )
        elif main.dimension == "determinism":
            lead = "No longer deterministic"
            detail = f"The same input can now give different {names}: {main.reason}."
            by_function = main.reason.endswith("()")
            hint = "take the value from the input" if by_function else "order by a full key"
        else:
            lead = "No longer comparable"
            detail = f"A fresh {names} cannot be checked against the stored one: {main.reason}."
        yield Told("column_semantics", group, names, lead, detail, hint)


def schema(changes: Changes) -> Iterator[Told]:
    added, removed, retyped = map(changes.claim, ("column_added", "column_removed", "column_type"))
    if not (claimed := [*added, *removed, *retyped]):
        return
    names = listed(delta.subject for delta in claimed)
    if changes.added:
        origin = f" It has the SQL of {changes.moved}." if changes.moved else ""
        yield Told("schema", claimed, names, "New model", f"It has {names}.{origin}")
        return
    if changes.removed:
        moved = f"It moved to {changes.moved}. " if changes.moved else ""
        detail = f"{moved}Its table or view stays in the warehouse, and no run updates it."
        yield Told(
            "schema", claimed, names, "Model removed", detail, "drop it once nothing reads it"
        )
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
    yield Told("schema", claimed, names, "Columns changed", detail)


def other(changes: Changes) -> Iterator[Told]:
    phrases = {
        "discriminant": "the kind of aggregate in {}",
        "literal_column": "the constant in {}",
        "set_op_barrier": "whether the query has a UNION",
    }
    if claimed := changes.claim(*DIMENSIONS):
        what = listed(
            phrases.get(d.dimension, d.dimension + " {}").format(d.subject) for d in claimed
        )
        yield Told("other", claimed, changes.model, "Other changes", f"These changed: {what}.")
