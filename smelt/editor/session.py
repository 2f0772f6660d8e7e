"""What the editor shows for one project: its problems, and how it differs from the baseline."""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import replace
from pathlib import Path

from smelt.diagnostics import Diagnostic, Location
from smelt.diff.report import Report, Shift
from smelt.diff.review import diff_projects
from smelt.editor import findings
from smelt.editor.versions import BaselineVersion, Checkpoint, LiveWorkspace, WorkingVersion
from smelt.project.loader import Project
from smelt.project.names import CONFIG_FILE
from smelt.render.diff_text import diff_text
from smelt.workspace.workspace import Workspace


class Session:
    """`review` and `sweep` may be abandoned at a checkpoint. A finding stays until replaced."""

    def __init__(self, root: Path, checkpoint: Checkpoint) -> None:
        self.root = root
        self._working = WorkingVersion(root, checkpoint)
        self._baseline = BaselineVersion(root, checkpoint)
        self._reviewed = self._swept = False
        self._edited: set[str] = set()
        """The files typed in since the last review."""
        self._opened: dict[str, str] = {}
        """What the open files declare, or last did, with its path."""
        self._half_typed: set[str] = set()
        """The unsaved files that have errors, or no longer declare anything."""
        self._held: set[str] = set()
        """What lies below a half-typed file. It cannot be analysed, so it keeps its findings."""
        self._warnings: list[Diagnostic] = []
        self._problems: dict[str, tuple[Diagnostic, ...]] = {}
        self._shifts: dict[str, Shift] = {}
        """As they were when each model could last be analysed."""
        self._report: Report | None = None
        self._downgrades: list[Diagnostic] = []

    def edit(self, path: str, text: str | None) -> None:
        """None closes the buffer."""
        self._working.edit(path, None if text is None else text.encode(errors="surrogatepass"))
        self._edited.add(path)
        self._reviewed = False

    def follow_disk(self) -> None:
        """Notice saves, changes by other programs, commits and branch switches."""
        if self._working.follow_disk() | self._baseline.follow_git() or self._saved_since():
            self._reviewed = False

    def workspace(self) -> LiveWorkspace | None:
        return self._working.workspace()

    def text(self, path: str) -> str:
        contents = self._working.buffers.get(path)
        if contents is None:
            workspace = self.workspace()
            contents = workspace.project.files.get(path) if workspace else None
        return (self._on_disk(path) if contents is None else contents).decode(errors="replace")

    def review(self) -> None:
        """What someone is waiting for: the problems of the open files, then the diff."""
        if self._reviewed:
            return
        if workspace := self.workspace():
            project = workspace.project
            self._warnings = project.warnings()
            self._problems = {n: p for n, p in self._problems.items() if n in project.entries}
            self._hold(workspace)
            self._check(workspace, _declared_in(project, self._working.buffers))
            self._compare(workspace)
        else:
            self._warnings, self._problems, self._report, self._downgrades = [], {}, None, []
            self._half_typed.clear()
        self._reviewed, self._swept = True, False
        self._edited.clear()

    def sweep(self) -> None:
        """The problems of every other file."""
        if not self._swept and (workspace := self.workspace()):
            self._prepare_baseline()
            self._check(workspace, workspace.project.entries)
        self._swept = True

    def diagnostics(self) -> dict[str, list[Diagnostic]]:
        """By file. What has no place of its own goes on smelt.yml."""
        derived = (problem for problems in self._problems.values() for problem in problems)
        by_file = defaultdict(list)
        problems = dict.fromkeys([*self._working.errors, *self._warnings, *derived])
        for found in (*problems, *self._downgrades):
            location = found.location or Location(CONFIG_FILE)
            by_file[location.file].append(found)
        return dict(by_file)

    def lenses(self) -> list[findings.Lens]:
        workspace = self.workspace()
        if not (workspace and self._report):
            return []
        return list(findings.lenses(self._report, workspace.project))

    def report_of(self, model: str) -> str | None:
        """What `explain --diff --select` prints for it."""
        if (report := self._report) is None:
            return None
        shifts = tuple(shift for shift in report.shifts if shift.model == model)
        unanalysed = tuple(entry for entry in report.unanalysed if entry.model == model)
        return diff_text(replace(report, shifts=shifts, unanalysed=unanalysed))

    def _hold(self, workspace: Workspace) -> None:
        project = workspace.project
        unsaved = set(filter(self._is_unsaved, self._working.buffers))
        opened = {n: project.entries[n].path for n in _declared_in(project, self._working.buffers)}
        # The first letters of a source do not yet look like one.
        emptied = unsaved.difference(opened.values())
        gone = {name: path for name, path in self._opened.items() if path in emptied}
        broken = gone | {n: p for n, p in opened.items() if p in unsaved and workspace[n].errors}
        self._opened, self._half_typed = gone | opened, set(broken.values())
        edited = _declared_in(project, self._edited)
        self._held = project.graph.descendants(broken).difference(broken, edited)

    def _check(self, workspace: Workspace, names: Iterable[str]) -> None:
        for name in names:
            if name in self._held:
                continue
            if problems := findings.problems(workspace, name):
                self._problems[name] = problems
            else:
                self._problems.pop(name, None)

    def _compare(self, workspace: Workspace) -> None:
        if self._baseline.current is None:
            self._report, self._downgrades = None, []
            return
        baseline, old = self._baseline.current
        report = diff_projects(baseline, old.project, workspace.project, versions=(old, workspace))
        is_comparable = self._report is not None and self._report.baseline == baseline
        held = {n: s for n, s in self._shifts.items() if is_comparable and n in self._held}
        fresh = {shift.model: shift for shift in report.shifts}
        self._shifts = {n: s for n, s in fresh.items() if n not in self._held} | held
        self._report = replace(report, shifts=tuple((fresh | held).values()))
        self._downgrades = list(findings.downgrades(self._report))

    def _prepare_baseline(self) -> None:
        """So that the first keystroke in a file costs no more than the next."""
        if self._baseline.current:
            old = self._baseline.current[1]
            for name in _declared_in(old.project, self._working.buffers):
                old[name]

    def _saved_since(self) -> bool:
        return not all(map(self._is_unsaved, self._half_typed))

    def _is_unsaved(self, path: str) -> bool:
        """An editor may hide a byte order mark, or the file's line endings."""
        saved = self._on_disk(path).removeprefix(BOM_UTF8)
        return self._working.buffers.get(path, saved).splitlines() != saved.splitlines()

    def _on_disk(self, path: str) -> bytes:
        try:
            return (self.root / path).read_bytes()
        except OSError:
            return b""


def _declared_in(project: Project, paths: Container[str]) -> list[str]:
    return [name for name, entry in project.entries.items() if entry.path in paths]
