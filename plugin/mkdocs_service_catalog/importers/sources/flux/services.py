"""Turns what one environment applies into services."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ....model.secrets import shown_of
from ...extract.descriptions import labelled
from ...extract.meanings import is_operated
from ...extract.pods import running_in
from ...found import Applied, Found
from ...imported import HidesObjects, Origin, without_empty
from ...manifest import Manifest
from ..applications import Application, parts_of, secrets_apart, share_out, source_of
from ..held_variables import from_rules
from ..layout import Layout
from .cluster import Cluster, Unit
from .fields import not_as_written
from .holdings import Holding, is_flux_itself, own_in
from .releases import chart_of
from .variables import Variables

_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job")


def services_in(
    cluster: Cluster, holdings: Mapping[Origin, Holding], made: Mapping[Applied, list[Applied]], layout: Layout
) -> Iterator[tuple[Origin, Found]]:
    """`made` has what each release installs."""
    for origin, unit in cluster.units.items():
        holding, own = holdings[origin], own_in(unit)
        objects = [*own, *unit.secrets]
        shares: dict[Application | None, list[Applied]] = {None: objects}
        if holding.is_split:
            shares = share_out(holding.applications, objects, made, layout)
        rest, secrets = secrets_apart(shares[None])
        heads = [] if holding.is_split else [h for each in holding.applications for h in each.heads_among(rest)]
        releases = [head for head in heads if head.manifest.is_flux()]
        sole = releases[0].manifest if releases else None
        found = _kustomization(unit, rest, [release.manifest for release in releases], cluster.objects)
        own_source = holding.stands_for and heads and source_of(holding.stands_for, heads[0], layout)
        found.facts["source"] = own_source or layout.path_of(unit.folder)
        found.declared = releases[0] if releases else unit.declared
        found.secrets, found.caveats = secrets, list(unit.caveats)
        found.watched = [unit.kustomization, *(a.manifest for a in unit.applied if is_flux_itself(a.manifest))]
        found.delegated = {applied for applied in rest if applied.manifest.is_flux("Kustomization")}
        found.refusals = unit.refusals
        _add_placing(found, unit, sole, cluster)
        _add_caveats(found, unit)
        found.caveats += [
            HidesObjects(f"What its ResourceSet {a.manifest.name} makes is not known. {why}")
            for a, why in unit.unexpanded.items()
        ]
        yield origin, found
        for application, part in parts_of(origin, found, shares, layout):
            releases = [head for head in application.heads_among(part.applied) if head.manifest.is_flux()]
            if releases:
                _add_releases(part, releases, application.origin, cluster.objects)
            else:
                # What the folder was built without, such as a remote base, may be this application's.
                part.caveats = list(unit.caveats)
            part.facts["prune"] = _prunes_types(unit, part.applied)
            _add_placing(part, unit, releases[0].manifest if releases else None, cluster)
            _add_caveats(part, unit)
            yield application.origin, part


def _add_caveats(found: Found, unit: Unit) -> None:
    found.caveats += [*unit.unfollowed, *_undecided(unit.variables, found.applied)]
    found.caveats += not_as_written((a.manifest for a in found.applied), (a.manifest for a in found.secrets))


def _undecided(variables: Variables, objects: list[Applied]) -> Iterator[str]:
    text = str([applied.manifest.data for applied in objects]) if variables.undecided else ""
    names = [
        f"`{name}` (default `{default}`)" if default and shown_of(name, default) == default else f"`{name}`"
        for name, default in sorted(variables.undecided.items())
        if f"${{{name}}}" in text
    ]
    if names:
        yield f"Unknown, as a source that is not in Git may override the default: {', '.join(names)}."
    asked = {name for applied in objects for name in applied.variables}
    yield from from_rules(variables.from_rules & asked)
    if used := sorted(variables.overridable & asked):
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
    elif any(is_operated(applied.manifest) for applied in found.applied):
        running = (each.manifest.namespace for each in map(running_in, found.applied) if each)
        found.facts["namespace"] = _most_common(list(running))


def _kustomization(
    unit: Unit, own: list[Applied], releases: list[Manifest], objects: Mapping[Origin, Manifest]
) -> Found:
    release = releases[0] if releases else None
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
        "prune": _prunes_types(unit, own),
        "health_checks": [] if spec.flag("wait") else [without_empty(check) for check in checks],
        "not_inspected": str(unit.problem or ""),
    }
    edges = [*_edges(kustomization), *_edges_out(releases)]
    suspended = spec.flag("suspend") or bool(releases and all(each.spec.flag("suspend") for each in releases))
    return Found(facts, own, edges, unit.parent, suspended, [each.origin for each in releases])


def _prunes_types(unit: Unit, objects: list[Applied]) -> bool:
    return unit.kustomization.spec.flag("prune") and any(a.manifest.kind == "CustomResourceDefinition" for a in objects)


def _add_releases(part: Found, releases: list[Applied], origin: Origin, objects: Mapping[Origin, Manifest]) -> None:
    """Only the user's rules make one service of several."""
    main = releases[0].manifest
    # The release may be in another namespace here than in the environment that gave the origin.
    applied_by = "" if main.origin == origin else str(main.origin)
    part.facts |= {"namespace": _release_namespace(main), "applied_by": applied_by, **chart_of(main, objects)}
    part.declared, part.releases = releases[0], [release.manifest.origin for release in releases]
    part.depends_on = _edges_out([release.manifest for release in releases])
    part.suspended = all(release.manifest.spec.flag("suspend") for release in releases)


def _edges_out(releases: list[Manifest]) -> list[Origin]:
    """One that waits for itself is a fault to report. One that waits for another of the same service is none."""
    origins = {release.origin for release in releases}
    return [edge for release in releases for edge in _edges(release) if edge not in origins - {release.origin}]


def _edges(manifest: Manifest) -> list[Origin]:
    return [manifest.reference(edge, manifest.kind) for edge in manifest.spec.each("dependsOn") if edge.text("name")]


def _release_namespace(release: Manifest) -> str:
    return release.spec.text("targetNamespace") or release.namespace


def _namespace(unit: Unit, manifests: list[Manifest]) -> str:
    """Where most of it runs. One that only starts others, each in a namespace of its own, has none."""
    for names in (
        [manifest.namespace for manifest in manifests if manifest.kind in _WORKLOADS],
        [_release_namespace(applied.manifest) for applied in unit.releases],
        [applied.manifest.namespace for applied in own_in(unit) if applied.manifest.kind in _WORKLOADS],
        [manifest.namespace for manifest in manifests if not manifest.is_flux()],
        [manifest.name for manifest in manifests if manifest.kind == "Namespace"],
    ):
        if any(names):
            return _most_common(names)
    return ""


def _most_common(names: list[str]) -> str:
    counts = Counter(filter(None, names))
    return next((name for name, count in counts.most_common(1) if count * 2 > counts.total()), "")
