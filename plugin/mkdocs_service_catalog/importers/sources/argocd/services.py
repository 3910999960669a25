"""Turns Applications into services. Those of one application on several clusters or environments are one."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from ....model.places import ANY_CLUSTER
from ....model.secrets import public_url
from ...checkout import Checkout
from ...extract.descriptions import labelled
from ...extract.pods import running_in
from ...found import Environment, Found, by_cluster
from ...imported import HidesObjects, Origin, Remark
from ..names import denotes
from .clusters import IN_CLUSTER, LIST_THEM, Cluster, bears_name
from .following import ArgoInstance, Unit, is_argo
from .generators import normalized, selects
from .sets import caveats_of_guess, caveats_of_set
from .source import sources_of
from .unknowns import OF_CLUSTER

_SAYS_WHERE = re.compile(
    r"(?:.*[./_-])?(?:cluster|env|environment|stage|region|zone|site)(?:[._-]?name)?", re.IGNORECASE
)
_MOST_LABELS = 3
_UPDATER = "argocd-image-updater.argoproj.io/"
_BY_HAND = Remark("Argo CD syncs it only when someone asks, so the cluster may be behind Git.")
_EMPTY = HidesObjects(f"Its folder is empty for the clusters that were guessed. Others may get more. {LIST_THEM}")
_HEALTH = re.compile(
    r"resource\.customizations\.health\.argoproj\.io_Application\b|argoproj\.io/Application:.*?health\.lua"
)


class Named(NamedTuple):
    origin: Origin
    cluster: str
    """Empty for the one that Argo CD runs in."""
    in_its_environment: str
    """Its name, if no other environment were imported."""


def services_in(instance: ArgoInstance) -> list[Unit]:
    """An ApplicationSet stands for the Applications that could not be listed."""
    return [u for u in instance.units.values() if u.manifest.kind == "Application" or u.installed.problem]


def name_services(instances: list[ArgoInstance], *, is_placed: bool) -> dict[Unit, Named]:
    """Leaves out an Application that is only guessed, and would deploy nothing where its siblings do."""
    names: dict[Unit, str] = {}
    clusters: dict[Unit, str] = {}
    each: defaultdict[str, list[Unit]] = defaultdict(list)
    taken: dict[tuple[str, str, str], Unit] = {}
    for instance in instances:
        for (_, _, name), group in _across_clusters(instance).items():
            kept = _without_idle(group)
            placed = dict(zip(kept, _clusters_of(kept, instance.clusters), strict=True))
            is_one = len(set(placed.values())) == len(kept)
            for unit, cluster in placed.items():
                own = name if is_one else _without(unit.manifest.name, []) or name
                first = taken.setdefault((instance.name, own, cluster or instance.home), unit)
                if instance.home and first not in instance.units.values():
                    # Two Argo CDs name one cluster. If they give it the same, either stands for both.
                    if unit.is_guessed and _sources(first) == _sources(unit):
                        continue
                    cluster = f"{cluster} of {instance.home}"
                names[unit], clusters[unit] = own, cluster or instance.home
        each[instance.name] += (unit for unit in services_in(instance) if unit in names)
    origins = _origins(each.values(), names | _across_environments(each, names), clusters, is_placed=is_placed)
    return {unit: Named(origins[unit], clusters[unit], name) for unit, name in names.items()}


def _sources(unit: Unit) -> list[object]:
    return [source.data for source in sources_of(unit.manifest)]


def _across_clusters(instance: ArgoInstance) -> dict[tuple[str, str, str], list[Unit]]:
    sets: defaultdict[object, list[Unit]] = defaultdict(list)
    for unit in services_in(instance):
        sets[unit.declared].append(unit)
    groups: defaultdict[tuple[str, str, str], list[Unit]] = defaultdict(list)
    suffixed = _without_clusters([unit for unit in services_in(instance) if not unit.generated], instance.clusters)
    for units in sets.values():
        keys = list(_keys_of_place([unit for unit in units if unit.generated]))
        for unit in units:
            name = _without(suffixed.get(unit, unit.manifest.name), _words_of_place(unit, keys))
            name = name or unit.declared.manifest.name
            groups[unit.manifest.kind, unit.manifest.namespace, _without(name, []) or "application"].append(unit)
    return groups


def _without_clusters(units: list[Unit], known: list[Cluster]) -> dict[Unit, str]:
    """`web-north` and `web-south` are `web`, where most of a cluster's Applications end as its name does.

    Some must apply the same objects on two clusters, since `shop-db` on `prod-db` is not `shop-web` on `prod-web`.
    """
    each: defaultdict[str, list[Unit]] = defaultdict(list)
    for unit in units:
        each[normalized(_destination(unit, known))].append(unit)
    shorter: dict[Unit, str] = {}
    for cluster, here in each.items():
        for suffix in (f"-{cluster}", f"-{cluster.rpartition('-')[2]}"):
            bearing = [unit for unit in here if unit.manifest.name.endswith(suffix)]
            if 2 * len(bearing) > len(here):
                shorter |= {unit: unit.manifest.name.removesuffix(suffix) for unit in bearing}
                break
    objects = Counter(
        (name, *key)
        for unit, name in shorter.items()
        for key in {(a.manifest.kind, a.manifest.name) for a in unit.installed.applied}
        if key[0] != "Namespace"
    )
    taken = {unit.manifest.name for unit in units}
    is_custom = any(count > 1 for count in objects.values())
    return {unit: name for unit, name in shorter.items() if is_custom and name not in taken}


def _keys_of_place(units: list[Unit]) -> Iterator[str]:
    """The parameters of a set's name that say where an Application goes, and not what it is."""
    template = units[0].declared.manifest.spec.text("template", "metadata", "name") if units else ""
    given = [(unit.manifest.spec.at("destination"), unit.generated) for unit in units if unit.generated]
    for key in dict.fromkeys(key for _, each in given for key in each.parameters):
        if not re.search(rf"(?<!\w){re.escape(key.rpartition('.')[2])}(?!\w)", template):
            continue
        rows = {
            (to.text("name"), to.text("server"), str(each.cluster and each.cluster.facts), each.parameters.get(key, ""))
            for to, each in given
        }
        is_one_for_each_place = len({row[:3] for row in rows}) == len(rows)
        is_the_name = all(value in (name, normalized(name)) for name, _, _, value in rows)
        is_in_address = all(bears_name(name + server, value) for name, server, _, value in rows)
        differs = len({row[3] for row in rows}) > 1
        if is_one_for_each_place and (is_the_name or (differs and (is_in_address or _SAYS_WHERE.fullmatch(key)))):
            yield key


