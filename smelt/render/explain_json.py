"""One model's plan and properties as JSON."""

from collections.abc import Iterator, Mapping
from datetime import timedelta

from smelt.analysis.timeline import DAY, HOUR, MINUTE, SECOND
from smelt.diff.report import Json
from smelt.planning.aggregates import discriminants_of
from smelt.planning.bounds import in_words, microseconds
from smelt.planning.contracts import contract_point
from smelt.planning.folds import hidden_states, postures_of
from smelt.planning.interfaces import Interface, interface_of
from smelt.planning.locality import key_locality
from smelt.planning.profile import Bound, Cell, Probe, Profile, Refusal, Retention
from smelt.planning.publishing import trusted_facts
from smelt.planning.scans import clamps_of, scan_of
from smelt.planning.window import Window, show_instant
from smelt.project.names import relation_name, short_name
from smelt.render.explain_sql import SqlByCell, sql_json

PROBE_COST = "+1 query per consuming run"
FRAMED_OFFSETS = "engines ignore a RANGE frame on LAG and LEAD, so smelt compiles the frame in"


def model_json(
    profile: Profile, edges: Mapping[str, Interface], period: Window | None, sql: SqlByCell
) -> dict[str, Json]:
    """`edges` has the interface of each of the profile's inputs."""
    settings, interface = profile.model.settings, interface_of(profile)
    keyed = settings.grain == "key" and bool(profile.cells)
    locality = key_locality(profile)
    return {
        "model": profile.name,
        "materialization": settings.materialization,
        "refresh": settings.refresh,
        "delta_signature": _signature(interface)
        | present(
            slice_bound=locality and locality.slice,
            settle_bound=locality and locality.settle_bound,
        ),
        "contract": contract_json(interface),
        **present(inbound_edges=[_edge(profile, name, edge) for name, edge in edges.items()]),
        "cells": [_cell(profile, cell) | sql_json(sql[cell]) for cell in profile.cells],
        **present(
            execution_postures=_postures(profile) if keyed else None,
            state_columns=list(_state_columns(profile)),
            key_temporal_locality=locality and locality._asdict(),
            retention=[_retention(kept) for kept in profile.retention],
            notes=[FRAMED_OFFSETS] if profile.framed_offsets else None,
        ),
        "refusals": [refusal_json(refusal) for refusal in profile.refusals],
        "probes": [_probe(profile, probe) for probe in profile.probes],
        "properties": _properties(profile, period),
    }


def present(**fields: Json) -> dict[str, Json]:
    """Without the fields that are empty."""
    return {name: value for name, value in fields.items() if value}


def contract_json(interface: Interface) -> dict[str, Json]:
    shown = {"event_time_column", "partition_column", "granularity"}
    clock = interface.clock.model_dump(include=shown) if interface.clock else None
    return present(clock=clock, identity=interface.identity, derived_grain=interface.grain)


def refusal_json(refusal: Refusal) -> dict[str, Json]:
    return {
        "code": refusal.code,
        "text": str(refusal),
        "stops_run": refusal.stops_run,
        "remedy": refusal.remedy,
        **present(location=refusal.location and refusal.location.as_json()),
    }


def probe_cell(profile: Profile, probe: Probe) -> str:
    """The write that a probe licenses."""
    table = f"{profile.environment.schema}.{relation_name(profile.name)}"
    return f"{table} keyed merge" if probe.fact == "key_recurrence" else f"{table} (declared)"


def bounds_json(profile: Profile, period: Window | None, column_field: str) -> dict[str, Json]:
    return {
        short_name(name): _bound(bound, column_field) | _scan(profile, name, period)
        for name, bound in profile.bounds.items()
    }


def _contract_point(profile: Profile, cell: Cell) -> dict[str, Json]:
    point = contract_point(profile, cell)
    kept = point.retain_departed
    return {
        **_length("frozen_horizon", point.frozen_horizon),
        **_length("deferral", point.deferral),
        **present(
            deferral_origin=None if point.deferral is None else point.deferral_origin,
            retain_departed=kept if isinstance(kept, bool) else {"tombstone": kept.tombstone},
        ),
    }


