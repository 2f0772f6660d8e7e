"""The comment's protocol in its corners. `test_ci.py` drives the main paths as a process."""

import time

import pytest

from smelt.github.api import Api, ApiError
from smelt.github.comment import ProjectComment
from smelt.github.event import Job, PullRequest
from tests.github.stand_in import (
    BOT,
    COMMENT,
    FORBIDDEN,
    NUMBER,
    PULL,
    REPOSITORY,
    THREAD,
    TOKEN,
    Reply,
    StandIn,
    error,
)


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    return slept


def publish(github, body, run_id=1, folder="", token=TOKEN, graphql_url=None):
    job = Job(
        event_name="pull_request",
        event_path="unused",
        repository=REPOSITORY,
        graphql_url=graphql_url or github.graphql_url,
        run_id=run_id,
    )
    commit = {"sha": github.head_sha}
    pull = PullRequest(number=NUMBER, head=commit, base=commit)
    return ProjectComment(Api(github.api_url, token), job, pull, folder).publish(body, is_news=True)


@pytest.mark.parametrize("login", [BOT, "reviewer-app[bot]", "a-person"])
def test_each_kind_of_token_finds_its_own_comment_and_no_other(github, login):
    github.login = login
    publish(github, "first")
    forged = github.comment
    others = {BOT, "github-actions", "reviewer-app", "a-person[bot]", None} - {login}
    ours = github.comments.pop()
    for other in others:
        github.add_comment(forged, other)
    github.comments.append(ours)
    publish(github, "second")
    assert github.comment.startswith("second")
    assert [c["body"] for c in github.comments[:-1]] == [forged] * len(others)


def test_a_quoted_marker_is_not_a_signature(github):
    publish(github, "ours")
    quoting = github.comments[0]["body"] = f"{github.comment}\nsaid another tool"
    publish(github, "ours again")
    assert (len(github.comments), github.comments[0]["body"]) == (2, quoting)


def test_projects_do_not_share_a_comment(github):
    folders = ["", "a/", "a/b/", "x --> y/"]
    for word in ("old", "new"):
        for folder in folders:
            publish(github, f"{word} {folder}", folder=folder)
    assert [c["body"].split("\n")[0] for c in github.comments] == [f"new {f}" for f in folders]


def test_the_same_text_is_not_written_again(github):
    publish(github, "same")
    publish(github, "same")
    assert github.writes == ["POST"]


def test_a_comment_that_was_edited_in_a_browser_is_still_ours(github):
    publish(github, "newer", run_id=2)
    github.comments[0]["body"] = github.comment.replace("\n", "\r\n") + "\r\n"
    assert "newer job" in publish(github, "older", run_id=1)


def test_copies_from_a_race_are_removed(github):
    publish(github, "first")
    github.add_comment(github.comment, BOT)
    publish(github, "second")
    assert github.comment.startswith("second")


def test_a_comment_deleted_just_before_the_update_is_posted_again(github):
    publish(github, "first")
    github.intercept("PATCH", COMMENT, lambda serve: github.comments.clear() or serve())
    publish(github, "second")
    assert github.comment.startswith("second")


def test_a_retry_yields_to_a_job_that_wrote_meanwhile(github, waits):
    publish(github, "first", run_id=1)
    github.intercept("PATCH", COMMENT, lambda _: publish(github, "third", run_id=3) and error(502))
    publish(github, "second", run_id=2)
    assert github.comment.startswith("third")


def test_a_token_that_cannot_read_the_pull_request_still_comments(github):
    github.intercept("GET", PULL, FORBIDDEN)
    publish(github, "hello")
    assert github.comment.startswith("hello")


def test_not_knowing_who_we_are_does_not_post_a_second_comment(github, waits):
    github.login = "a-person"
    publish(github, "first")
    github.intercept("GET", "/user", error(503), times=10)
    with pytest.raises(ApiError):
        publish(github, "second")
    assert github.comment.startswith("first")


@pytest.mark.parametrize(
    ("fault", "wait"),
    [
        (lambda: error(429, retry_after=7), 7),
        (lambda: error(403, x_ratelimit_remaining=0, x_ratelimit_reset=int(time.time()) + 30), 30),
        (lambda: error(403, "You have exceeded a secondary rate limit"), 60),
    ],
)
def test_a_rate_limit_is_waited_out(github, waits, fault, wait):
    github.intercept("POST", THREAD, fault())
    publish(github, "hello")
    assert waits == [pytest.approx(wait, abs=5)]
    assert github.comment.startswith("hello")


@pytest.mark.parametrize(
    ("fault", "attempts"),
    [(error(500), 4), (error(429), 2), (error(403, retry_after=3600), 1), (error(422), 1)],
)
def test_retries_are_bounded(github, waits, fault, attempts):
    github.intercept("POST", THREAD, fault, times=100)
    with pytest.raises(ApiError, match=str(fault.status)):
        publish(github, "hello")
    assert len(github.writes) == attempts
    assert sum(waits) <= 90


def test_a_redirected_post_is_still_a_post(github):
    moved = f"{github.api_url}/repos/{REPOSITORY}/issues/{NUMBER}/comments"
    github.intercept("POST", THREAD, Reply(301, headers={"Location": moved}))
    publish(github, "hello")
    assert github.comment.startswith("hello")


@pytest.mark.parametrize(
    "pointer",
    [
        lambda url: Reply(307, headers={"Location": url}),
        lambda url: Reply(200, [], {"Link": f'<{url}>; rel="next"'}),
    ],
)
def test_the_token_does_not_follow_a_pointer_to_another_origin(github, pointer):
    with StandIn() as elsewhere:
        github.intercept("GET", THREAD, pointer(elsewhere.api_url))
        with pytest.raises(ApiError, match="origin"):
            publish(github, "hello")
    assert elsewhere.requests == []


def test_the_token_does_not_go_to_graphql_on_another_origin(github):
    publish(github, "first")
    with StandIn() as elsewhere:
        publish(github, "second", graphql_url=elsewhere.graphql_url)
    assert elsewhere.requests == []
    assert github.comment.startswith("second")


def test_netrc_does_not_replace_the_token(github, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password else\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    publish(github, "hello")
    assert github.comment.startswith("hello")


@pytest.mark.parametrize("token", [TOKEN, f"{TOKEN}\nmore"])
def test_errors_do_not_quote_the_token(github, token):
    github.intercept("GET", THREAD, error(401, f"{TOKEN} is wrong"))
    with pytest.raises(ApiError) as raised:
        publish(github, "hello", token=token)
    assert TOKEN not in str(raised.value)


def test_a_reply_that_is_not_githubs_is_an_error(github):
    github.intercept("GET", THREAD, Reply(200, "<html>Sign in</html>"))
    with pytest.raises(ApiError, match="GITHUB_API_URL"):
        publish(github, "hello")
