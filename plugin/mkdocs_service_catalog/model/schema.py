"""JSON Schemas of the formats, for editors.

Pydantic's own schema describes the data after its short forms are expanded, and an editor sees it before.
So each short form is declared beside its field, as `Also` or as `Record.bare`.
"""

import ast
import sys
from functools import cache
from inspect import cleandoc, getsource
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import TypeAdapter

from .catalog import SCHEMA_VERSION, CatalogHead, Deployment, Facts
from .fields import Also, ByName, Link, Record
from .insights import Insights
from .rules import Rules

Schema = dict[str, Any]

# The newest draft that every common editor reads in full.
_DRAFT = "http://json-schema.org/draft-07/schema#"
_NULL: Schema = {"type": ["null"]}
_TEXT: Schema = {"type": ["string", "number", "boolean"]}
_BLANK: Schema = {"type": ["string"], "pattern": r"^\s*(<!--((?!-->)[\s\S])*-->\s*)*$"}
# Editors read YAML 1.2, in which these words are text.
_BOOLEAN: Schema = {"type": ["boolean", "string"], "pattern": "^(true|false|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$"}


def catalog_schema() -> Schema:
    service = {"$ref": "#/definitions/service"}
    listed = {"type": "object", "required": ["slug"], "properties": {"slug": _TEXT}}
    head = _record(CatalogHead)
    head["properties"]["services"] = {
        "description": "The services by slug, or as a list of entries with a `slug`.",
        "type": ["object", "array", "null"],
        "additionalProperties": service,
        "items": {"allOf": [service, listed]},
    }
    head["properties"]["_meta"]["properties"]["schema_version"] |= {"minimum": 1, "maximum": SCHEMA_VERSION}
    return {
        "$schema": _DRAFT,
        "title": "Service catalog",
        **head,
        "description": "The facts about each service.",
        "required": ["services"],
        "definitions": {"service": _either(_record(Facts), _NULL)},
    }


def insights_schema() -> Schema:
    return {"$schema": _DRAFT, "title": "Service insights", **_either(_record(Insights), _NULL)}


def rules_schema() -> Schema:
    return {"$schema": _DRAFT, "title": "Catalog rules", **_either(_record(Rules), _NULL)}


def _schema(annotation: Any) -> Schema:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _with_short_forms(_schema(arguments[0]), {extra for extra in arguments[1:] if isinstance(extra, Also)})
    if origin in (Union, UnionType):
        return _either(*map(_schema, arguments))
    if origin is Literal:
        # YAML 1.1 reads `off` as false.
        return {"enum": [*arguments, *([False] if "off" in arguments else [])]}
    if origin is list:
        return {"type": ["array"], "items": _schema(arguments[0])}
    if origin is dict:
        return {"type": ["object"], "additionalProperties": _schema(arguments[1])}
    if isinstance(annotation, type) and issubclass(annotation, Record):
        return _record(annotation)
    plain: dict[Any, Schema] = {str: _TEXT, bool: _BOOLEAN, int: {"type": ["integer"]}, NoneType: _NULL}
    return dict(plain.get(annotation) or TypeAdapter(annotation).json_schema())


def _with_short_forms(schema: Schema, also: set[Also]) -> Schema:
    forms = [_TEXT] * (Also.ONE_ITEM in also and "number" in schema["items"].get("type", ()))
    if Also.ITEMS_BY_NAME in also:
        forms.append(_schema(ByName[str]))
    if Also.LIST_OF_TEXTS in also:
        forms.append({"type": ["array"], "items": _either(_TEXT, _NULL)})
    for mark, key in ((Also.BLANK_ITEMS, "items"), (Also.NULL_VALUES, "additionalProperties")):
        schema = schema | {key: _either(schema[key], _NULL)} if mark in also else schema
    return _either(schema, *forms) if forms else schema


def _record(record: type[Record]) -> Schema:
    properties, required = {}, []
    described = {name: text for base in reversed(record.__mro__) for name, text in _docstrings(base).items()}
    for name, field in record.model_fields.items():
        key, value = field.alias or name, _schema(field.rebuild_annotation())
        if field.is_required():
            required.append(key)
        else:
            value = _either(value, _NULL, *([] if "string" in value.get("type", ()) else [_BLANK]))
        properties[key] = value | ({"description": described[name]} if name in described else {})
    if record is Link:
        properties["title"] = properties["text"] | {"description": "Another name for `text`."}
    schema = {
        "description": cleandoc(record.__doc__ or ""),
        "type": ["object"],
        "properties": properties,
        "additionalProperties": record.model_config.get("extra") != "forbid",
        **({"required": required} if required else {}),
    }
    if record is Deployment:
        parameters = _schema(ByName[str]) | {"not": {"required": ["deployed"]}}
        return _either(schema, parameters, _BOOLEAN)
    return _either(schema, _TEXT) if record.bare else schema


@cache
def _docstrings(record: type) -> dict[str, str]:
    """Those of its own fields. Pydantic could read them, but would do so at the start of every command."""
    found = {}
    for field, text in pairwise(
        _classes_in(record.__module__)[record.__name__].body if issubclass(record, Record) else []
    ):
        match field, text:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(docstring))):
                found[name] = cleandoc(docstring)
    return found


@cache
def _classes_in(module: str) -> dict[str, ast.ClassDef]:
    return {
        node.name: node for node in ast.parse(getsource(sys.modules[module])).body if isinstance(node, ast.ClassDef)
    }


def _either(*forms: Schema) -> Schema:
    """Forms of different types share one schema, for which editors give far better messages than for `anyOf`."""
    merged: Schema = {}
    for form in forms:
        if form == _NULL and "null" in merged.get("type", ()):
            continue
        if "type" not in form or "not" in form or set(form["type"]) & set(merged.get("type", ())):
            return {"anyOf": [option for one in forms for option in one.get("anyOf", [one])]}
        kinds = [form["type"]] if isinstance(form["type"], str) else form["type"]
        merged = form | merged | {"type": [*merged.get("type", ()), *kinds]}
    return merged
