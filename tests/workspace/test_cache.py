"""The cache, and the processes that fill it, change nothing but the time taken."""

import os
import subprocess
import sys

import pytest

from smelt.workspace import derivation
from tests.runner.scenario import Scenario

ORDERS = "smelt.sources.shop.orders"
KEYED = "---\nrefresh: incremental\ngrain: key\n---\n"
MODELS = {
    "models/v.sql": f"SELECT * FROM {ORDERS} WHERE items > 1\n",
    "models/m.sql": f"{KEYED}SELECT store_id, AVG(total) AS mean FROM smelt.v GROUP BY 1\n",
}
FAN_OUT = {"models/v.sql": ["WHERE", "JOIN smelt.sources.shop.addresses USING (customer_id) WHERE"]}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SMELT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def analysed(monkeypatch):
    names, analyse = [], derivation.analyse

    def counting(name, *args, **options):
        names.append(name)
        return analyse(name, *args, **options)

    monkeypatch.setattr(derivation, "analyse", counting)
    return names


def uncached(repo, *args):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SMELT_CACHE_DIR", "")
        return repo.smelt(*args)


@pytest.mark.parametrize(
    "edit",
    [
        FAN_OUT,
        {"models/v.sql": ["SELECT", "\n\nSELECT"]},
        {"models/v.sql": None},
        {"models/V.sql": "SELECT 1 AS twin\n"},
        {"models/sources/shop/orders.yml": ["append_only", "mutable_snapshot"]},
        {"smelt.yml": ["targets:", "state: {warehouse_tables: none}\ntargets:"]},
    ],
)
def test_nothing_stale_is_recalled(repo, cache, edit):
    repo.write(MODELS)
    repo.commit()
    commands = [("explain", "--diff", "--json"), ("explain", "m", "--json")]
    for command in commands:
        repo.smelt(*command)
    repo.write(edit)
    for command in commands * 2:
        assert repo.smelt(*command) == uncached(repo, *command)


def test_the_same_diff_again_analyses_nothing(repo, cache, analysed):
    repo.write(MODELS)
    repo.commit()
    repo.write(FAN_OUT)
    first = repo.smelt("explain", "--diff")
    assert sorted(analysed) == ["m", "m", "v", "v"]
    analysed.clear()
    assert (repo.smelt("explain", "--diff"), analysed) == (first, [])


def test_an_edited_filter_analyses_no_plain_reader(repo, cache, analysed):
    repo.write(MODELS)
    repo.commit()
    repo.write({"models/v.sql": ["items > 1", "items > 2"]})
    repo.smelt("explain", "--diff")
    assert analysed == ["v", "v"]


def test_a_recalled_plan_runs(repo, cache, analysed):
    scenario = Scenario(repo)
    repo.write(MODELS)
    scenario.start({})
    scenario.play({"load": 0, "run": ""})
    analysed.clear()
    scenario.play({"load": 1, "run": "", "strategy": {"m": "KeyedFold"}})
    assert analysed == []


def test_a_damaged_cache_is_passed_over(repo, cache):
    repo.write(MODELS)
    first = repo.smelt("explain", "--json")
    for file in cache.iterdir():
        file.unlink()
        file.write_bytes(b"not a database" * 100)
    assert repo.smelt("explain", "--json") == first


def test_a_cache_inside_the_checkout_is_never_used(repo, monkeypatch):
    monkeypatch.setenv("SMELT_CACHE_DIR", str(repo.root / ".cache"))
    repo.write(MODELS)
    assert repo.smelt("explain", "--json").exit_code == 0
    assert not (repo.root / ".cache").exists()


def test_helper_processes_give_the_same_report(repo, cache):
    readers = {
        f"models/r{n}.sql": f"SELECT SUM(total) + {n} AS t FROM smelt.v\n" for n in range(90)
    }
    repo.write(MODELS | readers)
    repo.commit()
    repo.write(FAN_OUT)
    command = [sys.executable, "-m", "smelt", "explain", "--diff", "--json"]
    done = subprocess.run(command, cwd=repo.project, env=os.environ, capture_output=True, text=True)
    assert done.stdout == uncached(repo, *command[3:]).stdout
