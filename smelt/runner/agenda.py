"""The order of a run, and what each part of it waits for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from smelt.project.graph import reach
from smelt.runner.assertions import Assertion
from smelt.runner.deployment import Deployment
from smelt.runner.results import Node
from smelt.runner.selection import Selection

Agenda = Mapping[Node, set[Node]]


def draw_up(deployment: Deployment, selection: Selection, checks: Sequence[Assertion]) -> Agenda:
    """Steps, seeds, then models upstream first, with each check after the last that it reads.

    A check holds back the readers of its subjects that come after it, and so closes no cycle.
    """
    entries = deployment.project.entries
    names = [*selection.steps, *selection.seeds, *selection.models]
    nodes = {name: Node(entries[name].kind, name) for name in names}
    place = {name: index for index, name in enumerate(names)}
    nearest = _nearest_in_run(deployment, nodes, checks)
    needs = {name: {nodes[above] for above in nearest[name]} for name in names}
    readers = defaultdict(list)
    for name in names:
        for above in nearest[name]:
            readers[above].append(name)

    def within_run(read: frozenset[str]) -> set[str]:
        return set().union(*({name} if name in nodes else nearest[name] for name in read))

    def first_readers_after(last: int, subjects: frozenset[str]) -> list[str]:
        below = reach(subjects & place.keys(), lambda n: readers[n] if place[n] <= last else ())
        return [name for name in below if place[name] > last]

    first_model = len(names) - len(selection.models)
    following: dict[int, dict[Node, set[Node]]] = defaultdict(dict)
    for check in checks:
        read = within_run(check.reads)
        last = max([first_model - 1, *(place[name] for name in read)])
        following[last][check.node] = {nodes[name] for name in read}
        for name in first_readers_after(last, check.subjects):
            needs[name].add(check.node)
    agenda = following[-1]
    for index, name in enumerate(names):
        agenda |= {nodes[name]: needs[name], **following[index]}
    return agenda


def _nearest_in_run(
    deployment: Deployment, nodes: Mapping[str, Node], checks: Sequence[Assertion]
) -> dict[str, set[str]]:
    """For each entity, the closest above it that run, looking through those that do not."""
    graph = deployment.project.graph
    wanted = set(nodes).union(*(check.reads for check in checks))
    nearest: dict[str, set[str]] = {}
    for name in deployment.upstream_first(deployment.with_ancestors(wanted)):
        parents = graph.references(name)
        nearest[name] = set().union(*({p} if p in nodes else nearest.get(p, ()) for p in parents))
    return nearest
