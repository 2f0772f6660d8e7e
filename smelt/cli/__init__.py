"""The command line. Commands import what they need when they run, so `--help` stays instant."""

import atexit
import gc
import os
import sys

import click

from smelt.cli.build import build
from smelt.cli.check import check
from smelt.cli.ci import ci
from smelt.cli.explain import explain
from smelt.cli.history import history
from smelt.cli.init import init
from smelt.cli.list import list_
from smelt.cli.rebuild import rebuild
from smelt.cli.run import run
from smelt.cli.seed import seed
from smelt.cli.status import status
from smelt.cli.verify import verify
from smelt.diagnostics import SmeltError

BAD_INPUT = 2


class _Smelt(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except SmeltError as error:
            click.echo(error, err=True)
            sys.exit(BAD_INPUT)


@click.group(
    cls=_Smelt,
    commands=[build, check, ci, explain, history, init, list_, rebuild, run, seed, status, verify],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(None, "-V", "--version", package_name="smelt")
def cli() -> None:
    """Review and run SQL models by what their SQL guarantees."""


def main() -> None:
    # A command builds many long-lived trees and little garbage, so collecting often only costs.
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)  # Nor need the last collection free what the exit will.
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    os.environ.setdefault("SMELT_CACHE_DIR", f"{caches}/smelt")
    cli(prog_name="smelt")
