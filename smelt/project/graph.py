"""Who reads whom, from a scan for `smelt.` addresses. No SQL is parsed.

`parents` and `children` are candidates: they also count addresses in comments and strings, so
they never miss an edge. `references` leaves those out. An address that no entry has is a node
like any other, which is how the readers of a deleted model are found. A function is a node too,
and its callers also read all that it reads or calls, as they will once it is expanded.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property

from smelt.project.entries import Entry, Kind
from smelt.project.sql_files import code_only, sql_of
from smelt.project.steps import Resolve, claimed_sources

_SEGMENT = r'(?:[\w$]|[^\x00-\x7f\s])++|"[^"\n]{1,255}+"'
_STEP = re.compile(rf"\s*+\.\s*+({_SEGMENT})")
# Only `smelt` is consumed, so a sentence that ends in "smelt." cannot swallow the next address.
_ADDRESS = re.compile(rf'[sS](?<![\w.].)(?i:melt)"?(?=((?:\s*+\.\s*+(?:{_SEGMENT})){{1,64}}))')
_COMMENT_BY_A_DOT = re.compile(r"\.\s*+(?:--|/\*)|\*/\s*+\.|\n[ \t]*+\.")
_PLAIN = re.compile(r"[a-zA-Z0-9_.]+")
_SQL_KINDS = (Kind.MODEL, Kind.CHECK, Kind.TEST, Kind.FUNCTION)
_KEYWORD = re.compile(r"smelt\.(check|test|define|extern)")
_CALLED = re.compile(r"(?<![\w.])(\w++)\s*+\(")


class Graph:
    def __init__(self, entries: Mapping[str, Entry], resolve: Resolve) -> None:
        self._entries = entries
        self._resolve = resolve
        self._parents: dict[str, frozenset[str]] = {}
        self._references: dict[str, frozenset[str]] = {}
        self._functions = {name for name, entry in entries.items() if entry.kind is Kind.FUNCTION}
        self._named = cache(self._named_by)

    def inherit(self, earlier: "Graph", edited: Iterable[str]) -> None:
        """Take over the scans of a version that differs only in these models or sources."""
        self._parents, self._references = dict(earlier._parents), dict(earlier._references)
        edited = [name for name in edited if self._entries[name] is not earlier._entries[name]]
        for name in edited:
            self._parents.pop(name, None)
            self._references.pop(name, None)
        if all(self.parents(name) == earlier.parents(name) for name in edited):
            self._children = earlier._children

    def parents(self, name: str) -> frozenset[str]:
        """What `name` may read. For a source, the step that produces it."""
        if name not in self._parents:
            self._parents[name] = self._scan(name, _all_text)
        return self._parents[name]

    def references(self, name: str) -> frozenset[str]:
        """The parents that are named in code, not only in a comment or a string."""
        if name not in self._references:
            self._references[name] = self._scan(name, _code)
        return self._references[name]

    def named_in(self, name: str) -> frozenset[str]:
        """The references that its own text makes, without those of the functions that it calls."""
        return self._named(name, _code) if self.functions_of(name) else self.references(name)

    def functions_of(self, name: str) -> frozenset[str]:
        return self.references(name) & self._functions

    def children(self, name: str) -> frozenset[str]:
        return frozenset(self._children.get(name.lower(), ()))

    def ancestors(self, names: Iterable[str]) -> set[str]:
        """All above `names`. One of them is included only if it is above another, or itself."""
        return reach(names, self.parents)

    def descendants(self, names: Iterable[str]) -> set[str]:
        return reach(names, self.children)

    @cached_property
    def producers(self) -> Mapping[str, list[str]]:
        """For each produced source, the steps that claim it."""
        producers = defaultdict(list)
        for entry in self._entries.values():
            if entry.kind is Kind.STEP:
                for source in claimed_sources(entry, self._resolve):
                    producers[source].append(entry.name)
        return dict(producers)

    @cached_property
    def externs(self) -> Mapping[str, str]:
        """The functions that are called by a bare name, by that name in lower case."""
        keywords = {name: _KEYWORD.search(_sql(self._entries[name])) for name in self._functions}
        externs = (name for name, found in keywords.items() if found and found[1] == "extern")
        return {name.rpartition(".")[2].lower(): name for name in sorted(externs)}

    @cached_property
    def _children(self) -> Mapping[str, list[str]]:
        children = defaultdict(list)
        for name in self._entries:
            for parent in self.parents(name):
                children[parent.lower()].append(name)
        return children

    def _scan(self, name: str, text_of: Callable[[Entry], str]) -> frozenset[str]:
        entry = self._entries.get(name)
        if entry is None or entry.kind not in _SQL_KINDS:
            return frozenset(self.producers.get(name, ()))
        read = self._named_by(name, text_of)
        if called := read & self._functions:
            read |= reach(called, lambda n: self._named(n, text_of) if n in self._functions else ())
        # A model's own earlier partitions need nothing built first.
        return read - {name} if entry.kind is Kind.MODEL else read

    def _named_by(self, name: str, text_of: Callable[[Entry], str]) -> frozenset[str]:
        text = text_of(self._entries[name])
        named = {self._resolve(found) or found for found in _addresses(text)}
        if self.externs:
            called = {word.lower() for word in _CALLED.findall(text)} & self.externs.keys()
            named |= {self.externs[word] for word in called} - {name}
        return frozenset(named)


def reach(names: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    """Everything one or more steps away from `names`."""
    reached: set[str] = set()
    pending = list(names)
    while pending:
        for neighbour in neighbours(pending.pop()):
            if neighbour not in reached:
                reached.add(neighbour)
                pending.append(neighbour)
    return reached


def _addresses(text: str) -> Iterator[str]:
    for tail in _ADDRESS.findall(text):
        if _PLAIN.fullmatch(tail):
            yield tail[1:]
        else:
            segments = (segment.strip('"') for segment in _STEP.findall(tail))
            yield unicodedata.normalize("NFC", ".".join(segments))


def _all_text(entry: Entry) -> str:
    # A comment may stand inside an address, which then shows whole only in the bare code.
    return f"{entry.text};{_code(entry)}" if _COMMENT_BY_A_DOT.search(entry.text) else entry.text


def _code(entry: Entry) -> str:
    # The keyword of a declaration is not an address.
    return _sql(entry) if entry.kind is Kind.MODEL else _KEYWORD.sub("", _sql(entry), 1)


def _sql(entry: Entry) -> str:
    return code_only(sql_of(entry).sql)