def _words_of_place(unit: Unit, keys: list[str]) -> list[str]:
    words = [unit.generated.parameters.get(key, "") for key in keys] if unit.generated else []
    # An Application that a chart makes for each cluster is named as the one that installs that chart.
    words += (cluster.name for cluster in unit.clusters)
    plain = (normalized(word) for word in words if not OF_CLUSTER.search(word))
    return list(dict.fromkeys(filter(None, plain)))


def _without(name: str, words: Iterable[str]) -> str:
    """Also without any variable of a cluster."""
    for word in [*OF_CLUSTER.findall(name), *sorted(words, key=len, reverse=True)]:
        before, after = r"(?<![a-z0-9])", r"(?![a-z0-9])"
        spelled = re.escape(word) if OF_CLUSTER.match(word) else before + re.escape(word) + after
        name = re.sub(rf"[-_.]+{spelled}|{spelled}[-_.]*", "", name, count=1, flags=re.IGNORECASE)
    return name


def _without_idle(group: list[Unit]) -> list[Unit]:
    """A set's default is often a folder that is empty, or cannot be built, so that only its listed clusters get it."""

    def is_idle(unit: Unit) -> bool:
        is_unbuilt = unit.installed.is_broken and unit.stands_for is not None
        return unit.is_guessed and (unit.installed.is_empty or is_unbuilt)

    return [unit for unit in group if not is_idle(unit)] or group


def _clusters_of(units: list[Unit], known: list[Cluster]) -> Iterator[str]:
    """Several that stand for any are told apart by the labels that they do not share."""
    each = [set(facts.items()) for unit in units if (facts := unit.stands_for) is not None]
    shared = set.intersection(*each) if each else set()
    for unit in units:
        own = sorted(set((unit.stands_for or {}).items()) - shared)[:_MOST_LABELS]
        labels = ", ".join(f"{key.split('.', 2)[2]}={text}" for key, text in own)
        cluster = _destination(unit, known)
        yield f"any cluster with {labels}" if labels and cluster == ANY_CLUSTER else cluster


def _destination(unit: Unit, known: list[Cluster]) -> str:
    name, server = (unit.manifest.spec.text("destination", key) for key in ("name", "server"))
    if OF_CLUSTER.search(name + server):
        cluster = next(iter(unit.clusters), Cluster({}))
        name, server = cluster.name, cluster.server
        if not name and not server:
            return ANY_CLUSTER
    cluster = next((each for each in known if each.name == name or each.server == server != ""), Cluster({}))
    name, server = cluster.name or name, cluster.server or server
    if cluster.rule:
        cluster.rule.mark_used()
    if name == IN_CLUSTER["name"] or server.startswith(IN_CLUSTER["server"]):
        return ""
    return name or urlsplit(public_url(server).replace("[", "").replace("]", "")).netloc


