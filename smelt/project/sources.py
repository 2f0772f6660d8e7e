"""A source: a table that something else loads, and what is promised about it."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Discriminator, PlainValidator, Tag

from smelt.diagnostics import Diagnostic
from smelt.project.columns import INTEGER_RANGES, Column, TypeName, repeated_columns
from smelt.project.documents import Document, Keys
from smelt.project.entries import Entry
from smelt.project.intervals import Interval
from smelt.project.names import relation_name
from smelt.project.timeseries import Timeseries
from smelt.project.validation import (
    AnyCase,
    Block,
    Locate,
    Map,
    Name,
    Names,
    NonEmpty,
    Problem,
    Rejected,
    dotted,
    suggest,
    unknown_target,
    validate,
)

_CODE = "MalformedSource"
_PART = r'[\w$-]+|"(?:[^"\x00]|"")+"'

Mutation = Literal["append_only", "mutable_snapshot", "change_feed"]
Relation = tuple[str, ...]


class KeyRecurrence(Block):
    key: Annotated[Names, NonEmpty]
    window: Interval


class MutationProfile(Block):
    kind: Annotated[Mutation, AnyCase]
    lateness: Interval | None = None
    redelivery: Annotated[Literal["at_least_once", "none"], AnyCase] = "at_least_once"
    retractions: bool = True
    ordered: bool = False
    delta_identity: Names = ()
    key_recurrence: KeyRecurrence | None = None


_ONLY_FOR = {
    "lateness": "append_only",
    "redelivery": "append_only",
    "retractions": "change_feed",
    "ordered": "change_feed",
    "delta_identity": "change_feed",
}


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    path: str
    description: str | None
    tags: tuple[str, ...]
    columns: tuple[Column, ...]
    timeseries: Timeseries | None
    mutation_profile: MutationProfile | None
    lateness: timedelta
    unique_key: tuple[str, ...]
    referential_integrity: tuple[str, ...]
    retention: timedelta | None
    name_override: Relation | Mapping[str, Relation] | None  # for all targets, or by target
    locate: Locate = field(compare=False, repr=False)
    warnings: tuple[Diagnostic, ...] = field(default=(), compare=False, repr=False)

    @property
    def mutation(self) -> Mutation | None:
        return self.mutation_profile.kind if self.mutation_profile else None

    def relation(self, target_name: str, schema: str) -> Relation:
        """The parts of the table's name on a target, unquoted."""
        override = self.name_override
        if isinstance(override, Mapping):
            override = override.get(target_name)
        return override or (schema, relation_name(self.name))


def load_source(entry: Entry, targets: Collection[str]) -> Source:
    document = Document(entry.path, entry.text)
    checked = validate(SourceFile, document.parse(_CODE), _CODE)
    checked = checked.also(partial(_check, targets=targets))
    file, warnings = checked.accept(document.locate)
    spelling = {column.name.lower(): column.name for column in file.columns}
    file = _respell(file, spelling)
    profile = file.mutation_profile
    return Source(
        name=entry.name,
        path=entry.path,
        description=file.description,
        tags=file.tags,
        columns=tuple(Column(c.name, c.type, c.nullable, c.description) for c in file.columns),
        timeseries=file.timeseries,
        mutation_profile=profile,
        lateness=file.source_lateness or (profile and profile.lateness) or timedelta(0),
        unique_key=file.unique_key,
        referential_integrity=file.referential_integrity,
        retention=file.retention,
        name_override=file.name,
        locate=document.locate,
        warnings=warnings,
    )


def _relation(written: object) -> Relation:
    text = written.strip() if isinstance(written, str) else ""
    if not re.fullmatch(rf"(?:{_PART})(?:\.(?:{_PART})){{1,2}}", text):
        remedy = 'write schema.table or catalog.schema.table, with "quotes" around odd parts'
        raise Rejected("this is not the name of a table", remedy)
    parts: list[str] = re.findall(_PART, text)
    return tuple(part[1:-1].replace('""', '"') if part[0] == '"' else part for part in parts)


def _profile(written: object) -> object:
    return {"kind": written} if isinstance(written, str) else written


_Relation = Annotated[Relation, PlainValidator(_relation)]
_NameOverride = Annotated[
    Annotated[_Relation, Tag("<one>")] | Annotated[Map[_Relation], Tag("<each>")],
    Discriminator(lambda value: "<each>" if isinstance(value, dict) else "<one>"),
]


class _Column(Block):
    name: Name
    type: TypeName
    nullable: bool = True
    description: str | None = None


