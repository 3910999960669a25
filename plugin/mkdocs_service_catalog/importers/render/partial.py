"""Edits a build so that kustomize can do it without the parts that are not in the repository."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ...diagnostics import InputError
from ...loading.catalog_file import typed
from ...loading.edge import real
from ...model.tree import Tree
from ..manifest import manifests_in
from .boundary import Boundary, Entry, NotInspected, Reading, kustomization_in
from .overlay import Edit
from .references import BASES, PLUGINS, is_address, relative_name, rewritten

_NO_GENERATED = re.compile(r'Kind:"(ConfigMap|Secret)".*?Name:"([^"]*)".*?does not exist; cannot merge or replace')
_NO_NAMED = {
    ("replicas", "replicas of"): re.compile(r"resource with name (\S+) does not match a config"),
    # Its uses stay as `$(NAME)`. Those of a replacement would keep a placeholder, which passes for a value.
    ("vars", "variable"): re.compile(r"var '\{(\S+) .*cannot be mapped to a field"),
}


def edits_of(
    boundary: Boundary, reading: Reading, given: Mapping[Path, Edit], changes: Mapping[Entry, str | None]
) -> dict[Path, Edit]:
    """One for every kustomization of the build, as kustomize would leave the twin by one that has none."""
    edits = {}
    for folder in sorted(filter(kustomization_in, reading.paths)):
        edit = given.get(folder) or Edit(typed(boundary.settings_of(folder).data))
        edits[folder] = Edit(rewritten(edit.settings, partial(_local, folder, changes)), edit.files)
    return edits


def _local(folder: Path, changes: Mapping[Entry, str | None], key: str, text: str) -> str | None:
    if Entry(folder, text) in changes:
        return changes[Entry(folder, text)]
    target = Path(os.path.normpath(folder / text))
    is_folder = key in (*BASES, *PLUGINS) and not is_address(text, folder) and os.path.isdir(target)
    # A link to a folder would lead out of the twin too.
    return relative_name(real(target), folder) if is_folder else text


def loosened(boundary: Boundary, folder: Path, edit: Edit) -> Edit:
    """Lets a kustomization do without some of its objects."""
    patches = list(_aimed_patches(boundary, folder, Tree(edit.settings)))
    # kustomize refuses a kustomization that is left with nothing.
    changes = {"patches": patches, "patchesStrategicMerge": [], "buildMetadata": ["originAnnotations"]}
    return Edit(edit.settings | changes, edit.files)


def _aimed_patches(boundary: Boundary, folder: Path, settings: Tree) -> Iterator[Any]:
    """A patch that names its target may match nothing. Any other then fails the build."""
    older = settings.texts("patchesStrategicMerge")
    listed = (Tree({"patch" if "\n" in text or text.startswith("{") else "path": text}) for text in older)
    for patch in (*listed, *settings.each("patches")):
        file = folder / patch.text("path")
        if patch.has("target") or not (patch.text("patch") or os.path.isfile(file)):
            yield patch.data
            continue
        try:
            objects = list(manifests_in(file, patch.text("patch").encode() or boundary.content(file)))
        except InputError as error:
            line, name = error.diagnostics[0].location.line, boundary.name_of(file)
            raise NotInspected(f"Line {line} of a patch in {name} is no valid YAML.", broken=True) from None
        for each in objects:
            yield {"patch": json.dumps(typed(each.data)), "target": {"kind": each.kind, "name": re.escape(each.name)}}


def drop_unmergeable(edits: dict[Path, Edit], errors: str) -> str:
    """Takes out the generator, count or variable that failed for want of its object, and names it."""
    for (key, noun), pattern in _NO_NAMED.items():
        if found := pattern.search(errors):
            holders = [edit for edit in edits.values() if _named(edit, key, found[1])]
            for edit in holders:
                edit.settings[key] = [each for each in edit.settings[key] if each not in _named(edit, key, found[1])]
            return f"{noun} {found[1]}" if holders else ""
    if not (found := _NO_GENERATED.search(errors)):
        return ""
    key, dropped = "configMapGenerator" if found[1] == "ConfigMap" else "secretGenerator", ""
    for edit in edits.values():
        listed = Tree(edit.settings).each(key)
        kept = [g.data for g in listed if g.text("name") != found[2] or g.text("behavior") not in ("merge", "replace")]
        if len(kept) < len(listed):
            edit.settings[key], dropped = kept, f"{found[1]} {found[2]}"
    return dropped


def _named(edit: Edit, key: str, name: str) -> list[Any]:
    return [each.data for each in Tree(edit.settings).each(key) if each.text("name") == name]
