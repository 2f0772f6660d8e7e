"""Commands and flags that people bring from other tools, and what to use instead.

A flag that cannot change data is accepted with a warning, so that existing scripts keep working.
"""

import click

from smelt.diagnostics import Diagnostic, SmeltError

_CATCHES_UP = "a bare `smelt run` finds what changed upstream, and repairs only that"
_REBUILDS = "use `smelt rebuild MODEL --start A --end B`"
_COMMANDS = {
    "bakeoff": "`smelt explain MODEL --show-sql` shows each technique's statements",
    "compile": "`smelt run --dry-run` prints the statements of a run",
    "diff": "`smelt explain --diff` compares with git, and `smelt status` with the warehouse",
    "docs": "`smelt explain --json` describes every model and column",
    "help": "use `smelt --help`, or `smelt COMMAND --help`",
    "migrate": "`smelt run` migrates an edited model's table by itself",
    "parse": "`smelt list` checks the declarations, and `smelt explain` the queries too",
    "state": "coverage is recorded only by running a model",
}
_IGNORED = {
    "--show-results": (("run", "build", "rebuild", "seed"), "query the table instead"),
    "--allow-downgrade": (("run", "build", "rebuild"), "give a refused model refresh: full"),
    "--allow-column-removal": (("run", "build"), "an edit that drops a column needs no flag"),
}
_REFUSED = {
    "run": dict.fromkeys(["--since-upstream", "--source", "--landed"], _CATCHES_UP),
    "build": {
        **dict.fromkeys(["--period", "--include-upstreams"], _REBUILDS),
        "--show-plan": "use `smelt explain MODEL`",
    },
}


def refuse_command(name: str) -> None:
    if name in _COMMANDS:
        message = f"`smelt {name}` is not supported"
        raise SmeltError(Diagnostic("UnsupportedCommand", message, remedy=_COMMANDS[name]))


def refuse_flag(command: str | None, flag: str) -> None:
    if remedy := _REFUSED.get(command or "", {}).get(flag):
        raise SmeltError(Diagnostic("UnsupportedFlag", f"{flag} is not supported", remedy=remedy))


def without_ignored_flags(command: str, args: list[str]) -> list[str]:
    ignored = [flag for flag, (on, _) in _IGNORED.items() if flag in args and command in on]
    for flag in ignored:
        warn_ignored(flag, _IGNORED[flag][1])
    return [arg for arg in args if arg not in ignored]


def warn_ignored(flag: str, remedy: str) -> None:
    warning = Diagnostic("IgnoredFlag", f"{flag} has no effect", None, remedy, "warning")
    click.echo(warning, err=True)
