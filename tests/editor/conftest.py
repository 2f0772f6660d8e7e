import pytest

from benchmarks.lsp_client import Editor


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One `smelt lsp` for most tests. It finds each test's project from the files opened in it."""
    with Editor(tmp_path_factory.mktemp("empty")) as editor:
        yield editor
    assert editor.process.returncode == 0
    assert "Traceback" not in editor.log


@pytest.fixture
def editor(server, repo):
    server.root = repo.project
    server.shown.clear()
    yield server
    for path in server.open_paths:
        server.close(path)
