import pytest

from smelt.project.loader import Project
from smelt.project.tree import DirectoryTree

CONFIG = "name: test\ntargets:\n  dev: {type: duckdb, database: dev.duckdb}\n"


@pytest.fixture
def load(tmp_path):
    """Write `{path: text or bytes}` beside a plain smelt.yml, and load the folder."""

    def load(files):
        for name, content in {"smelt.yml": CONFIG, **files}.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Project(DirectoryTree(tmp_path))

    return load
