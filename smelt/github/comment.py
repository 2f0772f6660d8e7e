"""Keeping one comment per project on a pull request."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from urllib.parse import quote

from pydantic import AliasPath, BaseModel, Field

from smelt.github.api import Api, Refused
from smelt.github.event import Job, Proposal, PullRequest
from smelt.render.diff_markdown import MARKER

_RUN = re.compile(r"<!-- smelt-run (\d+) -->\s+.*\s*\Z")


class _Comment(BaseModel):
    id: int
    body: str = ""
    author: str | None = Field(None, validation_alias=AliasPath("user", "login"))

    @property
    def last_line(self) -> str:
        return self.body.rstrip().rpartition("\n")[2]

    @property
    def run_id(self) -> int:
        found = _RUN.search(self.body)
        return int(found[1]) if found else 0


class _User(BaseModel):
    login: str


class _Viewer(BaseModel):
    login: str = Field("github-actions", validation_alias=AliasPath("data", "viewer", "login"))


def signature(job: Job, folder: str) -> str:
    """A comment's hidden last lines: which run wrote it, and for which project."""
    return f"\n\n<!-- smelt-run {job.run_id} -->\n{_marker(folder)}"


def read_proposal(api: Api, job: Job, number: int) -> Proposal:
    """The pull request as it is now. The payload, above all in a re-run, is as it once was."""
    return api.get(f"/repos/{job.repository}/pulls/{number}", Proposal)


@dataclass
class ProjectComment:
    api: Api
    job: Job
    pull: PullRequest
    folder: str

    def publish(self, body: str, *, is_news: bool) -> str:
        """Make the comment say this, and tell what that took. Only news starts a comment."""
        signed = body + signature(self.job, self.folder)
        # Every attempt reads afresh: a write whose reply was lost may have landed, and a newer
        # job may have written while this one waited.
        return self.api.retrying(lambda: self._reconcile(signed, is_news))

    def _reconcile(self, body: str, is_news: bool) -> str:
        comments = self._ours()
        if not comments and not is_news:
            return "Nothing to comment on."
        if any(comment.run_id > self.job.run_id for comment in comments) or self._head_moved():
            return "Left the comment to a newer job."
        if not comments:
            self.api.write("POST", self._thread, {"body": body})
            return "Posted the comment."
        first, *copies = comments
        try:
            if first.body != body:
                self.api.write("PATCH", self._path(first), {"body": body})
        except Refused:
            if any(comment.id == first.id for comment in self._ours()):
                raise
            return self._reconcile(body, is_news)  # Someone has just deleted it.
        for copy in copies:  # Two jobs that both found no comment have both posted.
            with suppress(Refused):
                self.api.write("DELETE", self._path(copy))
        return "Updated the comment."

    def _ours(self) -> list[_Comment]:
        """Anyone can paste the marker, so the author must match too."""
        marker = _marker(self.folder)
        comments = chain.from_iterable(self.api.get_pages(self._thread, list[_Comment]))
        return [c for c in comments if c.last_line == marker and c.author == self._login]

    def _head_moved(self) -> bool:
        with suppress(Refused):  # A token may be allowed to comment but not to read this.
            return (
                read_proposal(self.api, self.job, self.pull.number).head_sha != self.pull.head_sha
            )
        return False

    @cached_property
    def _login(self) -> str:
        """Who the token posts as. Only people may call /user, and only GraphQL names an app."""
        with suppress(Refused):
            return self.api.get("/user", _User).login
        app = _Viewer.model_validate({})
        if self.job.graphql_url:
            with suppress(Refused):
                app = self.api.query(self.job.graphql_url, "{viewer{login}}", _Viewer)
        return f"{app.login.removesuffix('[bot]')}[bot]"

    @property
    def _thread(self) -> str:
        return f"/repos/{self.job.repository}/issues/{self.pull.number}/comments"

    def _path(self, comment: _Comment) -> str:
        return f"/repos/{self.job.repository}/issues/comments/{comment.id}"


def _marker(folder: str) -> str:
    return MARKER.replace(" -->", f" {quote(folder.rstrip('/'))} -->") if folder else MARKER
