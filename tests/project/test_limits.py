"""Input past a limit is refused, and hostile input within the limits is handled."""

import subprocess
import sys

import pytest

from smelt.project.discovery import MAX_TEXT_BYTES
from smelt.project.tree import MAX_FILE_BYTES
from smelt.project.validation import MAX_PROBLEMS

DOUBLING = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
STACKING = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(100))
REFUSED = {
    "brackets": ("columns: " + "[" * 200_000, "nest"),
    "block lists": ("columns:\n" + "- " * 200, "nested more than 64"),
    "aliases that double": (DOUBLING, "aliases expanded"),
    "aliases that nest": (STACKING, "nested more than 64"),
    "lists of lists": ("columns: [{name: a, type: 'INT" + "[]" * 5000 + "'}]", "32 deep"),
    "maps of maps": ("columns: [{name: a, type: '" + "MAP(INT," * 5000 + "'}]", "32 deep"),
    "size": ("#" * (MAX_TEXT_BYTES + 1), "limit of 4 MiB"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(load, name):
    text, words = REFUSED[name]
    (found,) = load({"models/s.yml": text}).diagnostics()
    assert words in str(found)


def test_one_declaration_reports_a_bounded_number_of_problems(load):
    keys = "".join(f"key{number}: 1\n" for number in range(5000))
    assert len(load({"models/m.sql": f"---\n{keys}---\nSELECT 1"}).diagnostics()) == MAX_PROBLEMS


def test_a_huge_seed_is_not_read(load, tmp_path):
    (tmp_path / "seeds").mkdir()
    with (tmp_path / "seeds/s.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert [found.code for found in load({}).diagnostics()] == ["FileTooLarge"]


@pytest.mark.parametrize(
    "piece",
    ["smelt.", "smelt/*", "/*", "--\n", "---\n", "---\n#\n", "---\na:\n", "\n", " ", "$a", "'"],
)
def test_scans_finish_on_repetitive_text(load, piece):
    """Quadratic work on any of these would take minutes."""
    text = piece * (100_000 // len(piece)) + "\nsmelt.check c AS (FROM smelt.x)"
    project = load({"models/m.sql": text})
    assert project.graph.children("x")
    assert not any("y" in project.graph.references(name) for name in project.entries)
    assert all(found.location.file == "models/m.sql" for found in project.diagnostics())


def test_loading_imports_no_sql_or_git_library():
    script = (
        "import sys, smelt.project.selectors, smelt.project.baseline;"
        "print({'duckdb', 'sqlglot', 'pygit2'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
