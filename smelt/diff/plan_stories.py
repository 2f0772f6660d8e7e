"""Stories about how a model is kept current, and what that costs."""

from collections.abc import Iterator

from smelt.diff.dimensions import Delta
from smelt.diff.report import Direction
from smelt.diff.telling import Changes, Told, grouped, listed, sentence
from smelt.planning.bounds import in_words
from smelt.planning.profile import Bound, Cell, Refusal
from smelt.project.names import short_name

_CELLS = ("cell_added", "cell_removed")
_REFUSALS = ("refusal_added", "refusal_removed")
_PROBES = ("probe_added", "probe_removed")
_WITHOUT_MAINTENANCE = {
    "refused": "The model can no longer run",
    "view": "The model is now a view, so each reader recomputes it from all of its input",
    "ephemeral": "The model is now inlined, so each reader recomputes it from all of its input",
    "materialized_view": "The engine now maintains the model, and smelt proves nothing about how",
}
_RELAXATIONS = {
    "frozen_horizon": "Partitions older than {} are never rewritten, so later rows are left out.",
    "retain_departed": "Keys that vanish from the input are {}.",
}


def maintenance(changes: Changes) -> Iterator[Told]:
    for delta in changes.claim("maintenance_lost", "maintenance_gained"):
        rest = changes.claim(*_CELLS, *_REFUSALS, "source_bound")
        rest += changes.claim(*_PROBES, "contract_point", where=lambda d: not d.is_downgrade)
        stop: Refusal | None = next((d.about for d in rest if d.is_downgrade), None)
        if delta.dimension == "maintenance_gained":
            lead, detail = (
                "Now incremental",
                "A run now reworks only what its inputs' changes reach",
            )
            lead, detail = (lead, "The model is refused") if stop else (lead, detail)
            hint = ""
        else:
            lead = "Incremental maintenance lost"
            detail = _WITHOUT_MAINTENANCE.get(
                str(delta.new), "Each run now rebuilds the whole table"
            )
            hint = "restore refresh: incremental, unless the table is small"
        detail += f": {stop.message}." if stop else "."
        claimed = [
            *(d for d in rest if d.is_downgrade),
            delta,
            *(d for d in rest if not d.is_downgrade),
        ]
        yield Told(
            delta.dimension, claimed, changes.model, lead, detail, stop.remedy if stop else hint
        )


def refusal(changes: Changes) -> Iterator[Told]:
    with_dependency = {delta.input for delta in changes.peek(*_CELLS)}
    for delta in changes.claim(
        *_REFUSALS, where=lambda d: d.about.stops_run or d.input not in with_dependency
    ):
        found: Refusal = delta.about
        subject = " ".join(filter(None, [found.name, short_name(found.input)]))
        if delta.dimension == "refusal_removed":
            detail = f"This no longer applies: {found.message}."
            yield Told("refusal", [delta], subject, "Refusal cleared", detail)
        else:
            lead = "Run refused" if found.stops_run else "Full scan"
            opening = "The run will stop" if found.stops_run else "The run is right but can be slow"
            detail = f"{opening} ({found.code}): {found.message}."
            yield Told("refusal", [delta], subject, lead, detail, found.remedy)


def dependency(changes: Changes) -> Iterator[Told]:
    for cells in grouped(changes.claim(*_CELLS), lambda delta: delta.input):
        input_name, name = cells[0].input, short_name(cells[0].input)
        rest = changes.claim(
            "source_bound",
            *_REFUSALS,
            *_PROBES,
            where=lambda d, of=input_name: d.input == of and _goes_with_its_input(d),  # type: ignore[misc]
        )
        hint = next((d.about.remedy for d in rest if d.dimension == "refusal_added"), "")
        lead, detail = _dependency_words(name, cells, rest)
        yield Told("dependency", cells + rest, name, lead, detail, hint)


def _goes_with_its_input(delta: Delta) -> bool:
    return delta.direction is Direction.NEUTRAL or delta.dimension in _REFUSALS


