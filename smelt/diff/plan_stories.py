"""Stories about how a model is kept current, and what that costs."""

from collections.abc import Iterator

from smelt.diff.cell_changes import LoneCell
from smelt.diff.dimensions import Delta
from smelt.diff.plan_changes import BoundShift
from smelt.diff.report import Direction
from smelt.diff.telling import Changes, Told, Words, grouped, listed
from smelt.planning.bounds import WHOLE_KEY, WHOLE_TABLE, bound_in_words, in_words
from smelt.planning.cells import NO_CLOCK
from smelt.planning.profile import Cell, Probe, Refusal
from smelt.project.names import short_name

_CELLS = ("cell_added", "cell_removed")
_REFUSALS = ("refusal_added", "refusal_removed")
_PROBES = ("probe_added", "probe_removed")
_WITHOUT_MAINTENANCE = {
    "table": "Each run now rebuilds the whole table.",
    "view": "The model is now a view, so each reader recomputes it from all of its input.",
    "ephemeral": "The model is now inlined, so each reader recomputes it from all of its input.",
    "materialized_view": "The engine now maintains the model, and smelt proves nothing about how.",
}
_RELAXATIONS = {
    "frozen_horizon": "Partitions older than {} are never rewritten, so later rows are left out",
    "retain_departed": "Keys that vanish from the input are {}",
}


def maintenance(changes: Changes) -> Iterator[Told]:
    for delta in changes.claim("maintenance_lost", "maintenance_gained"):
        refusals = changes.claim(*_REFUSALS)
        stops = [refusal for refusal in refusals if refusal.is_downgrade]
        claimed = [
            *stops,
            delta,
            *(refusal for refusal in refusals if refusal not in stops),
            *changes.claim(*_CELLS, "source_bound"),
            *changes.claim(*_PROBES, "contract_point", where=lambda d: not d.is_downgrade),
        ]
        words = _maintenance_words(delta, [stop.topic(Refusal) for stop in stops])
        yield Told(delta.dimension, claimed, changes.model, *words)


def _maintenance_words(delta: Delta, stops: list[Refusal]) -> Words:
    gained = delta.dimension == "maintenance_gained"
    lead = "Now incremental" if gained else "Incremental maintenance lost"
    if stops:
        why = "; ".join(stop.message for stop in stops)
        return Words(lead, f"The run will stop: {why}.", stops[0].remedy)
    if gained:
        return Words(lead, "A run now reworks only what its inputs' changes reach.")
    if detail := _WITHOUT_MAINTENANCE.get(str(delta.new)):
        return Words(lead, detail, "restore refresh: incremental, unless the table is small")
    return Words(lead, f"smelt can no longer plan the model, as {delta.reason}.")


def refusal(changes: Changes) -> Iterator[Told]:
    with_dependency = {delta.input for delta in changes.peek(*_CELLS)}

    def stands_alone(delta: Delta) -> bool:
        return delta.topic(Refusal).stops_run or delta.input not in with_dependency

    for delta in changes.claim(*_REFUSALS, where=stands_alone):
        found = delta.topic(Refusal)
        if delta.dimension == "refusal_removed":
            words = Words("Refusal cleared", f"{found.code} no longer applies ({found.message}).")
        elif found.stops_run:
            detail = f"The run will stop ({found.code}): {found.message}."
            words = Words("Run refused", detail, found.remedy)
        else:
            detail = f"The run is right but can be slow ({found.code}): {found.message}."
            words = Words("Costly scan", detail, found.remedy)
        yield Told("refusal", [delta], f"{found.name} {short_name(found.input)}".strip(), *words)


def dependency(changes: Changes) -> Iterator[Told]:
    for cells in grouped(changes.claim(*_CELLS), lambda delta: delta.input):
        name = short_name(cells[0].input)
        rest = _claim_with_input(changes, cells[0].input)
        caveat = next((d.topic(Refusal) for d in rest if d.dimension == "refusal_added"), None)
        if any(delta.is_downgrade for delta in cells + rest):
            words = _costlier_route(name, cells, caveat)
        else:
            words = _other_route(name, cells)
        yield Told("dependency", cells + rest, name, *words)


def _claim_with_input(changes: Changes, name: str) -> list[Delta]:
    def goes_with_it(delta: Delta) -> bool:
        neutral = delta.direction is Direction.NEUTRAL
        return delta.input == name and (neutral or delta.dimension in _REFUSALS)

    return changes.claim("source_bound", *_REFUSALS, *_PROBES, where=goes_with_it)


def _costlier_route(name: str, cells: list[Delta], caveat: Refusal | None) -> Words:
    worst = min(cells, key=lambda delta: delta.severity.rank)
    cell, input_in_both = worst.topic(LoneCell)
    hint = caveat.remedy if caveat else ""
    if caveat and not worst.is_downgrade:
        return Words("Costly scan", f"The run is right but can be slow: {caveat.message}.", hint)
    if worst.dimension == "cell_removed":
        if cell.columns:
            detail = f"{cell.group} no longer has a maintenance route for changes from {name}."
        else:
            detail = f"{name} can now change in any partition, so a run may rework the whole model."
        return Words("Maintenance route lost", detail, hint)
    why = "it has no time column" if cell.not_local == NO_CLOCK else cell.not_local
    lead = "Input now read in full" if input_in_both else "New input read in full"
    return Words(lead, f"Any change to {name} reworks the model's whole history, as {why}.", hint)


