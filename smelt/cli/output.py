"""How commands report problems and write files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from smelt.diagnostics import Diagnostic, SmeltError


def report(found: Iterable[Diagnostic]) -> None:
    """Each once, by file and line. Any error ends the command."""
    problems = sorted(dict.fromkeys(found), key=lambda problem: problem.location or ())
    if any(problem.severity == "error" for problem in problems):
        raise SmeltError(*problems)
    for warning in problems:
        click.echo(warning, err=True)


@contextmanager
def writing(remedy: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"cannot write {error.filename or 'the file'}: {error.strerror}"
        raise SmeltError(Diagnostic("CannotWrite", message, remedy=remedy)) from None
