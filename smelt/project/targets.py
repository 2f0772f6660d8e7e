"""Where a project runs. `${NAME}` stays as written until a run asks for that target."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field, ValidatorFunctionWrapHandler, WrapValidator

from smelt.project.documents import FrozenMap, Keys
from smelt.project.validation import Block, Map, Name, Problem, Rejected, dotted, suggest

_VARIABLE = re.compile(r"\$\$|\$\{([^}]*)(\}?)")
_SECRETS = ("password", "token")

# For each type of target, the keys that it needs and the keys that it may have.
_KEYS = {
    "duckdb": ("database", "settings"),
    "postgres": ("", "host port user password database settings"),
    "trino": ("host user catalog", "port tls password"),
    "spark": ("connect_url", "catalog warehouse format"),
    "bigquery": ("", "project dataset location"),
    "databricks": ("", "host token catalog"),
}


def _engine(written: str) -> str:
    if "${" in written:
        return written
    engine = written.strip().lower().replace("postgresql", "postgres")
    if engine not in _KEYS:
        raise Rejected("no such type of target", suggest(engine, _KEYS))
    return engine


def _unless_variable(value: object, parse: ValidatorFunctionWrapHandler) -> object:
    return value if isinstance(value, str) and "${" in value else parse(value)


_OrVariable = WrapValidator(_unless_variable)


class Target(Block):
    """Until `Config.target` has expanded it, any value may still be a `${NAME}`."""

    FORBIDDEN: ClassVar[Mapping[str, str]] = dict.fromkeys(["path", "dbname"], "write database:")

    type: Annotated[str, AfterValidator(_engine)]
    schema_: Name = Field("main", alias="schema")
    database: str | None = None
    settings: Map[str] = Field(FrozenMap(), repr=False)
    host: str | None = None
    port: Annotated[int | None, Field(gt=0, lt=2**16), _OrVariable] = None
    tls: Annotated[bool, _OrVariable] = False
    user: str | None = None
    password: str | None = Field(None, repr=False)
    token: str | None = Field(None, repr=False)
    catalog: str | None = None
    connect_url: str | None = Field(None, repr=False)
    warehouse: str | None = None
    format: str | None = None
    project: str | None = None
    dataset: str | None = None
    location: str | None = None

    def written(self) -> dict[str, object]:
        """The keys given in smelt.yml, with their values."""
        return {key.rstrip("_"): value for key, value in self if key in self.model_fields_set}


def expand(
    value: object, environ: Mapping[str, str], keys: Keys, problems: list[Problem]
) -> object:
    """Replace `${NAME}` and `$$` in every text, once. Messages name variables, never values."""
    if isinstance(value, dict):
        return {key: expand(item, environ, (*keys, key), problems) for key, item in value.items()}

    def replace(match: re.Match[str]) -> str:
        name, closed = match.groups()
        if name is None:
            return "$"
        if not (closed and name.isidentifier()):
            message = f"{dotted(keys)} has a malformed variable"
            remedy = "write ${NAME}, with no default, or $$ for a dollar sign"
            problems.append(Problem("MalformedConfig", keys, message, remedy))
        elif name not in environ:
            message = f"{dotted(keys)} needs the environment variable {name}"
            problems.append(Problem("UnsetVariable", keys, message, f"export {name}"))
        return environ.get(name, "")

    return _VARIABLE.sub(replace, value) if isinstance(value, str) else value


def check_connection(target: Target, unexpanded: Target) -> Iterator[Problem]:
    """What would stop a run from connecting. Keys are relative to the target."""

    def problem(key: str, message: str, remedy: str) -> Problem:
        return Problem("MalformedConfig", (key,), message, remedy)

    if target.type not in _KEYS:
        yield problem("type", "no such type of target", suggest("", _KEYS))
        return
    required, optional = (keys.split() for keys in _KEYS[target.type])
    written = target.written()
    for key in required:
        if not written.get(key):
            yield problem(key, f"a {target.type} target needs {key}", f"add {key}:")
    for key in written:
        if key not in ("type", "schema", *required, *optional):
            yield problem(key, f"a {target.type} target has no {key}", "remove it")
        elif key in _SECRETS and not re.fullmatch(r"\$\{\w+\}", getattr(unexpanded, key)):
            remedy = f"write {key}: ${{NAME}} and set that environment variable"
            yield problem(key, f"the {key} is written out in the file", remedy)
    for key in ("port", "tls"):
        if isinstance(written.get(key), str):
            yield problem(key, f"{key} has the wrong form", "variables are expanded only once")
    if "://" in (target.host or ""):
        yield problem("host", "host has a scheme", "write the host name alone")
