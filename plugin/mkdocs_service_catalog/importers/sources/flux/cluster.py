"""Follows Flux Kustomizations from an entry folder, as Flux does."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from ....diagnostics import InputError
from ...caveats import HidesObjects
from ...found import Applied
from ...imported import Origin
from ...manifest import Manifest, manifests_in
from ...render.boundary import Boundary, NotInspected
from ...render.kustomize import Built
from ...render.overlay import with_images_merged
from ...render.source import Source
from ...render.workshop import Workshop
from .fields import unfollowed
from .refusals import without_namespace
from .resource_sets import generated_by, is_resource_set
from .sources import Sources
from .variables import Variables, secret_to_come, with_booleans

T = TypeVar("T")

_OPT_OUT = "kustomize.toolkit.fluxcd.io/substitute"
_MOST_KUSTOMIZATIONS = 20_000
_ENDLESS = HidesObjects(
    f"Kustomizations that it applies were not followed: a name is too long, or there are {_MOST_KUSTOMIZATIONS:,}."
)


@dataclass
class Unit:
    """A Flux Kustomization, and what it applies."""

    kustomization: Manifest
    parent: Origin | None = None
    declared_in: Path | None = None
    folder: Path | None = None
    applied: list[Applied] = field(default_factory=list)
    secrets: list[Applied] = field(default_factory=list)
    """Redacted."""
    problem: NotInspected | None = None
    refusals: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    """What it was built without."""
    undecided: dict[str, str] = field(default_factory=dict)
    """The defaults of the variables that a source outside Git may set."""
    overridable: set[str] = field(default_factory=set)
    """The variables that Git sets, and that a later source outside Git may set again."""
    unfollowed: list[str] = field(default_factory=list)
    """What it and its source ask for that was not followed."""
    unexpanded: dict[Applied, str] = field(default_factory=dict)
    """Its ResourceSets whose objects are not known, each with why."""
    declared: Applied | None = None
    """The Kustomization as it is applied, if Git has it."""


@dataclass
class _Build:
    unit: Unit
    source: Source
    built: Built
    manifests: list[Manifest]
    """As kustomize gave them, one for each document."""


class Cluster:
    """One environment. A Kustomization may need a source or variables from a later one, so each waits its turn."""

    def __init__(self, sources: Sources, tools: Workshop) -> None:
        self._sources, self._tools = sources, tools
        self.units: dict[Origin, Unit] = {}
        self.objects: dict[Origin, Manifest] = {}
        self._unbuilt: list[Unit] = []
        self._unresolved: list[_Build] = []

    def follow(self, entry: str) -> None:
        self._enter(entry)
        while self._unbuilt or self._unresolved:
            ready = [u for u in self._unbuilt if self._sources.is_settled(_source_of(u.kustomization), self.objects)]
            resolvable = [build for build in self._unresolved if self._has_its_variables(build.unit)]
            if not ready and not resolvable:
                # What is still missing is not in Git, unless one of these leads to it.
                leading = [b for b in self._unresolved if any(m.is_flux("Kustomization") for m in b.manifests)]
                resolvable = leading or self._unresolved
                ready = [] if resolvable else self._unbuilt
                self._adopt_undeclared(ready)
            self._unbuilt = _without(self._unbuilt, ready)
            self._unresolved = _without(self._unresolved, resolvable)
            # A ConfigMap of variables may itself hold some, so whatever applies one goes first.
            wanted = {origin for build in resolvable for origin in _variable_sources(build.unit)}
            for build in sorted(resolvable, key=lambda b: wanted.isdisjoint(m.origin for m in b.manifests)):
                self._resolve(build)
            self._unresolved += self._build(ready)

    def _enter(self, entry: str) -> None:
        """The Kustomization of the entry is often not in Git. Where it is, it tells which source is our own."""
        here = self._sources.here
        spec = {"path": entry, "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
        metadata = {"name": "flux-system", "namespace": "flux-system"}
        unit = Unit(Manifest({"kind": "Kustomization", "metadata": metadata, "spec": spec}))
        builds = self._build([unit])
        folder = Path(os.path.normpath(here.root / entry))
        for manifest in (manifest for build in builds for manifest in build.manifests):
            if manifest.kind == "FluxInstance":
                sync = manifest.spec.at("sync")
                name = sync.text("name") or manifest.origin.namespace
                self._sources.adopt(Origin(sync.text("kind"), manifest.origin.namespace, name))
            if not manifest.is_flux("Kustomization") or unit.kustomization.group:
                continue
            path = Path(os.path.normpath(here.root / manifest.spec.text("path").lstrip("/")))
            is_bootstrap = manifest.origin == unit.kustomization.origin
            # Any repository has a top, so a path that names it proves nothing.
            if folder.is_relative_to(path) and (path != here.root or is_bootstrap):
                self._sources.adopt(_source_of(manifest))
                if path == folder or is_bootstrap:
                    declared = Applied(manifest, builds[0].built.file_of(manifest, here), inputs=[folder])
                    unit = Unit(manifest, declared=declared)
        self.units[unit.kustomization.origin] = unit
        if unit.kustomization.group:
            self._unbuilt.append(unit)
        else:
            self._unresolved += builds

    def _adopt_undeclared(self, units: list[Unit]) -> None:
        """AKS and Terraform name the entry's source as they like, outside Git.

        It is the only one that the entry's Kustomizations use, and their paths are all here.
        """
        entry = next(unit for unit in self.units.values() if unit.parent is None).kustomization
        children = [unit.kustomization for unit in self.units.values() if unit.parent == entry.origin]
        sources = {_source_of(child) for child in children}
        undeclared = sources - self.objects.keys()
        if entry.group or len(undeclared) != 1 or not undeclared <= {_source_of(u.kustomization) for u in units}:
            return
        root = self._sources.here.root
        paths = [root / c.spec.text("path").lstrip("/") for c in children if _source_of(c) in undeclared]
        if all(path != root and os.path.isdir(path) for path in paths) and _source_of(entry) not in sources:
            self._sources.adopt(*undeclared)

    def _make_room_for(self, kustomization: Manifest) -> None:
        """The name that we gave to an entry that is not in Git may be that of a Kustomization that is."""
        origin = kustomization.origin
        entry = self.units.get(origin)
        if entry is None or entry.kustomization.group:
            return
        if os.path.normpath(kustomization.spec.text("path").lstrip("/")) == entry.kustomization.spec.text("path"):
            return
        metadata = {"name": "flux-entry", "namespace": origin.namespace}
        entry.kustomization = Manifest(entry.kustomization.data | {"metadata": metadata})
        self.units[entry.kustomization.origin] = self.units.pop(origin)
        for unit in self.units.values():
            if unit.parent == origin:
                unit.parent = entry.kustomization.origin

    def _has_its_variables(self, unit: Unit) -> bool:
        return all(origin in self.objects for origin in _variable_sources(unit))

    def _build(self, units: list[Unit]) -> list[_Build]:
        started = []
        for unit in units:
            try:
                source = self._sources.find(_source_of(unit.kustomization), self.objects)
                behind = self._sources.behind(_source_of(unit.kustomization), self.objects)
                unit.unfollowed = [text for each in (unit.kustomization, *behind) for text in unfollowed(each)]
                spec = unit.kustomization.spec
                folder, boundary = source.root / spec.text("path").lstrip("/"), Boundary(source.edge)
                unit.folder = source.in_repository(folder)
                if spec.each("images"):
                    spec = with_images_merged(spec, boundary.settings_of(boundary.inside(folder)))
                started.append((unit, source, self._tools.pool.submit(self._tools.kustomize.build, source, spec)))
            except NotInspected as problem:
                unit.problem = problem
        builds = []
        for unit, source, future in started:
            try:
                built = future.result()
                built.require_objects()
                unit.caveats = built.caveats
                builds.append(_Build(unit, source, built, [_parsed(text) for text in built.documents]))
                # A Kustomization may take variables from a ConfigMap that it applies itself.
                for manifest in builds[-1].manifests:
                    if manifest.kind in ("ConfigMap", "Secret"):
                        self.objects.setdefault(manifest.origin, manifest)
                    elif (secret := secret_to_come(manifest)) and "${" not in str(manifest.data):
                        self.objects.setdefault(secret.origin, secret)
            except NotInspected as problem:
                unit.problem = problem
            self._tools.on_built()
        return builds

    def _resolve(self, build: _Build) -> None:
        unit = build.unit
        try:
            unit.applied = list(self._substituted(build))
        except NotInspected as problem:
            unit.problem = problem
        unit.refusals += without_namespace(applied.manifest for applied in unit.applied)
        self._expand(unit)
        for applied in unit.applied:
            manifest = applied.manifest
            if manifest.is_flux() or manifest.kind in ("ConfigMap", "Secret"):
                self.objects[manifest.origin] = manifest
            elif secret := secret_to_come(manifest):
                self.objects.setdefault(secret.origin, secret)
            if manifest.is_flux("Kustomization"):
                self._make_room_for(manifest)
            is_new = manifest.is_flux("Kustomization") and manifest.origin not in self.units
            # A name prefix that a folder applies to itself would make new Kustomizations for ever.
            if is_new and (len(manifest.name) > 253 or len(self.units) >= _MOST_KUSTOMIZATIONS):
                unit.caveats = [*(text for text in unit.caveats if text != _ENDLESS), _ENDLESS]
            elif is_new and not manifest.is_secret:
                self.units[manifest.origin] = Unit(manifest, unit.kustomization.origin, applied.file, declared=applied)
                self._unbuilt.append(self.units[manifest.origin])
        unit.secrets = [Applied(a.manifest.redacted(), a.file) for a in unit.applied if a.manifest.is_secret]
        unit.applied = [applied for applied in unit.applied if not applied.manifest.is_secret]

    def _expand(self, unit: Unit) -> None:
        for applied in [a for a in unit.applied if is_resource_set(a.manifest)]:
            try:
                others = (a.manifest for each in self.units.values() for a in each.applied)
                made = generated_by(applied.manifest, others, self._tools.templating)
                unit.applied += [
                    Applied(manifest, applied.file, applied.variables, inputs=[applied]) for manifest in made
                ]
            except NotInspected as problem:
                unit.unexpanded[applied] = str(problem)

    def _substituted(self, build: _Build) -> Iterator[Applied]:
        variables = Variables.of(build.unit.kustomization, self.objects)
        build.unit.refusals = variables.refusals
        for text, manifest in zip(build.built.documents, build.manifests, strict=True):
            used: dict[str, str] = {}
            file = build.built.file_of(manifest, build.source)
            if (
                "${" in text
                and variables.apply
                and manifest.marks.get(_OPT_OUT) != "disabled"
                and not manifest.is_secret
            ):
                filled = variables.substitute(text, used)
                manifest = _parsed(with_booleans(filled), f"{manifest.kind} {manifest.name}")
            # A Kustomization's marks name its owner and layer, which those of its parent must not override.
            if not manifest.is_flux("Kustomization"):
                manifest = manifest.marked(build.unit.kustomization.spec.at("commonMetadata"))
            yield Applied(manifest, file, used, inputs=list(filter(None, [build.unit.declared, build.unit.folder])))
        build.unit.undecided, build.unit.overridable = variables.undecided, variables.overridable


def _variable_sources(unit: Unit) -> list[Origin]:
    return [unit.kustomization.reference(tree) for tree in unit.kustomization.spec.each("postBuild", "substituteFrom")]


def _source_of(kustomization: Manifest) -> Origin:
    return kustomization.reference(kustomization.spec.at("sourceRef"), "GitRepository")


def _parsed(text: str, substituted: str = "") -> Manifest:
    try:
        return next(manifests_in(Path("kustomize"), text.encode()), Manifest({}))
    except InputError:
        if substituted:
            raise NotInspected(
                f"{substituted} is no valid YAML once its variables are filled in.", broken=True
            ) from None
        raise NotInspected(
            "kustomize gave YAML that cannot be read, as it has a custom tag or nests too deep."
        ) from None


def _without(items: list[T], gone: list[T]) -> list[T]:
    identities = set(map(id, gone))
    return [item for item in items if id(item) not in identities]
