"""Choosing entities: `[+] (name | tag:X | generator_file:PATH) [+]`."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.project.entries import Entry, Kind
from smelt.project.graph import reach
from smelt.project.loader import Project
from smelt.project.suggestions import Suggestions

_SELECTOR = re.compile(r"(\+?)(?:([a-z_]+):)?([^+]+)(\+?)")
_SELECTABLE = (Kind.MODEL, Kind.STEP, Kind.SEED, Kind.SOURCE)
_METHODS = ("tag", "generator_file")


def select(
    project: Project, include: Sequence[str], exclude: Sequence[str] = (), *, scope: str = ""
) -> set[str]:
    """The union of `include` (or every model and step) without the union of `exclude`."""
    matcher = _Matcher(project, scope)
    included, excluded = matcher.match_all(include), matcher.match_all(exclude)
    if matcher.problems:
        raise SmeltError(*matcher.problems)
    selected = set().union(*(match.names for match in included))
    if not include:
        selected = {e.name for e in project.entries.values() if e.kind in (Kind.MODEL, Kind.STEP)}
    remaining = selected.difference(*(match.names for match in excluded))
    for match in excluded:
        _refuse_orphans(project, match, selected, remaining)
    return remaining


def empty_selections(project: Project, selectors: Sequence[str]) -> Iterator[Diagnostic]:
    """A mistyped tag is no error, but it must not pass for an all-clear."""
    for match in _Matcher(project, "").match_all(selectors):
        if not match.names:
            message, remedy = f'"{match.selector}" selects nothing', "check its spelling and case"
            yield Diagnostic("EmptySelection", message, None, remedy, "warning")


def resolve_name(project: Project, name: str, scope: str = "") -> str:
    """The entry that a name typed on the command line means. Within a scope, that comes first."""
    bare = name.removeprefix("smelt.")
    scoped = f"{scope.removeprefix('smelt.')}.{bare}" if scope and bare == name else bare
    if found := project.resolve(scoped) or project.resolve(bare):
        return found
    in_file = [e.name for e in project.entries.values() if e.path == name.removeprefix("./")]
    if in_file:
        remedy = f'did you mean "{in_file[0]}"?'
    elif re.search(r"[*,\s]", name):
        remedy = "give one name or tag:X to each option; there are no patterns or lists"
    else:
        remedy = Suggestions(project.entries).remedy(bare) or "`smelt list` shows every name"
    raise SmeltError(Diagnostic("UnknownName", f'nothing is named "{name}"', remedy=remedy))


def scope_of(project: Project, root: Path, given: str | None) -> str:
    """The scope given, or else the working directory's address: `models/marts` is `marts`."""
    if given is not None:
        return given
    for path in project.config.paths:
        if Path.cwd().is_relative_to(top := (root / path).resolve()):
            return ".".join(Path.cwd().relative_to(top).parts)
    return ""


class _Match(NamedTuple):
    selector: str
    names: set[str]
    ancestors: set[str]  # those that only a leading + added


class _Matcher:
    def __init__(self, project: Project, scope: str) -> None:
        self._project = project
        self._scope = scope
        self.problems: list[Diagnostic] = []

    def match_all(self, selectors: Sequence[str]) -> list[_Match]:
        matches = []
        for selector in selectors:
            try:
                matches.append(self._match(selector))
            except SmeltError as error:
                self.problems += error.diagnostics
        return matches

    def _match(self, selector: str) -> _Match:
        parsed = _SELECTOR.fullmatch(selector.strip())
        if not parsed or parsed[2] not in (None, *_METHODS) or parsed[3].endswith(":"):
            remedy = "write name or tag:X, with + before it for ancestors, after for descendants"
            if parsed and parsed[2] == "state":
                remedy = "`smelt explain --diff` finds what an edit reaches, and so does a bare run"
            raise _invalid(f'"{selector}" is not a selector', remedy)
        upward, method, value, downward = parsed.groups()
        named = set(self._named(method, value))
        above = reach(named, self._project.graph.references) if upward else set()
        below = reach(named, lambda name: self._readers.get(name, ())) if downward else set()
        names = set(filter(self._is_selectable, named | above | below))
        return _Match(selector, names, names & (above - named))

    def _named(self, method: str | None, value: str) -> Iterator[str]:
        entries = self._project.entries
        if method == "tag":
            yield from (name for name, entry in entries.items() if self._has_tag(entry, value))
        elif method == "generator_file":
            path = posixpath.normpath(value.replace("\\", "/"))
            yield from (name for name, e in entries.items() if e.origin and e.origin.file == path)
        elif self._is_selectable(name := resolve_name(self._project, value, self._scope)):
            yield name
        elif entries[name].kind is Kind.FUNCTION:
            yield from self._readers.get(name, ())
        else:
            raise _invalid(f"{name} is a {entries[name].kind}", "select the model that it reads")

    def _has_tag(self, entry: Entry, tag: str) -> bool:
        project = self._project
        if tag not in entry.text and tag not in str(project.config.models.get(entry.name, "")):
            return False
        try:
            if entry.kind is Kind.MODEL:
                return tag in project.model(entry.name).settings.tags
            if entry.kind is Kind.SOURCE:
                return tag in project.source(entry.name).tags
            return entry.kind is Kind.SEED and tag in project.seed(entry.name).tags
        except SmeltError:
            return True  # it may have the tag, and must not drop out of a run or a review unseen

    def _is_selectable(self, name: str) -> bool:
        entry = self._project.entries.get(name)
        return entry is not None and entry.kind in _SELECTABLE

    @cached_property
    def _readers(self) -> dict[str, list[str]]:
        readers = defaultdict(list)
        for name in self._project.entries:
            for parent in self._project.graph.references(name):
                readers[parent].append(name)
        return readers


def _refuse_orphans(
    project: Project, match: _Match, selected: set[str], remaining: set[str]
) -> None:
    """`--exclude +x` must not take away a model that something else in the run is built from."""
    dropped = {n for n in match.ancestors & selected if project.entries[n].kind is Kind.MODEL}
    for name in sorted(remaining) if dropped else ():
        if needed := dropped & project.graph.references(name):
            message = f'excluding "{match.selector}" removes {min(needed)}, which {name} reads'
            raise _invalid(message, f"exclude {name} too, or drop the leading +")


def _invalid(message: str, remedy: str) -> SmeltError:
    return SmeltError(Diagnostic("InvalidSelector", message, remedy=remedy))
