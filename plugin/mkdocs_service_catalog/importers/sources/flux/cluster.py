"""Follows Flux Kustomizations from an entry folder, as Flux does."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from pathlib import Path

from ....diagnostics import InputError
from ....model.tree import Tree
from ...found import Applied
from ...imported import HidesObjects, Origin, Remark
from ...manifest import Manifest, manifests_in
from ...render.boundary import Boundary, NotInspected
from ...render.kustomize import Built
from ...render.overlay import with_images_merged
from ...render.source import Source
from ...render.toolchain import Toolchain
from ..held_variables import HeldVariables
from .fields import unfollowed
from .resource_sets import generated_by, is_resource_set
from .sources import Sources
from .variables import Variables, secret_to_come, with_booleans

_OPT_OUT = "kustomize.toolkit.fluxcd.io/substitute"
_MOST_KUSTOMIZATIONS = 20_000
_MOST_REFUSALS = 5
_ENDLESS = HidesObjects(
    f"Kustomizations that it applies were not followed: a name is too long, or there are {_MOST_KUSTOMIZATIONS:,}."
)
_NAMESPACED = frozenset(
    "ConfigMap CronJob DaemonSet Deployment HTTPRoute Ingress Job PersistentVolumeClaim Role RoleBinding Secret "
    "Service ServiceAccount StatefulSet HelmRelease HelmRepository GitRepository OCIRepository".split()
)


@dataclass(eq=False)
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
    variables: Variables = field(default_factory=Variables)
    unfollowed: list[str] = field(default_factory=list)
    """What it and its source ask for that was not followed."""
    unexpanded: dict[Applied, str] = field(default_factory=dict)
    """Its ResourceSets whose objects are not known, each with why."""
    declared: Applied | None = None
    """The Kustomization as it is applied, if Git has it."""

    @property
    def source(self) -> Origin:
        return self.kustomization.reference(self.kustomization.spec.at("sourceRef"), "GitRepository")

    @property
    def variable_sources(self) -> list[Origin]:
        return list(map(self.kustomization.reference, self.kustomization.spec.each("postBuild", "substituteFrom")))

    @property
    def releases(self) -> list[Applied]:
        return [applied for applied in self.applied if applied.manifest.is_flux("HelmRelease")]


@dataclass(eq=False)
class _Build:
    unit: Unit
    source: Source
    built: Built
    manifests: list[Manifest]
    """As kustomize gave them, one for each document."""


class Cluster:
    """One environment. A Kustomization may need a source or variables from a later one, so each waits its turn."""

    def __init__(self, sources: Sources, tools: Toolchain, held: HeldVariables) -> None:
        self.sources, self.objects, self._tools, self._held = sources, sources.objects, tools, held
        self.units: dict[Origin, Unit] = {}
        self._from_here: set[Origin] = set()
        self._namesakes: dict[Origin, list[Unit]] = {}
        self._unbuilt: list[Unit] = []
        self._unresolved: list[_Build] = []

    @property
    def applied(self) -> list[Applied]:
        return [applied for unit in self.units.values() for applied in unit.applied]

    def follow(self, entry: str) -> None:
        self._enter(entry)
        while self._unbuilt or self._unresolved:
            ready = list(filter(self._is_own, self._unbuilt))
            resolvable = [b for b in self._unresolved if self.objects.keys() >= set(b.unit.variable_sources)]
            # Other sources wait for all that is certain, which tells best whether they are this repository.
            if not ready and not resolvable:
                ready = [unit for unit in self._unbuilt if self.sources.is_declared(unit.source)]
                self._weigh(ready, declared_only=True)
            if not ready and not resolvable:
                # What is still missing is not in Git, unless one of these leads to it.
                leading = [b for b in self._unresolved if any(m.is_flux("Kustomization") for m in b.manifests)]
                resolvable = leading or self._unresolved
                ready = [] if resolvable else self._unbuilt
                self._weigh(ready, declared_only=False)
            taken = {*ready, *resolvable}
            self._unbuilt = [unit for unit in self._unbuilt if unit not in taken]
            self._unresolved = [build for build in self._unresolved if build not in taken]
            # A ConfigMap of variables may itself hold some, so whatever applies one goes first.
            wanted = {origin for build in resolvable for origin in build.unit.variable_sources}
            for build in sorted(resolvable, key=lambda b: wanted.isdisjoint(m.origin for m in b.manifests)):
                self._resolve(build)
            self._unresolved += self._build(list(map(self._real_one, ready)))
        self._weigh(list(self.units.values()), declared_only=False)
        # Where two apply the same release, the first stands for it.
        self.units = dict(sorted(self.units.items(), key=lambda pair: not self._is_own(pair[1])))

    def _enter(self, entry: str) -> None:
        """The Kustomization of the entry is often not in Git. Where it is, it tells which source is our own."""
        here = self.sources.here
        spec = {"path": entry, "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
        metadata = {"name": "flux-system", "namespace": "flux-system"}
        unit = Unit(Manifest({"kind": "Kustomization", "metadata": metadata, "spec": spec}))
        builds = self._build([unit])
        folder = Path(os.path.normpath(here.root / entry))
        for manifest in (manifest for build in builds for manifest in build.manifests):
            if manifest.kind == "FluxInstance":
                sync = manifest.spec.at("sync")
                name = sync.text("name") or manifest.origin.namespace
                self.sources.adopt(Origin(sync.text("kind"), manifest.origin.namespace, name))
            if not manifest.is_flux("Kustomization") or unit.kustomization.group:
                continue
            path = here.path_of(manifest.spec.text("path"))
            is_bootstrap = manifest.origin == unit.kustomization.origin
            # Any repository has a top, so a path that names it proves nothing.
            if folder.is_relative_to(path) and (path != here.root or is_bootstrap):
                self.sources.adopt(Unit(manifest).source)
                if path == folder or is_bootstrap:
                    declared = Applied(manifest, builds[0].built.file_of(manifest, here), inputs=[folder])
                    unit = Unit(manifest, declared=declared)
        self.units[unit.kustomization.origin] = unit
        if unit.kustomization.group:
            self._unbuilt.append(unit)
        else:
            self._unresolved += builds

    def _weigh(self, ready: list[Unit], *, declared_only: bool) -> None:
        """AKS and Terraform name this repository's source as they like, outside Git."""
        if ready:
            units = (unit for unit in chain(self.units.values(), *self._namesakes.values()) if unit.kustomization.group)
            asked = [*((unit.source, unit.kustomization.spec.text("path")) for unit in units), *self._charts_asked()]
            if declared_only:
                asked = [pair for pair in asked if pair[0] in self.objects or self.sources.is_own(pair[0])]
            self.sources.weigh(asked)

    def _charts_asked(self) -> Iterator[tuple[Origin, str]]:
        for holder in (each for each in self.objects.values() if each.is_flux("HelmRelease", "HelmChart")):
            spec = holder.spec if holder.kind == "HelmChart" else holder.spec.at("chart", "spec")
            yield holder.reference(spec.at("sourceRef")), spec.text("chart")

    def _is_own(self, unit: Unit) -> bool:
        return self.sources.is_settled(unit.source)

    def _keep(self, manifest: Manifest, unit: Unit) -> None:
        """Of two namesakes the later counts, unless it comes from a fork or another branch, or leads to one."""
        known, origin = self.objects.get(manifest.origin), manifest.origin
        is_astray = known and known.kind == "GitRepository" and self.sources.is_real(known)
        if is_astray and not self.sources.is_real(manifest):
            return
        if self._is_own(unit):
            self._from_here.add(origin)
        elif origin in self._from_here:
            return
        self.objects[origin] = manifest

    def _real_one(self, unit: Unit) -> Unit:
        """One that reads a fork or another branch gives way to a namesake that reads this repository."""
        origin = unit.kustomization.origin
        self.units[origin] = next(filter(self._is_own, [unit, *self._namesakes.pop(origin, [])]), unit)
        return self.units[origin]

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

    def _build(self, units: list[Unit]) -> list[_Build]:
        started = []
        for unit in units:
            try:
                source = self.sources.find(unit.source)
                behind = self.sources.behind(unit.source)
                unit.unfollowed = [text for each in (unit.kustomization, *behind) for text in unfollowed(each)]
                unit.unfollowed += [text for each in behind for text in self.sources.doubts(each.origin)]
                spec, boundary = unit.kustomization.spec, Boundary(source.edge)
                # The entry is the user's, and may lie above the top of the source.
                if unit.kustomization.group and os.path.normpath(spec.text("path").lstrip("/")).startswith(".."):
                    spec = Tree(spec.data | {"path": os.path.relpath(source.path_of(spec.text("path")), source.root)})
                folder = source.root / spec.text("path").lstrip("/")
                if source.clone:
                    unit.unfollowed += source.clone.caveats(folder, has_submodules=not source.lacks_submodules)
                    unit.unfollowed.append(Remark(f"Its manifests were read from {source.clone.url}."))
                else:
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
                # A change here cannot mend another repository, whose clone may also be old.
                unit.problem = NotInspected(str(problem)) if source.clone else problem
            self._tools.on_built()
        return builds

    def _resolve(self, build: _Build) -> None:
        unit = build.unit
        try:
            unit.applied = list(self._substituted(build))
        except NotInspected as problem:
            unit.problem = problem
        refusals = [*unit.variables.refusals, *_without_namespace(applied.manifest for applied in unit.applied)]
        unit.refusals = list(dict.fromkeys(refusals))[:_MOST_REFUSALS]
        self._expand(unit)
        for applied in unit.applied:
            manifest = applied.manifest
            if manifest.is_flux() or manifest.kind in ("ConfigMap", "Secret"):
                self._keep(manifest, unit)
            elif secret := secret_to_come(manifest):
                self.objects.setdefault(secret.origin, secret)
            if manifest.is_flux("Kustomization"):
                self._add(applied, unit)
        unit.secrets = [Applied(a.manifest.redacted(), a.file) for a in unit.applied if a.manifest.is_secret]
        unit.applied = [applied for applied in unit.applied if not applied.manifest.is_secret]

    def _add(self, applied: Applied, parent: Unit) -> None:
        manifest, origin = applied.manifest, applied.manifest.origin
        self._make_room_for(manifest)
        unit = Unit(manifest, parent.kustomization.origin, applied.file, declared=applied)
        # A name prefix that a folder applies to itself would make new Kustomizations for ever.
        if origin not in self.units and (len(manifest.name) > 253 or len(self.units) >= _MOST_KUSTOMIZATIONS):
            parent.caveats = [*(text for text in parent.caveats if text != _ENDLESS), _ENDLESS]
        elif not manifest.is_secret:
            is_new = self.units.setdefault(origin, unit) is unit
            (self._unbuilt if is_new else self._namesakes.setdefault(origin, [])).append(unit)

    def _expand(self, unit: Unit) -> None:
        for applied in [a for a in unit.applied if is_resource_set(a.manifest)]:
            try:
                made = generated_by(applied.manifest, (a.manifest for a in self.applied), self._tools.templating)
                unit.applied += [Applied(each, applied.file, applied.variables, inputs=[applied]) for each in made]
            except NotInspected as problem:
                unit.unexpanded[applied] = str(problem)

    def _substituted(self, build: _Build) -> Iterator[Applied]:
        unit = build.unit
        variables = unit.variables = Variables.of(unit.kustomization, self.objects, self._held)
        for text, manifest in zip(build.built.documents, build.manifests, strict=True):
            used: dict[str, str] = {}
            file = build.built.file_of(manifest, build.source)
            is_filled = variables.apply and "${" in text and not manifest.is_secret
            if is_filled and manifest.marks.get(_OPT_OUT) != "disabled":
                filled = variables.substitute(text, used)
                manifest = _parsed(with_booleans(filled), f"{manifest.kind} {manifest.name}")
            # A Kustomization's marks name its owner and layer, which those of its parent must not override.
            if not manifest.is_flux("Kustomization"):
                manifest = manifest.marked(unit.kustomization.spec.at("commonMetadata"))
            rules = self._held.sections(variables.from_rules.intersection(used))
            inputs = list(filter(None, [unit.declared, unit.folder, *rules]))
            yield Applied(manifest, file, used, inputs=inputs)


# Twin clusters and environments apply much the same.
@lru_cache(maxsize=5_000)
def _parsed(text: str, substituted: str = "") -> Manifest:
    try:
        return next(manifests_in(Path("kustomize"), text.encode()), Manifest({}))
    except InputError:
        reason = "kustomize gave YAML that cannot be read, as it has a custom tag or nests too deep."
        if substituted:
            reason = f"{substituted} is no valid YAML once its variables are filled in."
        raise NotInspected(reason, broken=bool(substituted)) from None


def _without_namespace(manifests: Iterable[Manifest]) -> Iterator[str]:
    """What kustomize builds and Flux then refuses."""
    for manifest in manifests:
        is_known = manifest.is_flux() or "." not in manifest.group or manifest.group.endswith(".k8s.io")
        if manifest.kind in _NAMESPACED and is_known and not manifest.namespace and not manifest.is_secret:
            yield (
                f"Flux refuses {manifest.kind} {manifest.name}, which has no namespace. "
                "Give it one, or set targetNamespace on the Kustomization."
            )
            return
