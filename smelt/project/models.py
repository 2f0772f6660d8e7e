"""A model: its query, and its settings resolved from frontmatter, smelt.yml and defaults."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.config import Config
from smelt.project.documents import FrozenMap
from smelt.project.entries import Entry
from smelt.project.settings import ModelSettings, ScanBounds
from smelt.project.settings_rules import check_settings, derive_grain
from smelt.project.sql_files import code_only, split_frontmatter, sql_of
from smelt.project.validation import Block, Checked, Locate, Problem, unknown_target, validate

_CODE = "MalformedFrontmatter"
_NOTHING = FrozenMap()
_NEIGHBOUR = re.compile(r"\b(?:lead|lag)\s*\(", re.IGNORECASE)

B = TypeVar("B", bound=Block)


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    path: str
    sql: str
    first_line: int  # the file's line on which `sql` starts
    settings: ModelSettings
    # The line of a key path: in the frontmatter, else in smelt.yml, else the query's first line.
    locate: Locate = field(compare=False, repr=False)
    warnings: tuple[Diagnostic, ...] = field(default=(), compare=False, repr=False)


def load_model(entry: Entry, config: Config, functions: Callable[[], Iterable[Entry]]) -> Model:
    """`functions` gives those that the model calls."""
    frontmatter, sql, first_line = split_frontmatter(entry)
    written = frontmatter.parse(_CODE) or _NOTHING
    if not isinstance(written, FrozenMap):
        message, remedy = "the frontmatter is not a mapping", "write one key: value on each line"
        raise SmeltError(Diagnostic(_CODE, message, frontmatter.locate(), remedy))
    overrides = config.models.get(entry.name, _NOTHING)

    def locate(*keys: str | int) -> Location:
        if found := frontmatter.find(*keys):
            return entry.location if entry.origin else found
        if keys and keys[0] in overrides:
            return config.locate("models", entry.name, *keys)
        return Location(entry.path, first_line)

    def check(settings: ModelSettings) -> Iterator[Problem]:
        if settings.target and settings.target not in config.targets:
            yield unknown_target(settings.target, config.targets, "target")
        if sql.lstrip()[:1] in "-/;" and not code_only(sql).replace(";", "").strip():
            yield Problem("EmptyModel", (), "there is no query", "write a SELECT, or delete it")

    bounds = config.maintenance.scan_bounds
    resolved = _resolve(written, overrides, config.default_materialization, bounds)
    no_grain = any(problem.code == "GrainRequiredForIncremental" for problem in resolved.problems)
    # A history table is kept by key.
    if no_grain and any(_NEIGHBOUR.search(code_only(sql_of(e).sql)) for e in (entry, *functions())):
        keyed = FrozenMap({**written, "grain": "key"})
        resolved = _resolve(keyed, overrides, config.default_materialization, bounds)
    settings, warnings = resolved.also(check).accept(locate)
    return Model(entry.name, entry.path, sql, first_line, settings, locate, warnings)


@lru_cache(maxsize=4096)
def _resolve(
    written: FrozenMap, overrides: FrozenMap, default_materialization: str, bounds: ScanBounds
) -> Checked[ModelSettings]:
    """Most models repeat a few frontmatters, and both sides of a diff repeat nearly all."""
    data = _merge(written, overrides)
    refresh = str(data.get("refresh") or "full").strip().lower()
    if data.get("materialization") is None:
        data["materialization"] = default_materialization if refresh == "full" else "table"
    if str(data["materialization"]).lower() == "materialized_view" and refresh == "full":
        data["refresh"] = "materialized_view"
    checked = validate(ModelSettings, data, _CODE).also(check_settings)
    return Checked(checked.value and _complete(checked.value, bounds), checked.problems)


def _merge(written: FrozenMap, overrides: FrozenMap) -> dict[str, object]:
    """Frontmatter replaces smelt.yml key by key, except that tags add up."""
    data = dict(overrides)
    for key, value in written.items():
        if value is not None or key not in ModelSettings.model_fields:
            data[key] = value
    data.pop("name", None)  # the file or section names the model
    if overrides.get("tags") and written.get("tags"):
        data["tags"] = (*_as_tuple(overrides["tags"]), *_as_tuple(written["tags"]))
    return data


def _as_tuple(value: object) -> tuple[object, ...]:
    return value if isinstance(value, tuple) else (value,)


def _complete(settings: ModelSettings, project_bounds: ScanBounds) -> ModelSettings:
    if settings.materialization == "view":
        settings = settings.model_copy(update={"refresh": "full"})
    own = settings.maintenance.scan_bounds
    per_source = FrozenMap(project_bounds.per_source)
    for name, bounds in own.per_source.items():
        per_source[name] = _refine(per_source.get(name, bounds), bounds)
    merged = _refine(project_bounds, own).model_copy(update={"per_source": per_source})
    return settings.model_copy(
        update={
            "grain": derive_grain(settings),
            "tags": tuple(dict.fromkeys(settings.tags)),
            "maintenance": settings.maintenance.model_copy(update={"scan_bounds": merged}),
        }
    )


def _refine(base: B, own: B) -> B:
    return base.model_copy(update={key: getattr(own, key) for key in own.model_fields_set})