def _other_route(name: str, cells: list[Delta]) -> Words:
    added = [delta.topic(LoneCell).cell for delta in cells if delta.dimension == "cell_added"]
    removed = [delta.topic(LoneCell).cell for delta in cells if delta.dimension == "cell_removed"]
    if not cells[0].topic(LoneCell).input_in_both:
        if removed:
            # It may still be read, as a view.
            return Words("Input dropped", f"{name} is no longer among the tables that a run reads.")
        return Words("New input", f"A run now reads the table {name}, only around its window.")
    if added:
        cell = added[0]
        changes = "New rows of" if cell.trigger.kind == "NewData" else "Edits to"
        columns = listed(column for cell in added for column in cell.columns or ["whole rows"])
        detail = f"{changes} {name} are now applied to {columns} by {cell.technique}."
    elif columns := ", ".join(column for cell in removed for column in cell.columns):
        detail = f"Edits to {name} are no longer applied to {columns}."
    else:
        detail = f"Edits to old rows of {name} no longer need a route of their own."
    return Words("Maintenance route changed", detail)


def reads(changes: Changes) -> Iterator[Told]:
    leads = {Direction.DOWNGRADE: "Reads more per run", Direction.UPGRADE: "Reads less per run"}
    for group in grouped(changes.claim("source_bound"), lambda delta: (delta.old, delta.new)):
        main, names = group[0], listed(delta.subject for delta in group)
        old, new = main.topic(BoundShift)
        why, hint = _why_read_moved(main.topic(BoundShift))
        windows = f"{bound_in_words(new)}, instead of {bound_in_words(old)}"
        detail = f"From {names}, each run now reads {windows}" + (f", as {why}." if why else ".")
        lead = leads.get(main.direction, "Read changed")
        yield Told("reads", group, names, lead, detail, hint if main.is_downgrade else "")


def _why_read_moved(shift: BoundShift) -> tuple[str, str]:
    """The reason, and what would mend a wider read. Either may be empty."""
    old, new = shift
    if new is None:
        return "it has no time column", "give it a timeseries"
    if new.why in (WHOLE_KEY, WHOLE_TABLE):
        return new.why, ""
    if new.why:
        return new.why, "bound it in time, with a RANGE frame or a join band of a constant INTERVAL"
    if old and not old.why and old.lateness != new.lateness:
        return f"its declared lateness is now {in_words(new.lateness)}", ""
    return "", ""


def technique(changes: Changes) -> Iterator[Told]:
    leads = {Direction.DOWNGRADE: "Costlier maintenance", Direction.UPGRADE: "Cheaper maintenance"}
    claimed = changes.claim("cell_technique", "cell_corner", "state_downgrade")
    for group in grouped(claimed, lambda delta: delta.subject):
        first, worst = group[0], min(group, key=lambda delta: delta.severity.rank)
        cell = first.topic(Cell)
        applied = (
            f"are applied to {cell.group if cell.columns else 'whole rows'} by {cell.technique}"
        )
        instead = f" instead of {first.old}" if first.dimension == "cell_technique" else ""
        detail = f"Changes from {cell.trigger.source} {applied}{instead}."
        hint = f"nothing cheaper applies, as {cell.why}" if worst.is_downgrade and cell.why else ""
        lead = leads.get(worst.direction, "Maintenance changed")
        yield Told("technique", group, first.subject, lead, detail, hint)


def contract(changes: Changes) -> Iterator[Told]:
    leads = {Direction.DOWNGRADE: "Contract relaxed", Direction.UPGRADE: "Contract tightened"}
    hint = "the table may now differ from its SELECT; check that its readers allow for that"
    for delta in changes.claim("contract_point"):
        name, was = delta.subject, f" (before: {delta.old})" if delta.old else ""
        effect = _RELAXATIONS.get(name, "The table may lag its input by up to {}")
        now = effect.format(delta.new) if delta.new else f"The contract no longer has {name}"
        lead = leads.get(delta.direction, "Contract changed")
        detail = f"{now}{was}."
        yield Told("contract", [delta], name, lead, detail, hint if delta.is_downgrade else "")


def probe(changes: Changes) -> Iterator[Told]:
    for delta in changes.claim(*_PROBES):
        found = delta.topic(Probe)
        columns = f" ({', '.join(found.columns)})" if found.columns else ""
        of = f" of {short_name(found.input)}" if found.input else ""
        fact = f"the declared {found.fact.rstrip(':')}{columns}{of}"
        if delta.dimension == "probe_added":
            words = Words("Check added", f"Runs now test {fact} before they write.")
        elif delta.is_downgrade:
            detail = f"Runs still rely on {fact}, but no longer test it."
            words = Words("Check removed", detail, "set probes.cadence to per_run or periodic")
        else:
            words = Words("Check dropped", f"Runs no longer rely on {fact}, nor test it.")
        yield Told("probe", [delta], delta.subject, *words)
