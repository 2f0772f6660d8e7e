"""A run as a CI job's summary."""

from collections.abc import Sequence

from smelt.diagnostics import Diagnostic
from smelt.render import run_text
from smelt.render.markdown import render
from smelt.runner.results import Outcome, Run

_MOST_ROWS = 300


def run_markdown(run: Run) -> str:
    """Sample rows stay in the log: a summary is shown more widely, and kept for longer."""
    worst_first = [Outcome.FAILED, Outcome.SKIPPED, Outcome.SUCCESS]
    changed = (result for result in run.results.values() if run_text.label(result) != "current")
    results = sorted(changed, key=lambda result: worst_first.index(result.outcome))
    return render(
        "run.md.jinja",
        ok=run.succeeded,
        heading=run_text.heading(run),
        ending=run_text.ending(run),
        errors=run.all_errors[:_MOST_ROWS],
        results=results[:_MOST_ROWS],
        more=max(0, len(results) - _MOST_ROWS),
        text=run_text,
    )


def refusal_markdown(command: str, errors: Sequence[Diagnostic]) -> str:
    return render(
        "run.md.jinja",
        ok=False,
        heading=f"smelt {command} did not start",
        ending="Nothing was written",
        errors=errors[:_MOST_ROWS],
        results=(),
        more=0,
    )
