"""A project's folder as the editor sees it: open buffers in front of the files on disk."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from smelt.diagnostics import SmeltError
from smelt.project.tree import DirectoryTree

_Stamp = tuple[int, int, int] | None


class OverlayTree:
    """It remembers what it took from the disk, and so can tell when that has changed."""

    def __init__(self, root: Path, buffers: Mapping[str, bytes]) -> None:
        self._root = root
        self._buffers = buffers
        self._disk = DirectoryTree(root)
        self._listings: dict[str, list[str]] = {}
        self._stamps: dict[str, _Stamp] = {}
        self._stand_ins: dict[str, bytes] = {}

    def paths(self, folder: str = "") -> list[str]:
        self._listings[folder] = []  # A folder that fails to list is tried again.
        self._listings[folder] = self._disk.paths(folder)
        prefix = f"{folder}/" if folder else ""
        unsaved = (p for p in self._buffers if p.startswith(prefix) and _is_visible(p, prefix))
        return sorted({*self._listings[folder], *unsaved})

    def read(self, path: str) -> bytes:
        if path in self._stand_ins:
            return self._stand_ins[path]
        if path in self._buffers:
            self._stamps.pop(path, None)
            return self._buffers[path]
        self._stamps[path] = self._stamp(path)
        return self._disk.read(path)

    @contextmanager
    def standing_in(self, path: str, contents: bytes) -> Iterator[None]:
        """Read a file as this for now, but go on watching the real one."""
        self._stand_ins[path] = contents
        try:
            yield
        finally:
            del self._stand_ins[path]

    def is_outdated(self) -> bool:
        disk = DirectoryTree(self._root)
        try:
            moved = any(disk.paths(folder) != paths for folder, paths in self._listings.items())
        except SmeltError:
            return True
        return moved or any(self._stamp(path) != stamp for path, stamp in self._stamps.items())

    def _stamp(self, path: str) -> _Stamp:
        try:
            status = os.stat(f"{self._root}/{path}")  # noqa: PTH116
        except (OSError, ValueError):
            return None
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _is_visible(path: str, prefix: str) -> bool:
    """Whether the listing of a folder would have this file, once it is saved."""
    below = path.removeprefix(prefix)
    return "/." not in f"/{below}" and (bool(prefix) or not path.startswith("target/"))