def _across_environments(each: dict[str, list[Unit]], names: dict[Unit, str]) -> dict[Unit, str]:
    """`web-staging` and `web-prod` are `web`.

    A name loses such a word only to join another environment's, or where it is a suffix that most there have.
    """
    spread = Counter(name for units in each.values() for name in {names[unit] for unit in units})
    shorter: dict[Unit, str] = {}
    for environment, units in each.items():
        taken = {names[unit] for unit in units}
        for unit in units:
            words = [environment, *(word for word in re.split("[-_.]", names[unit]) if denotes(word, environment))]
            name = _without(names[unit], words)
            shorter[unit] = name if name and name not in taken and spread[names[unit]] == 1 else names[unit]
    joined = Counter(name for units in each.values() for name in {shorter[unit] for unit in units})
    kept = {unit: name for unit, name in shorter.items() if joined[name] > 1}
    for units in each.values():
        bearing = {unit: shorter[unit] for unit in units if names[unit].startswith(f"{shorter[unit]}-")}
        is_custom = 2 * len(bearing) > len(units) and not kept.keys().isdisjoint(bearing)
        if is_custom and len(set(bearing.values())) == len({names[unit] for unit in bearing}):
            kept |= bearing
    return kept


def _origins(
    instances: Iterable[list[Unit]], names: dict[Unit, str], clusters: dict[Unit, str], *, is_placed: bool
) -> dict[Unit, Origin]:
    """A name that no environment has twice is one service. Where its namespace differs, its origin has none."""
    groups: defaultdict[tuple[str, str, str], list[Unit]] = defaultdict(list)
    for units in instances:
        spaces = Counter(key[:2] for key in {(u.manifest.kind, names[u], u.manifest.namespace) for u in units})
        seen = Counter[tuple[str, ...]]()
        for unit in units:
            kind, name, namespace = unit.manifest.kind, names[unit], unit.manifest.namespace
            seen[key := (kind, name, namespace, clusters[unit])] += 1
            name = name if seen[key] == 1 else f"{name}-{seen[key]}"
            groups[kind, name, namespace if spaces[kind, name] > 1 else ""].append(unit)
    origins: dict[Unit, Origin] = {}
    for (kind, name, stated), units in groups.items():
        namespaces = {unit.manifest.namespace if is_placed or not _takes_ours(unit) else "" for unit in units}
        shared = namespaces.pop() if len(namespaces) == 1 else ""
        origins |= dict.fromkeys(units, Origin(kind, stated or shared, name))
    return origins


def _takes_ours(unit: Unit) -> bool:
    """Whether its namespace may be only the one that we gave to the entry's chart."""
    file = unit.declared.file
    return not unit.parent and bool(file and file.is_file() and b".Release.Namespace" in file.read_bytes())


def places_of(instances: list[ArgoInstance], named: Mapping[Unit, Named], checkout: Checkout) -> dict[str, Environment]:
    """Of one environment."""
    services = [pair for instance in instances for pair in _services(instance, named, checkout)]
    _share_sources(services)
    objects = [applied for _, found in services for applied in found.applied]
    held = {applied.manifest.identity for applied in objects}
    given = (applied for instance in instances for applied in instance.entry.applied)
    rest = [applied for applied in given if not is_argo(applied.manifest) and applied.manifest.identity not in held]
    return by_cluster(instances[0].name, services, [*rest, *objects], [a.manifest for a in rest if not a.from_values])


def _services(
    instance: ArgoInstance, named: Mapping[Unit, Named], checkout: Checkout
) -> Iterator[tuple[Origin, Found]]:
    waits = _waits_in(instance, checkout)
    for unit in filter(named.__contains__, instance.units.values()):
        origin, found = named[unit].origin, _service(unit, checkout.root)
        found.facts["cluster"] = named[unit].cluster
        if origin.name != unit.manifest.name:
            found.facts["applied_by"] = str(origin._replace(name=unit.manifest.name))
        found.part_of = named[unit.parent].origin if unit.parent and unit.parent in named else None
        found.depends_on = [named[earlier].origin for earlier in waits.get(unit, ()) if earlier in named]
        yield origin, found


def _share_sources(services: list[tuple[Origin, Found]]) -> None:
    """Where each cluster has its folder side by side, the service's is the one that holds them."""
    each: defaultdict[Origin, list[Found]] = defaultdict(list)
    for origin, found in services:
        each[origin].append(found)
    for group in each.values():
        sources = {found.facts["source"] for found in group}
        common = posixpath.commonpath(sources) if all(sources) else ""
        if common and all(common in (source, posixpath.dirname(source)) for source in sources):
            for found in group:
                found.facts["source"] = common


