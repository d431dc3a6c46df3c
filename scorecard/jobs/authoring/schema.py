"""JSON Schemas for editors, made from the same definitions as the loader."""

import json
from typing import Any

import msgspec
from msgspec import Struct

from scorecard.text.yaml.shapes import extras
from scorecard.workspace.card.model import CardFile
from scorecard.workspace.config import Config

SHAPES: dict[str, type[Struct]] = {"card": CardFile, "config": Config}
# The loader reads every scalar as text, while an editor sees `5` as a number and `yes` as true.
_SCALAR = {"type": ["string", "number", "boolean"]}
_PARSED_FROM_TEXT = ("Number", "Target", "CriterionName")

Schema = dict[str, Any]


def schema_text(kind: str) -> str:
    definitions: Schema = msgspec.json.schema(SHAPES[kind])["$defs"]
    shapes = {shape.__name__: shape for shape in _subclasses(Struct)}
    finished = {
        name: _object(each, shapes[name]) for name, each in definitions.items() if name not in _PARSED_FROM_TEXT
    }
    top = finished.pop(SHAPES[kind].__name__) | {"title": f"scorecard {kind}"}
    whole = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | top | {"$defs": finished}
    return json.dumps(whole, indent=2, ensure_ascii=False) + "\n"


def _subclasses(base: type[Struct]) -> list[type[Struct]]:
    ours = [each for each in base.__subclasses__() if each.__module__ in (CardFile.__module__, Config.__module__)]
    return ours + [each for shape in ours for each in _subclasses(shape)]


def _object(definition: Schema, shape: type[Struct]) -> Schema:
    properties: Schema = {}
    required = []
    for field in msgspec.structs.fields(shape):
        typed, extra = definition["properties"][field.name], extras(field.type)
        allowed = _as_typed(typed)
        if not field.required or extra.get("may_be_empty"):
            allowed = {"anyOf": [allowed, {"type": "null"}]}
        names = [field.name, *extra.get("aliases", ())]
        properties |= dict.fromkeys(names, allowed | {key: typed[key] for key in ("description",) if key in typed})
        if field.required:
            required.append({"anyOf": [{"required": [name]} for name in names]})
    result = {
        "type": "object",
        "properties": properties,
        "patternProperties": {"^x-": {}},
        "additionalProperties": False,
    }
    return result | ({"allOf": required} if required else {})


def _as_typed(schema: Schema) -> Schema:
    """What a person may type for a value of this schema."""
    if "anyOf" in schema:
        return _as_typed(next(each for each in schema["anyOf"] if each != {"type": "null"}))
    if schema.get("type") in ("string", "number") or schema.get("$ref", "").rpartition("/")[2] in _PARSED_FROM_TEXT:
        return _SCALAR
    if schema.get("type") == "array":
        item = _as_typed(schema.get("items") or schema["prefixItems"][0])
        many = {"type": "array", "items": item} | {
            key: schema[key] for key in ("minItems", "maxItems") if key in schema
        }
        return many if "$ref" in item or "minItems" in many else {"anyOf": [many, item]}
    if schema.get("type") == "object":
        return {
            "type": "object",
            "additionalProperties": {"anyOf": [_as_typed(schema["additionalProperties"]), {"type": "null"}]},
        }
    return {key: value for key, value in schema.items() if key not in ("description", "default")}
