"""What is valid, but does not do what its author will have meant."""

import re
from collections.abc import Iterator, Mapping

from smelt.diagnostics import Diagnostic, Location
from smelt.project.config import Config
from smelt.project.entries import Entry, Kind
from smelt.project.suggestions import Suggestions

_DBT_PROPERTIES = re.compile(rb"^(models|sources):\s*\n\s*- name:", re.MULTILINE)
_DBT_REMEDIES = {
    b"models": "put each model's settings and column tests in its frontmatter",
    b"sources": "give each table a YAML file of its own, with its columns",
}


def oversights(
    config: Config, entries: Mapping[str, Entry], files: Mapping[str, bytes]
) -> Iterator[Diagnostic]:
    yield from _unused_settings(config, entries)
    yield from _empty_paths(config, entries)
    yield from _dbt_properties(files)
    yield from _queries_among_tests(config, entries)


def _unused_settings(config: Config, entries: Mapping[str, Entry]) -> Iterator[Diagnostic]:
    models = [name for name, entry in entries.items() if entry.kind is Kind.MODEL]
    unused = sorted(config.models.keys() - models)
    suggestions = Suggestions(models if unused else ())
    for name in unused:
        remedy = suggestions.remedy(name) or "remove them"
        message, at = f"the settings under models.{name} apply to no model", ("models", name)
        yield Diagnostic("UnusedSettings", message, config.locate(*at), remedy, "warning")


def _empty_paths(config: Config, entries: Mapping[str, Entry]) -> Iterator[Diagnostic]:
    """Seeds and tests are found wherever `paths` points, so they hide no slip in it."""
    if "paths" in config.model_fields_set:
        folders = tuple("" if folder == "." else f"{folder}/" for folder in config.paths)
    else:
        folders = ("",)
    if not any(entry.path.startswith(folders) for entry in entries.values()):
        message = f"nothing is declared under {', '.join(config.paths) or 'paths'}"
        remedy = "add a .sql file there, or correct paths"
        yield Diagnostic("EmptyProject", message, config.locate("paths"), remedy, "warning")


def _dbt_properties(files: Mapping[str, bytes]) -> Iterator[Diagnostic]:
    for path, text in files.items():
        if path.endswith((".yml", ".yaml")) and (found := _DBT_PROPERTIES.search(text)):
            message = f"smelt does not read dbt's lists of {found[1].decode()}"
            at = Location(path, text.count(b"\n", 0, found.start()) + 1)
            yield Diagnostic("IgnoredFile", message, at, _DBT_REMEDIES[found[1]], "warning")


def _queries_among_tests(config: Config, entries: Mapping[str, Entry]) -> Iterator[Diagnostic]:
    for entry in () if "tests" in config.paths else entries.values():
        if entry.kind is Kind.MODEL and entry.path.startswith("tests/") and not entry.problems:
            message = "a bare query is a model, which is built and checks nothing"
            remedy = "write smelt.check NAME AS (...), or move it out of tests/"
            yield Diagnostic("ModelAmongTests", message, entry.location, remedy, "warning")
