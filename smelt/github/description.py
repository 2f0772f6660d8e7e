"""Acceptances in a pull request's description: `smelt-accept: <id> <reason>`."""

import re
from dataclasses import replace

from smelt.diff.acceptance import accept
from smelt.diff.report import IgnoredAcceptance, Report

# A template's hidden instructions accept nothing.
_HIDDEN = re.compile(r"^ {0,3}<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_ACCEPTANCE = re.compile(r"[\s`*+-]*smelt-accept:[\s`*]*([^\s`:,]*)[\s`:,—-]*(.*)", re.IGNORECASE)


def accept_from(description: str, report: Report) -> Report:
    lines = _HIDDEN.sub("", description).splitlines()
    found = [match.groups() for line in lines if (match := _ACCEPTANCE.match(line))]
    reasons = {story_id: reason.strip(" \t`") for story_id, reason in found if reason}
    unexplained = tuple(
        IgnoredAcceptance(story_id or "?", "write it as smelt-accept: <id> <reason>, with a reason")
        for story_id, _ in found
        if story_id not in reasons
    )
    return accept(replace(report, ignored_acceptances=unexplained), reasons)
