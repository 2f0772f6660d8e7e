"""A key that a change declares of a source, which smelt can only take on trust."""

from collections.abc import Iterator

from smelt.diff.changes import compare
from smelt.diff.dimensions import Delta
from smelt.diff.report import Direction
from smelt.project.entries import Kind
from smelt.workspace.workspace import Workspace


def declared_key(name: str, old: Workspace, new: Workspace) -> Iterator[Delta]:
    """A source's new key, if some reader's verdicts would differ without it."""
    kinds = [entry and entry.kind for entry in (w.project.entries.get(name) for w in (old, new))]
    if kinds != [Kind.SOURCE] * 2 or not (was := old[name].published) or new[name].errors:
        return
    source, graph = new.project.source(name), new.project.graph
    if not source.unique_key or was.facts.is_key(source.unique_key):
        return
    without = Workspace(new.project, twin=(old, lambda other: other == name))
    readers = [
        reader
        for reader in sorted(graph.children(name))
        if new[reader].profile and compare(without[reader], new[reader], edited=False)
    ]
    if readers:
        keys = [list(key) for key in was.facts.keys], [list(source.unique_key)]
        subject, at = f"({', '.join(source.unique_key)})", source.locate("unique_key")
        yield Delta("key_declared", subject, Direction.NEUTRAL, *keys, "", at, about=readers)
