"""Changes to how a model is kept current: its upkeep, bounds, refusals, contracts and probes."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from smelt.diagnostics import Location
from smelt.diff.cell_changes import cell_changes
from smelt.diff.column_changes import Versions
from smelt.diff.dimensions import Delta, graded
from smelt.diff.report import Direction
from smelt.planning.bounds import in_words, margins_of, microseconds
from smelt.planning.profile import Bound, Probe, Profile, Refusal
from smelt.project.names import short_name

_NEUTRAL = Direction.NEUTRAL


class BoundShift(NamedTuple):
    old: Bound | None
    new: Bound | None


class _Relaxation(NamedTuple):
    setting: str = ""
    amount: float = 0
    """Larger gives up more."""
    shown: str | None = None


def plan_changes(versions: Versions) -> Iterator[Delta]:
    old, new = versions.old, versions.new
    if bool(old.cells) != bool(new.cells):
        dimension = "maintenance_gained" if new.cells else "maintenance_lost"
        direction, at = graded(worse=not new.cells, better=True), new.model.locate("refresh")
        yield Delta(dimension, "", direction, _upkeep(old), _upkeep(new), location=at)
    yield from cell_changes(versions)
    yield from _bounds(old, new)
    yield from _refusals(old, new)
    yield from _contract(old, new)
    yield from _probes(old, new)
    yield from _overrides(old, new)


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
    if settings.refresh == "incremental":
        return "incremental" if profile.cells else "refused"
    return settings.materialization if settings.refresh == "full" else settings.refresh


def _bounds(old: Profile, new: Profile) -> Iterator[Delta]:
    for name in sorted(old.bounds.keys() | new.bounds.keys()):
        before, after = old.bounds.get(name), new.bounds.get(name)
        if _shown(before) == _shown(after):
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
            _shown(before),
            _shown(after),
            location=_bound_location(old, new, name),
            input=name,
            about=BoundShift(before, after),
        )


def _shown(bound: Bound | None) -> str | None:
    if bound is None or bound.kind != "bounded":
        return bound.kind if bound else None
    return f"bounded(before={in_words(bound.before)}, after={in_words(bound.after)})"


def _width(bound: Bound | None) -> float:
    """An input with no clock is read whole, like one with no bound."""
    return bound.width if bound else float("inf")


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
            removed = Delta("refusal_removed", refusal.name, direction, str(refusal), None)
            yield replace(removed, input=refusal.input, about=refusal)


def _contract(old: Profile, new: Profile) -> Iterator[Delta]:
    before, after = dict(_relaxations(old)), dict(_relaxations(new))
    for name in before | after:
        was, now = before.get(name, _Relaxation()), after.get(name, _Relaxation())
        if was != now:
            direction = graded(worse=now.amount > was.amount, better=now.amount < was.amount)
            at = new.model.locate("contract", now.setting or was.setting)
            yield Delta("contract_point", name, direction, was.shown, now.shown, location=at)


def _relaxations(profile: Profile) -> Iterator[tuple[str, _Relaxation]]:
    def lag(setting: str, length: timedelta) -> _Relaxation:
        return _Relaxation(setting, length.total_seconds(), in_words(microseconds(length)))

    contract = profile.model.settings.contract
    if contract.frozen_horizon is not None:
        horizon = lag("frozen_horizon", contract.frozen_horizon)
        # A shorter one freezes more.
        yield "frozen_horizon", horizon._replace(amount=1 / (1 + horizon.amount))
    if contract.deferral:
        yield "deferral", lag("deferral", contract.deferral)
    for cell in contract.cells:
        if cell.deferral:
            name = f"deferral of {{{', '.join(sorted(cell.columns))}}} on {cell.on}"
            yield name, lag("cells", cell.deferral)
    if (kept := contract.retain_departed) is True:
        yield "retain_departed", _Relaxation("retain_departed", 2, "kept unmarked")
    elif kept:
        marked = f"kept and marked in {kept.tombstone}"
        yield "retain_departed", _Relaxation("retain_departed", 1, marked)


def _overrides(old: Profile, new: Profile) -> Iterator[Delta]:
    before, after = (profile.model.settings.safety_overrides for profile in (old, new))
    for name, waived in after if before != after else ():
        if waived != getattr(before, name):
            direction = graded(worse=waived, better=bool(new.cells))
            at = new.model.locate("safety_overrides", name) if waived else None
            yield Delta("safety_override", name, direction, not waived, waived, location=at)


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
