"""Hold the diff to what an edit does to the rows."""

from collections import Counter

from smelt.diff.report import Severity
from smelt.diff.review import diff_projects
from smelt.project.baseline import Baseline
from tests.generated.syntax import Select, Term

_BASELINE = Baseline("main", "0" * 40, "explicit")


def stories(old, new, *severities):
    report = diff_projects(_BASELINE, old, new)
    return [
        f"{shift.model}: {story.lead}. {story.detail}"
        for shift in report.shifts
        for story in shift.stories
        if story.severity in severities
    ]


def alarms(old, new):
    return stories(old, new, Severity.RISK, Severity.COST)


def risks(old, new):
    return stories(old, new, Severity.RISK)


def repeats_or_inflates(query, before, after):
    """Whether a row now has more copies, or a group's SUM or COUNT has grown."""
    was, now = Counter(before), Counter(after)
    if any(now[row] > count for row, count in was.items()):
        return True
    if not isinstance(query, Select) or query.key is None or query.dedupe:
        return False
    totals = [index for index, item in enumerate(query.items) if _is_total(item.value)]
    old_groups = {row[: len(query.key)]: row for row in before}
    return any(
        None not in (old[index], row[index]) and row[index] > old[index] > 0
        for row in after
        if (old := old_groups.get(row[: len(query.key)]))
        for index in totals
    )


def _is_total(value):
    return isinstance(value, Term) and value.spellings[0] in ("sum({0})", "count({0})", "count(*)")
