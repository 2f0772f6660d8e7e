"""Where a project's bytes come from. The loader sees only a `Tree`."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Protocol

from smelt.diagnostics import Diagnostic, Location, SmeltError

MAX_FILE_BYTES = 64 * 2**20
MAX_LINK_HOPS = 40
MAX_LINKED_FOLDERS = 1_000


class Tree(Protocol):
    """Files by project-relative POSIX path."""

    def paths(self, folder: str = "") -> list[str]:
        """The visible files below a folder. One that cannot be entered is listed as `name/`."""

    def read(self, path: str) -> bytes:
        """Raises FileNotFoundError, or UnreadableFile if it is there but cannot be had."""


class UnreadableFile(SmeltError):
    """One file's problem, which leaves the rest of the project usable."""

    def __init__(self, code: str, path: str, message: str, remedy: str, line: int = 1) -> None:
        super().__init__(Diagnostic(code, message, Location(path.rstrip("/"), line), remedy))


def check_size(path: str, size: int, limit: int) -> None:
    if size > limit:
        message = f"the file is larger than the limit of {limit // 2**20} MiB"
        remedy = "split it, or load its data as a source"
        raise UnreadableFile("FileTooLarge", path, message, remedy)


class Node(Enum):
    FILE = auto()
    FOLDER = auto()
    LINK = auto()


class LinkedTree(ABC):
    """Follows symbolic links itself, so that a directory and a commit agree on what they mean."""

    def __init__(self) -> None:
        self._listings: dict[str, Mapping[str, Node]] = {}
        self._real_files: dict[str, str] = {}

    @abstractmethod
    def _list(self, folder: str) -> Mapping[str, Node]: ...

    @abstractmethod
    def _link_target(self, path: str) -> str: ...

    @abstractmethod
    def _contents(self, path: str) -> bytes: ...

    def paths(self, folder: str = "") -> list[str]:
        return sorted(self._walk(folder))

    def read(self, path: str) -> bytes:
        real = self._real_files.get(path)
        if real is None:
            real, node = self._follow(path)
            if node is Node.FOLDER:
                raise FileNotFoundError(path)
        return self._contents(real)

    def _walk(self, top: str) -> Iterator[str]:
        # Each item is a path as the project sees it, and the real folders passed on the way to it.
        pending: list[tuple[str, tuple[str, ...]]] = [(top, ())]
        entered: set[str] = set()
        repeats = 0
        while pending:
            path, above = pending.pop()
            try:
                real, node = self._follow(path)
                listing = self._listing(real) if node is Node.FOLDER else None
            except FileNotFoundError:
                continue
            except UnreadableFile:
                yield path if Path(path).suffix[1:].isalpha() else f"{path}/"
                continue
            if listing is None:
                yield path
            elif real not in above:
                repeats += real in entered
                entered.add(real)
                if repeats > MAX_LINKED_FOLDERS:
                    message = f"links lead into the same folders over {MAX_LINKED_FOLDERS} times"
                    raise UnreadableFile("UnreadableFile", path, message, "remove some of them")
                for name, child in listing.items():
                    if name.startswith(".") or (name == "target" and not path):
                        continue
                    if child is Node.FILE:
                        self._real_files[file := _join(path, name)] = _join(real, name)
                        yield file
                    else:
                        pending.append((_join(path, name), (*above, real)))

    def _follow(self, path: str) -> tuple[str, Node]:
        """The link-free path that `path` stands for. Nothing outside the root is looked at."""
        real, node, hops = "", Node.FOLDER, 0
        parts = path.split("/")[::-1]
        while parts:
            part = parts.pop()
            if part in ("", "."):
                continue
            if part == "..":
                if not real:
                    raise _leaves_project(path)
                real = real.rpartition("/")[0]
                continue
            found = self._listing(real).get(part) if node is Node.FOLDER else None
            if found is None and not hops:
                raise FileNotFoundError(path)
            if found is None or hops > MAX_LINK_HOPS:
                message = "this symbolic link leads to no file"
                raise UnreadableFile("UnreadableFile", path, message, "mend or remove the link")
            if found is Node.LINK:
                target = self._link_target(_join(real, part))
                if target.startswith("/"):
                    raise _leaves_project(path)
                parts += target.split("/")[::-1]
                hops += 1
            else:
                real, node = _join(real, part), found
        return real, node

    def _listing(self, folder: str) -> Mapping[str, Node]:
        if folder not in self._listings:
            self._listings[folder] = self._list(folder)
        return self._listings[folder]


class DirectoryTree(LinkedTree):
    """A folder on disk. Each subfolder is listed once: make a new tree to see new files."""

    def __init__(self, root: Path) -> None:
        super().__init__()
        self.root = root

    def _list(self, folder: str) -> Mapping[str, Node]:
        try:
            with os.scandir(self.root / folder) as children:
                return {child.name: node for child in children if (node := _node(child))}
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            raise _refused(folder or ".", error) from None

    def _link_target(self, path: str) -> str:
        return (self.root / path).readlink().as_posix()

    def _contents(self, path: str) -> bytes:
        try:
            # Building a Path for each file would cost as much as reading it.
            with open(f"{self.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
                check_size(path, os.fstat(file.fileno()).st_size, MAX_FILE_BYTES)
                return file.readall()
        except OSError as error:
            raise _refused(path, error) from None


def _node(child: os.DirEntry[str]) -> Node | None:
    if child.is_symlink():
        return Node.LINK
    if child.is_file():
        return Node.FILE
    return Node.FOLDER if child.is_dir() else None


def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _leaves_project(path: str) -> UnreadableFile:
    message = "this symbolic link is absolute or leaves the project, so it is not read"
    remedy = "move its target into the project and link to it by a relative path"
    return UnreadableFile("SymlinkOutsideProject", path, message, remedy)


def _refused(path: str, error: OSError) -> UnreadableFile:
    message = f"cannot read it: {error.strerror}"
    return UnreadableFile("UnreadableFile", path, message, "check its permissions")
