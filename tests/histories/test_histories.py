from collections import Counter
from pathlib import Path

import pytest
import yaml

from smelt.planning.profile import Technique
from tests.generated.faults import planted
from tests.histories.faults import FAULTS
from tests.histories.player import InMemory, play
from tests.histories.soak import soak

REGRESSIONS = yaml.load(Path(__file__).with_name("regressions.yml").read_bytes(), yaml.CSafeLoader)


@pytest.fixture(scope="module")
def warehouse():
    return InMemory()


def test_every_table_equals_its_select(warehouse):
    counts = Counter()
    assert list(soak(range(1, 71), warehouse, counts)) == []
    assert all(counts[f"incremental: {technique}"] for technique in Technique)


@pytest.mark.parametrize("name", REGRESSIONS["cases"])
def test_a_fault_stays_mended(warehouse, tmp_path, name):
    counts = play([*REGRESSIONS["start"], *REGRESSIONS["cases"][name]], warehouse, tmp_path)
    assert counts["runs"] > 1


def test_the_judge_can_fail(warehouse):
    with planted(next(iter(FAULTS.values()))):
        assert next(soak(range(1, 200), warehouse, Counter())).detail.startswith("wrong table")
