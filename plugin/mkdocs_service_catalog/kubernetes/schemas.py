"""Reads a CRD's OpenAPI schema: its fields, and those of an object that it would drop."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from ..model.tree import Tree

_OF_EVERY_OBJECT = frozenset({"apiVersion", "kind", "metadata"})
_EXCLUSIVE = {"minimum": "more than {}", "maximum": "less than {}"}
_LIMITS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "minLength": "at least {} characters",
    "maxLength": "at most {} characters",
    "minItems": "at least {} items",
    "maxItems": "at most {} items",
    "minProperties": "at least {} keys",
    "maxProperties": "at most {} keys",
    "multipleOf": "a multiple of {}",
}


class Field(Struct, frozen=True):
    name: str
    path: str
    schema: Tree
    required: bool

    @property
    def levels(self) -> list[Tree]:
        """Its own schema, then that of its items or values, to any depth."""
        levels = [self.schema]
        while inner := next(
            (levels[-1].at(key) for key in ("items", "additionalProperties") if levels[-1].has(key)), None
        ):
            levels.append(inner)
        return levels

    @property
    def type(self) -> str:
        *outer, last = self.levels
        kinds = ["list of" if level.has("items") else "map of" for level in outer]
        return " ".join([*kinds, type_of(last) or "any", *[f"({last.text('format')})"] * bool(last.text("format"))])

    @property
    def children(self) -> list["Field"]:
        marks = "".join("[]" if level.has("items") else ".*" for level in self.levels[:-1])
        return fields_of(self.levels[-1], f"{self.path}{marks}." if self.path else "")

    @property
    def limits(self) -> list[str]:
        return [
            (_EXCLUSIVE[key] if level.flag(f"exclusive{key.title()}") else words).format(value)
            for level in self.levels
            for key, words in _LIMITS.items()
            if (value := level.text(key))
        ]

    @property
    def rules(self) -> list[Tree]:
        return [rule for level in self.levels for rule in level.each("x-kubernetes-validations")]


def type_of(schema: Tree) -> str:
    return "integer or string" if schema.flag("x-kubernetes-int-or-string") else schema.text("type")


def fields_of(schema: Tree, prefix: str = "") -> list[Field]:
    required = schema.texts("required")
    names = [name for name in schema.mapping("properties") if prefix or name not in _OF_EVERY_OBJECT]
    return [Field(name, prefix + name, schema.at("properties", name), name in required) for name in names]


def dropped_fields(value: Any, schema: Tree, path: str = "") -> Iterator[str]:
    """The paths in an object that the API server would prune, or under strict validation refuse."""
    if isinstance(value, list) and schema.has("items") and not schema.flag("x-kubernetes-preserve-unknown-fields"):
        for item in value:
            yield from dropped_fields(item, schema.at("items"), f"{path}[]")
    elif isinstance(value, dict) and schema.text("type") == "object":
        is_resource = not path or schema.flag("x-kubernetes-embedded-resource")
        is_open = schema.flag("x-kubernetes-preserve-unknown-fields") or schema.flag("additionalProperties")
        for key, item in value.items():
            if is_resource and key in _OF_EVERY_OBJECT:
                continue
            if schema.get("properties", key) is not None:
                yield from dropped_fields(item, schema.at("properties", key), f"{path}.{key}".lstrip("."))
            elif schema.get("additionalProperties") is not None and not schema.text("additionalProperties"):
                yield from dropped_fields(item, schema.at("additionalProperties"), f"{path}.*")
            elif not is_open and item is not None and (path or key != "status"):
                yield f"{path}.{key}".lstrip(".")
