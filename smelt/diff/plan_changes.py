"""Changes to how a model is kept current: cells, bounds, refusals, contracts and probes."""

from collections.abc import Iterator
from datetime import timedelta

from smelt.diagnostics import Location
from smelt.diff.column_changes import Versions
from smelt.diff.dimensions import Delta, graded
from smelt.diff.report import Direction, Json
from smelt.planning.bounds import in_words, margins_of, microseconds
from smelt.planning.profile import BACKFILL, Bound, Cell, Probe, Profile, Refusal
from smelt.project.names import short_name

_NEUTRAL = Direction.NEUTRAL


def plan_changes(versions: Versions) -> Iterator[Delta]:
    old, new = versions.old, versions.new
    if bool(old.cells) != bool(new.cells):
        dimension = "maintenance_gained" if new.cells else "maintenance_lost"
        direction = graded(worse=not new.cells, better=True)
        modes = ("incremental" if profile.cells else _upkeep(profile) for profile in (old, new))
        at = new.model.locate("refresh")
        yield Delta(dimension, "", direction, next(modes), next(modes), location=at)
    yield from _cells(versions)
    yield from _bounds(old, new)
    yield from _refusals(old, new)
    yield from _contract(old, new)
    yield from _probes(old, new)


def refusal_added(refusal: Refusal, *, was_maintained: bool) -> Delta:
    return Delta(
        "refusal_added",
        refusal.name,
        graded(worse=refusal.stops_run or was_maintained),
        None,
        str(refusal),
        location=refusal.location,
        input=refusal.input,
        about=refusal,
        caveat=not refusal.stops_run,
    )


def _upkeep(profile: Profile) -> str:
    settings = profile.model.settings
    return "refused" if settings.refresh == "incremental" else settings.materialization


def _cells(versions: Versions) -> Iterator[Delta]:
    old, new = versions.old, versions.new

    def match(before: Cell, after: Cell) -> bool:
        kept = {versions.now_called.get(name) for name in before.columns}
        shared = not before.columns or not after.columns or not kept.isdisjoint(after.columns)
        sole = after.trigger.kind == "NewData"
        return before.trigger == after.trigger and (shared or sole)

    # Where every change already reworked the whole model, another such cell costs no more.
    was_whole = {cell.trigger.input for cell in old.cells if cell.not_local}
    for before in old.cells:
        if not any(match(before, after) for after in new.cells):
            name = before.trigger.input
            successor = next((cell for cell in new.cells if cell.trigger.input == name), None)
            remains = not before.columns or any(c in versions.now_called for c in before.columns)
            lost = bool(successor and successor.not_local) and remains and name not in was_whole
            at = new.read_at(name)
            values: tuple[Json, Json] = _shown(before), None
            yield Delta(
                "cell_removed", str(before), graded(worse=lost), *values, "", at, name, before
            )
    for after in new.cells:
        name = after.trigger.input
        befores = [before for before in old.cells if match(before, after)]
        if befores:
            yield from _technique(max(befores, key=lambda cell: cell.technique.cost), after)
        else:
            costly = bool(old.cells and after.not_local) and name not in was_whole
            direction, at = graded(worse=costly and after.trigger != BACKFILL), new.read_at(name)
            values = None, _shown(after)
            yield Delta(
                "cell_added", str(after), direction, *values, after.not_local, at, name, after
            )


def _technique(before: Cell, after: Cell) -> Iterator[Delta]:
    def delta(dimension: str, direction: Direction, old: Json, new: Json) -> Delta:
        name = after.trigger.input
        return Delta(dimension, str(after), direction, old, new, "", after.location, name, after)

    was, now = before.technique, after.technique
    if was != now:
        direction = graded(worse=now.cost > was.cost, better=True)
        yield delta("cell_technique", direction, was.value, now.value)
    if was.corner != now.corner:
        yield delta("cell_corner", _NEUTRAL, was.corner, now.corner)
    if bool(before.state_downgrade) != bool(after.state_downgrade):
        direction = graded(worse=bool(after.state_downgrade), better=now.cost < was.cost)
        old, new = (c.state_downgrade and c.state_downgrade.missing for c in (before, after))
        yield delta("state_downgrade", direction, old, new)


def _shown(cell: Cell) -> Json:
    return {"technique": cell.technique.value, "partition_local": not cell.not_local}


