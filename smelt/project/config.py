"""smelt.yml."""

import posixpath
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, PrivateAttr, model_validator

from smelt.diagnostics import Diagnostic, Location, SmeltError, did_you_mean
from smelt.project.documents import Document, FrozenMap
from smelt.project.names import CONFIG_FILE
from smelt.project.settings import ScanBounds
from smelt.project.targets import Target, check_connection, expand
from smelt.project.validation import (
    AnyCase,
    Block,
    BlockMap,
    Map,
    Name,
    Names,
    Problem,
    Rejected,
    suggest,
    unknown_target,
    validate,
)

_CODE = "MalformedConfig"


def load_config(text: str) -> tuple["Config", tuple[Diagnostic, ...]]:
    """The config and its warnings."""
    document = Document(CONFIG_FILE, text)
    checked = validate(Config, document.parse(_CODE), _CODE).also(_check_default_target)
    config, warnings = checked.also(_check_variables).accept(document.locate)
    config._document = document
    return config, warnings


def variable(variables: Mapping[str, str | None], name: str, at: Location) -> str:
    """What `smelt.config.var` gives."""
    if name not in variables:
        message = f'{CONFIG_FILE} has no variable "{name}"'
        remedy = did_you_mean(name, variables) or "declare it under vars:"
        raise SmeltError(Diagnostic("ConfigVarNotFound", message, at, remedy))
    return variables[name] or ""


class State(Block):
    mode: Annotated[Literal["stateless", "intervals", "environments"], AnyCase] = "intervals"
    warehouse_tables: Annotated[Literal["allowed", "none"], AnyCase] = "allowed"


class Periodic(Block):
    every_n_runs: PositiveInt


class Probes(Block):
    cadence: Annotated[Literal["per_run", "periodic", "off"], AnyCase] = "per_run"
    periodic: Periodic | None = None

    @model_validator(mode="after")
    def _periodic_needs_period(self) -> Self:
        if self.cadence == "periodic" and not self.periodic:
            raise Rejected("cadence: periodic needs a period", "add periodic: {every_n_runs: 7}")
        return self


class ProjectMaintenance(Block):
    scan_bounds: ScanBounds = ScanBounds.model_construct()


def _folders(written: tuple[str, ...]) -> tuple[str, ...]:
    folders = tuple(posixpath.normpath(path.replace("\\", "/")) for path in written)
    for folder in folders:
        if folder.partition("/")[0] in ("", "..") or folder[1:3] == ":/":
            raise Rejected(f'"{folder}" is outside the project', "name a folder beside smelt.yml")
        if "*" in folder or "${" in folder:
            raise Rejected(f'"{folder}" is not expanded', "name a folder; its subfolders count too")
    return folders


class Config(Block):
    IGNORED: ClassVar[frozenset[str]] = frozenset({"python", "unstable_schema"})
    FORBIDDEN: ClassVar[Mapping[str, str]] = {"model-paths": "write paths:"}

    name: Name
    version: int = 1
    paths: Annotated[Names, AfterValidator(_folders)] = ("models",)
    targets: Map[Target] = FrozenMap()
    default_target: Name | None = Field(None, alias="target")
    default_materialization: Annotated[Literal["view", "table", "ephemeral"], AnyCase] = "view"
    models: BlockMap[Map[Any]] = FrozenMap()  # as written: each is checked with its model
    state: State = State.model_construct()
    probes: Probes = Probes.model_construct()
    maintenance: ProjectMaintenance = ProjectMaintenance.model_construct()
    vars: Map[str | None] = FrozenMap()

    _document: Document = PrivateAttr(Document(CONFIG_FILE, ""))

    def locate(self, *keys: str | int) -> Location:
        return self._document.locate(*keys)

    @property
    def review_target(self) -> tuple[str, Target]:
        """The target that offline commands assume, with its variables unexpanded."""
        for name in (self.default_target, "dev", *sorted(self.targets)):
            if name and name in self.targets:
                return name, self.targets[name]
        return "dev", Target.model_construct(type="duckdb")

    def target(self, name: str | None, environ: Mapping[str, str]) -> tuple[str, Target]:
        """The target of a run, expanded and complete. No other target's variables are needed."""
        name = name or self._default_name(environ)
        self.require_target(name)
        declared = self.targets[name]
        expanded = self._expand(declared.written(), environ, "targets", name)
        checked = validate(Target, expanded, _CODE)
        checked = checked.also(partial(check_connection, unexpanded=declared))
        return name, checked.accept(partial(self.locate, "targets", name))[0]

    def require_target(self, name: str) -> None:
        if name not in self.targets:
            raise SmeltError(unknown_target(name, self.targets, "targets").at(self.locate))

    def _default_name(self, environ: Mapping[str, str]) -> str:
        if self.default_target:
            name = str(self._expand(self.default_target, environ, "target"))
            if name in self.targets:
                return name
            message = f"target: {self.default_target} names no declared target"
            raise self._error("UnknownTarget", message, suggest("", self.targets))
        if "dev" in self.targets or len(self.targets) == 1:
            return self.review_target[0]
        if not self.targets:
            remedy = "add targets: {dev: {type: duckdb, database: target/dev.duckdb}}"
            raise self._error("UnknownTarget", "a run needs a target", remedy)
        message = f"there are several targets ({', '.join(self.targets)}) and no default"
        raise self._error("AmbiguousTarget", message, "pass --target NAME, or add target: NAME")

    def _expand(self, value: object, environ: Mapping[str, str], *keys: str) -> object:
        problems: list[Problem] = []
        expanded = expand(value, environ, keys, problems)
        if problems:
            raise SmeltError(*(problem.at(self.locate) for problem in problems))
        return expanded

    def _error(self, code: str, message: str, remedy: str) -> SmeltError:
        return SmeltError(Diagnostic(code, message, self.locate("targets"), remedy))


def _check_default_target(config: Config) -> Iterator[Problem]:
    name = config.default_target
    if name and "${" not in name and name not in config.targets:
        yield unknown_target(name, config.targets, "target")


def _check_variables(config: Config) -> Iterator[Problem]:
    for name in (name for name, value in config.vars.items() if value is None):
        message, remedy = f"{name} has no value, so it reads as ''", "write '' if that is meant"
        yield Problem("ConfigVarNullCoercion", ("vars", name), message, remedy, "warning")