def _dependency_words(name: str, cells: list[Delta], rest: list[Delta]) -> tuple[str, str]:
    added: list[Cell] = [delta.about for delta in cells if delta.dimension == "cell_added"]
    removed = [delta for delta in cells if delta.dimension == "cell_removed"]
    if lost := next((delta.about for delta in removed if delta.is_downgrade), None):
        route = f"{lost.group} no longer has a maintenance route for changes from {name}."
        return "Maintenance route lost", route if lost.columns else (
            f"{name} can now change in any partition, so a run may rework the whole model."
        )
    if any(delta.is_downgrade for delta in cells + rest):
        is_new = not removed and not any(d.old for d in rest if d.dimension == "source_bound")
        why = added[0].not_local.replace("no partition_column declared", "it has no time column")
        lead = "New input read in full" if is_new else "Input now read in full"
        return lead, f"Any change to {name} reworks the model's whole history, as {why}."
    if removed and not removed[0].location:
        return "Input dropped", f"The model no longer reads {name}."
    if not removed and any(cell.trigger.kind == "NewData" for cell in added):
        return "New input", f"The model now reads {name}, and only around each run's window."
    changed = listed(delta.about.group for delta in cells)
    return "Maintenance route changed", f"Changes from {name} now reach {changed} by another route."


def reads(changes: Changes) -> Iterator[Told]:
    for group in grouped(changes.claim("source_bound"), lambda delta: (delta.old, delta.new)):
        names, (old, new) = listed(delta.subject for delta in group), group[0].about
        leads = {Direction.DOWNGRADE: "Reads more per run", Direction.UPGRADE: "Reads less per run"}
        why = f" ({new.why})" if new and new.why else ""
        if old and new and old.lateness != new.lateness:
            why = f" (its declared lateness is now {in_words(new.lateness)})"
        detail = f"Of {names}, each run now reads {_window(new)}, instead of {_window(old)}{why}."
        hint = ""
        if group[0].is_downgrade and new and new.kind != "bounded":
            hint = "bound it in time, with a RANGE frame or a join band of a constant INTERVAL"
        yield Told("reads", group, names, leads.get(group[0].direction, "Read moved"), detail, hint)


def _window(bound: Bound | None) -> str:
    if bound is None or bound.kind == "unbounded":
        return "all history"
    if bound.kind == "not_derivable":
        return "a range that cannot be derived"
    sides = {"before": bound.before, "after": bound.after}
    around = [f"{in_words(length)} {side}" for side, length in sides.items() if length]
    return f"its window and {' and '.join(around)}" if around else "only its window"


def technique(changes: Changes) -> Iterator[Told]:
    claimed = changes.claim("cell_technique", "cell_corner", "state_downgrade")
    for group in grouped(claimed, lambda delta: delta.subject):
        main = group[0]
        cell: Cell = main.about
        source = short_name(cell.trigger.input)
        applied = f"Changes from {source} are applied to {cell.group} by {cell.technique}"
        instead = f" instead of {main.old}." if main.dimension == "cell_technique" else "."
        worse = any(delta.is_downgrade for delta in group)
        lead = "Costlier maintenance" if worse else "Cheaper maintenance"
        hint = f"the cheaper technique is out because {cell.why}" if worse and cell.why else ""
        yield Told("technique", group, main.subject, lead, applied + instead, hint)


def contract(changes: Changes) -> Iterator[Told]:
    for delta in changes.claim("contract_point"):
        name, was = delta.subject, f" Before: {delta.old}." if delta.old else ""
        effect = _RELAXATIONS.get(name, "The table may lag its input by up to {}.")
        detail = effect.format(delta.new) + was if delta.new else f"{name} is no longer in force."
        lead = "Contract relaxed" if delta.is_downgrade else "Contract tightened"
        hint = "the table may now differ from its SELECT; check that its readers allow for that"
        yield Told("contract", [delta], name, lead, detail, hint if delta.is_downgrade else "")


def probe(changes: Changes) -> Iterator[Told]:
    for delta in changes.claim(*_PROBES):
        found = delta.about
        columns = f" ({', '.join(found.columns)})" if found.columns else ""
        of = f" of {short_name(found.input)}" if found.input else ""
        fact = f"{found.fact.rstrip(':')}{columns}{of}"
        if delta.dimension == "probe_added":
            words = "Check added", f"Runs now test the declared {fact} before they write.", ""
        elif delta.is_downgrade:
            detail = f"Runs still rely on the declared {fact}, but no longer test it."
            words = "Check removed", detail, "set probes.cadence to per_run or periodic"
        else:
            words = "Check dropped", sentence(f"Runs no longer rely on {fact}, nor test it"), ""
        yield Told("probe", [delta], delta.subject, *words)
