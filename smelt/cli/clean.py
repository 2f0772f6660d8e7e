"""`smelt clean`."""

import os
from pathlib import Path

import click

from smelt.cli import options
from smelt.cli.examples import examples

_DUCKDB_MAGIC = slice(8, 12), b"DUCK"


@click.command(epilog=examples("smelt clean"))
@options.project_dir
def clean(project_dir: Path) -> None:
    """Delete the files in target/, except databases."""
    from smelt.project.loader import Project
    from smelt.project.tree import DirectoryTree

    project, top = Project(DirectoryTree(project_dir)), project_dir / "target"
    named = [*project.files, *project.config.paths]
    for target in project.config.targets.values():
        named += (value for value in target.written().values() if isinstance(value, str))
    spared = {(project_dir / name).resolve() for name in named} - {project_dir.resolve()}
    deleted = 0
    try:
        for folder, _, names in () if top.is_symlink() else os.walk(top, topdown=False):
            for path in (Path(folder, name) for name in names):
                real = path.resolve()
                if _is_artifact(path, top) and spared.isdisjoint([real, *real.parents]):
                    path.unlink()
                    deleted += 1
            if Path(folder) != top and not any(Path(folder).iterdir()):
                Path(folder).rmdir()
    except OSError as error:
        raise click.ClickException(f"cannot delete {error.filename}: {error.strerror}") from None
    click.echo(f"Deleted {deleted} file(s) from target/.")


def _is_artifact(path: Path, top: Path) -> bool:
    """A database is known by its contents, since a target may name it through a variable."""
    parts = path.relative_to(top).parts
    if not path.is_file() or any(part.startswith(".") or ".wal" in part for part in parts):
        return False
    offsets, magic = _DUCKDB_MAGIC
    with path.open("rb") as file:
        return file.read(offsets.stop)[offsets] != magic
