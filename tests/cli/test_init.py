import pytest
from click.testing import CliRunner

from smelt.cli import cli
from smelt.project.loader import Project
from smelt.project.tree import DirectoryTree
from tests.support.repo import write_files


def init(folder):
    return CliRunner().invoke(cli, ["init", str(folder)], catch_exceptions=False)


@pytest.mark.parametrize(("folder", "name"), [('new/my: "shop"', "my_shop_"), ("null", "null")])
def test_the_new_project_is_sound(tmp_path, folder, name):
    assert init(tmp_path / folder).exit_code == 0
    project = Project(DirectoryTree(tmp_path / folder))
    assert (project.config.name, project.diagnostics()) == (name, [])
    assert project.graph.references("daily_revenue") == {"seeds.orders"} < project.entries.keys()
    assert project.config.target(None, {})[0] == "dev"


@pytest.mark.parametrize("existing", ["smelt.yml", "seeds/orders.csv"])
def test_nothing_is_overwritten(tmp_path, existing):
    write_files(tmp_path, {existing: "mine"})
    result = init(tmp_path)
    assert result.exit_code == 2
    assert f"{existing} already exists" in result.stderr
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["mine"]


def test_an_ignore_file_gains_only_what_it_lacks(tmp_path):
    write_files(tmp_path, {".gitignore": "target/\r\n*.log"})
    init(tmp_path)
    assert (tmp_path / ".gitignore").read_bytes() == b"target/\r\n*.log\n.smelt/\n"


def test_a_file_is_no_folder(tmp_path):
    write_files(tmp_path, {"file": ""})
    result = init(tmp_path / "file")
    assert result.exit_code == 2
    assert "cannot write" in result.stderr
