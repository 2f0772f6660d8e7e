"""The command line. Commands import what they need when they run, so `--help` stays instant."""

import atexit
import gc
import os
import sys

import click

from smelt.cli import unsupported
from smelt.cli.build import build
from smelt.cli.check import check
from smelt.cli.ci import ci
from smelt.cli.clean import clean
from smelt.cli.columns import table, type_
from smelt.cli.examples import examples
from smelt.cli.explain import explain
from smelt.cli.group import Commands
from smelt.cli.history import history
from smelt.cli.init import init
from smelt.cli.list import list_
from smelt.cli.lsp import lsp
from smelt.cli.rebuild import rebuild
from smelt.cli.run import run
from smelt.cli.seed import seed
from smelt.cli.status import status
from smelt.cli.test import unit_test
from smelt.cli.ui import ui
from smelt.cli.verify import verify

_NEVER = 0


@click.group(
    cls=Commands,
    commands=[
        build,
        check,
        ci,
        clean,
        explain,
        history,
        init,
        list_,
        lsp,
        rebuild,
        run,
        seed,
        status,
        table,
        type_,
        ui,
        unit_test,
        verify,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples("smelt init shop", "smelt explain --diff", "smelt build"),
)
@click.version_option(None, "-V", "--version", package_name="smelt")
@click.option("--scope", hidden=True)
@click.option("--log-format", type=click.Choice(["text", "json"]), hidden=True)
@click.pass_context
def cli(ctx: click.Context, scope: str | None, log_format: str | None) -> None:
    """Review and run SQL models by what their SQL guarantees."""
    shared = {"scope": scope, "log_format": log_format}
    command = str(ctx.invoked_subcommand)
    ctx.default_map = {command: {key: value for key, value in shared.items() if value is not None}}
    if log_format == "json" and command not in ("run", "build", "rebuild", "seed"):
        unsupported.warn_ignored("--log-format", "only a run has a log; look for --json")


def main() -> None:
    # Most of what a command builds lives until it ends, so collecting often only costs. `explain`
    # leaves next to no garbage, and a server leaves some for as long as it lives.
    thresholds = {"explain": _NEVER, "lsp": 100_000}
    gc.set_threshold(thresholds.get("".join(sys.argv[1:2]), 1_000_000), 50, 100)
    atexit.register(gc.freeze)  # Nor need the last collection free what the exit will.
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    os.environ.setdefault("SMELT_CACHE_DIR", f"{caches}/smelt")
    cli(prog_name="smelt")
