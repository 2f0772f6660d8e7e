"""Entities that are each sound alone, but claim the same table or the same source."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.project.config import Config
from smelt.project.documents import Document
from smelt.project.entries import Entry, Kind
from smelt.project.names import relation_name
from smelt.project.sources import load_source

Conflict = tuple[list[str], Diagnostic]  # who is affected, and why

_NAME_KEY = re.compile(r"""^["']?name["']?\s*:|\A[\s{]""", re.MULTILINE)


def find_conflicts(
    entries: Mapping[str, Entry], config: Config, producers: Mapping[str, list[str]]
) -> dict[str, list[Diagnostic]]:
    conflicts = defaultdict(list)
    for names, diagnostic in (
        *_shared_tables(entries, config),
        *_shared_sources(entries, producers),
    ):
        for name in names:
            conflicts[name].append(diagnostic)
    return dict(conflicts)


def _shared_tables(entries: Mapping[str, Entry], config: Config) -> Iterator[Conflict]:
    claims = defaultdict(list)
    for entry in entries.values():
        if entry.kind in (Kind.MODEL, Kind.SEED, Kind.SOURCE):
            claims[relation_name(entry.name).lower()].append(entry)
    # A model would overwrite a source whose `name:` is that model's table.
    for entry in entries.values():
        if entry.kind is Kind.SOURCE and _NAME_KEY.search(entry.text):
            for table in claims.keys() & set(re.findall(r"[\w$-]+", entry.text.lower())):
                if claims[table][0].kind is Kind.MODEL and entry not in claims[table]:
                    claims[table].append(entry)
    for table, claimants in claims.items():
        if len(claimants) > 1:
            users = (entry for entry in claimants if _uses_table(entry, table, config))
            for one, other in pairwise(users):
                message = (
                    f'{other.name} and {one.name} ({one.path}) would both be the table "{table}"'
                )
                remedy = "rename one; dots become underscores, and letter case does not count"
                diagnostic = Diagnostic("DuplicateEmittedName", message, other.location, remedy)
                yield [one.name, other.name], diagnostic


def _uses_table(entry: Entry, table: str, config: Config) -> bool:
    if entry.kind is Kind.SOURCE:
        with suppress(SmeltError):
            source = load_source(entry, config.targets)
            return any(
                ".".join(source.relation(name, target.schema_)).lower()
                == f"{target.schema_.lower()}.{table}"
                for name, target in config.targets.items() or [config.review_target]
            )
    return relation_name(entry.name).lower() == table


def _shared_sources(
    entries: Mapping[str, Entry], producers: Mapping[str, list[str]]
) -> Iterator[Conflict]:
    for source, (first, *others) in producers.items():
        for other in others:
            step = entries[other]
            location = Document(step.path, step.text).locate("external_step", "produces")
            message = f"smelt.{source} is already produced by {first} ({entries[first].path})"
            remedy = "list it in one step only"
            yield (
                [source, first, other],
                Diagnostic("SourceProducerConflict", message, location, remedy),
            )