def _bounds(old: Profile, new: Profile) -> Iterator[Delta]:
    for name in sorted(old.bounds.keys() | new.bounds.keys()):
        before, after = old.bounds.get(name), new.bounds.get(name)
        if describe_bound(before) == describe_bound(after):
            continue
        direction = _NEUTRAL
        if name in old.inputs and name in new.inputs and old.cells and new.cells:
            direction = graded(
                worse=_width(after) > _width(before), better=_width(after) < _width(before)
            )
        yield Delta(
            "source_bound",
            short_name(name),
            direction,
            describe_bound(before),
            describe_bound(after),
            location=_bound_location(old, new, name),
            input=name,
            about=(before, after),
        )


def describe_bound(bound: Bound | None) -> str | None:
    if bound is None or bound.kind != "bounded":
        return bound.kind if bound else None
    return f"bounded(before={in_words(bound.before)}, after={in_words(bound.after)})"


def _width(bound: Bound | None) -> float:
    """An input with no clock is read whole, like one with no bound."""
    return bound.before + bound.after if bound and bound.kind == "bounded" else float("inf")


def _bound_location(old: Profile, new: Profile, name: str) -> Location | None:
    before, after, read = old.bounds.get(name), new.bounds.get(name), new.inputs.get(name)
    if after and after.location:
        return after.location
    if read and before and after and before.lateness != after.lateness:
        return read.locate_lateness()
    margins = margins_of(new.reach.get(name))
    earlier = {margin.size for margin in margins_of(old.reach.get(name))}
    widest = max([m for m in margins if m.size not in earlier] or margins, default=None)
    return widest.location if widest else new.read_at(name)


def _refusals(old: Profile, new: Profile) -> Iterator[Delta]:
    before, after = ({(r.name, r.input, r.stops_run): r for r in p.refusals} for p in (old, new))
    for key, refusal in after.items():
        if key not in before:
            eased = not refusal.stops_run and (refusal.name, refusal.input, True) in before
            yield refusal_added(refusal, was_maintained=bool(old.cells) and not eased)
    for key, refusal in before.items():
        if key not in after:
            direction = graded(worse=False, better=refusal.stops_run and bool(new.cells))
            name, text = refusal.input, str(refusal)
            yield Delta(
                "refusal_removed", refusal.name, direction, text, None, "", None, name, refusal
            )


def _contract(old: Profile, new: Profile) -> Iterator[Delta]:
    before, after = _relaxations(old), _relaxations(new)
    for name in dict.fromkeys([*before, *after]):
        (was, was_shown), (now, now_shown) = (side.get(name, (0, None)) for side in (before, after))
        if was_shown != now_shown:
            direction = graded(worse=now > was, better=now < was)
            at = new.model.locate("contract", name.partition(" ")[0].replace("cell", "cells"))
            yield Delta("contract_point", name, direction, was_shown, now_shown, location=at)


def _relaxations(profile: Profile) -> dict[str, tuple[float, str | None]]:
    """Each relaxation, with a measure of how much it gives up and how it is shown."""

    def words(length: timedelta) -> str:
        return in_words(microseconds(length))

    contract, found = profile.model.settings.contract, dict[str, tuple[float, str | None]]()
    if (horizon := contract.frozen_horizon) is not None:  # A shorter one freezes more.
        found["frozen_horizon"] = 1 / (1 + horizon.total_seconds()), words(horizon)
    if contract.deferral:
        found["deferral"] = contract.deferral.total_seconds(), words(contract.deferral)
    for cell in contract.cells:
        if cell.deferral:
            found[f"cell deferral on {cell.on}"] = (
                cell.deferral.total_seconds(),
                words(cell.deferral),
            )
    if (kept := contract.retain_departed) is True:
        found["retain_departed"] = 2, "kept unmarked"
    elif kept:
        found["retain_departed"] = 1, f"kept and marked in {kept.tombstone}"
    return found


def _probes(old: Profile, new: Profile) -> Iterator[Delta]:
    """A fact that is no longer declared is no longer relied on, so its probe is no loss."""

    def active(profile: Profile) -> dict[Probe, None]:
        return dict.fromkeys(profile.probes if profile.environment.cadence != "off" else ())

    def delta(dimension: str, probe: Probe, direction: Direction) -> Delta:
        subject = " ".join(filter(None, [probe.fact, short_name(probe.input)]))
        was, now = (None, probe.code) if dimension == "probe_added" else (probe.code, None)
        at = next((kept.location for kept in new.probes if kept == probe), None)
        return Delta(dimension, subject, direction, was, now, "", at, probe.input, probe)

    before, after = active(old), active(new)
    for probe in before:
        if probe not in after:
            yield delta("probe_removed", probe, graded(worse=probe in new.probes))
    for probe in after:
        if probe not in before:
            own = not probe.input or probe in old.probes
            yield delta("probe_added", probe, graded(worse=False, better=own))
