"""`smelt init`."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from smelt.cli.examples import examples
from smelt.cli.finding import nearest_project
from smelt.cli.output import writing
from smelt.diagnostics import Diagnostic, SmeltError

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

_IGNORE_FILE = ".gitignore"


@click.command(epilog=examples("smelt init shop", "smelt init --github"))
@click.argument("directory", metavar="[DIR]", type=click.Path(path_type=Path), required=False)
@click.option(
    "--github",
    is_flag=True,
    help="Add workflows that review pull requests and build nightly, to an existing project too.",
)
@click.option(
    "--action",
    metavar="OWNER/REPO@REF",
    help="Where those workflows find smelt on GitHub. Implies --github.",
)
def init(directory: Path | None, github: bool, action: str | None) -> None:
    """Start a project with a seed and a model. Nothing is overwritten."""
    directory = directory or (nearest_project() if github or action else None) or Path()
    files: dict[Path, str] = {}
    next_steps = []
    if github or action:
        from smelt.github.starter import workflows

        files, next_step = workflows(directory, action)
        next_steps.append(next_step)
    ignored = ""
    with writing("name a folder that you may write to"):
        if not files or not (directory / "smelt.yml").exists():
            starter = _starter_files(directory)
            ignored = starter.pop(_IGNORE_FILE)
            files |= {directory / name: text for name, text in starter.items()}
            enter = "" if directory == Path() else f"cd {shlex.quote(str(directory))} && "
            next_steps.insert(0, f"{enter}smelt explain")
        _refuse_to_overwrite(list(files))
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            click.echo(f"wrote {os.path.relpath(path)}")
        _add_missing_lines(directory / _IGNORE_FILE, ignored)
    click.echo("\nNext: " + "\nThen: ".join(next_steps))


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


def _refuse_to_overwrite(paths: list[Path]) -> None:
    for path in reversed(paths):
        if path.exists() or path.is_symlink():
            remedy = "move it away, or name another folder: `smelt init DIR`"
            raise SmeltError(Diagnostic("ProjectExists", f"{path} already exists", remedy=remedy))


def _add_missing_lines(path: Path, text: str) -> None:
    present = path.read_bytes() if path.exists() else b""
    missing = [line for line in text.encode().splitlines() if line not in present.splitlines()]
    if missing:
        ends_cleanly = not present or present.endswith(b"\n")
        with path.open("ab") as file:
            file.write((b"" if ends_cleanly else b"\n") + b"\n".join(missing) + b"\n")
        click.echo(f"{'added to' if present else 'wrote'} {path}")
