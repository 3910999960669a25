"""Turns what one environment applies into services."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from ....model.secrets import shown_of
from ...caveats import HidesObjects
from ...extract.labels import labelled, layer_of_folder
from ...extract.operated import made_for
from ...extract.pods import running_in
from ...found import Applied, Found
from ...imported import Origin, without_empty
from ...manifest import Manifest
from ...request import Request
from .charts import chart_of
from .cluster import Cluster, Unit
from .fields import not_as_written

MOST_REFUSALS = 5

_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job")


def releases_in(unit: Unit) -> list[Applied]:
    return [applied for applied in unit.applied if applied.manifest.is_flux("HelmRelease")]


def services_in(cluster: Cluster, split: Collection[Origin], request: Request) -> Iterator[tuple[Origin, Found]]:
    """The releases of the Kustomizations in `split` get services of their own."""
    repository, environments = request.path.resolve(), request.entries

    def path(folder: Path | None) -> str:
        return folder.relative_to(repository).as_posix() if folder and folder.is_relative_to(repository) else ""

    for origin, unit in cluster.units.items():
        own = [applied for applied in unit.applied if not _is_flux_itself(applied.manifest)]
        releases = releases_in(unit)
        folder = path(unit.folder)
        layer = "flux" if unit.parent is None else layer_of_folder(folder, origin.name, environments)
        if not folder and unit.declared_in:
            layer = layer_of_folder(path(unit.declared_in.parent), origin.name, environments)
        sole = releases[0].manifest if releases and origin not in split else None
        rest = own if sole else [applied for applied in own if not applied.manifest.is_flux("HelmRelease")]
        found = _kustomization(unit, rest, sole, cluster.objects)
        found.facts |= {"source": folder, "layer": found.facts["layer"] or layer}
        found.declared = releases[0] if sole else unit.declared
        found.secrets, found.caveats = unit.secrets, list(unit.caveats)
        found.watched = [unit.kustomization, *(a.manifest for a in unit.applied if _is_flux_itself(a.manifest))]
        found.delegated = {applied for applied in rest if applied.manifest.is_flux("Kustomization")}
        _add_placing(found, unit, sole, cluster)
        found.refusals = list(dict.fromkeys(unit.refusals))[:MOST_REFUSALS]
        found.caveats += [*unit.unfollowed, *_undecided(unit, rest)]
        found.caveats += not_as_written((a.manifest for a in own), (a.manifest for a in unit.secrets))
        found.caveats += [
            HidesObjects(f"What its ResourceSet {a.manifest.name} makes is not known. {why}")
            for a, why in unit.unexpanded.items()
        ]
        yield origin, found
        for applied in releases if origin in split else ():
            child = _release(applied, unit, cluster.objects)
            child.declared = applied
            inherited = {key: child.facts[key] or found.facts[key] for key in ("layer", "owner")}
            child.facts |= inherited | {"source": path(applied.file) or folder}
            _add_placing(child, unit, applied.manifest, cluster)
            child.caveats += [
                *unit.unfollowed,
                *_undecided(unit, [applied]),
                *not_as_written([applied.manifest], []),
            ]
            yield applied.manifest.origin, child


def _undecided(unit: Unit, objects: list[Applied]) -> Iterator[str]:
    text = str([applied.manifest.data for applied in objects]) if unit.undecided else ""
    names = [
        f"`{name}` (default `{default}`)" if default and shown_of(name, default) == default else f"`{name}`"
        for name, default in sorted(unit.undecided.items())
        if f"${{{name}}}" in text
    ]
    if names:
        yield f"Unknown, as a source that is not in Git may override the default: {', '.join(names)}."
    if used := sorted(unit.overridable.intersection(name for applied in objects for name in applied.variables)):
        yield f"Shown as Git sets them, but a later source that is not in Git may override: `{'`, `'.join(used)}`."


def _add_placing(found: Found, unit: Unit, release: Manifest | None, cluster: Cluster) -> None:
    manifests = [release] if release else []
    above: Unit | None = unit
    while above and above.kustomization not in manifests:
        manifests.append(above.kustomization)
        above = cluster.units.get(above.parent) if above.parent else None
    names = (m.spec.text("kubeConfig", key, "name") for m in manifests for key in ("secretRef", "configMapRef"))
    found.facts["cluster"] = next(filter(None, names), "").removesuffix("-kubeconfig")
    if release:
        found.facts |= without_empty({"timeout": release.spec.text("timeout")})
    elif any(made_for(applied.manifest) for applied in found.applied):
        running = (each.manifest.namespace for each in map(running_in, found.applied) if each)
        found.facts["namespace"] = _most_common(list(running))


def _is_flux_itself(manifest: Manifest) -> bool:
    labels = manifest.mapping("metadata", "labels")
    return labels.get("app.kubernetes.io/part-of") == "flux" and "app.kubernetes.io/instance" in labels


def _kustomization(
    unit: Unit, own: list[Applied], release: Manifest | None, objects: Mapping[Origin, Manifest]
) -> Found:
    kustomization, spec = unit.kustomization, unit.kustomization.spec
    manifests = [applied.manifest for applied in own]
    workloads = [manifest for manifest in manifests if manifest.kind in _WORKLOADS]
    # These describe the service also where it has no workload or was not inspected.
    common = spec.mapping("commonMetadata", "labels") | spec.mapping("commonMetadata", "annotations")
    marks = [kustomization.marks, common, *(m.marks for m in ([release] if release else workloads[:1]))]
    spaces = [manifest.marks for manifest in manifests if manifest.kind == "Namespace"]
    checks = [
        {key: c.text(key) for key in ("apiVersion", "kind", "name", "namespace")} for c in spec.each("healthChecks")
    ]
    facts = {
        "description": labelled("description", marks),
        "layer": labelled("layer", marks),
        "owner": labelled("owner", marks + spaces * (len(spaces) == 1)),
        "type": "HelmRelease" if release else "Kustomization",
        "namespace": _release_namespace(release)
        if release
        else spec.text("targetNamespace") or _namespace(unit, manifests),
        "release": f"{release.origin.namespace}/{release.name}" if release else "",
        **(chart_of(release, objects) if release else {}),
        "timeout": spec.text("timeout") or spec.text("interval"),
        "wait": spec.flag("wait"),
        "prune": spec.flag("prune") and any(manifest.kind == "CustomResourceDefinition" for manifest in manifests),
        "health_checks": [] if spec.flag("wait") else [without_empty(check) for check in checks],
        "not_inspected": str(unit.problem or ""),
    }
    edges = [*_edges(kustomization), *(_edges(release) if release else ())]
    suspended = spec.flag("suspend") or bool(release and release.spec.flag("suspend"))
    return Found(facts, own, edges, unit.parent, suspended, [release.origin] if release else [])


def _release(applied: Applied, unit: Unit, objects: Mapping[Origin, Manifest]) -> Found:
    release = applied.manifest
    facts = {
        **{key: labelled(key, [release.marks]) for key in ("description", "layer", "owner")},
        "type": "HelmRelease",
        "namespace": _release_namespace(release),
        **chart_of(release, objects),
        "timeout": release.spec.text("timeout"),
    }
    parent = unit.kustomization.origin
    return Found(facts, [applied], _edges(release), parent, release.spec.flag("suspend"), [release.origin])


def _edges(manifest: Manifest) -> list[Origin]:
    return [manifest.reference(edge, manifest.kind) for edge in manifest.spec.each("dependsOn") if edge.text("name")]


def _release_namespace(release: Manifest) -> str:
    return release.spec.text("targetNamespace") or release.namespace


def _namespace(unit: Unit, manifests: list[Manifest]) -> str:
    """Where most of it runs. One that only starts others, each in a namespace of its own, has none."""
    for names in (
        [manifest.namespace for manifest in manifests if manifest.kind in _WORKLOADS],
        [_release_namespace(applied.manifest) for applied in releases_in(unit)],
        [manifest.namespace for manifest in manifests if not manifest.is_flux()],
        [manifest.name for manifest in manifests if manifest.kind == "Namespace"],
    ):
        if any(names):
            return _most_common(names)
    return ""


def _most_common(names: list[str]) -> str:
    counts = Counter(filter(None, names))
    return next((name for name, count in counts.most_common(1) if count * 2 > counts.total()), "")
