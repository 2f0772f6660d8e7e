"""What every command shares: how bad input ends it."""

import sys

import click

from smelt.cli import unsupported
from smelt.diagnostics import SmeltError

BAD_INPUT = 2


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            try:
                return super().invoke(ctx)
            except click.NoSuchOption as unknown:
                unsupported.refuse_flag(ctx.invoked_subcommand, unknown.option_name)
                raise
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
