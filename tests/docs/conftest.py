import os
import sys
from pathlib import Path

import pytest

from tests.docs.pages import ROOT
from tests.support.repo import Repo


@pytest.fixture(autouse=True)
def activated(monkeypatch):
    """As after `activate`: a step's `python` is this one. No browser opens."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setattr("webbrowser.open", lambda url: True)


@pytest.fixture
def bookshop(tmp_path, monkeypatch):
    repo = Repo.create(tmp_path / "bookshop", ROOT / "examples/bookshop")
    monkeypatch.chdir(repo.project)
    return repo
