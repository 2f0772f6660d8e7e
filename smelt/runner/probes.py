"""Test the declared facts that a write relies on."""

from collections.abc import Callable, Sequence, Set
from typing import Any

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.planning.profile import Probe, Profile
from smelt.project.config import Probes
from smelt.project.names import short_name
from smelt.runner.results import ProbeOutcome
from smelt.statements.compiler import Compiler
from smelt.statements.probes import probe_query
from smelt.statements.regions import Region

_BROKEN = {
    "DeclaredUniqueKeyViolated": "keys of {model} have more than one row",
    "SourceUniqueKeyViolated": "keys of {input} have more than one row",
    "DeclaredFunctionalDependencyViolated": "keys in {model} have more than one {last}",
    "DeclaredBoundedDomainExceeded": "values of {last} in {model} are beyond its max_cardinality",
    "DeclaredMonotonicityViolated": "partitions of {model} hold times before the previous one's",
    "SourceCountPreservationViolated": "keys that {model} joins on have no row in {input}",
    "KeyedRecurrenceBoundViolated": "keys of {input} recur outside their declared window",
}


def is_due(settings: Probes, earlier_runs: int) -> bool:
    if settings.cadence == "periodic" and settings.periodic:
        return earlier_runs % settings.periodic.every_n_runs == 0
    return settings.cadence == "per_run"


def run_probes(
    compiler: Compiler,
    profile: Profile,
    regions: Sequence[Region],
    ask: Callable[[str], list[tuple[Any, ...]]],
    keys_relied_on: Set[str],
) -> tuple[ProbeOutcome, ...]:
    """Raises SmeltError for every fact that fails. With no regions, all are skipped.

    A source's key is tested only if it is among `keys_relied_on`.
    """
    outcomes, failures = [], []
    for probe in profile.probes:
        is_query = probe.code in _BROKEN  # An append-only source's probe is its survey.
        is_needed = probe.code != "SourceUniqueKeyViolated" or probe.input in keys_relied_on
        probed = regions if is_query and is_needed else []
        queries = [probe_query(compiler, profile, probe, region) for region in probed]
        found = next(filter(None, map(ask, filter(None, dict.fromkeys(queries)))), None)
        if found:
            failures.append(_violation(profile, probe, found))
        ran = any(queries if is_query else regions)
        outcomes.append(ProbeOutcome(probe.fact, probe.code, "dispatched" if ran else "skipped"))
    if failures:
        raise SmeltError(*failures)
    return tuple(outcomes)


def _violation(profile: Profile, probe: Probe, found: list[tuple[Any, ...]]) -> Diagnostic:
    words = {"model": profile.name, "input": short_name(probe.input), "last": probe.columns[-1]}
    samples = "; ".join(sample for _, sample in found)
    message = f"{_BROKEN[probe.code].format(**words)} ({found[0][0]:,} in all: {samples})"
    remedy = f"mend the data, or correct the declared {probe.fact.rstrip(':')}"
    return Diagnostic(probe.code, message, probe.location, remedy)
