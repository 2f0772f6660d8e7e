"""The job that smelt runs in, as its `GITHUB_*` variables and event payload describe it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import AliasPath, BaseModel, Field, ValidationError

from smelt.diagnostics import Diagnostic, SmeltError

_Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]


class Proposal(BaseModel):
    """The parts of a pull request that its author can change while a job runs."""

    body: str | None = None
    head_sha: _Sha = Field(validation_alias=AliasPath("head", "sha"))


class PullRequest(Proposal):
    number: int = 0
    state: str = "open"
    base_sha: _Sha = Field(validation_alias=AliasPath("base", "sha"))
    base_ref: str = Field("", validation_alias=AliasPath("base", "ref"))


class MergeGroup(BaseModel):
    base_sha: _Sha
    base_ref: str = ""
    head_ref: str = ""

    @property
    def number(self) -> int | None:
        """Of the queued pull request, which only the queue's branch name gives."""
        found = re.search(r"/pr-(\d+)-[0-9a-f]+$", self.head_ref)
        return int(found[1]) if found else None


class Push(BaseModel):
    before: _Sha
    ref: str = ""
    forced: bool = False
    deleted: bool = False
    default_branch: str = Field("main", validation_alias=AliasPath("repository", "default_branch"))


Event = PullRequest | MergeGroup | Push


class Job(BaseModel):
    """Each field is read from the variable `GITHUB_<FIELD>`."""

    event_name: str
    event_path: Path
    repository: str = Field(pattern=r"^[\w.-]+/[\w.-]+$")
    sha: str = ""
    server_url: str = "https://github.com"
    api_url: str | None = None
    """Never assumed: an Enterprise token must not be sent to github.com."""
    graphql_url: str | None = None
    run_id: int = 0
    step_summary: Path | None = None
    output: Path | None = None

    @property
    def repository_url(self) -> str:
        return f"{self.server_url.rstrip('/')}/{self.repository}"


def read_job(environ: Mapping[str, str]) -> Job:
    variables = {field: environ.get(f"GITHUB_{field.upper()}") for field in Job.model_fields}
    try:
        return Job.model_validate({field: value for field, value in variables.items() if value})
    except ValidationError as error:
        names = ", ".join(f"GITHUB_{each['loc'][0]}".upper() for each in error.errors())
        remedy = "outside GitHub Actions, run: smelt explain --diff --markdown"
        problem = Diagnostic("NotGitHubActions", f"missing or invalid: {names}", remedy=remedy)
        raise SmeltError(problem) from error


def read_event(job: Job) -> Event:
    try:
        payload = job.event_path.read_bytes()
        match job.event_name:
            case "pull_request" | "pull_request_target":
                event = _PullRequestEvent.model_validate_json(payload)
                number = event.number or event.pull_request.number
                return event.pull_request.model_copy(update={"number": number})
            case "merge_group":
                return _MergeGroupEvent.model_validate_json(payload).merge_group
            case "push":
                return Push.model_validate_json(payload)
    except (OSError, ValidationError) as error:
        message = f"GITHUB_EVENT_PATH does not hold a {job.event_name} payload: {_why(error)}"
        raise SmeltError(Diagnostic("MalformedEvent", message)) from error
    remedy = "run on pull_request, merge_group or push, or name one: smelt explain --diff REF"
    message = f"a {job.event_name} event has no baseline"
    raise SmeltError(Diagnostic("UnsupportedEvent", message, remedy=remedy))


def is_over(event: Event) -> bool:
    """Editing a merged pull request's description, or deleting a branch, starts a job too."""
    if isinstance(event, PullRequest):
        return event.state == "closed"
    return isinstance(event, Push) and event.deleted


class _PullRequestEvent(BaseModel):
    number: int = 0
    pull_request: PullRequest


class _MergeGroupEvent(BaseModel):
    merge_group: MergeGroup


def _why(error: OSError | ValidationError) -> str:
    if isinstance(error, OSError):
        return str(error)
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
