"""Fold a model's changes into the sentences that a reviewer reads first.

Rules run in order, and the first to claim a change keeps it. A story's severity is the worst of
its changes', so no rule can talk a downgrade away.
"""

from smelt.diagnostics import Location
from smelt.diff import column_stories, key_stories, loss_stories, plan_stories
from smelt.diff.report import Story
from smelt.diff.telling import Changes, Rule

_RULES: tuple[Rule, ...] = (
    column_stories.broken,
    plan_stories.maintenance,
    plan_stories.refusal,
    key_stories.rows_may_duplicate,
    loss_stories.rows_may_drop,
    key_stories.row_key,
    loss_stories.key_nullable,
    loss_stories.key_declared,
    plan_stories.dependency,
    plan_stories.reads,
    plan_stories.technique,
    plan_stories.contract,
    plan_stories.probe,
    loss_stories.safety_override,
    column_stories.column_semantics,
    loss_stories.lossy_type,
    column_stories.schema,
    column_stories.other,
)


def tell(changes: Changes, fallback: Location | None) -> tuple[Story, ...]:
    """The stories, worst first. `fallback` is where to point when no one line is responsible."""
    index = {delta: position for position, delta in enumerate(changes.unclaimed)}
    stories = []
    for rule in _RULES:
        for told in rule(changes):
            worst = sorted(told.claimed, key=lambda delta: delta.severity.rank)
            located = next((delta.location for delta in worst if delta.location), fallback)
            stories.append(
                Story(
                    told.kind,
                    worst[0].severity,
                    told.subject,
                    told.lead,
                    told.detail,
                    tuple(sorted(index[delta] for delta in told.claimed)),
                    located,
                    told.hint,
                )
            )
    return tuple(sorted(stories, key=lambda story: story.severity.rank))
