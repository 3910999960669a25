"""Changes that break others: to a CRD, whose objects are stored already, and to an API, which has callers."""

from collections.abc import Iterator

from msgspec import Struct

from ..checks.subject import Subject
from ..kubernetes.schemas import type_of
from ..model.apis import Api
from ..model.kubernetes import Crd
from ..model.platform import Platform
from ..model.tree import Tree
from .change import Change

_LOWER_LIMITS = ("minimum", "minLength", "minItems", "minProperties")
_UPPER_LIMITS = ("maximum", "maxLength", "maxItems", "maxProperties")
_MUST_STAY = ("pattern", "format", "multipleOf")


class Breakage(Struct, frozen=True):
    name: str
    changes: list[Change]
    users: list[str]
    """The slugs of the services with instances of the type."""


def breakages(old: Subject, new: Subject) -> Iterator[Breakage]:
    now = {(found.group, found.kind): found for found in new.types.all}
    for was in (found for found in old.types.all if found.definitions):
        found = now.get((was.group, was.kind))
        changes: list[Change] = []
        if found and found.definitions:
            for environment in old.platform.environments or [""]:
                before, after = was.definition_in(environment), found.definition_in(environment)
                if before and after:
                    changes += _of_crd(before, after, old.platform.schema_of(before), new.platform.schema_of(after))
                elif before and any(s.is_deployed(environment) for s in found.inferred):
                    continue
                elif before and environment in new.platform.environments:
                    changes.append(Change("the CRD is removed from {}", environment))
        elif not (found and found.inferred):
            changes = [Change("the CRD is removed; if Flux prunes it, every instance goes with it")]
        if changes:
            users = sorted(service.slug for service in found.users) if found else []
            yield Breakage(was.name, list({change.said(): change for change in changes}.values()), users)


def _of_crd(old: Crd, new: Crd, old_schemas: Tree, new_schemas: Tree) -> Iterator[Change]:
    for label, was, now in (("scope", old.scope, new.scope), ("plural", old.plural, new.plural)):
        if was and now and was != now:
            yield Change(f"{label}: {{}} → {{}}", was, now)
    served = {version.name for version in new.versions if version.served}
    for name in (version.name for version in old.versions if version.served):
        if name not in served:
            yield Change("version {} is no longer served", name)
        elif old_schemas.has(name) and new_schemas.has(name):
            for path, problem, *values in _of_schema(old_schemas.at(name), new_schemas.at(name), ""):
                yield Change(f"{{}} in {{}}: {problem}", path.lstrip(".") or "the object", name, *values)


def _of_schema(old: Tree, new: Tree, path: str) -> Iterator[tuple[str, ...]]:
    """Each path with a sentence and its values. What lies below a new optional field breaks nothing."""
    was, now = type_of(old), type_of(new)
    if was != now and now and (was, now) != ("integer", "number") and was not in now.split(" or "):
        yield path, "type {} → {}", was or "any", now
        return
    yield from ((path, *tightening) for tightening in _tightened(old, new))
    for name in new.texts("required"):
        if name not in old.texts("required") and new.get("properties", name, "default") is None:
            yield f"{path}.{name}", "now required"
    for name in old.mapping("properties"):
        if name in new.mapping("properties"):
            yield from _of_schema(old.at("properties", name), new.at("properties", name), f"{path}.{name}")
        elif new.has("additionalProperties"):
            yield from _of_schema(old.at("properties", name), new.at("additionalProperties"), f"{path}.{name}")
        elif not new.flag("x-kubernetes-preserve-unknown-fields"):
            yield f"{path}.{name}", "removed"
    for key, mark in (("items", "[]"), ("additionalProperties", ".*")):
        if old.has(key) and new.has(key):
            yield from _of_schema(old.at(key), new.at(key), path + mark)
        elif old.has(key) and key != "items" and not new.flag("x-kubernetes-preserve-unknown-fields"):
            yield path, "no longer takes any key"


def _tightened(old: Tree, new: Tree) -> Iterator[tuple[str, ...]]:
    for key in (*_LOWER_LIMITS, *_UPPER_LIMITS):
        was, now = _number(old.text(key)), _number(new.text(key))
        was = 0 if was is None and key in _LOWER_LIMITS[1:] else was
        if now is not None and (was is None or (now > was if key in _LOWER_LIMITS else now < was)):
            yield f"{key} {{}} → {{}}", old.text(key) or "none", new.text(key)
    for key in _MUST_STAY:
        if new.text(key) not in ("", old.text(key)) and (old.text(key), new.text(key)) != ("int32", "int64"):
            yield f"{key} {{}} → {{}}", old.text(key) or "none", new.text(key)
    if allowed := new.texts("enum"):
        if not old.texts("enum"):
            yield "now only one of {}", ", ".join(allowed)
        yield from (("no longer allows {}", value) for value in old.texts("enum") if value not in allowed)
    for key in ("nullable", "x-kubernetes-preserve-unknown-fields"):
        if old.flag(key) and not new.flag(key):
            yield (f"no longer {key}",)
    for key in ("oneOf", "anyOf", "allOf", "not"):
        # Generators spell out integer-or-string as an anyOf, which forbids nothing more.
        if new.get(key) and not old.get(key) and not new.flag("x-kubernetes-int-or-string"):
            yield (f"new {key} constraint",)
    for key in ("exclusiveMinimum", "exclusiveMaximum"):
        if new.flag(key) and not old.flag(key):
            yield (f"now {key}",)
    if new.text("x-kubernetes-list-type") in ("set", "map") and old.text("x-kubernetes-list-type") in ("", "atomic"):
        yield ("its items must now be unique",)
    rules = [{" ".join(rule.text("rule").split()) for rule in s.each("x-kubernetes-validations")} for s in (old, new)]
    yield from (("new rule {}", rule) for rule in sorted(rules[1] - rules[0]))


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


class ApiBreakage(Struct, frozen=True):
    name: str
    changes: list[Change]
    consumers: list[str]


def api_breakages(old: Platform, new: Platform) -> Iterator[ApiBreakage]:
    for name, was in old.apis.items():
        now = new.apis.get(name)
        changes = list(_losses(was, now)) if now else [Change("the API is removed")] * bool(was.providers)
        if changes:
            yield ApiBreakage(name, changes, [slug for slug in (now or was).consumers if slug in new.services])


def _losses(was: Api, now: Api) -> Iterator[Change]:
    if was.providers and not now.providers:
        yield Change("no service provides it any more")
    elif now.definition.problem and was.definition.operations:
        yield Change("its definition can no longer be read, so its operations are not compared")
    elif now.definition.type and not now.definition.problem:
        kept = {each.key for each in now.definition.operations}
        unread = {each.key[1] for each in now.definition.operations if not each.verb}
        for each in (each for each in was.definition.operations if each.verb and each.key not in kept):
            is_moved = not unread.isdisjoint((each.key[1], each.signature))
            said = "operation is now in a file that is not read: {}" if is_moved else "operation removed: {}"
            yield Change(said, f"{each.verb} {each.name}")
