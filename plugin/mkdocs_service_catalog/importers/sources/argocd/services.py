"""Turns one environment's Applications into services."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path

from ...checkout import Checkout
from ...extract.descriptions import labelled
from ...extract.pods import running_in
from ...found import Environment, Found, by_cluster
from ...imported import HidesObjects, Origin, Remark
from .clusters import LIST_THEM
from .following import ArgoInstance, Unit, is_argo
from .guesses import caveats_of_guess
from .naming import Named
from .parameters import selects
from .sets import caveats_of_set

_UPDATER = "argocd-image-updater.argoproj.io/"
_BY_HAND = Remark("Argo CD syncs it only when someone asks, so the cluster may be behind Git.")
_EMPTY = HidesObjects(f"Its folder is empty for the clusters that were guessed. Others may get more. {LIST_THEM}")
_HEALTH = re.compile(
    r"resource\.customizations\.health\.argoproj\.io_Application\b|argoproj\.io/Application:.*?health\.lua"
)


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
