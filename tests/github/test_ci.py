"""`smelt ci` as a process, from a checkout and an event to a comment and an exit code."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from smelt.github.gates import loosened_gate
from tests.github.actions import FAN_OUT, JOIN, MODELS, SERVER, UNDO_FAN_OUT, UNSTABLE, Actions
from tests.github.stand_in import BOT, COMMENT, NUMBER, REPOSITORY, THREAD, TOKEN, error
from tests.render.reports import Page

MARKER = "<!-- smelt-property-diff -->"
GATE = ("--fail-on", "risk")


@pytest.mark.parametrize("depth", [1, 2])
def test_a_pull_request_gets_a_comment_about_its_own_change_only(actions, github, depth):
    actions.push(UNSTABLE, "main")
    done = actions.pull_request(FAN_OUT, depth=depth).ci()

    assert done.exit_code == 0
    assert done.models == ["sales", "big_sales"]
    assert github.comment.startswith("### 🔴 2 model(s) shifted · 2 with correctness risks\n")
    assert github.comment.startswith(done.summary.rstrip())
    assert github.comment.endswith(f"\n{MARKER}")
    line = f"{SERVER}/{REPOSITORY}/blob/{github.head_sha}/models/sales.sql#L7"
    assert Page(github.comment).links[0] == line
    assert "```mermaid" in github.comment
    assert done.commands[0].startswith("::warning file=models/sales.sql,line=7,title=Rows may")
    counts = {"shifted": "2", "risks": "2", "costs": "0", "accepted": "0", "unanalysed": "0"}
    assert done.outputs == counts | {"report": done.outputs["report"]}


def test_one_comment_among_250_is_updated_then_cleared(actions, github):
    for n in range(250):
        github.add_comment(f"Comment {n}\n{MARKER}", "a-person" if n % 9 else None)
    github.add_comment("Another action's comment", BOT)
    others = [dict(comment) for comment in github.comments]

    first = actions.pull_request(FAN_OUT).ci(*GATE)
    assert first.exit_code == 1
    assert first.commands[0].startswith("::error file=models/sales.sql")
    assert "Rows may duplicate" in github.comments[-1]["body"]

    assert actions.pull_request(UNDO_FAN_OUT).ci(*GATE).exit_code == 0
    assert github.comments[-1]["body"].startswith("### ✅ No models shifted")
    assert github.writes == ["POST", "PATCH"]
    assert github.comments[:-1] == others


def test_a_clean_push_posts_nothing(actions, github):
    done = actions.pull_request({"models/sales.sql": ["-- One", "-- Exactly one"]}).ci(*GATE)
    assert (done.exit_code, done.commands, github.writes) == (0, [], [])
    assert "No models shifted" in done.summary


def test_changed_logic_gets_a_comment_and_passes_any_gate(actions, github):
    done = actions.pull_request({"models/big_sales.sql": ["100", "200"]}).ci("--fail-on", "any")
    assert done.exit_code == 0
    assert "No models shifted, but data can change" in github.comment
    assert "- `big_sales`: its rows can change" in github.comment


def test_a_pull_request_that_loosens_its_own_gate_is_told_on(tmp_path, github):
    workflow = ".github/workflows/smelt.yml"
    actions = Actions.create(tmp_path, github, models=MODELS | {workflow: "  fail-on: risk\n"})
    assert actions.pull_request({workflow: ["fail-on", "# fail-on"]}).ci().exit_code == 0
    assert "removes or loosens `fail-on: risk`" in github.comment


@pytest.mark.parametrize(
    ("patch", "loosened"),
    [
        ("-  fail-on: any\n+  fail-on: 'downgrade'", "any"),
        ("-  - run: smelt ci --fail-on=risk\n+  - run: smelt ci", "risk"),
        ("-  fail-on: risk\n+  fail-on: ${{ vars.GATE }}", "risk"),
        ("-  fail-on: risk\n-  fail-on: risk\n+  fail-on: any", "risk"),
        ("-  fail-on: risk\n+    fail-on: downgrade # stricter", None),
        ("-  # fail-on: any\n+  fail-on: risk", None),
        ("-  fail-on-error: any", None),
    ],
)
def test_what_loosens_a_gate(patch, loosened):
    assert loosened_gate(patch) == loosened


def test_the_comment_shows_a_witness(actions, github):
    actions.pull_request(FAN_OUT).ci("--witness-seconds", "30")
    assert "<summary>With these 3 rows, " in github.comment


def test_each_project_has_its_own_comment(tmp_path, github):
    actions = Actions.create(tmp_path, github, subfolder="teams/a, b")
    theirs = github.add_comment(f"About the project at the root\n{MARKER}", BOT)
    done = actions.pull_request(FAN_OUT).ci("--project-dir", "teams/a, b", "--select", "sales")
    assert done.models == ["sales"]
    assert theirs["body"].startswith("About")
    assert "/teams/a%2C%20b/models/sales.sql#L7" in github.comments[1]["body"]
    assert done.commands[0].startswith("::warning file=teams/a%2C b/models/sales.sql,line=7,")


def test_a_failed_analysis_replaces_the_comment(actions, github):
    github.add_comment(f"All clear\n{MARKER}", BOT)
    done = actions.pull_request({"smelt.yml": "name: [unclosed\n"}).ci()
    assert done.exit_code == 2
    assert github.comment.startswith("### ❌ smelt could not review this change")
    assert "smelt.yml" in github.comment
    assert github.comment.startswith(done.summary.rstrip())
    assert done.commands[0].startswith("::error file=smelt.yml,")


def test_so_does_a_checkout_that_is_no_clone(actions, github):
    github.add_comment(f"All clear\n{MARKER}", BOT)
    job = actions.pull_request(FAN_OUT)
    shutil.rmtree(job.clone.root / ".git")
    assert job.ci().exit_code == 2
    assert "not in a git clone" in github.comment


def test_so_does_a_crash(actions, github):
    github.add_comment(f"All clear\n{MARKER}", BOT)
    crashing = (
        "import smelt.cli, smelt.diff.review as module\n"
        "def review(*_, **__): raise KeyError('\\n::error::forged')\n"
        "module.review = review; smelt.cli.main()"
    )
    done = actions.pull_request(FAN_OUT).run([sys.executable, "-I", "-c", crashing, "ci"])
    assert done.exit_code == 2
    assert "smelt crashed with KeyError" in github.comment
    assert len(done.commands) == 1


def test_an_older_job_never_overwrites_a_newer_one(actions, github):
    on_an_old_head = actions.pull_request(FAN_OUT)
    on_an_old_base = actions.pull_request(UNDO_FAN_OUT | UNSTABLE)
    newest = actions.pull_request()

    assert on_an_old_head.ci(*GATE).exit_code == 1
    assert github.writes == []
    newest.ci()
    on_an_old_base.ci()
    assert github.writes == ["POST"]
    assert f"/runs/{newest.env['GITHUB_RUN_ID']}" in github.comment


def test_a_post_whose_reply_was_lost_is_not_repeated(actions, github):
    github.intercept("POST", THREAD, lambda serve: serve() and None)
    done = actions.pull_request(FAN_OUT).ci()
    assert github.writes == ["POST"]
    assert "Rows may duplicate" in github.comment
    assert "could not comment" not in done.log


def test_rate_limits_and_server_errors_are_retried(actions, github):
    github.add_comment(f"All clear\n{MARKER}", BOT)
    github.intercept("GET", THREAD, error(502))
    github.intercept("PATCH", COMMENT, error(403, "secondary rate limit", retry_after=0))
    actions.pull_request(FAN_OUT).ci()
    assert "Rows may duplicate" in github.comment


def test_an_endless_rate_limit_keeps_the_verdict(actions, github):
    github.intercept("POST", THREAD, error(429, retry_after=0), times=100)
    done = actions.pull_request(FAN_OUT).ci(*GATE)
    assert (done.exit_code, len(github.writes)) == (1, 4)
    assert "gave up after 4 attempt(s)" in done.commands[0]


@pytest.mark.parametrize("token", [TOKEN, ""], ids=["read-only", "absent"])
def test_without_write_access_everything_but_the_comment_arrives(actions, github, token):
    github.read_only = True
    done = actions.pull_request(FAN_OUT).ci(*GATE, GITHUB_TOKEN=token)
    assert (done.exit_code, github.comments) == (1, [])
    assert "Rows may duplicate" in done.summary
    assert done.commands[0].startswith("::warning title=smelt could not comment::")
    assert done.commands[1].startswith("::error file=models/sales.sql,line=7,")


def test_accepting_a_finding(actions, github):
    job = actions.pull_request(FAN_OUT)
    story_id = job.ci(*GATE).id_of("sales")
    assert f"id `{story_id}`" in github.comment

    # A re-run has the old payload, so this also shows that the description is read live.
    github.description = f"Adds cities.\r\nsmelt-accept: {story_id} one row per address"
    done = job.ci(*GATE)
    assert (done.exit_code, done.outputs["risks"], done.outputs["accepted"]) == (0, "0", "2")
    assert "Rows may duplicate" in github.comment
    assert "✅ accepted: one row per address" in github.comment
    assert done.commands[0].startswith("::notice file=models/sales.sql,line=7,")

    moved = {"models/sales.sql": ["-- One", "-- Lower\n-- One"]}
    done = actions.pull_request(moved | UNSTABLE).ci(*GATE)
    assert (done.exit_code, done.outputs["risks"], done.outputs["accepted"]) == (1, "1", "2")

    other_join = "JOIN smelt.sources.shop.order_lines AS l ON l.order_id = o.order_id"
    done = actions.pull_request({"models/sales.sql": [JOIN, other_join]}).ci(*GATE)
    assert (done.exit_code, done.outputs["accepted"]) == (1, "0")
    assert f"Acceptance `{story_id}` ignored" in github.comment
    assert f"title=Acceptance {story_id} ignored" in done.commands[0]


def test_a_broken_model_cannot_be_accepted(actions, github):
    job = actions.pull_request({"models/stamps.sql": ["placed_at", "plaecd_at"]})
    github.description = f"smelt-accept: {job.ci().id_of('stamps')} will mend later"
    assert job.ci(*GATE).exit_code == 1
    assert "a broken model cannot be accepted" in github.comment


def test_the_merge_queue_honours_acceptances_and_does_not_comment(actions, github):
    base = actions.push(UNSTABLE, "main")
    sha = actions.pull_request(FAN_OUT).env["GITHUB_SHA"]
    branch = f"refs/heads/gh-readonly-queue/main/pr-{NUMBER}-{base}"
    group = {"base_sha": base, "base_ref": "refs/heads/main", "head_sha": sha, "head_ref": branch}
    job = actions.job("merge_group", {"merge_group": group}, sha, depth=1)
    done = job.ci(*GATE)
    assert (done.exit_code, done.models) == (1, ["sales", "big_sales"])
    github.description = f"smelt-accept: {done.id_of('sales')} intended"
    assert (job.ci(*GATE).exit_code, github.writes) == (0, [])


def test_a_push_is_reviewed_without_the_api(actions, github):
    before = actions.push(UNSTABLE)
    payload = {"before": before, "after": actions.push(FAN_OUT), "ref": "refs/heads/feature"}
    done = actions.job("push", payload, payload["after"], depth=1).ci(*GATE)
    assert (done.exit_code, done.models, github.requests) == (1, ["sales", "big_sales"], [])


def test_a_deleted_branch_is_not_reviewed(actions, github):
    sha = actions.push(FAN_OUT)
    done = actions.job("push", {"before": sha, "deleted": True}, sha).ci(*GATE)
    assert (done.exit_code, done.summary) == (0, "")


def test_nor_is_a_closed_pull_request_whose_description_was_edited(actions, github):
    job = actions.pull_request(FAN_OUT)
    payload = Path(job.env["GITHUB_EVENT_PATH"])
    payload.write_text(payload.read_text().replace('"open"', '"closed"'))
    assert (job.ci(*GATE).exit_code, github.requests) == (0, [])


def test_a_partial_clone_gets_the_baselines_files(actions):
    assert actions.pull_request(FAN_OUT, partial=True).ci().models == ["sales", "big_sales"]


def test_one_edit_that_shifts_1000_models(tmp_path, github):
    marts = {f"models/m{n}.sql": "SELECT order_id, total FROM smelt.sales\n" for n in range(998)}
    job = Actions.create(tmp_path, github, models=MODELS | marts).pull_request(FAN_OUT)
    done = job.ci(*GATE)
    assert (done.exit_code, done.outputs["shifted"], len(done.commands)) == (1, "1000", 1)
    assert len(github.comment) < 60_000
    assert github.comment.partition("<details>")[0].count("\n- ") == 1
    assert "shifting 999 model(s) downstream" in github.comment

    github.description = f"smelt-accept: {done.id_of('sales')} intended"
    done = job.ci(*GATE)
    assert (done.exit_code, done.outputs["accepted"]) == (0, "1000")


def test_the_worst_findings_get_the_few_annotations_that_github_shows(tmp_path, github):
    stamps = {f"models/m{n}.sql": MODELS["models/stamps.sql"] for n in range(12)}
    edits = dict.fromkeys(stamps, UNSTABLE["models/stamps.sql"]) | {"models/z.sql": "SELEC"}
    done = Actions.create(tmp_path, github, models=stamps).pull_request(edits).ci()
    assert len(done.commands) == 10
    assert done.commands[0].startswith("::warning file=models/z.sql,")


def test_project_text_and_reasons_are_only_displayed(actions, github):
    text = f"@octocat | `x` </details> <img src=x> ##[error]a {MARKER}"
    name = f'"{text}\n::error::b"'
    files = {"models/sales.sql": ["o.total\n", f"o.total, 1 AS {name}\n"]}
    actions.push(FAN_OUT)
    job = actions.pull_request(files | {"models/@octocat ##[error].sql": f"SELECT {name}"})
    github.description = f"smelt-accept: {job.ci().id_of('sales')} {text}\nsmelt-accept: @a ##[b]"
    done = job.ci()

    page = Page(github.comment)
    assert "accepted: @octocat | `x` </details>" in page.text
    assert "@" not in page.live.replace(" @ ", "")
    assert "img" not in page.tags
    assert github.comment.count(MARKER) == 1
    assert all(re.match(r"::(warning|notice) (file|title)=", line) for line in done.commands)
    assert "##[" not in done.log


def test_a_review_reads_nothing_outside_expands_nothing_and_runs_nothing(actions, github, tmp_path):
    secret, ran = tmp_path / "secret.sql", tmp_path / "ran"
    secret.write_text("SELECT classified_word FROM nowhere")
    (tmp_path / "secret.csv").write_text("classified_word\n1\n")
    (actions.origin.project / "models/linked.sql").symlink_to(secret)
    (actions.origin.project / "models/folder").symlink_to(tmp_path)
    code = f"open({str(ran)!r}, 'w')\n"
    files = {
        "smelt.yml": ["shop.duckdb", '"${SECRET} ${GITHUB_TOKEN}"'],
        "models/reads.sql": f"SELECT * FROM read_csv('{tmp_path}/secret.csv')",
        "models/env.sql": "SELECT getenv('SECRET') AS a, \"${SECRET}\" FROM smelt.sales",
        "models/model.py": code,
        "requests.py": code,
    }
    done = actions.pull_request(files).ci(SECRET="classified_word")
    assert "env" in done.models
    assert "classified_word" not in done.log + github.comment + str(done.report)
    assert not ran.exists()


def test_a_project_folder_that_became_a_link_is_not_followed(actions, github):
    (actions.origin.root / "analytics").symlink_to(actions.origin.root)
    done = actions.pull_request(FAN_OUT).ci("--project-dir", "analytics")
    assert done.exit_code == 2
    assert "symbolic link" in github.comment
