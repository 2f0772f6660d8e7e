"""Rules that span several of a model's settings and need no look at its query."""

from collections.abc import Iterator

from smelt.project.settings import Grain, ModelSettings
from smelt.project.validation import Problem


def check_settings(settings: ModelSettings) -> Iterator[Problem]:
    """Problems in the settings as written, before defaults are filled in."""
    yield from _materialization(settings)
    grain_problems = list(_grain(settings))
    yield from grain_problems or _grain_options(settings)
    yield from _columns(settings)


def derive_grain(settings: ModelSettings) -> Grain | None:
    if settings.refresh != "incremental":
        return None
    if settings.grain:
        return settings.grain
    if settings.unique_key:
        return "key"
    return "partition" if settings.timeseries else None


def _materialization(settings: ModelSettings) -> Iterator[Problem]:
    refreshed = settings.refresh != "full"
    if settings.materialization == "ephemeral":
        written = {
            "refresh": refreshed,
            "timeseries": settings.timeseries,
            "target": settings.target,
        }
        for key in filter(written.get, written):
            message = f"an ephemeral model is never stored, so it cannot have {key}"
            remedy = f"remove {key}, or write materialization: table"
            yield Problem("MalformedFrontmatter", (key,), message, remedy)
    if refreshed and settings.materialization == "view":
        message = f"a view is not refreshed, so refresh: {settings.refresh} has no effect"
        remedy = "write materialization: table"
        yield Problem("ViewIgnoresRefresh", ("materialization",), message, remedy, "warning")
    if settings.materialization == "materialized_view" and settings.refresh == "incremental":
        message = "the engine refreshes a materialized view, so it cannot be incremental"
        yield Problem("MalformedFrontmatter", ("refresh",), message, "write materialization: table")
    if settings.refresh == "materialized_view" and settings.timeseries:
        message = "a materialized view cannot have timeseries"
        remedy = "remove it, or write refresh: incremental"
        yield Problem("MaterializedViewForbidsTimeseries", ("timeseries",), message, remedy)


def _grain(settings: ModelSettings) -> Iterator[Problem]:
    clock = settings.timeseries
    if settings.refresh != "incremental":
        if settings.grain:
            message = "only an incremental model has a grain"
            remedy = "add refresh: incremental, or remove grain"
            yield Problem("GrainRequiresIncremental", ("grain",), message, remedy)
    elif derive_grain(settings) is None:
        message = "an incremental model needs a clock or a key"
        remedy = "add timeseries:, unique_key: or grain: key"
        yield Problem("GrainRequiredForIncremental", ("refresh",), message, remedy)
    elif settings.grain == "partition" and not clock:
        message = "grain: partition needs a clock"
        remedy = "add timeseries: {event_time_column: ..., partition_column: ..., granularity: day}"
        yield Problem("TimeseriesRequiredForPartitionGrain", ("grain",), message, remedy)
    elif settings.grain == "partition" and clock and settings.unique_key:
        column = clock.partition_column
        if column.lower() not in map(str.lower, settings.unique_key):
            message = f"a unique_key without the partition column {column} makes the grain key"
            remedy = f"add {column} to it, call it merge_key, or write grain: key"
            yield Problem("GrainAssertionMismatch", ("grain",), message, remedy)


def _grain_options(settings: ModelSettings) -> Iterator[Problem]:
    grain, contract = derive_grain(settings), settings.contract

    def needs(code: str, what: str, *keys: str) -> Problem:
        return Problem(code, keys, f"{'.'.join(keys)} needs {what}", f"remove {keys[-1]}")

    partitioned = "an incremental model of partition grain"
    if grain != "partition":
        misplaced = "PartitionGrainRequiresRefreshIncremental"
        if any(allowed for _, allowed in settings.safety_overrides):
            code = "KeyedForbidsSafetyOverrides" if grain else misplaced
            yield needs(code, partitioned, "safety_overrides")
        if settings.merge_key:
            yield needs(misplaced, partitioned, "merge_key")
        if contract.frozen_horizon is not None:
            yield needs("ContractFrozenHorizonInvalid", partitioned, "contract", "frozen_horizon")
    if contract.retain_departed and grain != "key":
        keyed = "an incremental model of key grain"
        yield needs("ContractRetainDepartedInvalid", keyed, "contract", "retain_departed")
    if contract.deferral is not None and not (grain or settings.timeseries):
        yield needs("ContractDeferralInvalid", "an incremental model", "contract", "deferral")


def _columns(settings: ModelSettings) -> Iterator[Problem]:
    for index, dependency in enumerate(settings.functional_dependencies):
        if dependency.determines.lower() in map(str.lower, dependency.key):
            yield Problem(
                "MalformedFunctionalDependency",
                ("functional_dependencies", index),
                f"{dependency.determines} is in the key that is said to determine it",
                "remove it from the key",
            )
    skeleton = list(settings.unique_key)
    if clock := settings.timeseries:
        skeleton += [clock.event_time_column, clock.partition_column]
    for name, column in settings.columns.items():
        if column.contract == "plausible" and name.lower() in map(str.lower, skeleton):
            yield Problem(
                "PlausibleContractOnSkeletonColumn",
                ("columns", name, "contract"),
                f"{name} places or identifies a row, so it must be exact",
                "remove contract: plausible",
            )
