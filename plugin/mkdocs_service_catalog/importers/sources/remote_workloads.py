"""What a kustomization shows of the workloads in a remote base that was not read: its patches and its `images`."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...diagnostics import InputError
from ...loading import limits
from ...loading.yaml_document import parse_yaml_stream
from ...model.tree import Tree
from ..extract.meanings import CHART
from ..found import Applied
from ..manifest import Manifest
from ..render.boundary import Boundary, kustomization_in
from ..render.references import is_address

_KINDS = ("Deployment", "StatefulSet", "DaemonSet")
_NAME = re.compile(r"[a-z0-9][a-z0-9.-]*")
_RUNS_NOTHING = re.compile(r"[/.-](?:crds?|rbac|dashboards?)(?:/bases?|/|\.ya?ml)?$")
_SCAFFOLD = "system"
"""The namespace that an operator's scaffolding writes, and its own kustomization replaces."""


@dataclass
class _Workload:
    kind: str
    name: str
    """As patches name it, which is before any affix."""
    file: Path | None
    namespace: str = ""
    prefix: str = ""
    suffix: str = ""
    replicas: str = ""
    containers: tuple[str, ...] = ()


@dataclass
class _Image:
    name: str
    tag: str
    digest: str
    file: Path | None

    @property
    def short(self) -> str:
        return self.name.rpartition("/")[2]

    def __str__(self) -> str:
        return "".join([self.name, self.tag and f":{self.tag}", self.digest and f"@{self.digest}"])


@dataclass
class _Seen:
    """Of one kustomization with all that it includes."""

    addresses: set[str] = field(default_factory=set)
    workloads: dict[tuple[str, str], _Workload] = field(default_factory=dict)
    images: dict[str, _Image] = field(default_factory=dict)
    has_deleted: bool = False
    """A patch takes out a workload, whose image may be any of them."""

    def add(self, other: "_Seen") -> None:
        self.addresses |= other.addresses
        self.workloads |= other.workloads
        self.images |= other.images
        self.has_deleted |= other.has_deleted


def remote_workloads(folder: Path, boundary: Boundary, built: list[Manifest], unread: str) -> list[Applied]:
    """`unread` is a text that names the remote bases which the build lacks.

    Only what no object of the build accounts for is taken to be the base's. A patch shows a part of a workload, so
    nothing is taken from it but the name and the replicas. It gets the image that bears its name or its container's, or
    else its project's own, if there is just one of each.
    """
    seen = _Reader(boundary, unread).read(folder, _Seen(), ())
    own = [each for each in built if each.kind != "CustomResourceDefinition"]
    text = str([each.get("spec") for each in own]) if seen.images else ""
    patched = [w for w in seen.workloads.values() if not any(m.kind == w.kind and w.name in m.name for m in own)]
    # Patches may call one object by its names before and after the base's prefix.
    workloads = [w for w in patched if not any(o.kind == w.kind and o.name.endswith(f"-{w.name}") for o in patched)]
    pinned = [image for image in seen.images.values() if image.tag or image.digest]
    projects = {part for address in seen.addresses for part in _project_of(address) if not seen.has_deleted}
    images = [i for i in pinned if any(part in i.short for part in projects) and f"'{i}'" not in text]
    found = []
    for workload in workloads:
        named = [i for i in pinned if i.short in (workload.name, *workload.containers)]
        only = [i for i in pinned if i.short in projects] if len(workloads) == 1 else []
        mine = next((each for each in (named, only) if len(each) == 1), [])
        images = [image for image in images if image not in mine]
        found.append(Applied(_manifest(workload, mine), workload.file, from_values=True, read_from="patch"))
    if images:
        values = {image.short: {"image": str(image)} for image in images}
        manifest = Manifest({"kind": CHART, "metadata": {"name": folder.name}, "spec": values})
        found.append(Applied(manifest, images[0].file, from_values=True, read_from="patch"))
    return found


def _project_of(address: str) -> list[str]:
    """The name of its repository. An entry of `images` may be long out of use, unless it is that project's own."""
    return re.findall(r"^(?:\w+::)?(?:\w+://)?[^/:]+(?::\d+)?[/:][^/]+/([\w-]+)", address)


