"""`--impact` says whose data changes, and the next run does just what "After merge" lists."""

import shlex
from pathlib import Path

import pytest
import yaml

from tests.generated.projects import KINDS
from tests.impact.trials import STORED, Trial, actions_of, as_reported
from tests.runner.scenario import Scenario

CASES = yaml.safe_load(Path(__file__).with_name("cases.yml").read_text())["cases"]


@pytest.mark.parametrize("name", CASES)
def test_the_run_does_what_the_report_says(name, repo):
    case, scenario = CASES[name], Scenario(repo)
    scenario.start(case["before"])
    scenario.play({"load": [0, 1], "command": "build", "sql": case.get("sql", "SELECT 1")})
    repo.write({".gitignore": "*.duckdb*\n.smelt\n"})
    repo.commit()
    scenario.write(case["after"])

    report = repo.smelt("explain", "--diff", "--impact", "--json").json()

    impact = {e["model"]: "rows" if e["rows_change"] else e["columns"] for e in report["impact"]}
    foretold = {entry["model"]: entry["action"] for entry in report["after_merge"]}
    commands = [entry["command"] for entry in report["after_merge"] if entry["command"]]
    assert impact == case.get("impact", {})
    assert foretold == case.get("run", {})
    assert commands == case.get("commands", [])
    for command in commands if "reload" in foretold.values() else ():
        assert repo.smelt(*shlex.split(command)[1:]).exit_code == 0
    assert actions_of(repo) == as_reported(foretold)
    for command in commands if "stop" in foretold.values() else ():
        assert repo.smelt(*shlex.split(command)[1:]).exit_code == 0
    if "stop" not in foretold.values():
        scenario.play({"run": "", "apart": case.get("apart", ())})


def test_changed_logic_is_listed_but_trips_no_gate(repo):
    repo.write({"models/m.sql": "SELECT order_id, total FROM smelt.sources.shop.orders\n"})
    repo.commit()
    repo.write({"models/m.sql": ["total", "-total AS total"]})

    plain = repo.smelt("explain", "--diff", "--json").json()
    text = repo.smelt("explain", "--diff", "--impact", "--fail-on", "any")
    markdown = repo.smelt("explain", "--diff", "--impact", "--markdown")

    assert not {"impact", "after_merge"} & plain.keys()
    assert text.exit_code == 0
    assert "m: only total can change\n\nAfter merge: nothing to rebuild" in text.stdout
    assert "- `m`: only total can change" in markdown.stdout


def test_an_edited_function_changes_the_columns_that_call_it(repo):
    function = "smelt.define net(amount: Expr<Numeric>) AS (amount * 2)\n"
    query = "SELECT order_id, smelt.functions.net(total) AS net FROM smelt.sources.shop.orders\n"
    repo.write({"functions/net.sql": function, "models/m.sql": query})
    repo.commit()
    repo.write({"functions/net.sql": ["2", "3"]})

    report = repo.smelt("explain", "--diff", "--impact", "--json").json()

    assert report["impact"] == [{"model": "m", "rows_change": False, "columns": ["net"]}]


def test_an_unaffected_column_has_equal_values():
    assert sum(Trial(seed, KINDS).compared_columns() for seed in range(12)) > 10


def test_a_random_edit_is_run_as_foretold(tmp_path):
    taken = [Trial(seed, STORED).actions_taken(tmp_path / str(seed)) for seed in range(1001, 1004)]

    assert any("rebuild" in actions for actions in taken)
