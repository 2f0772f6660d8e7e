"""Which time each incremental model covers, and which it lacks."""

from collections.abc import Sequence
from typing import NamedTuple

from smelt.analysis.timeline import DAYS
from smelt.runner.builder import Coverage, Request
from smelt.runner.deployment import Deployment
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
    request = Request()
    until_today = DAYS.floor(request.instant), False
    with deployment.connect(read_only=True) as engine:
        catalog, builder = engine.catalog(), deployment.builder(engine, request)
        return [
            _status(name, coverage, since, until or until_today)
            if (coverage := builder.coverage(name)) and coverage.ranges
            else Status(name, built=bool(deployment.stored(name, catalog)))
            for name in models
        ]


def _status(model: str, coverage: Coverage, since: Limit, until: Limit) -> Status:
    def on_axis(limit: Limit, default: int) -> int:
        return limit[0] if limit and limit[1] == coverage.integers else default

    covered = Ranges(coverage.ranges)
    period = Ranges([(on_axis(since, covered.start), on_axis(until, covered.end))])
    return Status(model, True, True, covered & period, period - covered, coverage.integers)
