"""Finds the baseline in a git repository, or the command that would make it available."""

import re
import shlex
from pathlib import Path

import pygit2

from smelt.diagnostics import did_you_mean
from smelt.project.baseline import Baseline, unavailable
from smelt.project.commit_tree import CommitTree, common_dir
from smelt.project.names import CONFIG_FILE

# The first group of which a branch exists is used; within it, the nearer merge-base.
_DEFAULT_BRANCHES = (("main", "origin/main"), ("origin/HEAD",), ("master", "origin/master"))
_ALL_BRANCHES = "'+refs/heads/*:refs/remotes/origin/*'"


def find_baseline(project_dir: Path, ref: str | None) -> tuple[Baseline, CommitTree]:
    project_dir = project_dir.resolve()
    repository = _open(project_dir)
    if ref is None:
        ref, commit = _merge_base(repository)
        baseline = Baseline(ref, str(commit.id), "merge_base")
    else:
        commit = _explicit(repository, ref)
        baseline = Baseline(ref, str(commit.id), "explicit")
    folder = project_dir.relative_to(Path(repository.workdir).resolve())
    tree = CommitTree(repository, commit, "/".join(folder.parts))
    try:
        tree.read(CONFIG_FILE)
    except FileNotFoundError:
        config = (folder / CONFIG_FILE).as_posix()
        raise unavailable(
            f"there is no {config} at {ref} ({baseline.commit[:12]})",
            "commit the project there first, or name a commit that has it: "
            "`smelt explain --diff REF`",
        ) from None
    return baseline, tree


def _open(project_dir: Path) -> pygit2.Repository:
    try:
        found = pygit2.discover_repository(project_dir)
        repository = pygit2.Repository(found) if found else None
    except (pygit2.GitError, OSError) as error:
        raise unavailable(f"cannot open the repository: {error}", _mend(str(error))) from None
    if repository is None or not _holds(repository, project_dir):
        raise unavailable(
            f"{project_dir} is not in a git working tree",
            "run `git init -b main && git add . && git commit -m baseline`",
        )
    return repository


def _holds(repository: pygit2.Repository, folder: Path) -> bool:
    return not repository.is_bare and folder.is_relative_to(Path(repository.workdir).resolve())


def _mend(error: str) -> str:
    if owned := re.search(r"'(.*)' is not owned", error):
        folder = shlex.quote(owned[1].removesuffix("/").removesuffix("/.git"))
        return f"if you trust it, run `git config --global --add safe.directory {folder}`"
    if "refstorage" in error:
        return "run `git refs migrate --ref-format=files`"
    if "object format" in error:
        return "smelt reads only SHA-1 repositories (`git init --object-format=sha1`)"
    return "run `git fsck` to find what is wrong"


def _explicit(repository: pygit2.Repository, ref: str) -> pygit2.Commit:
    if commit := _commit(repository, ref):
        return commit
    if _commit(repository, f"origin/{ref}"):
        remedy = f"run `smelt explain --diff {shlex.quote(f'origin/{ref}')}`"
    elif ".." in ref:
        remedy = "name one commit, not a range: the other side is always the working tree"
    else:
        _head(repository)
        refs = [reference.shorthand for reference in repository.references.iterator()]
        fetch = f"run `{_fetch(repository)}`, or see `git branch --all`"
        remedy = fetch if _is_shallow(repository) else did_you_mean(ref, refs) or fetch
    raise unavailable(f'"{ref}" names no commit in this {_clone(repository)}', remedy)


def _merge_base(repository: pygit2.Repository) -> tuple[str, pygit2.Commit]:
    head = _head(repository)
    for group in _DEFAULT_BRANCHES:
        tips = {branch: tip for branch in group if (tip := _commit(repository, branch))}
        if tips:
            return _nearest(repository, head, tips)
    remedy = "name the baseline: `smelt explain --diff REF`"
    if list(repository.remotes.names()):
        remedy = f"run `{_fetch(repository)}`, or {remedy}"
    raise unavailable(f"this {_clone(repository)} has no main or master branch", remedy)


def _nearest(
    repository: pygit2.Repository, head: pygit2.Commit, tips: dict[str, pygit2.Commit]
) -> tuple[str, pygit2.Commit]:
    nearest: tuple[str, pygit2.Oid] | None = None
    for branch, tip in tips.items():
        try:
            base = repository.merge_base(head.id, tip.id)
            if base and (nearest is None or repository.descendant_of(base, nearest[1])):
                nearest = branch, base
        except (KeyError, pygit2.GitError):
            continue  # the history is cut, which is reported below
    if nearest:
        return nearest[0], repository[nearest[1]].peel(pygit2.Commit)
    branch = next(iter(tips))
    mend = _fetch(repository) if _is_shallow(repository) else f"smelt explain --diff {branch}"
    message = f"HEAD and {branch} share no commit in this {_clone(repository)}"
    raise unavailable(message, f"run `{mend}`")


def _head(repository: pygit2.Repository) -> pygit2.Commit:
    if head := _commit(repository, "HEAD"):
        return head
    raise unavailable("this branch has no commits yet", "run `git add . && git commit -m baseline`")


def _commit(repository: pygit2.Repository, ref: str) -> pygit2.Commit | None:
    try:
        return repository.revparse_single(ref).peel(pygit2.Commit)
    except (KeyError, ValueError, pygit2.GitError):
        return None


def _is_shallow(repository: pygit2.Repository) -> bool:
    # libgit2's own answer is wrong in a linked worktree.
    return (common_dir(repository) / "shallow").exists()


def _clone(repository: pygit2.Repository) -> str:
    return "shallow clone" if _is_shallow(repository) else "repository"


def _fetch(repository: pygit2.Repository) -> str:
    deepen = " --unshallow" if _is_shallow(repository) else ""
    return f"git fetch{deepen} origin {_ALL_BRANCHES}"
