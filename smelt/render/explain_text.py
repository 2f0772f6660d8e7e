"""One model's maintenance plan for a terminal."""

from collections.abc import Iterator, Mapping

from smelt.analysis.timeline import SECOND
from smelt.planning.bounds import bound_in_words, in_words, microseconds
from smelt.planning.contracts import contract_point
from smelt.planning.folds import Posture, hidden_states, postures_of
from smelt.planning.interfaces import ChangeShape, Interface, interface_of
from smelt.planning.locality import key_locality
from smelt.planning.pins import write_patterns
from smelt.planning.profile import Cell, Profile, Technique
from smelt.planning.scans import clamps_of, scan_of
from smelt.planning.window import Window
from smelt.project.names import short_name
from smelt.render.escaping import plain
from smelt.render.explain_json import FRAMED_OFFSETS, PROBE_COST, probe_cell
from smelt.render.explain_sql import SqlByCell, sql_lines
from smelt.render.terminal import indented, or_none, paragraphs


def model_text(
    profile: Profile,
    edges: Mapping[str, Interface],
    period: Window | None,
    sql: SqlByCell,
    technique: Technique | None = None,
) -> str:
    """`edges` has the interfaces of the profile's inputs, and `sql` the cells to show it of."""
    settings, interface = profile.model.settings, interface_of(profile)
    if settings.refresh != "incremental":
        notice = f"{profile.name} is not incremental ({settings.materialization})"
        framed = f"; {FRAMED_OFFSETS}" if profile.framed_offsets else ""
        return plain(f"{notice}, so it has no maintenance plan; --json has its properties{framed}")
    emits = f"emits: {_emits(interface.signature)}; grain: {interface.grain}"
    return paragraphs(
        [f"model {profile.name}  ({emits})"],
        [f"Maintenance plan: {profile.name}"],
        _cells(profile, sql, technique),
        _reads(profile, period),
        [f"Note: {FRAMED_OFFSETS}"] if profile.framed_offsets else [],
        _postures(profile),
        _state_columns(profile),
        _key_locality(profile),
        _refusals(profile),
        _retention(profile),
        ["Relation contract:", *indented(2, contract_lines(interface))],
        _edges(profile, edges),
        _probes(profile),
    )


def contract_lines(interface: Interface) -> Iterator[str]:
    if clock := interface.clock:
        yield (
            f"clock:    event_time_column={clock.event_time_column} "
            f"partition_column={clock.partition_column} granularity={clock.granularity.title()}"
        )
    else:
        yield "clock:    (none)"
    single_row = interface.identity == ()
    yield f"identity: {'(a single row)' if single_row else or_none(interface.identity or ())}"
    yield f"derived grain: {interface.grain or '(none)'}"


def _delta_type(signature: ChangeShape) -> str:
    if signature.shape == "general":
        return f"general ({signature.degraded_by})"
    if signature.shape == "keyed_upsert":
        return f"keyed upsert over [{', '.join(signature.keys)}]"
    return "append-only within window"


def _emits(signature: ChangeShape) -> str:
    addressed = "" if signature.shape == "general" else f", {signature.addressing}-addressed"
    return _delta_type(signature) + addressed


def _cells(profile: Profile, sql: SqlByCell, technique: Technique | None) -> Iterator[str]:
    yield f"Cells ({len(profile.cells)}):"
    for cell in profile.cells:
        yield f"  - group {cell.group} on trigger {cell.trigger}"
        yield from indented(6, _cell(profile, cell))
        if cell in sql:
            yield from indented(6, sql_lines(sql[cell], technique))


def _cell(profile: Profile, cell: Cell) -> Iterator[str]:
    yield f"corner:    {cell.technique.corner}"
    yield f"technique: {cell.technique}"
    if downgrade := cell.state_downgrade:
        change = f"{downgrade.original} → {cell.technique} (missing: {downgrade.missing})"
        yield f"state downgrade: {change} — {downgrade.reason} (MaintenanceStateDowngraded)"
    elif cell.why:
        yield f"nothing cheaper: {cell.why}"
    yield f"ledger_catch_up: {str(cell.catches_up).lower()}"
    yield f"contract:  {', '.join(_relaxations(profile, cell)) or 'default'}"
    yield f"region key: {profile.identity}"
    if cell.not_local:
        source = f"source: {cell.trigger.source}, " if cell.trigger.input else ""
        yield f"locality:  NOT partition_local ({source}why: {cell.not_local})"
    else:
        yield "locality:  partition_local"
    clamps = clamps_of(profile, cell)
    yield "scan clamps:" if clamps else "scan clamps: (none)"
    for name, bound in clamps.items():
        margins = f"before=Seconds({bound.before // SECOND}) after=Seconds({bound.after // SECOND})"
        yield f"  - source={short_name(name)} column={bound.partition_column} {margins}"
    yield f"admissible write patterns: {', '.join(write_patterns(profile))}"
    yield f"write pin: {cell.write_pin or '(none)'}"
    if cell.write_variant:
        yield f"write variant: {cell.write_variant} ({cell.variant_reason})"


