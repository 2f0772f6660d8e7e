"""The part of an incremental table that is meant to equal its SELECT.

Retention and contracts let a table differ from its SELECT on purpose, which is not drift.
"""

from collections.abc import Iterator

from smelt.planning.bounds import microseconds
from smelt.planning.profile import Profile
from smelt.project.names import short_name
from smelt.runner.builder import Coverage
from smelt.statements.ranges import Ranges, before, footprint
from smelt.statements.regions import expired_footprint


def exemptions(
    profile: Profile, coverage: Coverage | None, now: int
) -> Iterator[tuple[str, Ranges]]:
    """Each reason, with the partitions that it exempts. With no partitions, that is all or none."""
    covered = Ranges(coverage.ranges if coverage else ())
    if not covered:
        return
    unit = profile.clock.unit if profile.clock and profile.reach else None
    for read in profile.inputs.values():
        if read.retention and covered.start < now - microseconds(read.retention):
            reason = f"what {short_name(read.name)} no longer retains"
            yield reason, expired_footprint(profile, read, now)
    contract = profile.model.settings.contract
    if unit and contract.frozen_horizon is not None:
        frozen = unit.floor(covered.end - microseconds(contract.frozen_horizon))
        yield "frozen partitions", before(frozen)
    if unit and contract.defers:
        for reach in filter(lambda reach: reach.spans, profile.reach.values()):
            waiting = {column: ~before(covered.end) for column, _ in reach.spans}
            yield "deferred input", footprint(reach, waiting, unit, {})
