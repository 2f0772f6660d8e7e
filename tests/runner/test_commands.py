"""`run` and `rebuild`: selection, order, failure and refusal."""

import os
import re
import signal
import subprocess
import sys
import threading
from functools import partial

import pytest

from smelt.diagnostics import Location
from smelt.project.entries import Kind
from smelt.runner.results import Node, Outcome, Result
from smelt.runner.scheduler import Task, schedule
from tests.runner.cafe import CONFIG, DAILY, TOTALS, Cafe, days, failing, labels, table

COUNT = table("SELECT COUNT(*) AS n FROM smelt.daily")


@pytest.fixture
def cafe(tmp_path):
    return Cafe.open(tmp_path, daily=DAILY, totals=TOTALS, count=COUNT)


def test_a_new_project_builds(tmp_path):
    subprocess.run([sys.executable, "-m", "smelt", "init", tmp_path], check=True)
    assert set(labels(Cafe(tmp_path, tmp_path).ok("build")).values()) <= {"ok", "PASS", "PROVEN"}


def test_a_bare_run_builds_then_rests_then_catches_up(cafe):
    assert labels(cafe.ok("run")) == {"daily": "ok", "totals": "ok", "count": "ok"}
    assert set(labels(cafe.ok("run", "--auto")).values()) == {"current"}
    cafe.sell(5, 6)
    cafe.ok("run")
    assert cafe.sql("FROM count") == [(10,)]


def test_a_window_has_two_spellings(cafe):
    cafe.ok("run", "--event-time-start", "2026-03-01", "--event-time-end", "2026-03-02")
    cafe.ok("run", *days(2, 3))
    assert cafe.sql("FROM count") == [(4,)]


@pytest.mark.parametrize(
    ("flags", "built"),
    [
        (["-s", "+count"], {"daily", "count"}),
        (["-s", "daily+", "-e", "count"], {"daily"}),
        (["-e", "daily+"], {"totals"}),
        (["-s", "tag:nothing"], set()),
    ],
)
def test_selectors_choose_what_is_built(cafe, flags, built):
    cafe.ok("run", *flags)
    assert cafe.tables() == built


def test_a_scope_shortens_names(cafe):
    cafe.write({"models/marts/daily.sql": "SELECT 1 AS a"})
    assert labels(cafe.ok("run", "--scope", "marts", "-s", "daily")) == {"marts.daily": "ok"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--start", "2026-03-01"], "both --start and --end"),
        (days(3, 3), "is empty"),
        (["--start", "yesterday", "--end", "today"], '"yesterday" is not a date'),
        (["--start", "1", "--end", "2"], "partitioned by dates"),
        (["--auto", *days(1, 2)], "--auto cannot"),
        (["--per-partition", "--batch-size", "2"], "--per-partition cannot"),
        (["-s", "dialy"], 'did you mean "daily"'),
        (["--target", "prod"], 'no target "prod"'),
        (["--jobs", "0"], "--jobs"),
    ],
)
def test_bad_arguments_exit_2_and_write_nothing(cafe, flags, message):
    result = cafe.smelt("run", *flags)
    assert (result.exit_code, cafe.tables()) == (2, set())
    assert message in result.stderr
    assert not (cafe.project / ".smelt").exists()


def test_every_broken_model_is_named_first_unless_it_is_not_selected(cafe):
    cafe.write(
        {"models/a.sql": "SELECT nope FROM smelt.sales", "models/b.sql": "---\nx: 1\n---\n1"}
    )
    result = cafe.smelt("run")
    assert (result.exit_code, cafe.tables()) == (1, set())
    assert "models/a.sql:1" in result.stderr
    assert "models/b.sql:2" in result.stderr
    cafe.ok("run", "-s", "+count")


