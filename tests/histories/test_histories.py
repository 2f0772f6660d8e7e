from collections import Counter
from pathlib import Path

import pytest
import yaml

from smelt.planning.profile import Technique
from tests.generated.faults import planted
from tests.histories.faults import FAULTS
from tests.histories.player import InMemory, play
from tests.histories.soak import soak


def _cases(name):
    folder = Path(__file__).with_name("cases")
    text = (folder / "common.yml").read_text() + (folder / f"{name}.yml").read_text()
    file = yaml.load(text, yaml.CSafeLoader)
    return [pytest.param(file["start"] + steps, id=case) for case, steps in file["cases"].items()]


@pytest.fixture(scope="module")
def warehouse():
    return InMemory()


def test_every_table_equals_its_select(warehouse):
    counts = Counter()
    assert list(soak(range(1, 71), warehouse, counts)) == []
    assert all(counts[f"incremental: {technique}"] for technique in Technique)


@pytest.mark.parametrize("steps", _cases("hazards") + _cases("regressions"))
def test_a_named_history(warehouse, tmp_path, steps):
    assert play(steps, warehouse, tmp_path)["runs"]


def test_the_judge_can_fail(warehouse):
    with planted(next(iter(FAULTS.values()))):
        assert next(soak(range(1, 200), warehouse, Counter())).detail.startswith("wrong table")
