"""One version of a project. Listing it is cheap; each entity is parsed when first asked for."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TypeVar

from smelt.diagnostics import Diagnostic, Location, SmeltError, did_you_mean
from smelt.project.checks import Check, load_check
from smelt.project.config import load_config
from smelt.project.conflicts import find_conflicts
from smelt.project.discovery import Files, discover
from smelt.project.entries import Entry, Kind
from smelt.project.graph import Graph
from smelt.project.models import Model, load_model
from smelt.project.names import CONFIG_FILE
from smelt.project.seeds import Seed, load_seed
from smelt.project.sources import Source, load_source
from smelt.project.steps import Step, load_step
from smelt.project.tree import Tree

_MAX_UNUSED_SETTINGS = 10  # each suggestion searches every model

Declaration = Model | Source | Seed | Step | Check
D = TypeVar("D", bound=Declaration)


class Project:
    """Raises SmeltError only if smelt.yml is missing or invalid, or the tree itself fails."""

    def __init__(self, tree: Tree) -> None:
        files = Files(tree)
        try:
            self.config, self.config_warnings = load_config(files.text(CONFIG_FILE))
        except FileNotFoundError:
            message = f"there is no {CONFIG_FILE} in the project's folder"
            remedy = "pass --project-dir, or start a project with `smelt init`"
            raise SmeltError(Diagnostic("ProjectNotFound", message, remedy=remedy)) from None
        self.entries: Mapping[str, Entry] = discover(tree, files, self.config.paths)
        self.files: Mapping[str, bytes] = files.contents
        self.graph = Graph(self.entries, self.resolve)
        self._loaded: dict[str, Declaration | tuple[Diagnostic, ...]] = {}

    def model(self, name: str) -> Model:
        return self._expect(name, Kind.MODEL, Model)

    def source(self, name: str) -> Source:
        return self._expect(name, Kind.SOURCE, Source)

    def seed(self, name: str) -> Seed:
        return self._expect(name, Kind.SEED, Seed)

    def step(self, name: str) -> Step:
        return self._expect(name, Kind.STEP, Step)

    def check(self, name: str) -> Check:
        return self._expect(name, Kind.CHECK, Check)

    def resolve(self, name: str) -> str | None:
        """The entry that an address in SQL means: as spelled, else the only one in any case."""
        if name in self.entries:
            return name
        return self._by_lower_name.get(unicodedata.normalize("NFC", name).lower())

    def locate(self, *keys: str | int) -> Location:
        """The line of a key path in smelt.yml."""
        return self.config.locate(*keys)

    def diagnostics(self, names: Iterable[str] | None = None) -> list[Diagnostic]:
        """Every error and warning of the project, or of some entities, by file and line."""
        found = [*self.config_warnings, *self._unused_settings()] if names is None else []
        for name in self.entries if names is None else sorted(self.entries.keys() & names):
            loaded = self._load(name)
            if isinstance(loaded, tuple):
                found += loaded
            elif isinstance(loaded, Model | Source | Seed):
                found += loaded.warnings
        once: dict[object, Diagnostic] = {}
        for diagnostic in sorted(found, key=lambda diagnostic: diagnostic.location or ()):
            # An ignored key is worth one warning, however many files have it.
            key = diagnostic.message if diagnostic.code == "IgnoredKey" else diagnostic
            once.setdefault(key, diagnostic)
        return list(once.values())

    def _expect(self, name: str, kind: Kind, type_: type[D]) -> D:
        entry = self.entries.get(name)
        if entry is None or entry.kind is not kind:
            remedy = f"it is a {entry.kind}" if entry else did_you_mean(name, self._names(kind))
            message = f'there is no {kind} "{name}"'
            raise SmeltError(Diagnostic("UndefinedModelRef", message, remedy=remedy))
        loaded = self._load(name)
        if isinstance(loaded, tuple):
            raise SmeltError(*loaded)
        assert isinstance(loaded, type_)
        return loaded

    def _load(self, name: str) -> Declaration | tuple[Diagnostic, ...]:
        if name not in self._loaded:
            entry = self.entries[name]
            conflicts = tuple(self._conflicts.get(name, ()))
            try:
                loaded = entry.problems or self._declare(entry)
            except SmeltError as error:
                loaded = error.diagnostics
            self._loaded[name] = (
                loaded + conflicts if isinstance(loaded, tuple) else conflicts or loaded
            )
        return self._loaded[name]

    def _declare(self, entry: Entry) -> Declaration | tuple[()]:
        match entry.kind:
            case Kind.MODEL:
                return load_model(entry, self.config)
            case Kind.SOURCE:
                return load_source(entry, self.config.targets)
            case Kind.SEED:
                return load_seed(entry)
            case Kind.STEP:
                return load_step(entry, self.entries, self.resolve)
            case Kind.CHECK:
                return load_check(entry)
            case Kind.TEST:
                return ()  # only listed

    @cached_property
    def _conflicts(self) -> Mapping[str, list[Diagnostic]]:
        return find_conflicts(self.entries, self.config, self.graph.producers)

    @cached_property
    def _by_lower_name(self) -> Mapping[str, str | None]:
        names: dict[str, str | None] = {}
        for name in self.entries:
            names[name.lower()] = None if name.lower() in names else name
        return names

    def _names(self, kind: Kind) -> list[str]:
        return [name for name, entry in self.entries.items() if entry.kind is kind]

    def _unused_settings(self) -> Iterator[Diagnostic]:
        models = self._names(Kind.MODEL)
        for name in sorted(self.config.models.keys() - models)[:_MAX_UNUSED_SETTINGS]:
            same_stem = [model for model in models if model.endswith(f".{name}")]
            remedy = did_you_mean(same_stem[0] if same_stem else name, models) or "remove them"
            message = f"the settings under models.{name} apply to no model"
            yield Diagnostic(
                "UnusedSettings", message, self.locate("models", name), remedy, "warning"
            )
        if not self.entries:
            message = f"nothing is declared under {', '.join(self.config.paths) or 'paths'}"
            remedy = "add a .sql file there, or correct paths"
            yield Diagnostic("EmptyProject", message, self.locate("paths"), remedy, "warning")
