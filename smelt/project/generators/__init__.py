"""A generator: a file that lists models, or maps them from YAML. It is evaluated as data."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.documents import Document, FrozenMap
from smelt.project.entries import Entry, Kind, Origin
from smelt.project.generators.data import DataFiles
from smelt.project.generators.language import evaluate
from smelt.project.generators.values import ModelDef, Value, as_text, kind_of
from smelt.project.sql_files import split_frontmatter
from smelt.project.tokens import Tokens

__all__ = ["DataFiles", "generate"]

_IDENTIFIER = re.compile(r"\w+")
_HEADER_LINES = 3


def generate(
    file: Entry, data: DataFiles, variables: Mapping[str, str | None], taken: Mapping[str, Entry]
) -> Iterator[Entry]:
    """The models that a file emits. If it fails, its own entry stays to carry the reason."""
    problems: list[Diagnostic] = []
    try:
        emitted = list(_emit(file, data, variables))
    except SmeltError as error:
        emitted, problems = [], list(error.diagnostics)
    for entry in emitted:
        if written := taken.get(entry.name):
            message = f"smelt.{entry.name} is already the {written.kind} at {written.location}"
            code, remedy = "ModelDefHandAuthoredCollision", "filter it out, or rename one of them"
            problems.append(Diagnostic(code, message, entry.location, remedy))
        else:
            yield entry
    if problems:
        name = f"{file.name.removesuffix('.gen')}.gen"
        yield replace(file, name=name, problems=tuple(problems))


def _emit(file: Entry, data: DataFiles, variables: Mapping[str, str | None]) -> Iterator[Entry]:
    frontmatter, text, line = split_frontmatter(file)
    defaults = _defaults(frontmatter)
    tokens = Tokens.starting(Location(file.path, line), text)
    if tokens.is_query(tokens.all):
        message, remedy = "a generator holds a list, not a query", "remove generates: models"
        raise tokens.error(0, "GenerateFileBareSelectForbidden", message, remedy)
    emitted = evaluate(tokens, data, variables)
    for model in emitted if isinstance(emitted, tuple) else [emitted]:
        if not isinstance(model, ModelDef):
            message = f"a generator gives a list of ModelDef, and this gives {kind_of(model)}"
            remedy = "end it with |> map(fn row => ModelDef {name: row.name, body: SELECT ...})"
            raise tokens.error(0, "MalformedGenerator", message, remedy)
        yield _entry(file, model, defaults)


def _defaults(frontmatter: Document) -> dict[str, object]:
    written = frontmatter.parse("MalformedFrontmatter")
    assert isinstance(written, FrozenMap)
    if written["generates"] != "models":
        message, at = "only models can be generated", frontmatter.locate("generates")
        raise SmeltError(
            Diagnostic("GeneratesUnknownValue", message, at, "write generates: models")
        )
    if "name" in written:
        message, at = "a generator is not itself a model", frontmatter.locate("name")
        raise SmeltError(Diagnostic("GeneratesMixedWithBareModel", message, at, "remove name"))
    return {key: value for key, value in written.items() if key != "generates"}


def _entry(file: Entry, model: ModelDef, defaults: dict[str, object]) -> Entry:
    """An emitted model is the file that one would write by hand, with its settings on one line."""
    own = dict(model.fields)
    name = own.pop("name")
    if not isinstance(name, str) or not _IDENTIFIER.fullmatch(name):
        shown = f'"{name}"' if isinstance(name, str) else kind_of(name)
        message, remedy = f"{shown} cannot name a model", "use only letters, digits and _"
        raise SmeltError(Diagnostic("ModelDefInvalidName", message, model.location, remedy))
    settings = json.dumps(_settings(own, defaults, model.location), ensure_ascii=False)
    return Entry(
        f"{file.name.removesuffix('.gen')}.{name}",
        Kind.MODEL,
        file.path,
        f"---\n{settings}\n---\n{model.sql}\n",
        model.sql_line - _HEADER_LINES,
        origin=Origin(file.path, name, model.location.line),
    )


def _settings(own: dict[str, Value], defaults: dict[str, object], at: Location) -> object:
    written = {key: as_text(value) for key, value in own.items() if value is not None}
    settings = defaults | written
    if "tags" in written and defaults.get("tags"):
        parts = defaults["tags"], written["tags"]
        settings["tags"] = [t for part in parts for t in (part if type(part) is tuple else [part])]
    if settings.get("materialization") == "incremental":
        settings |= {"materialization": "table", "refresh": "incremental"}
    for key in ("timeseries", "safety_overrides"):
        if key in written and settings.get("refresh") != "incremental":
            message, remedy = (
                f"{key} needs an incremental model",
                "add materialization: 'incremental'",
            )
            raise SmeltError(Diagnostic("ModelDefOverrideRequiresIncremental", message, at, remedy))
    return settings
