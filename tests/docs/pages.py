"""The manual's pages, taken apart, and a shell that types what they show."""

import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from smelt.cli import cli
from tests.support.repo import GIT_ENVIRONMENT

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.glob("*.md")), *ROOT.glob("examples/*/README.md")]

_FENCE = re.compile(r"(?:^`(\S+)`:\n\n)?^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)


class Block(NamedTuple):
    file: str
    """The path named on the line above, if the block is a file's whole text."""
    language: str
    text: str


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    return [Block(*groups) for groups in _FENCE.findall(page.read_text())]


def prose(page):
    return _FENCE.sub("", page.read_text())


def transcript(text):
    """Each command, with the lines shown under it."""
    for part in re.split(r"^\$ ", text, flags=re.M)[1:]:
        command, *shown = part.splitlines()
        yield command, [line for line in shown if line.strip() not in ("", "...")]


def smelt(command):
    """In this process, and in the current folder."""
    arguments = shlex.split(command, comments=True)[1:]
    return CliRunner().invoke(cli, arguments, prog_name="smelt", catch_exceptions=False)


def shell(command):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
    subprocess.run(command, shell=True, check=True, env=environment | GIT_ENVIRONMENT)


def assert_shows(output, shown):
    """The page may leave lines out, and cut them short."""
    printed = iter(output.splitlines())
    for line in shown:
        assert any(real.startswith(line) for real in printed), f"{line!r} is not in:\n{output}"
