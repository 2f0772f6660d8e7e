"""Versions of the shop project, held in memory."""

from smelt.diff.review import diff_projects
from smelt.project.baseline import Baseline
from smelt.project.loader import Project
from tests.support.repo import SHOP

SHOP_FILES = {path.relative_to(SHOP).as_posix(): path.read_text() for path in SHOP.rglob("*.yml")}


class MemoryTree:
    def __init__(self, files):
        self._files = files

    def paths(self, folder=""):
        return sorted(path for path in self._files if path.startswith(folder and f"{folder}/"))

    def read(self, path):
        if path not in self._files:
            raise FileNotFoundError(path)
        return self._files[path].encode()


def diff(old, new, **options):
    old, new = Project(MemoryTree(old)), Project(MemoryTree(new))
    return diff_projects(Baseline("main", "0" * 40, "explicit"), old, new, **options)
