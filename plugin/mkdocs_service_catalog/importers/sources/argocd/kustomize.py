"""An Application's overrides, as edits to its folder's kustomization."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ....loading.catalog_file import typed
from ....model.tree import Tree
from ...render.boundary import Boundary, NotInspected
from ...render.overlay import with_named
from ...render.references import is_address

_IMAGE = re.compile(r"(?:(?P<name>[^=]+)=)?(?P<newName>.*?)(?::(?P<newTag>[^:/@]+))?(?:@(?P<digest>.*))?")


def spec_of(overrides: Tree, folder: Path, boundary: Boundary, fill: Callable[[str], str]) -> Tree:
    """Those that Flux has too, by Flux's names."""
    earlier = {image.text("name"): image for image in boundary.settings_of(folder).each("images")}
    patches = []
    for patch in (patch for patch in overrides.each("patches") if not is_address(patch.text("path"), folder)):
        text = patch.text("patch") or boundary.content(folder / patch.text("path")).decode(errors="replace")
        patches.append({"patch": text, "target": patch.get("target")})
    spec = {key: overrides.get(key) for key in ("namePrefix", "nameSuffix", "components", "ignoreMissingComponents")}
    images = [_image(fill(text), earlier) for text in overrides.texts("images")]
    return Tree(spec | {"targetNamespace": overrides.text("namespace"), "images": images, "patches": patches})


def remote_patches(overrides: Tree, folder: Path) -> list[str]:
    return [patch.text("path") for patch in overrides.each("patches") if is_address(patch.text("path"), folder)]


def _image(text: str, earlier: dict[str, Tree]) -> dict[str, str]:
    """As `kustomize edit set image` reads it, where `*` keeps what was set."""
    match = _IMAGE.fullmatch(text.strip().partition("\n")[0])
    parts = {key: value for key, value in match.groupdict().items() if value} if match else {}
    if "name" not in parts:
        parts["name"] = parts.pop("newName", "")
    old = earlier.get(parts["name"], Tree({}))
    return {key: kept for key, value in parts.items() if (kept := old.text(key) if value == "*" else value)}


def edited(settings: dict[str, Any], overrides: Tree, fill: Callable[[str], str]) -> dict[str, Any]:
    """With those that only Argo CD has."""
    counts = ((each.text("name"), each.text("count")) for each in overrides.each("replicas"))
    replicas = [{"name": name, "count": int(count)} for name, count in counts if count.isdecimal()]
    settings = with_named(settings, "replicas", replicas)
    for key, force in (("commonLabels", "forceCommonLabels"), ("commonAnnotations", "forceCommonAnnotations")):
        is_apart = key == "commonLabels" and overrides.flag("labelWithoutSelector")
        if overrides.mapping(key).keys() & Tree(settings).mapping(key) and not (is_apart or overrides.flag(force)):
            raise NotInspected(f"Its {key} repeat one of its kustomization's, which needs {force}.", broken=True)
    if labels := {name: fill(value) for name, value in overrides.mapping("commonLabels").items()}:
        if not overrides.flag("labelWithoutSelector"):
            own = Tree(settings).mapping("commonLabels")
            settings["commonLabels"] = {name: value for name, value in own.items() if name not in labels}
        reach = {
            "includeSelectors": not overrides.flag("labelWithoutSelector"),
            "includeTemplates": overrides.flag("labelIncludeTemplates"),
        }
        settings["labels"] = [*(each.data for each in Tree(settings).each("labels")), {"pairs": labels, **reach}]
    if annotations := overrides.mapping("commonAnnotations"):
        if overrides.flag("commonAnnotationsEnvsubst"):
            annotations = {name: fill(value) for name, value in annotations.items()}
        settings["commonAnnotations"] = typed(Tree(settings).mapping("commonAnnotations") | annotations)
    return settings
