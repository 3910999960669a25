"""The kustomization that Flux or Argo CD would write into a folder, written elsewhere to leave the repository as is."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...loading.catalog_file import typed
from ...model.tree import Tree
from ..manifest import Manifest
from .boundary import kustomization_in
from .references import relative_name

_REPLACED = {"targetNamespace": "namespace", "namePrefix": "namePrefix", "nameSuffix": "nameSuffix"}
SHAPING = (*_REPLACED, "components", "patches", "patchesJson6902", "patchesStrategicMerge", "images")
"""The fields of a spec, besides its path, that decide what kustomize gives."""


@dataclass
class Edit:
    """What stands in for a folder's kustomization, and the files that it needs besides."""

    settings: dict[str, Any]
    files: dict[str, str] = field(default_factory=dict)


def needs_edit(spec: Tree, own: Manifest) -> bool:
    """Both tools edit a folder's kustomization. A layer on top does the same, except in these cases.

    An affix or an image replaces the folder's, and the rest comes before the folder's namespace and replacements.
    """
    affixes = any(spec.text(key) and own.text(key) for key in ("namePrefix", "nameSuffix"))
    is_copied = any(map(spec.text, _REPLACED)) and own.get("replacements")
    return bool(own.data and (affixes or is_copied or any(map(spec.each, ("components", "patches", "images")))))


def layer(overlay: Path, spec: Tree, bases: list[Path], components: list[Path]) -> Edit:
    return Edit(overridden({"resources": [relative_name(p, overlay) for p in bases]}, spec, components, overlay))


def write(folder: Path, edit: Edit) -> None:
    for name, text in (edit.files | {"kustomization.yaml": json.dumps(edit.settings, ensure_ascii=False)}).items():
        # Exclusive, since a link of this name would lead into the repository.
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(text)


def write_twin(scratch: Path, root: Path, edits: Mapping[Path, Edit]) -> None:
    """The edited folders, among links that keep their relative paths true."""
    real = {above for folder in (root, *edits) for above in (folder, *folder.parents) if above.is_relative_to(root)}
    for folder in sorted(real):
        twin, replaced = scratch / folder.relative_to(root), kustomization_in(folder) if folder in edits else None
        twin.mkdir(exist_ok=True)
        if folder in edits:
            write(twin, edits[folder])
        for path in folder.iterdir() if folder.is_dir() else ():
            if path not in real and path != replaced and not (twin / path.name).exists():
                (twin / path.name).symlink_to(path, target_is_directory=path.is_dir())


def overridden(settings: dict[str, Any], spec: Tree, components: list[Path], start: Path) -> dict[str, Any]:
    settings = settings | {ours: spec.text(theirs) for theirs, ours in _REPLACED.items() if spec.text(theirs)}
    # Flux takes patches only inline. A `path` here could name any file.
    patches = [{"patch": p.text("patch"), "target": p.get("target")} for p in spec.each("patches")]
    patches += [
        {"patch": json.dumps(typed(p.get("patch"))), "target": p.get("target")} for p in spec.each("patchesJson6902")
    ]
    added: dict[str, list[Any]] = {
        "components": [relative_name(path, start) for path in components],
        "patches": patches,
        "patchesStrategicMerge": [json.dumps(typed(p.data)) for p in spec.each("patchesStrategicMerge") if p.mapping()],
        "buildMetadata": ["originAnnotations"],
    }
    for key, items in added.items():
        earlier = [item.data for item in Tree(settings).each(key)]
        settings[key] = earlier + [item for item in items if item not in earlier]
    return with_named(settings, "images", [image.mapping() for image in spec.each("images")])


def with_images_merged(spec: Tree, own: Manifest) -> Tree:
    """Flux changes only what an entry of `images` gives, and takes a tag and a digest for one thing."""
    earlier, images = {image.text("name"): image.mapping() for image in own.each("images")}, dict[str, dict[str, str]]()
    for image in spec.each("images"):
        name, given = image.text("name"), {key: text for key, text in image.mapping().items() if text}
        replaced = ("newTag", "digest") if given.keys() & {"newTag", "digest"} else ()
        kept = images.get(name) or earlier.get(name, {})
        images[name] = {key: text for key, text in kept.items() if key not in replaced} | given
    return Tree(spec.data | {"images": list(images.values())})


def with_named(settings: dict[str, Any], key: str, items: list[dict[str, Any]]) -> dict[str, Any]:
    """Each takes the place of its namesake."""
    names = {item.get("name") for item in items}
    return settings | {key: [old.data for old in Tree(settings).each(key) if old.text("name") not in names] + items}
