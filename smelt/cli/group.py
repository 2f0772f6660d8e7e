"""What every command shares: how bad input ends it."""

import sys
from pathlib import Path

import click

from smelt.cli import unsupported
from smelt.diagnostics import SmeltError

BAD_INPUT = 2
_ONE_EACH = "give each model its own --select"


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return self._invoke(ctx)
        except SmeltError as error:
            click.echo(error, err=True)
            sys.exit(BAD_INPUT)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if ctx.resilient_parsing:  # The shell is completing a word, so nothing is said.
            return super().resolve_command(ctx, args)
        if args[0] not in self.commands:
            unsupported.refuse_command(args[0])
        return super().resolve_command(ctx, unsupported.without_ignored_flags(args[0], args))

    def _invoke(self, ctx: click.Context) -> object:
        try:
            Path.cwd()
        except FileNotFoundError:  # As after a switch to a branch that lacks it.
            raise click.UsageError("the working directory has been deleted; cd elsewhere") from None
        try:
            return super().invoke(ctx)
        except click.NoSuchOption as unknown:
            unsupported.refuse_flag(ctx.invoked_subcommand, unknown.option_name)
            raise
        except click.UsageError as misuse:
            if misuse.ctx and "select" in misuse.ctx.params and "extra arg" in misuse.message:
                raise click.UsageError(f"{misuse.message}; {_ONE_EACH}", misuse.ctx) from None
            raise
