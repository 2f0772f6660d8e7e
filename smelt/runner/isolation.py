"""On a server, sources can change between a model's survey of them and its write.

Rows that are only added do no harm. The next survey finds them and recomputes what they touch, and
a fold reads no partition that its ledger lacks. But a change that the write sees, and that is
undone before the next survey, would never be found. So a model with such a source works on one
snapshot, or where it cannot, surveys again after its write and doubts whatever has moved.
"""

from smelt.planning.inputs import Input
from smelt.planning.profile import Profile
from smelt.runner.records import Seen, Stamp


def unsteady_sources(profile: Profile) -> list[Input]:
    if not profile.environment.capabilities.shared:
        return []
    sources = (read for read in profile.inputs.values() if read.kind == "source")
    return [read for read in sources if read.mutation != "append_only"]


def doubting(before: Seen, after: Seen) -> Seen:
    """A stamp with no digest matches no later survey."""
    stamps = dict(before.stamps)
    for start in before.stamps.keys() | after.stamps.keys():
        if (old := before.stamps.get(start)) != (new := after.stamps.get(start)):
            stamps[start] = _covering([stamp for stamp in (old, new) if stamp])
    return before._replace(stamps=stamps)


def _covering(stamps: list[Stamp]) -> Stamp:
    extremes = (
        (max if index % 2 else min)((at for at in instants if at is not None), default=None)
        for index, instants in enumerate(zip(*(stamp.extremes for stamp in stamps), strict=True))
    )
    return Stamp(stamps[0].rows, None, max(stamp.untimed for stamp in stamps), tuple(extremes))
