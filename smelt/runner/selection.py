"""From selectors to the steps, seeds and models of a run."""

from collections.abc import Sequence
from dataclasses import dataclass

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.project.entries import Kind
from smelt.project.selectors import resolve_name, select
from smelt.runner.deployment import Deployment


@dataclass(frozen=True, slots=True)
class Selection:
    steps: Sequence[str] = ()
    seeds: Sequence[str] = ()
    models: Sequence[str] = ()
    """Upstream first."""
    whole: bool = False
    """No selector narrowed it."""


def choose(
    deployment: Deployment, include: Sequence[str], exclude: Sequence[str], scope: str
) -> Selection:
    """A model brings the steps and seeds above it, unless those are excluded by name."""
    project = deployment.project
    chosen = select(project, include, exclude, scope=scope)
    implied = deployment.with_ancestors(chosen)
    if not include:
        implied.update(deployment.of_kind(project.entries, Kind.SEED))
    if exclude:
        named = [selector.strip().lstrip("+") for selector in exclude]
        implied -= select(project, named, scope=scope)
    return Selection(
        steps=deployment.of_kind(sorted(implied), Kind.STEP),
        seeds=deployment.of_kind(sorted(implied), Kind.SEED),
        models=deployment.upstream_first(deployment.of_kind(chosen, Kind.MODEL)),
        whole=not include and not exclude,
    )


def choose_seeds(deployment: Deployment, selectors: Sequence[str], scope: str) -> Selection:
    """A seed may go by the last part of its name, where that is unique."""
    project = deployment.project
    seeds = deployment.of_kind(sorted(project.entries), Kind.SEED)
    if not selectors:
        return Selection(seeds=seeds, whole=True)
    chosen: set[str] = set()
    for selector in selectors:
        ending = [seed for seed in seeds if seed.endswith(f".{selector}")]
        if len(ending) == 1 and selector not in seeds:
            chosen.update(ending)
        elif "+" in selector or ":" in selector:
            chosen |= select(project, [selector], scope=scope)
        else:
            chosen.add(resolve_kind(deployment, selector, Kind.SEED, scope))
    return Selection(seeds=[seed for seed in seeds if seed in chosen])


def resolve_kind(deployment: Deployment, typed: str, kind: Kind, scope: str) -> str:
    name = resolve_name(deployment.project, typed, scope)
    if (found := deployment.project.entries[name].kind) is not kind:
        message, remedy = f"{name} is a {found}", f"name a {kind}"
        raise SmeltError(Diagnostic("InvalidSelector", message, remedy=remedy))
    return name
