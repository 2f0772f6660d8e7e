"""A directory and a commit are the same project, and a missing baseline says how to get it."""

import hashlib
import re
import shlex
import shutil

import pytest

from smelt.diagnostics import SmeltError
from smelt.project.baseline import Baseline, open_baseline
from smelt.project.loader import Project
from smelt.project.tree import DirectoryTree
from tests.support.repo import Repo


def both_sides(repo):
    repo.commit()
    working = Project(DirectoryTree(repo.project))
    committed = Project(open_baseline(repo.project, "HEAD")[1])
    assert (committed.entries, committed.files) == (working.entries, working.files)
    return working


def failure(folder, ref=None):
    with pytest.raises(SmeltError) as raised:
        Project(open_baseline(folder, ref)[1])
    (diagnostic,) = raised.value.diagnostics
    assert diagnostic.code == "PropertyDiffBaselineUnavailable"
    return str(diagnostic)


def mend(repo, message):
    """Run the git commands that a message suggests first."""
    for command in re.search(r"`(git .*?)`", message)[1].split(" && "):
        repo.git(*shlex.split(command)[1:])


def clone(repo, *options):
    folder = repo.root.parent / "clone"
    repo.git("clone", "--quiet", *options, repo.root.as_uri(), str(folder))
    return Repo(folder, folder)


def branch_off(repo):
    """Leave HEAD on a branch that main has moved on from. Returns where they parted."""
    repo.write({"models/m.sql": "SELECT 1"})
    fork = repo.commit()
    repo.commit("Move on")
    repo.git("switch", "--quiet", "--create", "feature", fork)
    repo.write({"models/m.sql": "SELECT 2"})
    repo.commit()
    return fork


def test_links_in_a_subfolder_project(tmp_path):
    repo = Repo.create(tmp_path / "repo", subfolder="data/shop")
    repo.write({"shared/a.sql": "SELECT 1", "../outside/a.sql": "SELECT 'private'"})
    links = {
        "file.sql": "../shared/a.sql",
        "folder": "../shared",
        "chain.sql": "folder/../shared/a.sql",
        "again": ".",
        "out.sql": "../../outside/a.sql",
        "out_folder": "../../outside",
        "absolute.sql": repo.project / "shared/a.sql",
        "dangling.sql": "nothing.sql",
        "loop.sql": "loop.sql",
        "README.md": "../../outside/README.md",
    }
    for name, target in links.items():
        (repo.project / "models" / name).symlink_to(target)
    project = both_sides(repo)
    assert {project.model(name).sql for name in ("file", "folder.a", "chain")} == {"SELECT 1"}
    assert {found.location.file: found.code for found in project.diagnostics()} == {
        "models/out.sql": "SymlinkOutsideProject",
        "models/out_folder": "SymlinkOutsideProject",
        "models/absolute.sql": "SymlinkOutsideProject",
        "models/dangling.sql": "UnreadableFile",
        "models/loop.sql": "UnreadableFile",
    }
    assert not any(b"private" in data for data in project.files.values())


def test_links_that_multiply_are_refused(load, tmp_path):
    for level in range(30):
        folder = tmp_path / f"l{level}"
        folder.mkdir()
        for name in "ab":
            (folder / name).symlink_to(f"../l{level + 1}")
    (tmp_path / "models").symlink_to("l0")
    with pytest.raises(SmeltError, match="links lead into the same folders"):
        load({})


def test_a_submodule_is_read_at_its_recorded_commit(repo, tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files/a.sql").write_text("SELECT 1")
    library = Repo.create(tmp_path / "library", tmp_path / "files")
    add = ["submodule", "--quiet", "add", str(library.root), "models/library"]
    repo.git("-c", "protocol.file.allow=always", *add)
    assert "library.a" in both_sides(repo).entries
    assert "git submodule update --init models/library" in failure(clone(repo).root)


def test_a_seed_in_git_lfs_is_read_from_the_local_store(repo):
    data = b"a\n1\n"
    digest = hashlib.sha256(data).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 4\n"
    repo.write({"seeds/s.csv": pointer})
    repo.write({f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}": data.decode()})
    repo.commit()
    assert open_baseline(repo.project, None)[1].read("seeds/s.csv") == data


def test_the_default_is_the_merge_base_and_nothing_is_written(repo):
    fork = branch_off(repo)
    repo.git("tag", "--annotate", "--message", "One", "v1", "main")
    before = {path: path.stat().st_mtime_ns for path in repo.root.rglob("*")}
    baseline, tree = open_baseline(repo.project, None)
    assert baseline == Baseline("main", fork, "merge_base")
    assert Project(tree).model("m").sql == "SELECT 1"
    explicit, _ = open_baseline(repo.project, "v1")
    assert {path: path.stat().st_mtime_ns for path in repo.root.rglob("*")} == before
    assert explicit == Baseline("v1", repo.git("rev-parse", "main"), "explicit")


def test_the_nearer_merge_base_wins(repo):
    stale = repo.git("rev-parse", "HEAD")
    fork = branch_off(repo)
    repo.git("update-ref", "refs/remotes/origin/main", "main")
    repo.git("branch", "--force", "main", stale)
    assert open_baseline(repo.project, None)[0] == Baseline("origin/main", fork, "merge_base")


@pytest.mark.parametrize("options", [[], ["--no-single-branch"]])
def test_the_remedy_mends_a_shallow_clone(repo, options):
    fork = branch_off(repo)
    shallow = clone(repo, "--depth=1", *options)
    if not options:
        shallow.git("update-ref", "--no-deref", "-d", "refs/remotes/origin/HEAD")
    assert "--unshallow" in failure(shallow.root, "HEAD~1")
    mend(shallow, failure(shallow.root))
    assert open_baseline(shallow.root, None)[0].commit == fork


@pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
def test_the_remedy_mends_a_partial_clone(repo, omitted):
    branch_off(repo)
    repo.git("config", "uploadpack.allowFilter", "true")
    partial = clone(repo, f"--filter={omitted}")
    mend(partial, failure(partial.root))
    assert Project(open_baseline(partial.root, None)[1]).model("m").sql == "SELECT 1"


def test_the_remedies_mend_a_folder_without_commits(repo):
    shutil.rmtree(repo.root / ".git")
    assert "git init" in failure(repo.project)
    repo.git("init", "--quiet", "--initial-branch=main")
    mend(repo, failure(repo.project))
    assert open_baseline(repo.project, None)[0].ref == "main"


@pytest.mark.parametrize(
    ("ref", "words"),
    [
        ("mian", 'did you mean "main"'),
        ("main...HEAD", "not a range"),
        ("", "no commit"),
        ("@{", "no commit"),
        ("HEAD:smelt.yml", "no commit"),
    ],
)
def test_unknown_refs(repo, ref, words):
    assert words in failure(repo.project, ref)


def test_no_default_branch(repo):
    repo.git("branch", "--move", "trunk")
    assert "--diff REF" in failure(repo.project)


def test_no_project_at_the_baseline(repo):
    repo.write({"new/deep/smelt.yml": "name: x"})
    assert "no new/deep/smelt.yml at main" in failure(repo.root / "new/deep")


def test_a_repository_format_that_cannot_be_read(tmp_path):
    Repo(tmp_path, tmp_path).git("init", "--quiet", "--object-format=sha256")
    assert "SHA-1" in failure(tmp_path)
