"""`contract:` settings, which let a table differ from its SELECT on purpose."""

from datetime import timedelta
from typing import Literal, NamedTuple

from smelt.planning.pins import applies_to
from smelt.planning.profile import Cell, Profile
from smelt.project.settings import RetainDeparted


class ContractPoint(NamedTuple):
    """The relaxations in force for one cell."""

    frozen_horizon: timedelta | None
    deferral: timedelta | None
    deferral_origin: Literal["model", "cell"]
    retain_departed: bool | RetainDeparted


def contract_point(profile: Profile, cell: Cell) -> ContractPoint:
    contract = profile.model.settings.contract
    deferrals = (own.deferral for own in contract.cells if applies_to(own, cell))
    own = next((deferral for deferral in deferrals if deferral is not None), None)
    return ContractPoint(
        contract.frozen_horizon,
        contract.deferral if own is None else own,
        "model" if own is None else "cell",
        contract.retain_departed,
    )
