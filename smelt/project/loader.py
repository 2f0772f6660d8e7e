"""One version of a project. Listing it is cheap; each entity is parsed when first asked for."""

import unicodedata
from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from smelt.diagnostics import Diagnostic, Location, SmeltError, did_you_mean
from smelt.project.checks import Check, load_check
from smelt.project.config import load_config
from smelt.project.conflicts import find_conflicts
from smelt.project.discovery import Files, discover, reconfigured, rediscover
from smelt.project.entries import Entry, Kind
from smelt.project.functions import Function, load_function
from smelt.project.graph import Graph
from smelt.project.models import Model, load_model
from smelt.project.names import CONFIG_FILE
from smelt.project.oversights import oversights
from smelt.project.seeds import Seed, load_seed
from smelt.project.sources import Source, load_source
from smelt.project.steps import Step, load_step
from smelt.project.tree import Tree

if TYPE_CHECKING:
    from smelt.project.unit_tests import UnitTest

Declaration = Model | Source | Seed | Step | Check | Function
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
        self.entries: Mapping[str, Entry] = discover(tree, files, self.config)
        self.files: Mapping[str, bytes] = files.contents
        self.graph = Graph(self.entries, self.resolve)
        self._loaded: dict[str, Declaration | tuple[Diagnostic, ...]] = {}

    def revised(self, tree: Tree, path: str) -> "tuple[Project, set[str]] | None":
        """The project in `tree`, where one file has changed, and the entities that this redeclares.

        None if the edit may add, remove or rename one. Then load the tree whole.
        """
        files, project = Files(tree), copy(self)
        if path == CONFIG_FILE:
            project.config, project.config_warnings = load_config(files.text(path))
            edited = reconfigured(self.entries, self.config, project.config)
        else:
            before = [entry for entry in self.entries.values() if entry.path == path]
            edited = rediscover(before, files, self.config) if before else None
        if edited is None or any(entry.name in self._conflicts for entry in edited):
            return None
        names = {entry.name for entry in edited}
        project.entries = {**self.entries, **{entry.name: entry for entry in edited}}
        project.files = {**self.files, **files.contents}
        project.graph = Graph(project.entries, project.resolve)
        project.graph.inherit(self.graph, names)
        project._loaded = {name: one for name, one in self._loaded.items() if name not in names}
        if any(entry.kind is Kind.SOURCE for entry in edited):  # It may now name a model's table.
            vars(project).pop("_conflicts", None)
        return (project, names) if project._conflicts == self._conflicts else None

    def model(self, name: str) -> Model:
        return self._expect(name, Kind.MODEL, Model)

    def source(self, name: str) -> Source:
        return self._expect(name, Kind.SOURCE, Source)

    def seed(self, name: str) -> Seed:
        return self._expect(name, Kind.SEED, Seed)

    def stored(self, name: str) -> Source | Seed:
        return self.seed(name) if self.entries[name].kind is Kind.SEED else self.source(name)

    def step(self, name: str) -> Step:
        return self._expect(name, Kind.STEP, Step)

    def check(self, name: str) -> Check:
        return self._expect(name, Kind.CHECK, Check)

    def function(self, name: str) -> Function:
        return self._expect(name, Kind.FUNCTION, Function)

    def unit_test(self, name: str) -> "UnitTest":
        """Read afresh, since `diagnostics` leaves a test's mistakes to `smelt test` and `list`."""
        from smelt.project.unit_tests import load_unit_test

        if problems := self.entries[name].problems:
            raise SmeltError(*problems)
        return load_unit_test(self.entries[name])

    def names(self, kind: Kind) -> list[str]:
        return [name for name, entry in self.entries.items() if entry.kind is kind]

    def why_not_generated(self, name: str) -> tuple[Diagnostic, ...]:
        """For a name that no entry has: the errors of a generator that might have emitted it."""
        generator = self.entries.get(f"{name.rpartition('.')[0]}.gen")
        return generator.problems if generator and generator.origin else ()

    def resolve(self, name: str) -> str | None:
        """The entry that an address in SQL means: as spelled, else the only one in any case."""
        if name in self.entries:
            return name
        return self._by_lower_name.get(unicodedata.normalize("NFC", name).lower())

    def fingerprint(self, name: str) -> bytes:
        """Equal for equal declarations at the same place, under the same smelt.yml."""
        return repr((name, self.entries.get(name), self._conflicts.get(name))).encode()

    def locate(self, *keys: str | int) -> Location:
        """The line of a key path in smelt.yml."""
        return self.config.locate(*keys)

    def warnings(self) -> list[Diagnostic]:
        """Those that come from no one entity's declaration."""
        return [*self.config_warnings, *oversights(self.config, self.entries, self.files)]

    def diagnostics(self, names: Iterable[str] | None = None) -> list[Diagnostic]:
        """Every error and warning of the project, or of some entities, by file and line."""
        found = self.warnings() if names is None else []
        for name in self.entries if names is None else sorted(self.entries.keys() & names):
            loaded = self._load(name)
            if isinstance(loaded, tuple):
                found += loaded
            elif isinstance(loaded, Model | Source | Seed | Function):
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
            remedy = f"it is a {entry.kind}" if entry else did_you_mean(name, self.names(kind))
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
                called = partial(self.graph.functions_of, entry.name)
                return load_model(entry, self.config, lambda: (self.entries[n] for n in called()))
            case Kind.SOURCE:
                return load_source(entry, self.config.targets)
            case Kind.SEED:
                return load_seed(entry)
            case Kind.STEP:
                return load_step(entry, self.entries, self.resolve)
            case Kind.CHECK:
                return load_check(entry)
            case Kind.FUNCTION:
                return load_function(entry)
            case Kind.TEST:
                return ()

    @cached_property
    def _conflicts(self) -> Mapping[str, list[Diagnostic]]:
        return find_conflicts(self.entries, self.config, self.graph.producers)

    @cached_property
    def _by_lower_name(self) -> Mapping[str, str | None]:
        names: dict[str, str | None] = {}
        for name in self.entries:
            names[name.lower()] = None if name.lower() in names else name
        for name in self.names(Kind.FUNCTION) if "functions" in self.config.paths else ():
            names.setdefault(f"functions.{name.lower()}", name)
        return names