@pytest.mark.parametrize(
    ("damage", "flags", "code"),
    [
        ("DROP TABLE sales", [], "SourceTableMissing"),
        ("ALTER TABLE sales DROP price", [], "SourceColumnMissing"),
        ("SELECT 1", ["-s", "count"], "InputNotBuilt"),
    ],
)
def test_a_missing_input_is_named_before_anything_is_written(cafe, damage, flags, code):
    cafe.write({"models/alone.sql": table("SELECT 1 AS a")})
    cafe.sql(damage)
    result = cafe.smelt("run", "-s", "alone", *(flags or ["-s", "daily"]))
    assert (result.exit_code, cafe.tables()) == (1, set())
    assert code in result.stderr


def test_a_failure_skips_only_what_is_below_it_even_through_an_unselected_view(cafe):
    below = {
        "models/between.sql": "FROM smelt.bad",
        "models/below.sql": table("FROM smelt.between"),
    }
    cafe.write({"models/bad.sql": failing(), **below})
    result = cafe.smelt("run", "-e", "between")
    assert (result.exit_code, cafe.tables()) == (1, {"daily", "totals", "count"})
    assert (labels(result)["bad"], labels(result)["below"]) == ("FAILED", "skipped")
    assert re.search(r"models/bad.sql.*Could not convert string '(tea|coffee)'", result.stderr)


def test_the_output_is_the_same_for_any_number_of_jobs(tmp_path):
    slow = table("SELECT SUM(hash(range)) AS s FROM range(20_000_000)")
    models = {"a": slow, "b": failing(), "c": table("FROM smelt.b"), "daily": DAILY, "count": COUNT}
    runs = [Cafe.open(tmp_path / n, **models).smelt("run", "-j", n) for n in "14"]
    assert list(labels(runs[0]).items()) == list(labels(runs[1]).items())
    assert list(labels(runs[0])) == ["a", "b", "daily", "c", "count"]


def test_independent_tasks_run_at_once_and_a_crash_is_one_failure():
    class Deaf:
        running = finished = executing = staticmethod(lambda *_: None)

    both = threading.Barrier(2, timeout=10)
    a, b, c = (Node(Kind.MODEL, name) for name in "abc")

    def meet(node):
        both.wait()
        return Result(node, Outcome.SUCCESS)

    results = {}
    at = Location("c.sql")
    tasks = [Task(n, at, partial(meet, n)) for n in (a, b)] + [Task(c, at, lambda: 1 / 0, [a])]
    schedule(tasks, results, Deaf(), jobs=2)
    assert [results[node].outcome for node in (a, b, c)] == ["success", "success", "failed"]
    assert results[c].errors[0].code == "InternalError"


def test_previews_open_no_database(tmp_path):
    cafe = Cafe.open(tmp_path, stocked=False, daily=DAILY, totals=TOTALS)
    plan = cafe.ok("run", "--show-plan").stdout
    assert plan.split() == ["daily", "DeleteInsert", "totals", "KeyedFold"]
    assert {path.name for path in tmp_path.iterdir()} == {"smelt.yml", "models"}
    assert cafe.ok("run", "--dry-run", *days(1, 3)).stdout.count("DELETE FROM") == 1
    assert {path.name for path in tmp_path.iterdir()} == {"smelt.yml", "models"}


@pytest.mark.parametrize(("flags", "batches"), [(["--per-partition"], 4), (["--batch-size=3"], 2)])
def test_a_dry_run_prints_what_a_verbose_run_executes(cafe, flags, batches):
    cafe.ok("run")
    command = ["rebuild", "daily", *days(1, 5), *flags]
    planned, executed = (cafe.ok(*command, flag).stdout for flag in ("--dry-run", "-v"))
    deletes = [re.findall(r'DELETE FROM "main"."daily".*', text) for text in (planned, executed)]
    assert deletes[0] == deletes[1]
    assert len(deletes[0]) == batches


