"""Imports each cluster of a Flux repository, and reports what it could not see."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from ....diagnostics import Diagnostic, Location, finding
from ....folders import Refusal
from ....graph.digraph import Digraph
from ....model.places import OnCluster, environment_of
from ...extract.from_rules import give_kind_rules
from ...extract.pods import running_in
from ...found import Applied, Environment, by_cluster, name_in
from ...imported import Imported, Origin
from ...manifest import Manifest, place_of
from ...render.charts import is_chart
from ...render.toolchain import toolchain
from ...request import Request
from ...stitch import stitch
from ..auto.choices import misfit
from ..held_variables import HeldVariables
from ..layout import Layout, entries_by_place, give_layers
from ..releases import Installed
from .cluster import Cluster
from .releases import Installer, PublishedCharts
from .services import Holding, holdings_in, services_in, slugs_for
from .sources import Sources

_CLUSTER = re.compile("cluster|flux", re.IGNORECASE)
_GROUPS = {"Kustomization": "kustomize.toolkit.fluxcd.io", "HelmRelease": "helm.toolkit.fluxcd.io"}


def import_flux(request: Request) -> Imported:
    repository = request.path.resolve()
    root = _folder(repository, request.source_root)
    paths = entries_by_place(request)
    entries = {place: _folder(repository, path) for place, path in paths.items()}
    clusters = {}
    installed: dict[Applied, Installed] = {}
    with toolchain(request) as tools:
        published = PublishedCharts(tools)
        for name, entry in entries.items():
            held = HeldVariables(request.rules, name, paths[name])
            cluster = clusters[name] = Cluster(Sources(tools, root, request), tools, held)
            cluster.follow(os.path.relpath(entry, root))
            releases = [release for unit in cluster.units.values() for release in unit.releases]
            results = tools.pool.map(Installer(cluster, tools, published).install, releases)
            installed.update(zip(releases, results, strict=True))

    is_plain = not any(map(_has_flux, clusters.values()))
    # Flux can apply plain manifests from an entry that Git does not declare.
    may_be_flux = request.slugs or any(map(_CLUSTER.search, paths.values()))
    objects = [applied for cluster in clusters.values() for applied in cluster.applied]
    give_kind_rules(objects, request.rules)
    if is_plain and not may_be_flux and (not objects or any(map(running_in, objects))):
        raise misfit(request, f"{', '.join(paths.values())} holds no Flux Kustomization or HelmRelease.")
    layout, made = Layout(request), {release: each.applied for release, each in installed.items()}
    holdings = holdings_in(clusters.values(), layout)
    for origin in [origin for cluster in clusters.values() for origin in _knotted(cluster, holdings, layout)]:
        holdings[origin].is_split, holdings[origin].stands_for = True, None

    environments: dict[str, Environment] = {}
    for place, cluster in clusters.items():
        own = cluster.applied
        own += [each for applied in own for each in made.get(applied, [])]
        services = list(services_in(cluster, holdings, made, layout))
        for _, found in services:
            for applied in [applied for applied in found.applied if applied in installed]:
                installed[applied].add_to(found)
        home = place.cluster if isinstance(place, OnCluster) else ""
        environments |= by_cluster(environment_of(place), services, own, home=home)
    origins = {origin for here in environments.values() for origin in here.services}
    _give_layers(environments, clusters.values(), layout)
    given = slugs_for(holdings, origins, request)
    imported = stitch(environments, given.slugs, request)
    given.record_in(imported)
    imported.diagnostics += dict.fromkeys(
        problem
        for name, cluster in clusters.items()
        for problem in _problems_in(cluster, installed, given.slugs, request.path / paths[name])
    )
    imported.diagnostics += dict.fromkeys(tools.notes)
    if is_plain:
        message = f"There is no Flux object here. For a page a workload, use {request.command('manifests')} --force"
        imported.diagnostics.append(finding("not-inspected", Location(next(iter(entries.values()))), message))
    return imported


def _give_layers(environments: Mapping[str, Environment], clusters: Iterable[Cluster], layout: Layout) -> None:
    """What another repository holds is placed by the file that asks for it. The entry is Flux's own."""
    units = {origin: unit for cluster in clusters for origin, unit in cluster.units.items()}
    paths = {origin: name_in(layout.repository, unit.declared_in) for origin, unit in units.items()}
    give_layers(environments, layout, paths, {origin: "flux" for origin, unit in units.items() if unit.parent is None})


