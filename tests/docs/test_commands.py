"""What the manual and `--help` tell a reader to type."""

import re
import shlex
from pathlib import Path

import click
import pytest

from smelt.cli import cli
from tests.docs.pages import (
    DOCS,
    PAGES,
    ROOT,
    assert_shows,
    blocks,
    name_of,
    prose,
    shell,
    smelt,
    transcript,
)

TUTORIAL = DOCS / "tutorial.md"
NEED_GITHUB_OR_AN_EDITOR = re.compile(r"smelt (ci|lsp$)")
FIRST_BUILD = "smelt build --start 2026-03-02 --end 2026-03-16"


def test_the_tutorial_works_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in blocks(TUTORIAL):
        if block.file:
            Path(block.file).parent.mkdir(parents=True, exist_ok=True)
            Path(block.file).write_text(block.text)
        for command, shown in transcript(block.text):
            if command.startswith("cd "):
                monkeypatch.chdir(command.removeprefix("cd "))
            elif command.startswith("smelt "):
                done = smelt(command)
                assert_shows(done.output, shown)
                assert done.exit_code == any("[risk]" in line for line in shown), done.output
            else:
                shell(command)
    assert Path(".github/workflows/smelt.nightly.yml").exists()


def test_the_commands_set_apart_in_the_manual_and_the_help_run(bookshop):
    bookshop.git("tag", "v1.2")
    assert smelt(FIRST_BUILD).exit_code == 0
    pages = [page for page in DOCS.glob("*.md") if page != TUTORIAL]
    shown = [command for page in sorted(pages) for command in _set_apart(page)]
    for command in dict.fromkeys([*shown, *_help_examples()]):
        if not NEED_GITHUB_OR_AN_EDITOR.match(command):
            done = smelt(command)
            assert done.exit_code == 0, f"{command}\n{done.output}"


def test_the_explain_page_shows_real_output(bookshop):
    shown = [pair for block in blocks(DOCS / "explain.md") for pair in transcript(block.text)]
    assert shown
    for command, lines in shown:
        assert_shows(smelt(command).output, lines)


def test_the_readme_shows_a_real_comment(bookshop):
    bookshop.git("apply", str(ROOT / "examples/add-carrier.patch"))
    shown = re.findall(r"^> (.+)", (ROOT / "README.md").read_text(), re.M)
    assert shown
    comment = smelt("smelt explain --diff --markdown --witness --witness-seconds 60")
    assert_shows(comment.output, shown)


def test_the_review_page_shows_real_output(bookshop):
    bookshop.git("apply", str(ROOT / "examples/add-carrier.patch"))
    shown = blocks(DOCS / "review.md")[0].text.splitlines()
    assert_shows(smelt("smelt explain --diff").output, shown)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_command_that_a_page_mentions_parses(page):
    supported = re.sub(r"## What does not work.*", "", prose(page), flags=re.S)
    inline = re.findall(r"`(smelt [^`]+)`", supported.replace("\n", " "))
    in_yaml = re.findall(r"- (smelt .*(?:\n +--.*)*)", page.read_text())
    for command in [*inline, *(c for c in in_yaml if " --" in c), *_set_apart(page)]:
        _assert_parses(command)


@pytest.mark.parametrize("name", cli.commands)
def test_help_describes_each_option_and_gives_an_example(name):
    command = cli.commands[name]
    assert f"Examples:\n    smelt {name}" in smelt(f"smelt {name} --help").output
    options = [p for p in command.params if isinstance(p, click.Option) and not p.hidden]
    assert [option.name for option in options if not option.help] == []
    for example in _examples_of(command):
        _assert_parses(example)


def test_the_list_of_commands_cuts_no_summary_short():
    assert not re.search(r"\w\.\.\.$", smelt("smelt --help").output, re.M)


def _set_apart(page):
    """Commands on lines of their own, without their comments."""
    lines = re.findall(r"^    (smelt .*)", prose(page), re.M)
    for block in blocks(page):
        lines += [command for command, _ in transcript(block.text)]
        lines += block.text.splitlines() if block.language == "sh" else []
    return [line.partition(" #")[0].strip() for line in lines if line.startswith("smelt ")]


def _help_examples():
    return [example for command in cli.commands.values() for example in _examples_of(command)]


def _examples_of(command):
    return re.findall(r"smelt .*", command.epilog)


def _assert_parses(command):
    """Values may be placeholders, so only the command and its options are checked."""
    _, name, *arguments = shlex.split(command)
    flags = {word.partition("=")[0] for word in (name, *arguments) if word.startswith("-")}
    called = cli if name.startswith("-") or name.isupper() else cli.commands[name]
    known = {flag for p in called.params for flag in (*p.opts, *p.secondary_opts)}
    assert flags <= known | {"--help"}, command