def _manifest(workload: _Workload, images: list[_Image]) -> Manifest:
    containers = [
        {"name": image.short if image.short in workload.containers else "", "image": str(image)} for image in images
    ]
    spec: dict[str, Any] = {"template": {"spec": {"containers": containers}}}
    metadata = {"name": workload.prefix + workload.name + workload.suffix, "namespace": workload.namespace}
    spec |= {"replicas": workload.replicas} if workload.replicas else {}
    return Manifest({"apiVersion": "apps/v1", "kind": workload.kind, "metadata": metadata, "spec": spec})


class _Reader:
    """Goes through a build in kustomize's order, so that the outermost setting wins."""

    def __init__(self, boundary: Boundary, unread: str) -> None:
        self._boundary, self._unread = boundary, unread

    def read(self, folder: Path, seen: _Seen, above: tuple[Path, ...]) -> _Seen:
        """A component works on what its user has gathered, which is `seen`."""
        settings = self._boundary.settings_of(folder)
        for key in ("resources", "bases", "components"):
            for name in settings.texts(key):
                path = Path(os.path.normpath(folder / name))
                if is_address(name, folder):
                    bare = name.partition("?")[0].rpartition("@")[2]
                    if bare in self._unread and not _RUNS_NOTHING.search(bare):
                        seen.addresses.add(name)
                elif kustomization_in(path) and path not in above:
                    seen.add(self.read(path, seen if key == "components" else _Seen(), (*above, folder)))
        if seen.addresses:
            self._patch(folder, settings, seen)
            self._transform(folder, settings, seen)
        return seen

    def _patch(self, folder: Path, settings: Tree, seen: _Seen) -> None:
        for target, patch, file in self._patches(folder, settings):
            kind, name = (target.text("kind"), target.text("name")) if target.has() else (patch.kind, patch.name)
            if kind not in _KINDS or not _NAME.fullmatch(name):
                continue
            known = (w for w in seen.workloads.values() if (w.kind, w.prefix + w.name + w.suffix) == (kind, name))
            workload = next(known, None) or seen.workloads.setdefault((kind, name), _Workload(kind, name, file))
            if patch.text("$patch") == "delete":
                del seen.workloads[kind, workload.name]
                seen.has_deleted = True
                continue
            stated = target.text("namespace") if target.has() else patch.namespace
            workload.namespace = workload.namespace or (stated if stated != _SCAFFOLD else "")
            workload.replicas = patch.spec.text("replicas") or workload.replicas
            workload.containers += tuple(c.text("name") for c in patch.spec.each("template", "spec", "containers"))

    def _patches(self, folder: Path, settings: Tree) -> Iterator[tuple[Tree, Manifest, Path | None]]:
        """Each with its target and its file. A JSON patch is given as the replicas that it sets."""
        older = (Tree({"patch" if "\n" in text else "path": text}) for text in settings.texts("patchesStrategicMerge"))
        for each in (*older, *settings.each("patches"), *settings.each("patchesJson6902")):
            file = folder / each.text("path") if each.text("path") else kustomization_in(folder)
            if not file or not os.path.isfile(file):
                continue
            content = each.text("patch").encode() or self._boundary.content(file)
            try:
                documents = [Tree(one.data) for one in parse_yaml_stream(file, content, limits.CATALOG_BYTES)]
            except InputError:
                continue
            for document in documents:
                counts = [step.text("value") for step in document.each() if step.text("path") == "/spec/replicas"]
                data = document.data if document.has() else {"spec": {"replicas": counts[-1] if counts else ""}}
                yield each.at("target"), Manifest(data), self._boundary.inside(file)

    def _transform(self, folder: Path, settings: Tree, seen: _Seen) -> None:
        counts = {each.text("name"): each.text("count") for each in settings.each("replicas")}
        for workload in seen.workloads.values():
            workload.replicas = counts.get(workload.name) or workload.replicas
            workload.namespace = settings.text("namespace") or workload.namespace
            workload.prefix = settings.text("namePrefix") + workload.prefix
            workload.suffix += settings.text("nameSuffix")
        for each in settings.each("images"):
            old = seen.images.pop(each.text("name"), None) or _Image(each.text("name"), "", "", None)
            version = (each.text("newTag"), each.text("digest"))
            tag, digest = version if any(version) else (old.tag, old.digest)
            image = _Image(each.text("newName") or old.name, tag, digest, kustomization_in(folder))
            seen.images[image.name] = image
