"""Completion, colour and closed pipes, in real processes."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest
from click.testing import CliRunner

from smelt.cli import cli
from tests.docs.pages import DOCS, smelt

COLOUR = re.compile(rb"\x1b\[(?:\d+;)*[349][0-8](?:;\d+)*m")


@pytest.fixture
def starter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    smelt("smelt init")


def test_the_documented_line_makes_bash_complete():
    line = re.search(r"\| bash .*?`(.+)`", (DOCS / "tutorial.md").read_text())[1]
    typed = "COMP_WORDS=(smelt explain --fail); COMP_CWORD=2; _smelt_completion smelt"
    script = f'{line}; {typed}; echo "${{COMPREPLY[@]}}"'
    assert subprocess.check_output(["bash", "-c", script], text=True) == "--fail-on\n"


@pytest.mark.parametrize("typed", ["smelt diff x", "smelt run --show-results --x"])
def test_completion_says_nothing_about_what_is_unsupported(typed):
    asked = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    asked["_SMELT_COMPLETE"] = "bash_complete"
    done = CliRunner().invoke(cli, prog_name="smelt", env=asked, catch_exceptions=False)
    assert (done.exit_code, done.output.strip()) == (0, "")


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_has_colour_unless_no_color_is_set(starter, no_color):
    ours, theirs = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm", "CI": ""}
    printed = b""
    with subprocess.Popen(["smelt", "build"], stdout=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError):  # How Linux says that the other end has closed.
            while more := os.read(ours, 4096):
                printed += more
    os.close(ours)
    assert b"daily_revenue" in printed
    assert bool(COLOUR.search(printed)) != bool(no_color)


@pytest.mark.parametrize(("command", "status"), [("explain", 1), ("build", 0)])
def test_a_closed_pipe_ends_a_report_quietly_and_lets_a_run_finish(starter, command, status):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(["smelt", command], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, b"")
