"""Turns what Kustomizations apply into services. Which only hold others is the same in every environment."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from ....model.secrets import shown_of
from ...extract.descriptions import labelled
from ...extract.meanings import is_operated
from ...extract.pods import running_in
from ...found import Applied, Found, name_in
from ...imported import HidesObjects, Origin, slug_of, without_empty
from ...manifest import Manifest
from ...request import Request
from ..applications import Application, applications_in, parts_of, secrets_apart, share_out, source_of
from ..held_variables import from_rules
from ..layout import Layout, bears, is_of_a_team
from ..slugs import Given, give_slugs
from .cluster import Cluster, Unit
from .fields import not_as_written
from .releases import chart_of, release_namespace
from .variables import Variables

_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job")


@dataclass
class Holding:
    applications: list[Application]
    is_split: bool = False
    """Each application is a service of its own, beside the Kustomization."""
    stands_for: Application | None = None
    """The only one, where the Kustomization's name and folder are those of a collection, and so give way to its."""
    is_unseen: bool = False


def is_flux_itself(manifest: Manifest) -> bool:
    labels = manifest.mapping("metadata", "labels")
    return labels.get("app.kubernetes.io/part-of") == "flux" and "app.kubernetes.io/instance" in labels


def own_in(unit: Unit) -> list[Applied]:
    return [applied for applied in unit.applied if not is_flux_itself(applied.manifest)]


def holdings_in(clusters: Iterable[Cluster], layout: Layout) -> dict[Origin, Holding]:
    units: defaultdict[Origin, list[Unit]] = defaultdict(list)
    for cluster in clusters:
        for origin, unit in cluster.units.items():
            units[origin].append(unit)
    folders = {
        o: next(filter(None, (name_in(layout.repository, unit.folder) for unit in each)), "")
        for o, each in units.items()
    }
    held = {o: applications_in(o.name, folders[o], map(own_in, each), layout) for o, each in units.items()}
    names = Counter(application.name for applications in held.values() for application in applications)
    own_names, parents = {origin.name for origin in units}, {unit.parent for each in units.values() for unit in each}
    holdings = {}
    for origin, applications in held.items():
        holding = holdings[origin] = Holding(applications, is_split=len(applications) > 1)
        holding.is_unseen = any(unit.problem for unit in units[origin])
        if len(applications) != 1 or not _only_holds(origin.name, folders[origin], applications[0], layout):
            continue
        name, is_entry = applications[0].name, any(unit.parent is None for unit in units[origin])
        is_free = name == origin.name or (names[name] == 1 and name not in own_names)
        is_everywhere = all(unit.problem or applications[0].heads_among(unit.applied) for unit in units[origin])
        # What was not read, such as a remote base, may hold further applications.
        may_hold_more = name != origin.name and any(
            isinstance(c, HidesObjects) for u in units[origin] for c in u.caveats
        )
        if may_hold_more:
            holding.is_split = True
        elif is_free and is_everywhere and not is_entry and origin not in parents:
            holding.stands_for = applications[0]
        else:
            holding.is_split = is_entry or applications[0].is_ruled or layout.is_generic(origin.name)
    return holdings


def _only_holds(name: str, folder: str, application: Application, layout: Layout) -> bool:
    """Whether a Kustomization is a collection, or a team's, though it has just one application."""
    home, own = layout.home_of(folder), application.home
    is_below = application.has_folder and own[: len(home)] == home and bears(application.name, own[-1])
    # `shop-sync` and `apps-shop` say no more than `shop`.
    rest = name.replace(application.name, "") if name != application.name and bears(name, application.name) else name
    return application.is_ruled or layout.is_generic(rest) or is_below or (is_of_a_team(home) and name == home[-1])


def slugs_for(holdings: Mapping[Origin, Holding], origins: set[Origin], request: Request) -> Given:
    """What runs has the first choice of a name."""
    replaces: defaultdict[Origin, list[Origin]] = defaultdict(list)
    names: dict[Origin, str] = {}
    unstored = {}
    taken = {*request.slugs.values(), *(slug for slugs in request.formerly.values() for slug in slugs)}
    namesakes = Counter(origin.name for origin in holdings)
    for holder, holding in holdings.items():
        for application in holding.applications:
            origin = application.origin if holding.is_split else holder
            if origin in origins:
                # A release that was a service of its own may have joined others, or now be its holder's only one.
                earlier = {each.manifest.origin for each in application.heads} - origins
                replaces[origin] += [holder, *earlier, *({application.origin} - origins)]
                names |= {origin: application.name} if holding.is_split or holding.stands_for else {}
        if holding.is_split:
            names[holder] = holder.name
        elif holder in names and namesakes[holder.name] == 1 and slug_of(holder.name) not in taken:
            # Even with no stored catalog, insights and links may go by the Kustomization's name.
            unstored[str(holder)] = slug_of(holder.name)
    for stored in (Origin(*key.split("/", 2)) for key in request.slugs if "@" in key and key.count("/") > 1):
        # Namesakes on several clusters were services of their own.
        if (origin := stored._replace(name=stored.name.partition("@")[0])) in origins:
            replaces[origin].append(stored)
    whole = {
        o for o, holding in holdings.items() if not holding.is_split and (holding.applications or holding.is_unseen)
    }
    groups = [whole, {origin for origin in origins if origin not in holdings}]
    return give_slugs(
        groups, replace(request, slugs=unstored | dict(request.slugs)), replaces, names, holdings.keys() - whole
    )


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
        found.facts["source"] = own_source or name_in(layout.repository, unit.folder)
        found.declared = releases[0] if releases else unit.declared
        found.secrets, found.caveats = secrets, list(unit.caveats)
        found.watched = [unit.kustomization, *(a.manifest for a in unit.applied if is_flux_itself(a.manifest))]
        found.delegated = {applied for applied in rest if applied.manifest.is_flux("Kustomization")}
        found.refusals = unit.refusals
        _add_placing(found, unit, sole, cluster)
        _add_caveats(found, unit)
        for each, why in unit.unexpanded.items():
            found.caveats.append(HidesObjects(f"What its ResourceSet {each.manifest.name} makes is not known. {why}"))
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
        "namespace": release_namespace(release)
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
    part.facts |= {"namespace": release_namespace(main), "applied_by": applied_by, **chart_of(main, objects)}
    part.declared, part.releases = releases[0], [release.manifest.origin for release in releases]
    part.depends_on = _edges_out([release.manifest for release in releases])
    part.suspended = all(release.manifest.spec.flag("suspend") for release in releases)


def _edges_out(releases: list[Manifest]) -> list[Origin]:
    """One that waits for itself is a fault to report. One that waits for another of the same service is none."""
    origins = {release.origin for release in releases}
    return [edge for release in releases for edge in _edges(release) if edge not in origins - {release.origin}]


def _edges(manifest: Manifest) -> list[Origin]:
    return [manifest.reference(edge, manifest.kind) for edge in manifest.spec.each("dependsOn") if edge.text("name")]


def _namespace(unit: Unit, manifests: list[Manifest]) -> str:
    """Where most of it runs. One that only starts others, each in a namespace of its own, has none."""
    for names in (
        [manifest.namespace for manifest in manifests if manifest.kind in _WORKLOADS],
        [release_namespace(applied.manifest) for applied in unit.releases],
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
