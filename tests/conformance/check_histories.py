"""Random histories, in which writes also fail at random. On Trino, that parts data from ledger."""

import re
from functools import partial

import pytest

from smelt.engines import Stored
from smelt.runner.deployment import Deployment
from tests.histories.histories import random_history
from tests.histories.player import _Player

HISTORIES = {"postgres": 60, "trino": 4}
SEEDS = [(engine, seed + 1) for engine, count in HISTORIES.items() for seed in range(count)]


class _Bare:
    """What the player itself asks of an engine, answered by the driver alone."""

    def __init__(self, warehouse):
        self._warehouse = warehouse

    def session(self):
        return self

    def execute(self, sql):
        warehouse = self._warehouse
        if warehouse.name == "postgres" and sql.startswith("DROP"):
            sql += " CASCADE"
        if sql.startswith("CREATE"):
            sql = re.sub(r"\b(TIMESTAMP\w*|DOUBLE)", lambda name: warehouse.type(name[0]), sql)
        return warehouse.sql(sql.replace("TIMESTAMPTZ '", "TIMESTAMP '"))

    rows = execute

    def catalog(self):
        return {
            (self._warehouse.schema, name): Stored("table" if is_table else "view", comment, {})
            for name, (is_table, comment) in self._warehouse.relations().items()
        }


class _OnServer(_Player):
    def take(self, step):
        super().take({"write": step.get("write", {})})
        connect = partial(Deployment.connect, self._deployment)
        self._deployment.connect = lambda **options: connect(**options | {"trace": self.trace})
        super().take({part: what for part, what in step.items() if part != "write"})


@pytest.mark.parametrize(("warehouse", "seed"), SEEDS, indirect=["warehouse"])
def test_every_table_equals_its_select(warehouse, seed, tmp_path):
    player, steps = _OnServer(tmp_path, warehouse.target), random_history(seed)
    player.engine = _Bare(warehouse)
    for step in steps:
        player.take(step)
    if steps[-1] == {"run": ""}:
        player.settle()
    assert player.counts["runs"]
