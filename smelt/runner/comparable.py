"""The part of an incremental table that is meant to equal its SELECT.

Retention and contracts let a table differ from its SELECT on purpose, which is not drift.
"""

from collections.abc import Iterator

from smelt.analysis.query import quoted
from smelt.planning.bounds import microseconds
from smelt.planning.profile import Profile
from smelt.project.names import short_name
from smelt.runner.inventory import Coverage, Inventory
from smelt.runner.stamps import partitions
from smelt.statements.ranges import Ranges, before, footprint
from smelt.statements.regions import Region, expired_footprint, partitions_of, region_of
from smelt.statements.techniques import Techniques


def expected_rows(inventory: Inventory, profile: Profile) -> str:
    """What a stored table should hold, leaving out the input that windows have left out."""
    entry, compiler = inventory.entry(profile.name), inventory.compiler
    if profile.reads_itself and profile.clock:  # It could carry its rows forward for ever.
        column = quoted(profile.clock.column)
        newest = f"SELECT MAX({column}) FROM {compiler.table(profile.name)}"
        written = f"{column} <= ({newest}) OR {column} IS NULL"
        return Techniques(compiler, profile).select(Region(written, {}))
    if not entry or not (entry.windowed or profile.model.settings.contract.defers):
        return compiler.select(profile.name)
    region = region_of(compiler, profile, entry.extent, {})._replace(inputs={})
    for read in profile.inputs.values() if profile.folds or not profile.reach else ():
        seen = entry.inputs.get(read.name)
        if read.clock and read.kind == "source" and seen and None not in seen.stamps:
            covered = partitions_of(compiler, read, partitions(seen.stamps, read.clock.unit))
            region = region.reading_only(read.name, covered)
    return Techniques(compiler, profile).select(region)


def exemptions(
    profile: Profile, coverage: Coverage | None, now: int
) -> Iterator[tuple[str, Ranges]]:
    """Each reason, with the partitions that it exempts. With no partitions, that is all or none."""
    if not coverage:
        return
    covered = coverage.ranges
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
