"""The two versions that the editor compares, kept between keystrokes."""

import logging
from collections.abc import Callable, Set
from contextlib import suppress
from functools import cache
from pathlib import Path

from smelt.analysis.binder import Binder
from smelt.analysis.sandbox import sandbox
from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.editor.overlay import OverlayTree
from smelt.project.baseline import Baseline, open_baseline
from smelt.project.loader import Project
from smelt.project.names import CONFIG_FILE
from smelt.workspace.derivation import Derived, Stages
from smelt.workspace.workspace import Workspace

Checkpoint = Callable[[], None]
"""Called between models. It may raise, to abandon the work; what was derived is kept."""

_log = logging.getLogger(__name__)
_database = cache(sandbox)


class LiveWorkspace(Workspace):
    def __init__(self, project: Project, checkpoint: Checkpoint) -> None:
        super().__init__(project, binder=Binder(_database))
        self._checkpoint = checkpoint

    def __getitem__(self, name: str) -> Derived:
        self._checkpoint()
        return super().__getitem__(name)

    def after(self, project: Project, changed: Set[str]) -> "LiveWorkspace":
        """The next version, which keeps all that is not in or below `changed`."""
        stale = changed | project.graph.descendants(changed)
        # A model no longer reads an extern that is gone, but it did.
        stale |= self.project.graph.descendants(changed - project.entries.keys())
        workspace = LiveWorkspace(project, self._checkpoint)
        workspace._derived = {name: one for name, one in self._derived.items() if name not in stale}
        return workspace

    def differing(self, project: Project) -> set[str]:
        """What may come out differently in any other version. An error can name any entity."""
        names = self.project.entries.keys() | project.entries.keys()
        if self.project.files[CONFIG_FILE] != project.files[CONFIG_FILE]:
            return names
        broken = {name for name, derived in self._derived.items() if derived.errors}
        return broken | {n for n in names if self.project.fingerprint(n) != project.fingerprint(n)}

    def columns_of(self, sql: str, start: Location) -> list[tuple[str, str]] | None:
        """The names and types of a query that is no model. None if it does not bind."""
        try:
            query = self.expand(sql, start).query
            inputs = {}
            for reference in query.references:
                name = self.project.resolve(reference.address)
                if name is None or (published := self[name].published) is None:
                    return None
                inputs[reference.address] = published.facts
            return self._binder.bind(query, inputs).columns
        except SmeltError:
            return None

    def _stages(self, name: str) -> Stages:
        self._checkpoint()
        try:
            return (yield from super()._stages(name))
        except Exception as fault:  # One model must not cost the others their findings.
            _log.exception("Analysing %s failed", name)
            message, at = f"smelt failed to analyse {name}: {fault!r}", self.project.entries[name]
            return Derived(errors=(Diagnostic("InternalError", message, at.location, "report it"),))


class WorkingVersion:
    """The files on disk and the open buffers."""

    def __init__(self, root: Path, checkpoint: Checkpoint) -> None:
        self.buffers: dict[str, bytes] = {}
        self.errors: tuple[Diagnostic, ...] = ()
        """Why the project does not load as it stands."""
        self._root = root
        self._checkpoint = checkpoint
        self._tree = OverlayTree(root, self.buffers)
        self._workspace: LiveWorkspace | None = None
        self._typed_in: set[str] = set()
        self._must_reload = True

    def edit(self, path: str, contents: bytes | None) -> None:
        """None closes the buffer."""
        if contents is None:
            self.buffers.pop(path, None)
            self._must_reload = True
        else:
            self.buffers[path] = contents
            self._typed_in.add(path)

    def follow_disk(self) -> bool:
        """Whether anything has changed there."""
        self._must_reload = self._must_reload or self._tree.is_outdated()
        return self._must_reload

    def workspace(self) -> LiveWorkspace | None:
        """None if there is no project, or none that ever loaded."""
        while self._typed_in and not self._must_reload:
            self._must_reload = not self._revise(self._typed_in.pop())
        if self._must_reload:
            self._must_reload, self._typed_in = False, set()
            self._reload()
        return self._workspace

    def _revise(self, path: str) -> bool:
        """Whether the edit could be followed without listing the project again."""
        earlier = self._workspace
        if earlier is None:
            return False
        if path == CONFIG_FILE:
            self.errors = ()
        if earlier.project.files.get(path) == self._tree.read(path):
            return True
        try:
            revision = earlier.project.revised(self._tree, path)
        except SmeltError as error:  # smelt.yml is half-typed, so the last one stays in force.
            self.errors = error.diagnostics
            return True
        if revision:
            self._workspace = earlier.after(*revision)
        return revision is not None

    def _reload(self) -> None:
        earlier, self.errors = self._workspace, ()
        self._tree = OverlayTree(self._root, self.buffers)
        try:
            project = Project(self._tree)
        except SmeltError as error:
            if error.diagnostics[0].code == "ProjectNotFound":
                self._workspace = None
                return
            self.errors = error.diagnostics
            if earlier is None:
                return
            project = self._under_config_of(earlier.project)
        if earlier is None:
            self._workspace = LiveWorkspace(project, self._checkpoint)
        else:
            self._workspace = earlier.after(project, earlier.differing(project))

    def _under_config_of(self, earlier: Project) -> Project:
        """While smelt.yml is half-typed, the last one that loaded stands in for it."""
        with self._tree.standing_in(CONFIG_FILE, earlier.files[CONFIG_FILE]), suppress(SmeltError):
            return Project(self._tree)
        return earlier


class BaselineVersion:
    """Where the branch left the default branch, as `explain --diff` finds it."""

    def __init__(self, root: Path, checkpoint: Checkpoint) -> None:
        self.current: tuple[Baseline, Workspace] | None = None
        self._root = root
        self._checkpoint = checkpoint
        self._found: Baseline | str = ""
        self.follow_git()

    def follow_git(self) -> bool:
        """Whether the baseline has moved, appeared or gone."""
        before = self._found
        try:
            self._found, tree = open_baseline(self._root, None)
        except SmeltError as error:
            self._found, self.current = str(error), None
            if self._found != before:
                _log.warning("No diff is shown: %s", error)
            return self._found != before
        if self._found == before:
            return False
        try:
            self.current = self._found, LiveWorkspace(Project(tree), self._checkpoint)
        except SmeltError as error:
            self.current = None
            _log.warning("No diff is shown, as the baseline does not load: %s", error)
        return True
