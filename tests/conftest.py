import os

import pytest

from tests.support.repo import Repo

os.environ["SMELT_CACHE_DIR"] = ""  # Tests leave the developer's own cache alone.


@pytest.fixture
def repo(tmp_path):
    """A repository whose `main` holds the sources of `tests/support/shop`, and no models."""
    return Repo.create(tmp_path / "repo")
