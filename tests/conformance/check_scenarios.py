"""The run scenarios, judged by DuckDB's plain SELECT."""

import pytest

from tests.conformance.mirror import Mirrored
from tests.runner.test_scenarios import SCENARIOS

# The engines on which a scenario's first run must stop instead, having written nothing.
REFUSED = {
    "a-model-that-only-the-warehouse-can-bind-is-replaced-whole": ("postgres", "trino"),
    "a-model-reads-its-own-earlier-partitions-in-time-order": ("trino",),
    "a-stray-time-stops-a-model-that-reads-itself": ("trino",),
    "a-deferred-model-waits-until-it-lags-too-far": ("trino",),
}
# It breaks a source's promise to show what a fold leaves unread, and Trino does not fold.
ONLY_OF_FOLDS = "a-fold-reads-only-the-new-partition"
CASES = [
    pytest.param(engine, *scenario.values, id=f"{engine}-{scenario.id}")
    for scenario in SCENARIOS
    for engine in ("postgres", "trino")
    if not (engine == "trino" and scenario.id.endswith(ONLY_OF_FOLDS))
]


@pytest.mark.parametrize(("warehouse", "scenario"), CASES, indirect=["warehouse"])
def test_tables_equal_their_select(repo, warehouse, scenario):
    played, steps = Mirrored(repo, warehouse), scenario["steps"]
    if warehouse.name in REFUSED.get(scenario["name"], ()):
        defers = "deferred" in scenario["name"]
        code = "DeclaredContractRequiresState" if defers else "UnsupportedOnTarget"
        steps = [steps[0] | {"fails": code, "rows": {}}]
    elif warehouse.name == "trino":
        steps = map(_without_folds, steps)
    played.start(scenario["files"])
    for step in steps:
        played.play(step)


def _without_folds(step):
    kept = {m: how for m, how in step.get("strategy", {}).items() if "KeyedFold" not in how}
    return step | {"strategy": kept}