class SourceFile(Block):
    IGNORED: ClassVar[frozenset[str]] = frozenset({"watermark"})
    FORBIDDEN: ClassVar[Mapping[str, str]] = {
        "materialization": "smelt does not build a source, so remove it",
        "lateness": 'did you mean "source_lateness"?',
        "external_steps": 'did you mean "external_step"?',
    }
    CODES: ClassVar[Mapping[str, str]] = {"timeseries": "MalformedTimeseries"}

    columns: Annotated[tuple[_Column, ...], NonEmpty]
    description: str | None = None
    tags: Names = ()
    name: _NameOverride | None = None
    timeseries: Timeseries | None = None
    mutation_profile: Annotated[MutationProfile | None, BeforeValidator(_profile)] = None
    source_lateness: Interval | None = None
    unique_key: Names = ()
    referential_integrity: Names = ()
    retention: Interval | None = None


# The keys whose values name columns.
_COLUMN_KEYS = (
    ("unique_key",),
    ("referential_integrity",),
    ("timeseries", "event_time_column"),
    ("timeseries", "partition_column"),
    ("mutation_profile", "delta_identity"),
    ("mutation_profile", "key_recurrence", "key"),
)


def _named_columns(block: Any, keys: tuple[str, ...]) -> tuple[str, ...]:
    for key in keys:
        block = block and getattr(block, key)
    return (block,) if isinstance(block, str) else block or ()


def _respell(file: SourceFile, spelling: Mapping[str, str]) -> SourceFile:
    def respelled(value: Any, keys: tuple[str, ...]) -> Any:
        if keys:
            return value.model_copy(update={keys[0]: respelled(getattr(value, keys[0]), keys[1:])})
        if isinstance(value, str):
            return spelling[value.lower()]
        return tuple(dict.fromkeys(spelling[name.lower()] for name in value))

    for keys in _COLUMN_KEYS:
        if _named_columns(file, keys):
            file = respelled(file, keys)
    return file


def _check(file: SourceFile, targets: Collection[str]) -> Iterator[Problem]:
    yield from repeated_columns(file.columns, _CODE)
    types = {column.name.lower(): column.type for column in file.columns}
    for keys in _COLUMN_KEYS:
        for name in _named_columns(file, keys):
            if name.lower() not in types:
                remedy = suggest(name, (column.name for column in file.columns))
                if "," in name:
                    remedy = f"write a list: [{name}]"
                message = f'{dotted(keys)} names "{name}", which is not among the columns'
                yield Problem(file.CODES.get(keys[0], _CODE), keys, message, remedy)
    if file.timeseries:
        yield from _check_clock(file.timeseries, types)
    for target in file.name if isinstance(file.name, Mapping) else ():
        if target not in targets:
            yield unknown_target(target, targets, "name", target)._replace(code=_CODE)
    for keys_, message, remedy in _broken_promises(file):
        yield Problem(_CODE, keys_, message, remedy)


def _check_clock(clock: Timeseries, types: Mapping[str, str]) -> Iterator[Problem]:
    integer_axis = types.get(clock.partition_column.lower()) in INTEGER_RANGES
    columns = {
        "event_time_column": clock.event_time_column,
        "partition_column": clock.partition_column,
    }
    for key, name in columns.items():
        type_ = types.get(name.lower())
        if type_ is None or re.fullmatch(r"TIMESTAMP[\w ]*", type_):
            continue
        if type_ == "DATE" and key == "partition_column" and clock.granularity == "hour":
            message = f"hourly partitions need a timestamp, but {name} is a DATE"
            remedy = "partition by a timestamp, or write granularity: day"
            yield Problem("MalformedTimeseries", ("timeseries", "granularity"), message, remedy)
        elif type_ != "DATE" and not (integer_axis and type_ in INTEGER_RANGES):
            message = f"the {key} {name} is {type_}, which is not a time"
            remedy = "name a DATE or TIMESTAMP column"
            yield Problem("MalformedTimeseries", ("timeseries", key), message, remedy)


def _broken_promises(file: SourceFile) -> Iterator[tuple[Keys, str, str]]:
    if profile := file.mutation_profile:
        for key, kind in _ONLY_FOR.items():
            if key in profile.model_fields_set and profile.kind != kind:
                remedy = "write source_lateness instead" if key == "lateness" else "remove it"
                yield ("mutation_profile", key), f"{key} is only for kind: {kind}", remedy
        if profile.lateness is not None and file.source_lateness is not None:
            message = "source_lateness and mutation_profile.lateness say the same thing"
            yield ("source_lateness",), message, "keep one"
    key_columns = {name.lower() for name in file.unique_key}
    if outside := [name for name in file.referential_integrity if name.lower() not in key_columns]:
        message = f"referential_integrity names {', '.join(outside)}, outside the unique_key"
        yield ("referential_integrity",), message, "declare a unique_key that holds these columns"
    if file.retention is not None and not file.timeseries:
        yield ("retention",), "retention needs a clock", "add timeseries, or remove retention"
    if file.retention == timedelta(0):
        yield ("retention",), "retention is zero", "lengthen it, or remove it to keep all history"
