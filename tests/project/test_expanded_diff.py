"""The cheap graph has every edge that functions, variables and generators make."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.diff.projects import diff
from tests.review.catalogue import every_expanded_case
from tests.support.repo import SHOP, write_files


@every_expanded_case
@pytest.mark.parametrize("step", [1, -1], ids=["made", "undone"])
def test_the_lazy_diff_equals_deriving_everything_twice(case, step, tmp_path):
    project, versions = shutil.copytree(SHOP, tmp_path / "shop"), []
    for changes in (case.before, case.after):
        write_files(project / "models", changes)
        files = (path for path in project.rglob("*") if path.is_file())
        versions.append({path.relative_to(project).as_posix(): path.read_text() for path in files})

    report = diff(*versions[::step])

    assert report == diff(*versions[::step], lazy=False)
    assert report.edited_files


def test_a_project_that_uses_none_of_it_loads_none_of_it(repo):
    repo.write({"models/m.sql": "SELECT order_id FROM smelt.sources.shop.orders"})
    command = [sys.executable, "-X", "importtime", "-m", "smelt", "explain", "--diff"]

    done = subprocess.run(command, cwd=repo.project, capture_output=True, text=True, check=True)

    assert "smelt.workspace.expansion\n" in done.stderr
    assert not re.search(r"smelt\.\w+\.(expansion\.|generators|unit_tests)", done.stderr)
