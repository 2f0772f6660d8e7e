from pathlib import Path

import pytest
import yaml

from tests.runner.scenario import Scenario

SCENARIOS = [
    pytest.param(scenario, id=f"{path.stem}/{scenario['name']}")
    for path in sorted(Path(__file__).with_name("scenarios").glob("*.yml"))
    for scenario in yaml.load(path.read_bytes(), yaml.CSafeLoader)["scenarios"]
]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_tables_equal_their_select(repo, scenario):
    played = Scenario(repo)
    played.start(scenario["files"])
    for step in scenario["steps"]:
        played.play(step)
