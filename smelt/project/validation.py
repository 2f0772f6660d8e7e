"""Checks parsed YAML against a pydantic model, and says what is wrong in the user's terms."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from smelt.diagnostics import Diagnostic, Location, SmeltError, did_you_mean
from smelt.project.documents import FrozenMap, Keys

MAX_PROBLEMS = 100  # for one declaration

T = TypeVar("T")
Locate = Callable[..., Location]


class Problem(NamedTuple):
    """A diagnostic that knows its key but not yet its file, so that files can share it."""

    code: str
    keys: Keys
    message: str
    remedy: str
    severity: Literal["error", "warning"] = "error"

    def at(self, locate: Locate) -> Diagnostic:
        return Diagnostic(self.code, self.message, locate(*self.keys), self.remedy, self.severity)


class Rejected(ValueError):
    """Raised by the parser of one value."""

    def __init__(self, message: str, remedy: str, code: str | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy
        self.code = code


class Block(BaseModel):
    """A YAML mapping with fixed keys. A key without a value is the same as no key."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    IGNORED: ClassVar[frozenset[str]] = frozenset()  # known, and cannot change data: a warning
    FORBIDDEN: ClassVar[Mapping[str, str]] = {}  # known, but an error here: key -> remedy
    CODES: ClassVar[Mapping[str, str]] = {}  # keys whose errors have a code of their own

    @model_validator(mode="before")
    @classmethod
    def _sort_keys(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.__pydantic_fields__.items()]
        # pydantic reports an unknown key with its value, so the value carries what a remedy needs.
        return {
            key: value if key in known else (cls, known)
            for key, value in data.items()
            if value is not None or key not in known
        }

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.__dict__ == other.__dict__

    def __hash__(self) -> int:
        return hash(tuple(self.__dict__.values()))


B = TypeVar("B", bound=Block)


@dataclass(frozen=True)
class Checked(Generic[T]):
    value: T | None
    problems: tuple[Problem, ...]

    def also(self, rules: Callable[[T], Iterable[Problem]]) -> "Checked[T]":
        """Apply rules that span several keys, once each key is sound by itself."""
        if self.value is None:
            return self
        return Checked(self.value, (*self.problems, *islice(rules(self.value), MAX_PROBLEMS)))

    def accept(self, locate: Locate) -> tuple[T, tuple[Diagnostic, ...]]:
        """The value and its warnings, or a SmeltError with every problem."""
        diagnostics = tuple(problem.at(locate) for problem in self.problems)
        if self.value is None or any(found.severity == "error" for found in diagnostics):
            raise SmeltError(*sorted(diagnostics, key=lambda found: found.location or ()))
        return self.value, diagnostics


def validate(block: type[B], data: object, code: str) -> Checked[B]:
    """`data` as a `block`, with a problem under `code` for each key that is wrong."""
    data = {} if data is None else data
    problems = []
    if isinstance(data, dict) and (ignored := sorted(block.IGNORED & data.keys())):
        data = {key: value for key, value in data.items() if key not in ignored}
        problems = [
            Problem("IgnoredKey", (key,), f"{key} has no effect", "it can be removed", "warning")
            for key in ignored
        ]
    try:
        return Checked(block.model_validate(data), tuple(problems))
    except ValidationError as failure:
        for error in failure.errors(include_url=False)[:MAX_PROBLEMS]:
            own_code = block.CODES.get(str(error["loc"][0])) if error["loc"] else None
            problems.append(_explain(error, data, own_code or code))
        return Checked(None, tuple(_without_echoes(problems)))


def suggest(word: str, known: Iterable[str]) -> str:
    """A remedy for a word that is not among the known ones."""
    known = list(known)
    if word.endswith(")") and "(" not in word:
        return 'inside { }, quote a value that holds a comma: "DECIMAL(10,2)"'
    if ":" in word:
        return "put a space after the colon"
    choices = ", ".join(known[:20]) + (", ..." if known[20:] else "")
    return did_you_mean(word, known) or (f"use one of {choices}" if known else "none is declared")


def unknown_target(name: str, known: Iterable[str], *keys: str) -> Problem:
    return Problem("UnknownTarget", keys, f'there is no target "{name}"', suggest(name, known))


def dotted(keys: Keys) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")


_SHAPES = {
    "bool": "true or false",
    "dict": "a mapping (key: value)",
    "int": "a whole number",
    "model": "a mapping (key: value)",
    "string": "text",
    "tuple": "a list",
}


def _explain(error: ErrorDetails, data: object, code: str) -> Problem:
    kind, context = error["type"], error.get("ctx", {})
    keys = _written(error["loc"], data)
    subject = dotted(keys) or "the YAML"
    if kind == "missing":
        key, keys = error["loc"][-1], _written(error["loc"][:-1], data)
        return Problem(code, keys, f"{dotted((*keys, key))} is missing", f"add {key}:")
    if kind == "extra_forbidden":
        inside = f" in {dotted(keys[:-1])}" if keys[:-1] else ""
        (block, known), key = error["input"], str(keys[-1])
        remedy = block.FORBIDDEN.get(key) or suggest(key, known)
        return Problem(code, keys, f'unknown key "{key}"{inside}', remedy)
    if isinstance(rejected := context.get("error"), Rejected):
        return Problem(rejected.code or code, keys, f"{subject}: {rejected}", rejected.remedy)
    if kind == "literal_error" and isinstance(error["input"], str):
        remedy = suggest(error["input"], context["expected"].split("'")[1::2])
        return Problem(code, keys, f'{subject} cannot be "{error["input"]}"', remedy)
    if kind.endswith("too_short"):
        return Problem(code, keys, f"{subject} is empty", "fill it in")
    if shape := _SHAPES.get(kind.partition("_")[0]):
        return Problem(code, keys, f"{subject} has the wrong form", f"write {shape}")
    return Problem(code, keys, f"{subject} is invalid", error["msg"].replace("Input", "it"))


def _written(path: Keys, data: Any) -> Keys:
    """The part of pydantic's path that the user wrote: no union tags, no implied lists."""
    keys = []
    for key in path:
        if key in (range(len(data)) if isinstance(data, tuple) else _keys_of(data)):
            keys.append(key)
            data = data[key]
    return tuple(keys)


def _keys_of(data: object) -> Mapping[str, object]:
    return data if isinstance(data, dict) else {}


def _without_echoes(problems: list[Problem]) -> list[Problem]:
    """A misspelt key is not also missing, and a list of bad items is not also empty."""
    meant = {(problem.keys[:-1], problem.remedy) for problem in problems}
    parents = {problem.keys[:end] for problem in problems for end in range(len(problem.keys))}
    return [
        problem
        for problem in problems
        if (problem.keys, f'did you mean "{problem.remedy[4:-1]}"?') not in meant
        and not (problem.message.endswith(" is empty") and problem.keys in parents)
    ]


def _listed(value: object) -> object:
    return (value,) if isinstance(value, str) else value


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _without_nulls(value: object) -> object:
    if not isinstance(value, dict):
        return value
    return {key: FrozenMap() if item is None else item for key, item in value.items()}


AnyCase = BeforeValidator(_lowered)
NonEmpty = Field(min_length=1)
Name = Annotated[str, NonEmpty]
Names = Annotated[tuple[Name, ...], BeforeValidator(_listed)]  # one name, or a list
Map = Annotated[Mapping[str, T], AfterValidator(FrozenMap)]
BlockMap = Annotated[Map[T], BeforeValidator(_without_nulls)]  # `name:` alone is an empty block
