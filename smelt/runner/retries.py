"""Trouble with a server that may pass by itself. An error in the SQL or the data never does."""

from smelt.diagnostics import Diagnostic
from smelt.project.entries import Kind
from smelt.runner.results import Node, Outcome, Result, Run

PAUSES = (2.0, 15.0)
"""The seconds before the second attempt, and before the third."""

# A run that has begun has connected before, so its target's keys are not the cause.
_PASSING = {"CannotConnect", "ConnectionLost", "LockLost", "TransactionConflict"}


def passing_trouble(run: Run) -> Diagnostic | None:
    """The first failure that another attempt could mend."""
    errors = [result.errors[0] for result in run.failures if _may_pass(result)]
    return next((error for error in run.errors or errors if error.code in _PASSING), None)


def count_again(run: Run) -> set[Node]:
    """Count a retry for each such failure. Gives those, and all that was skipped."""
    again = {result.node for result in run.failures if _may_pass(result)}
    run.retries.update(again)
    return again | {node for node, one in run.results.items() if one.outcome is Outcome.SKIPPED}


def _may_pass(result: Result) -> bool:
    """A step is never invoked again: only its author knows whether that is safe."""
    return result.node.kind is not Kind.STEP and result.errors[0].code in _PASSING