def _service(unit: Unit, root: Path) -> Found:
    manifest, installed, spec = unit.manifest, unit.installed, unit.manifest.spec
    # Applications are the catalog's own entries, and no custom resources to list.
    applied = [each for each in installed.applied if not is_argo(each.manifest)]
    running = [each for each in map(running_in, applied) if each]
    marks = [manifest.marks, *(each.manifest.marks for each in running[:1])]
    project = spec.text("project")
    namespaces = {each.manifest.namespace for each in running or applied} - {""}
    links = ({"text": each.text("name"), "url": each.text("value")} for each in spec.each("info"))
    facts = {
        **{key: labelled(key, marks) for key in ("description", "owner")},
        "layer": labelled("layer", marks[:1]) or ("" if project == "default" else project),
        "type": manifest.kind,
        # The destination is only a default, which objects may all override.
        "namespace": namespaces.pop() if len(namespaces) == 1 else spec.text("destination", "namespace"),
        "source": unit.folder or unit.declared.path_in(root),
        **next(iter(installed.charts), {}),
        "links": [link for link in links if link["url"].startswith(("https://", "http://"))],
        "not_inspected": installed.problem,
    }
    caveats, watched = [*installed.caveats, *_how_synced(unit)], [manifest, *installed.watched]
    if unit.is_guessed and installed.is_empty:
        caveats.append(_EMPTY)
    return Found(facts, applied, secrets=installed.secrets, watched=watched, caveats=caveats, declared=unit.asker)


def _how_synced(unit: Unit) -> Iterator[str]:
    """What stands between Git and the cluster."""
    manifest, strategy = unit.manifest, unit.declared.manifest.spec.at("strategy")
    if manifest.kind != "Application":
        return
    if unit.generated:
        yield from caveats_of_guess(unit.declared.manifest, unit.generated)
        yield from caveats_of_set(unit.declared.manifest)
    automated = manifest.spec.at("syncPolicy", "automated")
    if strategy.text("type") == "RollingSync" and (steps := strategy.each("rollingSync", "steps")):
        # It turns automated sync off, and syncs only the Applications that a step selects.
        labels = manifest.mapping("metadata", "labels")
        number = next((number for number, step in enumerate(steps, 1) if selects(step, labels)), 0)
        rolled = (
            f"Its ApplicationSet syncs it in step {number} of {len(steps)}, and each step waits for the one before."
        )
        yield Remark(rolled) if number else _BY_HAND
    elif not automated.has() or automated.text("enabled").lower() == "false":
        yield _BY_HAND
    if (hydrator := manifest.spec.at("sourceHydrator")).has():
        branch, staged = (hydrator.text(key, "targetBranch") for key in ("syncSource", "hydrateTo"))
        way = f"once that is promoted from {staged}" if staged else "where its hydrator commits what is shown here"
        yield Remark(f"Argo CD syncs it from the branch {branch}, {way}.")
    updater = {key.removeprefix(_UPDATER): text for key, text in manifest.marks.items() if key.startswith(_UPDATER)}
    if updater.get("image-list") and not updater.get("write-back-method", "").startswith("git"):
        yield "Argo CD Image Updater changes its images in the cluster, so they may be newer than those in Git."


def _waits_in(instance: ArgoInstance, checkout: Checkout) -> dict[Unit, list[Unit]]:
    """Each Application with those of the sync wave before it. What an ApplicationSet makes is in no wave.

    Argo CD waits for an Application only where it is taught to judge its health.
    """
    waves: defaultdict[Unit | None, defaultdict[int, list[Unit]]] = defaultdict(lambda: defaultdict(list))
    for unit in (unit for unit in instance.units.values() if unit.declared.manifest.kind == "Application"):
        wave = unit.manifest.marks.get("argocd.argoproj.io/sync-wave", "").strip()
        waves[unit.parent][int(wave) if re.fullmatch(r"[-+]?\d{1,9}", wave) else 0].append(unit)
    steps = [pair for level in waves.values() for pair in pairwise(level[number] for number in sorted(level))]
    if not steps or not any(_HEALTH.search(" ".join(text.split())) for text in _settings(instance, checkout)):
        return {}
    return {unit: earlier for earlier, later in steps for unit in later}


def _settings(instance: ArgoInstance, checkout: Checkout) -> Iterator[str]:
    """Argo CD's own, which are often installed by other means from elsewhere in the repository."""
    installed = (instance.entry, *(unit.installed for unit in instance.units.values()))
    manifests = (applied.manifest for each in installed for applied in each.applied)
    if own := [str(m.data) for m in manifests if m.name == "argocd-cm" or m.text("chart") == "argo-cd"]:
        yield from own
        return
    for name in (name for name in checkout.files if name.endswith((".yaml", ".yml", ".tf", ".tftpl"))):
        if b"argoproj.io" in (content := checkout.content(name)):
            yield re.sub(r"(?m)^\s*#.*", "", content.decode(errors="replace"))