def _knotted(cluster: Cluster, holdings: Mapping[Origin, Holding], layout: Layout) -> list[Origin]:
    """A Kustomization can be ready before its release. As one service, the two could seem to be in a cycle."""
    if not any(a.manifest.spec.each("dependsOn") for unit in cluster.units.values() for a in unit.releases):
        return []
    services = dict(services_in(cluster, holdings, {}, layout))
    holders = {release: origin for origin, found in services.items() for release in found.releases}
    edges = {(str(o), str(holders.get(to, to))) for o, found in services.items() for to in found.depends_on}
    graph = Digraph({end for edge in edges for end in edge}, {edge for edge in edges if edge[0] != edge[1]})
    knotted = {member for _, members in graph.cycles() for member in members}
    by_release = any(
        to in holders for origin, found in services.items() if str(origin) in knotted for to in found.depends_on
    )
    return [origin for origin in cluster.units if by_release and str(origin) in knotted and services[origin].releases]


def _has_flux(cluster: Cluster) -> bool:
    """An entry that does not build may hold anything, unless it is a chart."""
    return any(
        (unit.problem and not (unit.folder and is_chart(unit.folder)))
        or any("fluxcd" in a.manifest.group or a.manifest.kind in _GROUPS for a in unit.applied)
        for unit in cluster.units.values()
    )


def _folder(repository: Path, path: str) -> Path:
    folder = (repository / path).resolve()
    if not folder.is_dir() or not folder.is_relative_to(repository):
        raise Refusal(f"{path} is not a folder in {repository.name}. Entries and --source-root start from REPO.")
    return folder


def _problems_in(
    cluster: Cluster, installed: Mapping[Applied, Installed], slugs: Mapping[Origin, str], entry: Path
) -> Iterator[Diagnostic]:
    """What an import could not see, at the line that declares it."""
    for origin, unit in cluster.units.items():
        slug, place = slugs[origin], partial(place_of, unit.kustomization, unit.declared_in or entry)
        if unit.problem:
            code = "broken-folder" if unit.problem.broken else "not-inspected"
            yield finding(code, place(), f"{slug} was not inspected. {unit.problem}")
        yield from (finding("not-inspected", place(), f"{slug}: {text}") for text in unit.caveats)
        yield from (finding("refused-by-flux", place(), f"{slug}: {text}") for text in unit.refusals)
        for applied in unit.applied:
            manifest, file = applied.manifest, applied.file or entry
            if applied in installed and (problem := installed[applied].problem):
                message = f"{slugs.get(manifest.origin, slug)} was not inspected. {problem}"
                yield finding("not-inspected", place_of(manifest, file), message)
            elif why := unit.unexpanded.get(applied):
                message = f"What the ResourceSet {manifest.name} generates is not in the catalog. {why}"
                yield finding("not-inspected", place_of(manifest, file), message)
            elif meant := _meant_as(manifest):
                message = (
                    f'{slug} applies {manifest.name} as a "{manifest.kind}" of {manifest.text("apiVersion")}, '
                    f"which Flux does not know, so the folder fails. Write the kind {meant} in {_GROUPS[meant]}."
                )
                yield finding("broken-folder", place_of(manifest, file), message)


def _meant_as(manifest: Manifest) -> str:
    """The kind of Flux that an object misspells. The cluster refuses it, and with it the whole folder."""
    if "${" in manifest.kind + manifest.group:
        return ""
    for kind, group in _GROUPS.items():
        # Each of these groups has one kind. Other projects have kinds of the same names, but in groups unlike these.
        is_near = manifest.kind.lower() == kind.lower() and get_close_matches(manifest.group.lower(), [group], 1, 0.85)
        if (is_near or manifest.group.lower() == group) and (manifest.group, manifest.kind) != (group, kind):
            return kind
    return ""
