import pytest

from tests.support.repo import Repo


@pytest.fixture
def repo(tmp_path):
    """A repository whose `main` holds the sources of `tests/support/shop`, and no models."""
    return Repo.create(tmp_path / "repo")
