"""Groups, Systems and APIs."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....diagnostics import Diagnostic
from ....loading.catalog_file import typed
from ....loading.definitions import names_other_files
from ....loading.references import gathered
from ...imported import without_empty
from .entity import Entity, Reference, description_of, links_of
from .relations import Relations
from .values import Reading

Entry = dict[str, Any]


def others_in(
    entities: dict[Reference, Entity], relations: Relations, root: Path, layers: set[str]
) -> tuple[dict[str, dict[str, Entry]], list[Diagnostic]]:
    """A fault in one of these loses no service, and so is only a warning."""
    reading = Reading(root)
    each = {
        key: replace(
            entity, metadata=replace(entity.metadata, reading=reading), spec=replace(entity.spec, reading=reading)
        )
        for key, entity in sorted(entities.items())
        if key.kind in ("group", "system", "api")
    }

    def named(entity: Entity, field: str) -> str:
        value = entity.spec.at(field)
        return relations.readable(entity.reference(value, "group")) if value.text() else ""

    groups = {key: entity for key, entity in each.items() if key.kind == "group"}
    above = {e.reference(child, "group"): key for key, e in groups.items() for child in e.spec.at("children").each()}
    teams, apis = {}, {}
    systems: dict[str, Entry] = {layer: {} for layer in sorted(layers - {""})}
    for key, entity in each.items():
        name, title, spec = relations.readable(key), entity.metadata.at("title").text(), entity.spec
        about = {"description": description_of(entity)}
        if key.kind == "group":
            parent = named(entity, "parent") or (relations.readable(above[key]) if key in above else "")
            about |= {"name": spec.at("profile", "displayName").text() or title, "parent": parent}
            contacts = list(filter(None, [spec.at("profile", "email").text()]))
            teams[name] = without_empty({**about, "contacts": contacts, "links": list(links_of(entity))})
        elif key.kind == "api":
            about |= {"title": title, "owner": named(entity, "owner"), "definition": _definition(entity)}
            apis[name] = without_empty(about | {field: spec.at(field).text() for field in ("type", "lifecycle")})
        elif (title or name) in systems:
            systems[title or name] = without_empty(about | {"owner": named(entity, "owner")})
    notes = [replace(d, severity="warning") if d.severity == "error" else d for d in reading.diagnostics]
    return {"teams": teams, "systems": systems, "apis": apis}, notes


def _definition(api: Entity) -> str:
    value = api.spec.at("definition")
    text = json.dumps(typed(value.data), indent=2, ensure_ascii=False) if isinstance(value.data, dict) else value.text()
    return gathered(text, value.document.file, value.text_of) if names_other_files(text) else text
