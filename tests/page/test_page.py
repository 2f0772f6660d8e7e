"""What `smelt ui` puts in the page. `check_browser.py` looks at how it is drawn."""

import subprocess
import sys
from itertools import combinations
from pathlib import Path

import pytest

from tests.github.actions import FAN_OUT, Actions
from tests.github.stand_in import StandIn
from tests.github.test_action import run_warm
from tests.page.pages import ROOT, edited_bookshop, many_readers, values_of, write_page
from tests.support.repo import Repo


@pytest.fixture(scope="module")
def bookshop(tmp_path_factory):
    repo = edited_bookshop(tmp_path_factory.mktemp("page"))
    return repo, values_of(write_page(repo, "--diff"))


def states(values):
    return {name: one["state"] for name, one in values["entities"].items() if one["state"]}


def test_the_stories_are_those_of_the_diff(bookshop):
    repo, values = bookshop
    diff = repo.smelt("explain", "--diff", "--json").json()

    def told(model, story):
        return model, story["severity"], story["lead"], story["detail"], story.get("id", "")

    printed = [told(one["model"], story) for one in diff["models"] for story in one["stories"]]
    assert sorted(told(f["model"], f) for f in values["diff"]["findings"]) == sorted(printed)
    assert values["diff"]["headline"] == diff["headline"]
    assert states(values) == {one["model"]: "risk" for one in diff["models"]}


@pytest.mark.parametrize("name", ["core.sales", "core.customer_value", "marts.revenue_trend"])
def test_the_plan_is_that_of_explain(bookshop, name):
    repo, values = bookshop
    printed = repo.smelt("explain", name, "--json").json()
    del printed["inbound_edges"]
    assert values["entities"][name]["plan"] == printed


def test_boxes_never_overlap_and_edges_point_right(bookshop):
    _, values = bookshop
    picture = values["picture"]
    assert len(picture["nodes"]) == sum(one["drawn"] for one in values["entities"].values())
    for (_, x, y, width, height), (_, x2, y2, width2, _) in combinations(picture["nodes"], 2):
        assert abs(x - x2) >= (width + width2) / 2 or abs(y - y2) >= height
    assert all(edge[2] < edge[-2] for edge in picture["edges"])


def test_generated_models_and_functions_have_pages(tmp_path):
    repo = Repo.create(tmp_path / "web", template=ROOT / "examples/web_analytics")
    values = values_of(write_page(repo))
    models = repo.smelt("explain", "--json").json()["models"]
    assert {name for name, one in values["entities"].items() if "plan" in one} == set(models)
    assert all(one["text"] for one in values["entities"].values())
    assert (states(values), values["diff"]) == ({}, None)


def test_what_is_broken_is_shown_and_stops_nothing(repo):
    repo.write(
        {
            "models/typo.sql": "SELECT\n  ordr_id\nFROM smelt.sources.shop.orders",
            "models/below.sql": "SELECT * FROM smelt.typo",
            "models/half.sql": "---\nrefresh: [\n---\nSELECT (",
            "models/lost.sql": "SELECT * FROM smelt.nowhere",
            "models/a.sql": "SELECT * FROM smelt.b",
            "models/b.sql": "SELECT * FROM smelt.a",
            "models/sources/shop/prices.yml": "columns: [",
            "models/fine.sql": "SELECT 1 AS one",
        }
    )
    broken = dict.fromkeys(["typo", "half", "lost", "a", "b", "sources.shop.prices"], "broken")
    for args in ((), ("--diff",)):
        values = values_of(write_page(repo, *args))
        assert states(values).items() >= (broken | {"below": "unanalysed"}).items()
        assert all(values["entities"][name]["problems"] for name in broken)
        assert values["entities"]["typo"]["problems"][0]["place"]["code"] == "ordr_id"
        assert values["entities"]["fine"]["columns"][0]["name"] == "one"


def test_a_large_project_is_drawn_a_neighbourhood_at_a_time(repo):
    repo.write(many_readers(40))
    repo.commit()
    repo.write({"models/reader_39.sql": ["order_id", "order_id, 1 AS one"]})
    values = values_of(write_page(repo, "--diff", "HEAD"))
    names = list(values["entities"])
    assert names[values["centre"]] == "reader_39"
    around_hub = {names[node[0]] for node in values["entities"]["hub"]["picture"]["nodes"]}
    assert len(around_hub) == 16
    assert {"sources.shop.orders", "reader_39"} < around_hub


def test_neither_settings_nor_a_seeds_rows_are_in_it(repo):
    config = (repo.project / "smelt.yml").read_text(encoding="utf-8")
    repo.write({"smelt.yml": f"{config}# hunter2\n", "seeds/people.csv": "name\nhunter2\n"})
    values = values_of(write_page(repo, "--diff"))
    assert values["entities"]["seeds.people"]["columns"][0]["name"] == "name"
    assert "hunter2" not in str(values)


def test_only_a_page_with_no_output_is_opened(repo, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    write_page(repo)
    assert not opened
    path = Path(repo.smelt("ui").stdout.removeprefix("Wrote ").strip())
    assert opened == [path.resolve().as_uri()]
    assert values_of(path)["entities"]
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_a_failure_says_why_and_keeps_the_earlier_page(repo):
    path = write_page(repo)
    earlier = path.read_bytes()
    no_baseline = repo.smelt("ui", "--diff", "nowhere", "--output", str(path))
    no_folder = repo.smelt("ui", "--output", str(path / "page.html"))
    assert (no_baseline.exit_code, no_folder.exit_code) == (2, 2)
    assert "nowhere" in no_baseline.stderr
    assert "error[CannotWrite]" in no_folder.stderr
    assert path.read_bytes() == earlier


def test_graphviz_that_cannot_load_is_explained(repo, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    done = repo.smelt("ui")
    assert (done.exit_code, "error[GraphvizUnavailable]" in done.stderr) == (2, True)


def test_other_commands_do_not_import_graphviz(repo):
    command = [sys.executable, "-X", "importtime", "-m", "smelt", "explain", "--diff"]
    imported = subprocess.run(command, cwd=repo.project, capture_output=True, text=True).stderr
    assert "smelt.cli.ui" in imported
    assert "pygraphviz" not in imported


@pytest.mark.skipif(sys.platform == "win32", reason="the action is for Linux and macOS")
def test_the_action_writes_a_page_even_when_the_gate_trips(tmp_path):
    with StandIn() as github:
        job = Actions.create(tmp_path, github).pull_request(FAN_OUT)
        done, outputs = run_warm(job, {"page": "smelt", "fail-on": "risk"})
    values = values_of(Path(outputs["report"]).with_name("smelt.html"))
    assert done.exit_code == 1
    assert values["diff"]["headline"] == done.report["headline"]
