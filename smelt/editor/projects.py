"""Every project that the editor has open, and what it was last told of each.

Only the worker's thread uses this, apart from `submit`, `ask` and `stop`.
"""

import time
from collections.abc import Callable, Iterable, Set
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

from smelt.diagnostics import Diagnostic
from smelt.editor.session import Session
from smelt.editor.worker import Worker, fulfil
from smelt.project.names import CONFIG_FILE

T = TypeVar("T")
Answer = Callable[[Session, str], T | None]
"""Takes a project and a path in it."""

# Editors differ in what they will watch, and few watch `.git`, so the server looks for itself.
_LOOK_EVERY, _LOOK_AT_LEAST_EVERY = 1.0, 5.0
_SHARE_OF_LOOKING = 0.03  # Of one core, so a large project is looked at less often.
_REPORT_PROGRESS_EVERY = 0.25


class Listener(Protocol):
    def diagnostics(self, file: Path, text: str, found: list[Diagnostic], reviewed: bool) -> None:
        """Until its text is `reviewed`, some of a file's findings are those of an earlier text."""

    def lenses_changed(self) -> None: ...


class Projects:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._sessions: dict[Path, Session] = {}
        self._pinned: set[Session] = set()
        self._buffers: dict[Path, str] = {}
        self._homes: dict[Path, Session] = {}
        self._edited: set[Path] = set()
        self._waiting: list[Callable[[], None]] = []
        self._told: dict[Path, tuple[str, list[Diagnostic]]] = {}
        self._told_lenses: list[object] = []
        self._told_at = time.monotonic()
        self._look_at = self._told_at + _LOOK_EVERY
        self._worker = Worker(self._catch_up, _LOOK_EVERY)
        self.submit, self.stop = self._worker.submit, self._worker.stop

    def ask(self, file: Path, answer: Answer[T], *, reviewed: bool) -> Future[T | None]:
        """Of a file's project, if it has one: at once, or when its diff is `reviewed`."""
        future: Future[T | None] = Future()

        def job() -> T | None:
            place = self._find(file)
            return answer(*place) if place else None

        def wait() -> None:
            self._waiting.append(partial(fulfil, future, job))
            self._find(file)  # A project that is new is reviewed first, too.

        self.submit(wait if reviewed else partial(fulfil, future, job))
        return future

    def open_folders(self, folders: Iterable[Path]) -> None:
        """Their projects are served even with no file open."""
        self._pinned = set(filter(None, map(self._session_of, folders)))

    def edit(self, file: Path, text: str | None) -> None:
        """None closes the buffer."""
        if text is None:
            self._buffers.pop(file, None)
        else:
            self._buffers[file] = text
        if place := self._find(file):
            place[0].edit(place[1], text)
            self._edited.add(file)
        if text is None:
            self._homes = {f: home for f, home in self._homes.items() if f in self._buffers}
            self._sessions = {one.root: one for one in (*self._pinned, *self._homes.values())}

    def look_soon(self) -> None:
        self._look_at = 0

    def _find(self, file: Path) -> tuple[Session, str] | None:
        """A file's project, and its path there."""
        session = self._homes.get(file) or self._session_of(file.parent)
        if session is None:
            return None
        self._homes[file] = session
        return session, file.relative_to(session.root).as_posix()

    def _session_of(self, folder: Path) -> Session | None:
        root = next((p for p in (folder, *folder.parents) if (p / CONFIG_FILE).is_file()), None)
        if root is None:
            return None
        if root not in self._sessions:
            self._sessions[root] = Session(root, self._checkpoint)
        return self._sessions[root]

    def _catch_up(self) -> None:
        self._told_at = time.monotonic()
        self._each(Session.review)
        if self._edited:
            reviewed, self._edited = self._edited, set()
            self._tell(also=reviewed)
        if self._waiting or time.monotonic() >= self._look_at:
            self._look()
            self._each(Session.review)
            self._tell()
        while self._waiting:
            self._waiting.pop(0)()
        self._each(Session.sweep)
        self._tell()

    def _each(self, step: Callable[[Session], None]) -> None:
        """A fault in one project is logged, and stops nothing else."""
        for session in self._sessions.values():
            fulfil(Future(), partial(step, session))

    def _look(self) -> None:
        started = time.monotonic()
        for file in self._buffers.keys() - self._homes.keys():  # Its smelt.yml may be new.
            self.edit(file, self._buffers[file])
        self._each(Session.follow_disk)
        affordable = (time.monotonic() - started) / _SHARE_OF_LOOKING
        self._look_at = started + min(max(affordable, _LOOK_EVERY), _LOOK_AT_LEAST_EVERY)

    def _checkpoint(self) -> None:
        self._worker.give_way()
        overdue = time.monotonic() > self._told_at + _REPORT_PROGRESS_EVERY
        if overdue and self._worker.is_catching_up:
            self._tell()

    def _tell(self, also: Set[Path] = frozenset()) -> None:
        """Of each file whose findings have changed."""
        current = {
            session.root / path: (session.text(path), found)
            for session in self._sessions.values()
            for path, found in session.diagnostics().items()
        }
        for file in [*also, *sorted((current.keys() | self._told.keys()) - also)]:
            if file in also or current.get(file) != self._told.get(file):
                text, found = current.get(file, ("", []))
                self._listener.diagnostics(file, text, found, file not in self._edited)
        lenses: list[object] = [lens for one in self._sessions.values() for lens in one.lenses()]
        if lenses != self._told_lenses:
            self._listener.lenses_changed()
        self._told, self._told_lenses, self._told_at = current, lenses, time.monotonic()
