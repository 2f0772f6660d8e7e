"""`smelt init`."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from smelt.diagnostics import Diagnostic, SmeltError

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

_IGNORE_FILE = ".gitignore"


@click.command()
@click.argument("directory", metavar="[DIR]", type=click.Path(path_type=Path), default=".")
def init(directory: Path) -> None:
    """Start a project with a seed and a model. Nothing is overwritten."""
    files = _starter_files(directory)
    ignored = files.pop(_IGNORE_FILE)
    try:
        _refuse_to_overwrite(directory, list(files))
        for name, text in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_text(text, encoding="utf-8")
            click.echo(f"wrote {directory / name}")
        _add_missing_lines(directory / _IGNORE_FILE, ignored)
    except OSError as error:
        message = f"cannot write {error.filename}: {error.strerror}"
        remedy = "name a folder that you may write to"
        raise SmeltError(Diagnostic("CannotWrite", message, remedy=remedy)) from None
    enter = "" if directory == Path() else f"cd {shlex.quote(str(directory))} && "
    click.echo(f"\nNext: {enter}smelt explain")


def _starter_files(directory: Path) -> dict[str, str]:
    """Text by path. smelt.yml comes last, since it is what makes a folder a project."""
    from importlib.resources import files

    starter = dict(_walk(files("smelt.templates") / "init"))
    starter[_IGNORE_FILE] = starter.pop("gitignore")  # packaging leaves out hidden files
    name = re.sub(r"[^\w-]+", "_", directory.resolve().name) or "project"
    starter["smelt.yml"] = starter.pop("smelt.yml").replace("{{ name }}", name)
    return starter


def _walk(folder: "Traversable", prefix: str = "") -> Iterator[tuple[str, str]]:
    for child in sorted(folder.iterdir(), key=lambda child: child.name):
        if child.is_dir():
            yield from _walk(child, f"{prefix}{child.name}/")
        else:
            yield prefix + child.name, child.read_text(encoding="utf-8")


def _refuse_to_overwrite(directory: Path, names: list[str]) -> None:
    for path in (directory / name for name in reversed(names)):
        if path.exists() or path.is_symlink():
            remedy = "name another folder: `smelt init DIR`"
            raise SmeltError(Diagnostic("ProjectExists", f"{path} already exists", remedy=remedy))


def _add_missing_lines(path: Path, text: str) -> None:
    present = path.read_bytes() if path.exists() else b""
    missing = [line for line in text.encode().splitlines() if line not in present.splitlines()]
    if missing:
        ends_cleanly = not present or present.endswith(b"\n")
        with path.open("ab") as file:
            file.write((b"" if ends_cleanly else b"\n") + b"\n".join(missing) + b"\n")
        click.echo(f"{'added to' if present else 'wrote'} {path}")
