import os
from pathlib import Path

import pytest

from tests.github.actions import Actions
from tests.github.stand_in import StandIn


@pytest.fixture(scope="session")
def contract():
    """`make check-api` names GitHub's OpenAPI description, and every exchange is then checked."""
    if path := os.environ.get("SMELT_TEST_OPENAPI"):
        from tests.github.contract import Contract

        return Contract(Path(path))
    return None


@pytest.fixture(autouse=True)
def github(contract, monkeypatch):
    with StandIn(contract) as stand_in:
        monkeypatch.setenv("GITHUB_API_URL", stand_in.api_url)
        monkeypatch.setenv("GITHUB_GRAPHQL_URL", stand_in.graphql_url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield stand_in
    assert stand_in.violations == []


@pytest.fixture
def actions(tmp_path, github):
    """A repository whose `main` holds a small project, with the branch `feature` checked out."""
    return Actions.create(tmp_path, github)
