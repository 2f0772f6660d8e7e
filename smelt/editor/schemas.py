"""JSON Schemas for the project's YAML files, generated from the models that validate them.

smelt reads every scalar as text, and its validators accept several spellings of a value. A schema
sees typed YAML and no validators, so each spelling is added here. It checks shapes; the server
checks the rest.
"""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema as core

from smelt.project.config import Config
from smelt.project.intervals import HOURS_IN
from smelt.project.settings import ModelSettings
from smelt.project.sources import MutationProfile, SourceFile
from smelt.project.steps import StepFile

_DRAFT = "http://json-schema.org/draft-07/schema#"
_TEXT = {"type": ["string", "number", "boolean"]}
_NULL = {"type": "null"}


def write_schemas(folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / f"{name}.schema.json": schema for name, schema in _schemas().items()}
    for file, schema in files.items():
        text = json.dumps({"$schema": _DRAFT, **schema}, indent=2)
        file.write_text(f"{text}\n", encoding="utf-8")
    return list(files)


def _schemas() -> dict[str, JsonSchemaValue]:
    config = _schema("smelt.yml", Config, ModelSettings)
    settings = {"anyOf": [{"$ref": "#/definitions/ModelSettings"}, _NULL]}
    config["properties"]["models"] = {"type": ["object", "null"], "additionalProperties": settings}
    return {
        "smelt": config,
        "source": _schema("smelt source", SourceFile),
        "step": _schema("smelt step", StepFile),
        # Sources and steps share their folders, so no file pattern can tell them apart.
        "source-or-step": {
            "title": "smelt source or step",
            "if": {"required": ["external_step"]},
            "then": {"$ref": "step.schema.json"},
            "else": {"$ref": "source.schema.json"},
        },
    }


def _schema(title: str, root: type[BaseModel], *others: type[BaseModel]) -> JsonSchemaValue:
    _, generated = models_json_schema(
        [(model, "validation") for model in (root, *others)],
        ref_template="#/definitions/{model}",
        schema_generator=_AsWritten,
    )
    definitions = generated["$defs"]
    return {"title": title, **definitions.pop(root.__name__), "definitions": definitions}


class _AsWritten(GenerateJsonSchema):
    def model_schema(self, schema: core.ModelSchema) -> JsonSchemaValue:
        block = super().model_schema(schema)
        del block["title"]
        block.pop("description", None)  # A docstring is for smelt's developers.
        for key, value in block["properties"].items():
            if key not in block.get("required", ()):  # A key without a value is no key.
                block["properties"][key] = _either(value, _NULL)
        ignored = {"description": "smelt ignores this key."}
        block["properties"] |= dict.fromkeys(sorted(getattr(schema["cls"], "IGNORED")), ignored)  # noqa: B009
        return block

    def default_schema(self, schema: core.WithDefaultSchema) -> JsonSchemaValue:
        value, default = self.generate_inner(schema["schema"]), schema.get("default")
        return {**value, "default": default} if isinstance(default, str | int) else value

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def str_schema(self, schema: core.StringSchema) -> JsonSchemaValue:
        return super().str_schema(schema) | _TEXT

    def int_schema(self, schema: core.IntSchema) -> JsonSchemaValue:
        return _either(super().int_schema(schema), _pattern("[0-9]+"))

    def bool_schema(self, schema: core.BoolSchema) -> JsonSchemaValue:
        words = ("true", "false", "yes", "no", "on", "off")
        return _either(super().bool_schema(schema), _pattern(_any_case(*words)))

    def literal_schema(self, schema: core.LiteralSchema) -> JsonSchemaValue:
        return _either(super().literal_schema(schema), _pattern(_any_case(*schema["expected"])))

    def tagged_union_schema(self, schema: core.TaggedUnionSchema) -> JsonSchemaValue:
        return _either(*map(self.generate_inner, schema["choices"].values()))

    def function_before_schema(self, schema: core.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        value = super().function_before_schema(schema)
        match schema["function"]["function"].__name__:
            case "_listed":
                return _either(value, _TEXT)
            case "_profile":
                kind = MutationProfile.model_json_schema(schema_generator=_AsWritten)
                return _either(value, kind["properties"]["kind"])
            case "_one_test":
                return _either(value, {"enum": ["not_null", "unique"]})
            case "_without_nulls":
                entry = _either(value["additionalProperties"], _NULL)
                return value | {"additionalProperties": entry}
        return value

    def function_wrap_schema(self, schema: core.WrapValidatorFunctionSchema) -> JsonSchemaValue:
        value = super().function_wrap_schema(schema)
        takes_variables = schema["function"]["function"].__name__ == "_unless_variable"
        return _either(value, _pattern(r".*\$\{.*")) if takes_variables else value

    def function_plain_schema(self, schema: core.PlainValidatorFunctionSchema) -> JsonSchemaValue:
        if schema["function"]["function"].__name__ == "parse_interval":
            interval = _pattern(rf"[0-9]+\s*{_any_case(*HOURS_IN)}[sS]?")
            return interval | {"examples": ["2 days"]}
        return {"type": "string"}


def _either(*options: JsonSchemaValue) -> JsonSchemaValue:
    flat = [one for option in options for one in option.get("anyOf", [option])]
    default = {"default": options[0]["default"]} if "default" in options[0] else {}
    unique = {json.dumps(one): {k: v for k, v in one.items() if k != "default"} for one in flat}
    return {"anyOf": list(unique.values()), **default}


def _pattern(pattern: str) -> JsonSchemaValue:
    return {"type": "string", "pattern": rf"^\s*{pattern}\s*$"}


def _any_case(*words: str) -> str:
    """A schema's patterns have no flag for it."""
    spelled = ("".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in word) for word in words)
    return f"({'|'.join(spelled)})"
