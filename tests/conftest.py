import os
import signal

import pytest

from tests.support.repo import Repo

os.environ["SMELT_CACHE_DIR"] = ""  # Tests leave the developer's own cache alone.
# A background job ignores Ctrl-C, and so would the runs that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def repo(tmp_path):
    """A repository whose `main` holds the sources of `tests/support/shop`, and no models."""
    return Repo.create(tmp_path / "repo")
