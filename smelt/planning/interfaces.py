"""How a stored relation looks from downstream: its clock, its key and the changes it emits."""

from typing import Literal, NamedTuple

from smelt.planning.profile import BACKFILL, Profile
from smelt.project.seeds import Seed
from smelt.project.sources import Source
from smelt.project.timeseries import Timeseries


class ChangeShape(NamedTuple):
    """What a reader must expect of a change."""

    shape: Literal["append_only_window", "keyed_upsert", "general"]
    keys: tuple[str, ...] = ()
    axis: str = ""
    degraded_by: str = ""

    @property
    def addressing(self) -> str:
        return {"append_only_window": "window", "keyed_upsert": "key"}.get(self.shape, "none")


class Interface(NamedTuple):
    clock: Timeseries | None
    identity: tuple[str, ...] | None
    grain: str | None
    signature: ChangeShape


def interface_of(relation: Profile | Source | Seed) -> Interface:
    match relation:
        case Profile(model=model, key=key):
            settings = model.settings
            return Interface(settings.timeseries, key, settings.grain, _of_model(relation))
        case Source(timeseries=clock, unique_key=key):
            grain = "key" if key else "partition" if clock else None
            return Interface(clock, key or None, grain, _of_source(relation))
        case Seed():
            return Interface(None, None, None, _general("a seed is loaded whole"))


def _of_model(profile: Profile) -> ChangeShape:
    if not profile.cells:
        return _general("the model is rebuilt whole")
    if profile.model.settings.grain == "key":
        return ChangeShape("keyed_upsert", keys=profile.key or ())
    for cell in profile.cells:
        if cell.not_local and cell.trigger != BACKFILL:
            return _general(f"a change to {cell.trigger.source} can reach any partition")
    return ChangeShape("append_only_window", axis=profile.clock.column if profile.clock else "")


def _of_source(source: Source) -> ChangeShape:
    if source.mutation == "append_only":
        if source.timeseries:
            return ChangeShape("append_only_window", axis=source.timeseries.partition_column)
        return _general("it has no time column")
    if source.mutation_profile and source.mutation_profile.delta_identity:
        return ChangeShape("keyed_upsert", keys=source.mutation_profile.delta_identity)
    return _general("any of its rows can change")


def _general(why: str) -> ChangeShape:
    return ChangeShape("general", degraded_by=why)
