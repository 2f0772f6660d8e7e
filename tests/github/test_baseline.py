"""Which commit each event is compared with, in each kind of clone."""

import pytest

from smelt.diagnostics import Location, SmeltError
from smelt.github.baseline import find_base
from smelt.github.checkout import Checkout
from smelt.github.event import read_event, read_job
from smelt.github.places import Places
from tests.github.actions import FAN_OUT, UNSTABLE

NO_COMMIT = "0" * 40


def base_of(job):
    commit = find_base(read_event(read_job(job.env)), Checkout.around(job.clone.root)).commit
    assert job.clone.git("cat-file", "-t", commit) == "commit"
    return commit


def push_event(actions, before, after, branch="feature", depth=1, **fields):
    payload = {"before": before, "after": after, "ref": f"refs/heads/{branch}", **fields}
    payload["repository"] = {"default_branch": "main"}
    return actions.job("push", payload, after, depth=depth)


@pytest.mark.parametrize("depth", [1, 2, 0])
def test_a_pull_request_is_compared_with_the_base_that_was_merged(actions, depth):
    moved_on = actions.push(UNSTABLE, "main")
    job = actions.pull_request(FAN_OUT, depth=depth)
    assert base_of(job) == moved_on
    assert job.clone.git("rev-parse", "--is-shallow-repository") == str(bool(depth)).lower()


def test_depth_two_needs_no_fetch(actions):
    job = actions.pull_request(FAN_OUT, depth=2)
    job.clone.git("remote", "remove", "origin")
    assert base_of(job) == actions.origin.git("rev-parse", "main")


def test_a_fetch_that_fails_names_the_remedy(actions):
    job = actions.pull_request(FAN_OUT, depth=1)
    job.clone.git("remote", "set-url", "origin", str(actions.scratch / "gone"))
    with pytest.raises(SmeltError, match=r"(?s)PropertyDiffBaselineUnavailable.*fetch-depth"):
        base_of(job)


def test_a_checkout_of_the_head_is_deepened_to_the_merge_base(actions):
    fork = actions.origin.git("rev-parse", "main")
    for n in range(55):
        actions.origin.git("commit", "--allow-empty", "--message", str(n))
    actions.push(UNSTABLE, "main")
    assert base_of(actions.pull_request(FAN_OUT, at_head=True, depth=1)) == fork


def test_a_head_that_is_itself_a_merge_is_not_taken_for_the_test_merge(actions):
    actions.push(FAN_OUT)
    main = actions.push(UNSTABLE, "main")
    actions.origin.git("checkout", "feature")
    actions.origin.git("merge", "--no-edit", "main")
    assert base_of(actions.pull_request(at_head=True)) == main


def test_a_checkout_without_the_change_is_refused(actions):
    job = actions.pull_request(FAN_OUT)
    job.clone.git("checkout", "--detach", "HEAD^1")  # As `pull_request_target` leaves it.
    with pytest.raises(SmeltError, match="neither this pull request's head nor its merge"):
        base_of(job)


def test_a_push_is_compared_with_the_old_tip(actions):
    before = actions.push(UNSTABLE)
    actions.push({})
    assert base_of(push_event(actions, before, actions.push(FAN_OUT))) == before


@pytest.mark.parametrize("depth", [1, 0])
def test_a_new_branch_is_compared_with_where_it_left_the_default(actions, depth):
    fork = actions.origin.git("rev-parse", "main")
    actions.push(UNSTABLE, "main")
    assert base_of(push_event(actions, NO_COMMIT, actions.push(FAN_OUT), depth=depth)) == fork


def test_a_rebased_branch_is_not_blamed_for_its_new_base(actions):
    before = actions.push(FAN_OUT)
    main = actions.push(UNSTABLE, "main")
    actions.origin.git("rebase", "main", "feature")
    after = actions.origin.git("rev-parse", "feature")
    assert base_of(push_event(actions, before, after, forced=True)) == main


def test_the_default_branch_is_never_compared_with_itself(actions):
    before = actions.origin.git("rev-parse", "main")
    after = actions.push(FAN_OUT, "main")
    assert base_of(push_event(actions, before, after, "main", forced=True)) == before
    with pytest.raises(SmeltError, match="first push"):
        base_of(push_event(actions, NO_COMMIT, after, "main"))


def test_places_follow_the_head_commit_when_the_base_moved_lines(actions):
    actions.push({"models/sales.sql": ["-- One", "-- New\n-- lines\n-- One"]}, "main")
    actions.push({"models/only on main.sql": "SELECT 1 AS one\n"}, "main")
    job = actions.pull_request(FAN_OUT)
    head, merge = actions.github.head_sha, job.env["GITHUB_SHA"]
    places = Places(read_job(job.env), Checkout.around(job.clone.root), head)
    assert places.in_repository(Location("models/sales.sql", 9)).line == 7
    assert places.url(Location("models/sales.sql", 9)).endswith(f"{head}/models/sales.sql#L7")
    assert places.url(Location("models/sales.sql", 2)).endswith(f"{merge}/models/sales.sql#L2")
    assert places.url(Location("models/only on main.sql")).endswith(
        f"{merge}/models/only%20on%20main.sql#L1"
    )


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        (
            {"GITHUB_EVENT_NAME": ""},
            "GITHUB_EVENT_NAME; outside GitHub Actions, run: smelt explain",
        ),
        ({"GITHUB_EVENT_NAME": "schedule"}, "a schedule event has no baseline"),
        ({"GITHUB_EVENT_NAME": "merge_group"}, "merge_group Field required"),
        ({"GITHUB_EVENT_PATH": "absent.json"}, "No such file"),
    ],
)
def test_a_job_that_cannot_be_read_says_why(actions, variables, message):
    with pytest.raises(SmeltError, match=message):
        read_event(read_job(actions.pull_request(FAN_OUT).env | variables))
