"""One job of the bot: review the event's change, and publish the outcome everywhere it can."""

import json
import os
import tempfile
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.diff.gate import FailOn, fails, trips
from smelt.diff.report import Finding, Report, Severity
from smelt.diff.review import review
from smelt.github.api import Api, ApiError, Refused
from smelt.github.baseline import find_base
from smelt.github.checkout import Checkout
from smelt.github.comment import ProjectComment, read_proposal, signature
from smelt.github.description import accept_from
from smelt.github.event import Event, Job, PullRequest, Push, is_over, read_event, read_job
from smelt.github.gates import WORKFLOWS, loosened_gate
from smelt.github.places import Places
from smelt.github.workflow import Level, Step
from smelt.render import diff_phrases
from smelt.render.diff_comment import Origin, diff_comment, failure_comment
from smelt.render.diff_json import diff_json
from smelt.render.diff_text import diff_text
from smelt.render.escaping import plain
from smelt.witness.search import with_witnesses

PASSED, GATE_TRIPPED, NOT_REVIEWED = 0, 1, 2


class Extras(NamedTuple):
    impact: bool
    witness_seconds: float
    """Zero for no witnesses."""


def run_job(
    project_dir: Path, select: Sequence[str], fail_on: FailOn | None, extras: Extras
) -> int:
    """Return the exit code. Whether the comment could be written never changes it."""
    # Taken out of the environment, so that neither git nor a `${VAR}` in the project can see it.
    token = os.environ.pop("GITHUB_TOKEN", "").strip()
    job = read_job(os.environ)
    event, step = read_event(job), Step(job)
    if is_over(event):
        step.log("The pull request is closed or the branch deleted, so there is nothing to review.")
        return PASSED
    api = Api(job.api_url, token) if job.api_url and token else None
    bot = _Bot(job, event, Checkout.around(project_dir), step, api, tuple(select), fail_on, extras)
    try:
        return bot.review()
    except SmeltError as error:
        bot.fail(error.diagnostics)
    except Exception as error:  # Even after a crash, an earlier all-clear must not stand.
        step.log("\n".join(map(plain, traceback.format_exc().splitlines())))
        message = f"smelt crashed with {type(error).__name__}"
        bot.fail([Diagnostic("InternalError", message, remedy="the job's log has the details")])
    return NOT_REVIEWED


@dataclass(frozen=True)
class _Bot:
    job: Job
    event: Event
    checkout: Checkout
    step: Step
    api: Api | None
    select: tuple[str, ...]
    fail_on: FailOn | None
    extras: Extras

    def review(self) -> int:
        project_dir = self.checkout.project_dir()
        base = find_base(self.event, self.checkout)
        report = review(project_dir, base.commit, self.select, impact=self.extras.impact)
        report = replace(report, baseline=replace(report.baseline, ref=base.branch))
        report = accept_from(self._description(), report)
        if self.extras.witness_seconds:
            report = with_witnesses(report, self.extras.witness_seconds)
        places = Places(self.job, self.checkout, self._head_sha() or self.checkout.head)

        self.step.log(diff_text(report))
        self.step.set_outputs(_outputs(report))
        loosened = loosened_gate(self.checkout.patch_since(base.commit, WORKFLOWS))
        origin = replace(self._origin(), loosened_gate=loosened)
        body = diff_comment(report, origin, places.url, self.fail_on)
        news = report.shifts, report.unanalysed, report.impact, report.after_merge, loosened
        self._publish(body, is_news=any(news))
        self._annotate(report, places)
        return GATE_TRIPPED if trips(report, self.fail_on) else PASSED

    def fail(self, problems: Sequence[Diagnostic]) -> None:
        for problem in problems:
            self._annotate_problem(problem)
        self._publish(failure_comment(problems, self._origin()), is_news=True)

    def _head_sha(self) -> str | None:
        return self.event.head_sha if isinstance(self.event, PullRequest) else None

    def _origin(self) -> Origin:
        run = f"{self.job.repository_url}/actions/runs/{self.job.run_id}"
        return Origin(
            project=self.checkout.folder.rstrip("/"),
            commit=self._head_sha() or self.job.sha,
            select=self.select,
            log_url=run,
            reserved=len(signature(self.job, self.checkout.folder)),
        )

    def _description(self) -> str:
        if self.api and not isinstance(self.event, Push) and self.event.number:
            try:
                return read_proposal(self.api, self.job, self.event.number).body or ""
            except ApiError as error:
                self.step.log(plain(f"Could not read the current description: {error}"))
        return self.event.body or "" if isinstance(self.event, PullRequest) else ""

    def _publish(self, body: str, *, is_news: bool) -> None:
        self.step.summarise(body)
        if not isinstance(self.event, PullRequest):
            return
        try:
            if not self.api:
                raise ApiError("GITHUB_TOKEN and GITHUB_API_URL are not both set")
            comment = ProjectComment(self.api, self.job, self.event, self.checkout.folder)
            self.step.log(comment.publish(body, is_news=is_news))
        except ApiError as error:
            advice = "The report is in the job summary."
            if isinstance(error, Refused):
                advice += " Commenting needs `pull-requests: write`, which forks never get."
            self.step.annotate("warning", "smelt could not comment", f"{advice} {error}")

    def _annotate(self, report: Report, places: Places) -> None:
        for ignored in report.ignored_acceptances[:3]:
            self.step.annotate("warning", f"Acceptance {ignored.id} ignored", ignored.problem)
        if report.unanalysed:
            self.step.annotate("warning", "Coverage", diff_phrases.coverage(report))
        told = set()  # Downstream findings point back at the line that caused them.
        for finding in report.worst_first():
            level, story = self._level(finding), finding.story
            news = (level, story.kind, story.location or finding.shift.model)
            is_echo = finding.shift.cause.kind == "downstream" and news in told
            told.add(news)
            if story.severity.is_downgrade and not is_echo and self.step.has_room(level):
                place = story.location and places.in_repository(story.location)
                notes = [story.hint, f"(id {finding.id})", diff_phrases.accepted(finding)]
                text = " ".join(filter(None, [story.detail, *notes]))
                self.step.annotate(level, f"{story.lead} in {finding.shift.model}", text, place)
        for problem in report.warnings:
            self._annotate_problem(problem)

    def _annotate_problem(self, problem: Diagnostic) -> None:
        place = problem.location and self.checkout.place(problem.location)
        self.step.annotate(problem.severity, problem.code, str(problem), place)

    def _level(self, finding: Finding) -> Level:
        if finding.story.accepted:
            return "notice"
        return "error" if fails(finding.story, self.fail_on) else "warning"


def _outputs(report: Report) -> dict[str, int | Path]:
    folder = tempfile.mkdtemp(prefix="smelt-", dir=os.environ.get("RUNNER_TEMP") or None)
    path = Path(folder, "report.json")
    path.write_text(json.dumps(diff_json(report)), encoding="utf-8")
    stories = [story for _, story in report.findings()]
    return {
        "shifted": len(report.shifts),
        "risks": sum(story.is_open and story.severity is Severity.RISK for story in stories),
        "costs": sum(story.is_open and story.severity is Severity.COST for story in stories),
        "accepted": sum(bool(story.accepted) for story in stories),
        "unanalysed": len(report.unanalysed),
        "report": path,
    }