def _length(name: str, length: timedelta | None) -> dict[str, Json]:
    if length is None:
        return {}
    return {name: in_words(microseconds(length)), f"{name}_seconds": microseconds(length) // SECOND}


def _signature(interface: Interface) -> dict[str, Json]:
    signature = interface.signature
    return present(**signature._asdict(), addressing=signature.addressing, grain=interface.grain)


def _edge(profile: Profile, name: str, interface: Interface) -> Json:
    read = profile.inputs[name]
    return {
        "name": name,
        "provider": read.kind,
        "contract": contract_json(interface),
        "delta_signature": _signature(interface),
        **present(lateness=in_words(microseconds(read.lateness)) if read.lateness else None),
    }


def _cell(profile: Profile, cell: Cell) -> dict[str, Json]:
    downgrade = cell.state_downgrade
    return {
        "group": cell.group,
        "trigger": str(cell.trigger),
        "corner": cell.technique.corner,
        "technique": cell.technique.value,
        "row_identity": profile.identity,
        "ledger_catch_up": cell.catches_up,
        "partition_local": not cell.not_local,
        "scan_clamps": [
            {
                "source": short_name(name),
                "column": bound.partition_column,
                "before": _iso(bound.before),
                "after": _iso(bound.after),
            }
            for name, bound in clamps_of(profile, cell).items()
        ],
        "contract_point": _contract_point(profile, cell),
        **present(
            not_local_reason=cell.not_local,
            technique_reason=cell.why,
            write_pin=cell.write_pin,
            write_variant=cell.write_variant,
            state_downgrade=downgrade and downgrade._asdict(),
        ),
    }


def _postures(profile: Profile) -> Json:
    postures = postures_of(profile)._asdict()
    return {name: v if isinstance(v, str) else v._asdict() for name, v in postures.items()}


def _state_columns(profile: Profile) -> Iterator[Json]:
    for state in hidden_states(profile):
        yield {
            "presented_column": state.presented,
            "state_columns": list(state.columns.values()),
            "presentation_expr": state.presentation,
        }


def _probe(profile: Profile, probe: Probe) -> Json:
    return {
        "fact": probe.fact,
        "probe": probe.code,
        "cell": probe_cell(profile, probe),
        "cadence": profile.environment.cadence,
        "cost": PROBE_COST,
        **present(source=short_name(probe.input), columns=probe.columns),
    }


def _retention(kept: Retention) -> Json:
    required = {} if kept.required_secs is None else {"required_lookback_secs": kept.required_secs}
    return {
        "source": short_name(kept.input),
        "verdict": kept.verdict,
        "retained_secs": kept.retained_secs,
        **required,
        **present(reason=kept.reason),
    }


def _properties(profile: Profile, period: Window | None) -> Json:
    facts, columns = trusted_facts(profile), profile.facts.columns
    names = [column.name for column in columns]
    rules = [*((key, names) for key in facts.keys), *facts.determinations]
    dependencies = {(key, name): None for key, follows in rules for name in follows}
    proven = profile.facts.keys
    mismatch = proven[0] if proven and not profile.facts.is_key(profile.key or ()) else None
    return {
        "columns": names,
        "grain": {"keys": facts.keys},
        "functional_dependencies": [
            {"key": key, "determines": name} for key, name in dependencies if name not in key
        ],
        "determinism": [
            {"output": c.name, "level": str(profile.volatility(c).level)} for c in columns
        ],
        "comparability": [
            {"output": c.name, "comparability": profile.comparability(c)} for c in columns
        ],
        "discriminants": [
            {"output": name, "discriminants": algebra}
            for name, algebra in discriminants_of(profile.grouping).items()
        ],
        "literal_columns": [[c.name, str(c.constant.value)] for c in columns if c.constant],
        "has_set_op_barrier": bool(profile.set_operation),
        "has_fan_out_join": profile.fans_out,
        "row_identity": {"identity": profile.identity, "proven_mismatch": mismatch},
        "source_bounds": bounds_json(profile, period, "source_partition_col"),
    }


def _bound(bound: Bound, column_field: str) -> dict[str, Json]:
    if bound.kind != "bounded":
        return {"type": bound.kind}
    margins = {"before": _iso(bound.before), "after": _iso(bound.after)}
    return {"type": bound.kind, column_field: bound.partition_column, **margins}


def _scan(profile: Profile, name: str, period: Window | None) -> dict[str, Json]:
    if period is None:
        return {}
    scan = scan_of(profile, name, period)
    if isinstance(scan, str):
        return {"scan_unresolved": scan}
    start, end = (show_instant(instant, scan.integers) for instant in (scan.start, scan.end))
    return {"scan_start": start, "scan_end": end}


def _iso(length: int) -> str:
    """An ISO 8601 duration, in the largest unit that it is a whole number of."""
    for unit, form in ((DAY, "P{}D"), (HOUR, "PT{}H"), (MINUTE, "PT{}M")):
        if length and length % unit == 0:
            return form.format(length // unit)
    return f"PT{length // SECOND}S"
