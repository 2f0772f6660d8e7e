"""A project as a git commit holds it, read without a checkout."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

import pygit2
from pygit2.enums import FileMode, RepositoryOpenFlag

from smelt.project.baseline import unavailable
from smelt.project.tree import MAX_FILE_BYTES, LinkedTree, Node, check_size

_NODES = {FileMode.TREE: Node.FOLDER, FileMode.COMMIT: Node.FOLDER, FileMode.LINK: Node.LINK}
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\n")


class CommitTree(LinkedTree):
    """The files below `folder` in a commit. An object that the clone lacks is an error."""

    def __init__(self, repository: pygit2.Repository, commit: pygit2.Commit, folder: str = ""):
        super().__init__()
        self._workdir = Path(repository.workdir or repository.path)
        self._lfs_objects = common_dir(repository) / "lfs" / "objects"
        self._commit = commit
        self._prefix = f"{folder}/" if folder else ""
        self._objects: dict[str, pygit2.Object] = {}  # by path from the repository's root
        self.likely: Mapping[str, bytes] = {}
        """What files probably hold. A hash confirms that faster than git can unpack them."""

    def _list(self, folder: str) -> Mapping[str, Node]:
        return self._list_in_repository(f"{self._prefix}{folder}".rstrip("/"))

    def _list_in_repository(self, folder: str) -> Mapping[str, Node]:
        parent, _, name = folder.rpartition("/")
        unlisted = folder and folder not in self._objects  # the project's folder, or one above
        if unlisted and self._list_in_repository(parent).get(name) is not Node.FOLDER:
            return {}
        try:
            children = {str(child.name): child for child in self._open_folder(folder)}
        except (KeyError, pygit2.GitError):
            raise self._missing(folder or ".") from None
        prefix = f"{folder}/" if folder else ""
        self._objects.update((prefix + name, child) for name, child in children.items())
        return {name: _NODES.get(child.filemode, Node.FILE) for name, child in children.items()}

    def _open_folder(self, folder: str) -> pygit2.Tree:
        if not folder:
            return self._commit.tree
        entry = self._objects[folder]
        if isinstance(entry, pygit2.Tree):
            return entry
        try:
            submodule = pygit2.Repository(self._workdir / folder, RepositoryOpenFlag.NO_SEARCH)
            return submodule[entry.id].peel(pygit2.Tree)
        except (KeyError, pygit2.GitError):
            path = shlex.quote(folder)
            fetch = f"git -C {path} fetch origin {entry.id}"
            raise unavailable(
                f"the submodule {folder} lacks the baseline's commit {str(entry.id)[:12]}",
                f"run `git submodule update --init {path} && {fetch}`",
            ) from None

    def _link_target(self, path: str) -> str:
        return self._contents(path).decode(errors="replace")

    def _contents(self, path: str) -> bytes:
        blob = self._objects[self._prefix + path]
        assert isinstance(blob, pygit2.Blob)
        try:
            if (data := self.likely.get(path)) is None or pygit2.hash(data) != blob.id:
                check_size(path, blob.size, MAX_FILE_BYTES)
                data = blob.data
        except (KeyError, pygit2.GitError):
            raise self._missing(self._prefix + path) from None
        if pointer := _LFS_POINTER.match(data):
            digest = pointer[1].decode()
            stored = self._lfs_objects / digest[:2] / digest[2:4] / digest
            if stored.is_file():
                check_size(path, stored.stat().st_size, MAX_FILE_BYTES)
                return stored.read_bytes()
        return data

    def _missing(self, path: str) -> Exception:
        return unavailable(
            f"this partial clone lacks the contents of {path} at {str(self._commit.id)[:12]}",
            "run `git fetch --refetch --no-filter origin`",
        )


def common_dir(repository: pygit2.Repository) -> Path:
    """The git folder that linked worktrees, each at <git folder>/worktrees/<name>, share."""
    folder = Path(repository.path)
    return folder.parents[1] if (folder / "commondir").exists() else folder
