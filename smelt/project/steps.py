"""An external step: a program that loads sources before the models that read them run."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Annotated, ClassVar

from pydantic import AfterValidator, BeforeValidator

from smelt.diagnostics import Diagnostic, Location, SmeltError, did_you_mean
from smelt.project.documents import Document
from smelt.project.entries import Entry, Kind
from smelt.project.intervals import parse_interval
from smelt.project.validation import (
    MAX_PROBLEMS,
    Block,
    Checked,
    Names,
    NonEmpty,
    Problem,
    Rejected,
    validate,
)

_CODE = "MalformedExternalStep"
_BRACES = re.compile(r"\{\{|\}\}|\{[^{}]*\}|[{}]")
_ESCAPES = {"{{": "{", "}}": "}"}
_PLACEHOLDERS = ("{run_date}", "{run_end}")

Resolve = Callable[[str], str | None]


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    path: str
    produces: tuple[str, ...]
    command: tuple[str, ...]
    cadence: str | None
    description: str | None

    def uses(self, placeholder: str) -> bool:
        return any(placeholder in _BRACES.findall(argument) for argument in self.command)

    def argv(self, run_date: date | None, run_end: date | None) -> list[str]:
        """The command for the window [run_date, run_end)."""
        window = dict(zip(_PLACEHOLDERS, (run_date, run_end), strict=True))

        def replace(match: re.Match[str]) -> str:
            if match[0] in _ESCAPES:
                return _ESCAPES[match[0]]
            if day := window[match[0]]:
                return day.isoformat()[:10]
            message = f"the step {self.name} uses {match[0]}, but this run has no window"
            remedy = "pass --start and --end, or --skip-external-steps"
            location = Location(self.path)
            raise SmeltError(Diagnostic("ExternalStepNotInvocable", message, location, remedy))

        return [_BRACES.sub(replace, argument) for argument in self.command]


def load_step(entry: Entry, entries: Mapping[str, Entry], resolve: Resolve) -> Step:
    document = Document(entry.path, entry.text)
    checked = validate(StepFile, document.parse(_CODE), _CODE)
    produced = _produced(document)
    if unknown := tuple(islice(_check_produces(produced, entries, resolve), MAX_PROBLEMS)):
        checked = Checked(None, checked.problems + unknown)
    step = checked.accept(document.locate)[0].external_step
    produces = tuple(claimed_sources(entry, resolve))
    return Step(entry.name, entry.path, produces, step.command, step.cadence, step.description)


def claimed_sources(entry: Entry, resolve: Resolve) -> list[str]:
    """What a step says it produces, even if the rest of it is malformed."""
    names = (address.removeprefix("smelt.") for address in _produced(Document("", entry.text)))
    return list(dict.fromkeys(resolve(name) or name for name in names))


def _produced(document: Document) -> list[str]:
    try:
        data: object = document.parse(_CODE)
    except SmeltError:
        return []
    for key in ("external_step", "produces"):
        data = data.get(key) if isinstance(data, dict) else None
    items = data if isinstance(data, tuple) else (data,)
    return [item for item in items if item and isinstance(item, str)]


def _check_produces(
    addresses: list[str], entries: Mapping[str, Entry], resolve: Resolve
) -> Iterator[Problem]:
    for index, address in enumerate(addresses):
        name = resolve(address.removeprefix("smelt."))
        if name is None:
            sources = (f"smelt.{e.name}" for e in entries.values() if e.kind is Kind.SOURCE)
            message = f"{address} is not a declared source"
            remedy = did_you_mean(address, sources) or "declare it in a .yml file of its own"
        elif entries[name].kind is not Kind.SOURCE:
            message = f"{address} is a {entries[name].kind}, not a source"
            remedy = "list only sources"
        elif not address.startswith("smelt."):
            message, remedy = f"{address} is not an address", f"write smelt.{name}"
        else:
            continue
        yield Problem(_CODE, ("external_step", "produces", index), message, remedy)


def _argument(text: str) -> str:
    if "\0" in text:
        raise Rejected("an argument cannot hold a NUL character", "remove it")
    for braces in _BRACES.findall(text):
        if braces not in _ESCAPES and braces not in _PLACEHOLDERS:
            remedy = "use {run_date} or {run_end}, or {{ and }} for a literal brace"
            raise Rejected(f"{braces} is not a placeholder", remedy)
    return text


def _argv(written: object) -> object:
    if isinstance(written, str):
        remedy = 'write a list, such as ["bash", "load.sh", "{run_date}"]'
        raise Rejected("no shell splits the command into arguments", remedy)
    if isinstance(written, tuple) and any(isinstance(item, dict) for item in written):
        raise Rejected("YAML reads an argument as a mapping", 'quote it, as in "{run_date}"')
    if isinstance(written, tuple) and written[:1] == ("",):
        raise Rejected("the program's name is empty", "name the program first")
    return written


def _cadence(text: str) -> str:
    parse_interval(text)
    return text


class _Step(Block):
    FORBIDDEN: ClassVar[Mapping[str, str]] = {
        "columns": "declare them in the file of the source that this step produces"
    }

    produces: Annotated[Names, NonEmpty]
    command: Annotated[
        tuple[Annotated[str, AfterValidator(_argument)], ...], NonEmpty, BeforeValidator(_argv)
    ]
    cadence: Annotated[str, AfterValidator(_cadence)] | None = None
    description: str | None = None


class StepFile(Block):
    FORBIDDEN: ClassVar[Mapping[str, str]] = {
        **_Step.FORBIDDEN,
        **dict.fromkeys(_Step.model_fields, "indent it under external_step"),
    }

    external_step: _Step
