"""The keys of a model's frontmatter. `models.py` resolves them against smelt.yml."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Discriminator, PositiveInt, Tag

from smelt.project.documents import FrozenMap
from smelt.project.intervals import Interval
from smelt.project.timeseries import Timeseries
from smelt.project.validation import (
    AnyCase,
    Block,
    BlockMap,
    Name,
    Names,
    NonEmpty,
    Rejected,
    suggest,
)

Materialization = Literal["view", "table", "ephemeral", "materialized_view"]
Refresh = Literal["full", "incremental", "materialized_view"]
Grain = Literal["partition", "key"]
Preference = Literal["auto", "fold", "recompute", "suppress", "unconditional"]
Technique = Literal["fold", "recompute", "rederive_columns", "suppress", "unconditional"]
Write = Literal["region", "keyed", "column", "update", "full_rebuild"]

_BE_INCREMENTAL = "write refresh: incremental, with timeseries: or unique_key:"


class SafetyOverrides(Block):
    allow_window_functions: bool = False
    allow_having: bool = False
    allow_limit: bool = False
    allow_subqueries: bool = False
    allow_nondeterministic: bool = False
    allow_distinct: bool = False


class SourceBounds(Block):
    allow_full_scan: bool = False
    max_lookback: Interval | None = None


class ScanBounds(Block):
    require: Annotated[Literal["partition_local", "none"], AnyCase] = "partition_local"
    on_violation: Annotated[Literal["error", "warn"] | None, AnyCase] = None
    per_source: BlockMap[SourceBounds] = FrozenMap()


class MaintenanceDefaults(Block):
    prefer: Annotated[Preference, AnyCase] = "auto"


class CellSettings(Block):
    columns: Names
    on: Name
    prefer: Annotated[Preference | None, AnyCase] = None
    technique: Annotated[Technique | None, AnyCase] = None
    write: Annotated[Write | None, AnyCase] = None


class Maintenance(Block):
    defaults: MaintenanceDefaults = MaintenanceDefaults.model_construct()
    cells: tuple[CellSettings, ...] = ()
    scan_bounds: ScanBounds = ScanBounds.model_construct()


class RetainDeparted(Block):
    tombstone: Name


class CellContract(Block):
    columns: Names
    on: Name
    deferral: Interval | None = None


class Contract(Block):
    frozen_horizon: Interval | None = None
    deferral: Interval | None = None
    retain_departed: Annotated[
        Annotated[bool, Tag("flag")] | Annotated[RetainDeparted, Tag("block")],
        Discriminator(lambda value: "block" if isinstance(value, dict) else "flag"),
    ] = False
    cells: tuple[CellContract, ...] = ()

    @property
    def defers(self) -> bool:
        return self.deferral is not None or any(cell.deferral for cell in self.cells)


class FunctionalDependency(Block):
    key: Annotated[Names, NonEmpty]
    determines: Name


class BoundedDomain(Block):
    column: Name
    max_cardinality: PositiveInt


class Relationship(Block):
    to: Name
    field: Name


class ColumnTest(Block):
    """Exactly one of its keys is set. The bare word `unique` is short for `unique: true`."""

    not_null: bool = False
    unique: bool = False
    accepted_values: Annotated[tuple[str, ...], NonEmpty] | None = None
    relationships: Relationship | None = None

    @property
    def kind(self) -> str:
        return next(kind for kind, argument in self if argument)


def _one_test(written: object) -> object:
    test = {written: "true"} if written in ("not_null", "unique") else written
    kinds = list(test) if isinstance(test, dict) else [str(test)]
    if len(kinds) != 1:
        raise Rejected("each item is one test", "start each test with its own dash")
    if kinds[0] not in ColumnTest.model_fields:
        remedy = suggest(kinds[0], ColumnTest.model_fields)
        raise Rejected(f'unknown test "{kinds[0]}"', remedy, "UnknownColumnTestKind")
    argument = test[kinds[0]] if isinstance(test, dict) else None
    if argument is None or (kinds[0] in ("not_null", "unique") and argument != "true"):
        forms = "not_null, unique, accepted_values: [a, b] or relationships: {to: m, field: c}"
        raise Rejected(f"{kinds[0]} has the wrong form", f"write {forms}")
    return test


class ColumnSettings(Block):
    FORBIDDEN: ClassVar[Mapping[str, str]] = {
        "type": "a model's types come from its query, so cast the column there",
        "data_latency": "declare source_lateness on the source instead",
    }

    description: str | None = None
    tests: tuple[Annotated[ColumnTest, BeforeValidator(_one_test)], ...] = ()
    default: str | None = None
    backfill: str | None = None
    contract: Annotated[Literal["exact", "plausible"], AnyCase] = "exact"


class SchemaEvolution(Block):
    strategy: Annotated[Literal["alter_and_backfill", "full_refresh"], AnyCase] = (
        "alter_and_backfill"
    )


def _not_a_refresh(written: object) -> object:
    if written == "incremental":
        raise Rejected("incremental is how a table is refreshed", _BE_INCREMENTAL)
    return written


class ModelSettings(Block):
    IGNORED: ClassVar[frozenset[str]] = frozenset(
        {"format", "backend_hints", "state", "reuse"}
        | {"backends", "deterministic", "idempotent", "append_only", "provenance", "joins"}
    )
    FORBIDDEN: ClassVar[Mapping[str, str]] = {"incremental": _BE_INCREMENTAL}
    CODES: ClassVar[Mapping[str, str]] = {
        "timeseries": "MalformedTimeseries",
        "functional_dependencies": "MalformedFunctionalDependency",
        "bounded_domain": "MalformedBoundedDomain",
    }

    materialization: Annotated[Materialization, BeforeValidator(_not_a_refresh), AnyCase] = "view"
    refresh: Annotated[Refresh, AnyCase] = "full"
    grain: Annotated[Grain | None, AnyCase] = None
    timeseries: Timeseries | None = None
    unique_key: Names = ()
    merge_key: Names = ()
    safety_overrides: SafetyOverrides = SafetyOverrides.model_construct()
    maintenance: Maintenance = Maintenance.model_construct()
    contract: Contract = Contract.model_construct()
    functional_dependencies: tuple[FunctionalDependency, ...] = ()
    bounded_domain: BoundedDomain | None = None
    horizon_ceiling: Interval | None = None
    columns: BlockMap[ColumnSettings] = FrozenMap()
    schema_evolution: SchemaEvolution = SchemaEvolution.model_construct()
    tags: Names = ()
    owner: str | None = None
    description: str | None = None
    target: Name | None = None
    forward_only: bool = False
