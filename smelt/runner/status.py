"""Which time each incremental model covers, and which it lacks."""

from collections.abc import Sequence
from typing import NamedTuple

from smelt.analysis.timeline import DAYS
from smelt.runner.deployment import Deployment
from smelt.runner.inventory import Coverage
from smelt.runner.request import Request
from smelt.statements.ranges import NOTHING, Ranges

Limit = tuple[int, bool] | None
"""An instant, and whether it was written as an integer. It applies to the models on that axis."""


class Status(NamedTuple):
    model: str
    built: bool
    clocked: bool = False
    covered: Ranges = NOTHING
    gaps: Ranges = NOTHING
    integers: bool = False


def statuses(
    deployment: Deployment, models: Sequence[str], since: Limit, until: Limit
) -> list[Status]:
    """Gaps are sought from `since`, or the first covered instant, up to `until`, or today."""
    deployment.analyse(models)
    until_today = DAYS.floor(Request().instant), False
    with deployment.opened(read_only=True) as inventory:
        return [
            _status(name, coverage, since, until or until_today)
            if (coverage := inventory.coverage(name))
            else Status(name, built=bool(inventory.stored(name)))
            for name in models
        ]


def _status(model: str, coverage: Coverage, since: Limit, until: Limit) -> Status:
    def on_axis(limit: Limit, default: int) -> int:
        return limit[0] if limit and limit[1] == coverage.integers else default

    covered = coverage.ranges
    period = Ranges([(on_axis(since, covered.start), on_axis(until, covered.end))])
    return Status(model, True, True, covered & period, period - covered, coverage.integers)