def _relaxations(profile: Profile, cell: Cell) -> Iterator[str]:
    horizon, deferral, origin, kept = contract_point(profile, cell)
    if horizon is not None:
        yield f"frozen_horizon {in_words(microseconds(horizon))}"
    if deferral is not None:
        yield f"deferral {in_words(microseconds(deferral))} (set on the {origin})"
    if kept:
        yield "retain_departed" + ("" if kept is True else f" (tombstone: {kept.tombstone})")


def _reads(profile: Profile, period: Window | None) -> Iterator[str]:
    if profile.bounds:
        yield f"Reads for {period}:" if period else "Reads:"
    for name, bound in profile.bounds.items():
        if bound.why:
            detail = f" ({bound.why})"
        else:
            detail = f": {scan_of(profile, name, period)}" if period else ""
        yield f"  - {short_name(name)}: {bound_in_words(bound)}{detail}"


def _postures(profile: Profile) -> Iterator[str]:
    def verdict(posture: Posture) -> str:
        return f"{'yes' if posture.holds else 'no'} ({posture.reason})"

    if profile.model.settings.grain == "key" and profile.cells:
        postures = postures_of(profile)
        yield "Execution postures:"
        yield f"  run shape: {postures.run_shape}"
        yield f"  re-run tolerance: {verdict(postures.rerun_tolerant)}"
        yield f"  order-independence: {verdict(postures.order_independent)}"
        yield f"  reprocessing: refused ({postures.reprocessing_refused.reason})"


def _state_columns(profile: Profile) -> Iterator[str]:
    if states := hidden_states(profile):
        yield "State columns:"
    for state in states:
        columns = ", ".join(state.columns.values())
        yield f"  - {state.presented} (presented) folds through: {columns}"
        yield f"      presentation: {state.presentation}"


def _key_locality(profile: Profile) -> Iterator[str]:
    if locality := key_locality(profile):
        yield "Key temporal locality:"
        yield f"  route: {locality.route}"
        yield f"  slice: {locality.slice}"
        yield f"  settle bound: {locality.settle_bound}"


def _refusals(profile: Profile) -> Iterator[str]:
    yield f"Refusals ({len(profile.refusals)}):" if profile.refusals else "Refusals: (none)"
    for refusal in profile.refusals:
        yield f"  - {refusal}"
        yield f"      {refusal.diagnostic}"


def _retention(profile: Profile) -> Iterator[str]:
    if profile.retention:
        yield "Retention:"
    for kept in profile.retention:
        required = f"required reach {kept.required_secs}s"
        verdict = {
            "within": f"{required} — within bound",
            "exceeds": f"{required} — exceeds bound (SourceRetentionExceeded)",
            "unprovable": "reach unprovable — downgraded (SourceRetentionDowngraded): "
            + kept.reason,
        }[kept.verdict]
        yield f"  - {short_name(kept.input)}: retained {kept.retained_secs}s, {verdict}"


def _edges(profile: Profile, edges: Mapping[str, Interface]) -> Iterator[str]:
    yield f"Inbound edges: {or_none(edges)}"
    for name, interface in edges.items():
        read = profile.inputs[name]
        yield f"  - {name} ({read.kind})"
        yield from indented(6, contract_lines(interface))
        yield f"      delta type: {_delta_type(interface.signature)}"
        if read.lateness:
            yield f"      lateness: {in_words(microseconds(read.lateness))}"


def _probes(profile: Profile) -> Iterator[str]:
    yield f"Probes ({len(profile.probes)}):"
    if profile.probes:
        yield f"  cadence: {profile.environment.cadence}"
    for probe in profile.probes:
        yield f"  - fact: {probe.fact}"
        yield f"      probe: {probe.code}"
        yield f"      licensed cell: {probe_cell(profile, probe)}"
        yield f"      cost: {PROBE_COST}"
        if probe.input:
            yield f"      source: {short_name(probe.input)}"
        if probe.columns:
            yield f"      columns: {', '.join(probe.columns)}"