def test_rebuild_redoes_a_window_of_a_model_and_its_ancestors(cafe):
    cafe.ok("run")
    cafe.sql("DELETE FROM daily; UPDATE totals SET takings = 0")
    assert set(labels(cafe.ok("rebuild", "count", *days(2, 4)))) == {"daily", "count"}
    assert cafe.sql("FROM count") == [(4,)]
    assert cafe.smelt("rebuild", "count").exit_code == 2


def test_another_target_or_file_can_be_chosen(cafe):
    prod = "  prod: {type: duckdb, database: '${CAFE_FILE}', schema: shop}\n"
    prod += "  far: {type: spark, connect_url: x}\n"
    cafe.write({"smelt.yml": CONFIG + prod, "models/one.sql": "SELECT 1 AS a"})
    cafe.ok("run", "-s", "one", "--database", str(cafe.project / "other.duckdb"))
    assert (cafe.tables(), cafe.tables("other.duckdb")) == (set(), {"one"})
    assert "CAFE_FILE" in cafe.smelt("run", "--target", "prod").stderr
    assert "cannot run on a spark target" in cafe.smelt("run", "--target", "far").stderr


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_finished_work_and_is_recorded(tmp_path, sent):
    endless = table("SELECT SUM(hash(range)) AS s FROM range(1_000_000_000_000), smelt.daily")
    cafe = Cafe.open(tmp_path, daily=DAILY, endless=endless, last=table("FROM smelt.endless"))
    with cafe.start("run") as process:
        assert any(line.startswith("ok") for line in process.stdout)
        process.send_signal(sent)
        stdout, stderr = process.communicate(timeout=20)
    assert (process.returncode, stderr, cafe.tables()) == (130, "", {"daily"})
    assert "Interrupted: 1 ok, 2 skipped" in stdout
    assert cafe.latest()["completed_at"] is None
    assert cafe.latest("reports")["outcome_counts"] == {"success": 1, "failed": 0, "skipped": 2}


def test_a_reader_that_leaves_early_does_not_stop_the_run(cafe):
    with cafe.start("run") as process:
        process.stdout.close()
        assert process.stderr.read() == ""
    assert (process.returncode, cafe.tables()) == (0, {"daily", "totals", "count"})


def test_a_terminal_gets_a_live_bar_above_which_the_same_lines_appear(cafe):
    ours, theirs = os.openpty()
    environment = os.environ | {"CI": "", "TERM": "xterm"}
    command = [sys.executable, "-m", "smelt", "run"]
    subprocess.run(command, cwd=cafe.project, stdout=theirs, env=environment, check=True)
    drawn = os.read(ours, 2**16).decode()
    os.close(ours)
    os.close(theirs)
    text = re.sub(r"\x1b\[[\d;?]*\w", "", drawn)
    assert "0/3" in text
    assert re.search(r"ok +count +table, 1 row", text)
    assert drawn.rfind("\x1b[?25h") > drawn.rfind("\x1b[?25l")  # the cursor is shown again


def test_a_summary_puts_failures_first_and_reports_a_refusal_too(cafe):
    summary = cafe.project / "summary.md"
    cafe.write({"models/z.sql": failing()})
    cafe.smelt("run", "--summary", str(summary))
    cafe.smelt("run", "--summary", str(summary), "-s", "nothing")
    run, refusal = summary.read_text().split("### ❌ ")[1:]
    assert run.index("| FAILED | `z` |") < run.index("| ok | `daily` |")
    assert "Could not convert" in run
    assert "UnknownName" in refusal


def test_a_broken_promise_of_a_source_is_said_once_for_all_its_readers(tmp_path):
    cafe = Cafe.open(tmp_path, daily=DAILY, totals=TOTALS)
    cafe.ok("run")
    cafe.sql("DELETE FROM sales WHERE id = 2")
    result = cafe.smelt("run")
    assert labels(result) == {"daily": "FAILED", "totals": "FAILED"}
    assert result.stderr.count("SourceMutationProfileViolated") == 1
