"""Find a witness for each of a report's worst stories about repeated or dropped rows."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain, islice

from smelt.analysis.facts import Level
from smelt.diagnostics import SmeltError
from smelt.diff.report import Finding, Report, Story, Table, Witness
from smelt.witness.chamber import Chamber, Closed, Refused, Row
from smelt.witness.evidence import Evidence, Test
from smelt.witness.experiment import Experiment, Unfit
from smelt.witness.inputs import Inputs, Rows
from smelt.witness.values import Hints
from smelt.workspace.workspace import Workspace

MOST_ROWS = 8
_MOST_STORIES = 4
_ATTEMPTS = 48
_KINDS = ("rows_may_duplicate", "rows_may_drop", "row_key")


def with_witnesses(report: Report, seconds: float) -> Report:
    """The same report for the same change, unless the time runs out. Severities never move."""
    findings = list(islice(filter(_can_be_shown, report.worst_first()), _MOST_STORIES))
    if not findings or not report.versions:
        return report
    found: dict[tuple[str, Story], Witness] = {}
    rows: Rows = []
    with suppress(Closed, OSError), closing(Chamber(seconds)) as chamber:
        for shift, story in findings:
            with suppress(Unfit, Refused, SmeltError):
                search = _Search(chamber, *report.versions, shift.model, story)
                if outcome := search.run(rows):
                    rows, found[shift.model, story] = outcome
    shifts = (
        replace(s, stories=tuple(replace(t, witness=found.get((s.model, t))) for t in s.stories))
        for s in report.shifts
    )
    return replace(report, shifts=tuple(shifts))


def _can_be_shown(finding: Finding) -> bool:
    story = finding.story
    return story.kind in _KINDS and story.is_open and finding.shift.cause.kind != "added"


class _Search:
    def __init__(
        self, chamber: Chamber, old: Workspace, new: Workspace, model: str, story: Story
    ) -> None:
        before, after = old[model].profile, new[model].profile
        if not before or not after or after.facts.row_volatility.called > Level.CLEAN:
            raise Unfit
        self._model = model
        self._evidence = Evidence(before, after)
        self._tests = self._evidence.tests(of_dropped_rows=story.kind == "rows_may_drop")
        traps = (m for m in after.facts.matches if m.kind == "not in")
        self._null_in = {name for m in traps if m.location == story.location for name in m.other}
        """For a NOT IN, the sources whose NULL must be what drops the row."""
        self._experiment = experiment = Experiment(chamber, old, new, model)
        trees = (query.tree for query in experiment.queries if query.tree)
        self._inputs = Inputs(experiment.sources, Hints(trees, experiment.seeds))

    def run(self, earlier: Rows) -> tuple[Rows, Witness] | None:
        """The rows that showed a cause are tried first, since they often show its effects too."""
        reused = [self._inputs.completed(earlier)] if earlier else []
        for rows in chain(reused, map(self._inputs.draw, range(_ATTEMPTS))):
            results = self._results(rows)
            test = next((test for test in self._tests if results and test(*results)), None)
            if test and self._shows(rows, test):
                least = self._shrunk(rows, test)
                if len(least) <= MOST_ROWS and (witness := self._executed(least, test)):
                    return least, witness
        return None

    def _shrunk(self, rows: Rows, test: Test) -> Rows:
        """Leave out ever smaller runs of rows, until no single one can go."""
        size = max(len(rows) // 4, 1)
        while True:
            count = len(rows)
            for start in reversed(range(0, count, size)):
                fewer = [*rows[:start], *rows[start + size :]]
                if self._shows(fewer, test):
                    rows = fewer
            if size == 1 and len(rows) == count:
                return rows
            size = max(size // 2, 1)

    def _shows(self, rows: Rows, test: Test) -> bool:
        results = self._results(rows)
        if not (results and test(*results) and self._experiment.honours_probes()):
            return False
        if not self._null_in:
            return True
        without_nulls = self._results(self._inputs.filled(rows, self._null_in))
        return bool(without_nulls and test(without_nulls[1], results[1]))

    def _results(self, rows: Rows) -> tuple[list[Row], list[Row]] | None:
        evidence = self._evidence
        with suppress(Refused):
            if self._inputs.honour(rows):
                return self._experiment.results(rows, evidence.old_columns, evidence.new_columns)
        return None

    def _executed(self, rows: Rows, test: Test) -> Witness | None:
        """All that a witness shows comes from this one execution."""
        results = self._results(rows)
        if not results or not (shown := test(*results)):
            return None
        few = {0: "no source rows", 1: "this row"}  # Seeds keep theirs.
        given = few.get(len(rows), f"these {len(rows)} rows")
        return Witness(
            f"With {given}, {shown}.",
            tuple(self._experiment.inputs()),
            Table(self._model, self._evidence.old_columns, tuple(results[0])),
            Table(self._model, self._evidence.new_columns, tuple(results[1])),
            frozenset(self._mentioned()),
        )

    def _mentioned(self) -> Iterator[str]:
        for source in self._experiment.sources.values():
            yield from map(str.lower, source.unique_key)
        for query in self._experiment.queries:
            yield from (token.text.lower() for token in query.tokens)
