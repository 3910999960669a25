"""Turns one environment's Applications into services."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from ....model.secrets import public_url
from ...caveats import Remark
from ...checkout import Checkout
from ...extract.labels import labelled, layer_of_folder
from ...extract.pods import running_in
from ...found import Environment, Found
from ...imported import Origin
from .following import Estate, Unit, is_argo
from .generators import IN_CLUSTER
from .parameters import selects
from .sets import caveats_of_set
from .waves import waits_in

_UPDATER = "argocd-image-updater.argoproj.io/"
_BY_HAND = Remark("Argo CD syncs it only when someone asks, so the cluster may be behind Git.")


def is_service(unit: Unit) -> bool:
    """An ApplicationSet stands for the Applications that could not be listed."""
    return unit.manifest.kind == "Application" or bool(unit.synced.installed.problem)


def environment_of(
    estate: Estate, origins: Mapping[Unit, Origin], checkout: Checkout, names: Collection[str]
) -> Environment:
    waits, services = waits_in(estate, checkout), {}
    for unit in filter(is_service, estate.units.values()):
        found = services[origins[unit]] = _service(unit, estate, checkout.root, names)
        found.part_of = origins[unit.parent] if unit.parent else None
        found.depends_on = [origins[earlier] for earlier in waits.get(unit, ())]
    objects = [applied for found in services.values() for applied in found.applied]
    held = {applied.manifest.identity for applied in objects}
    rest = [a for a in estate.entry.applied if not is_argo(a.manifest) and a.manifest.identity not in held]
    return Environment([*rest, *objects], services, [applied.manifest for applied in rest if not applied.from_values])


def _service(unit: Unit, estate: Estate, root: Path, environments: Collection[str]) -> Found:
    manifest, installed, spec = unit.manifest, unit.synced.installed, unit.manifest.spec
    # Applications are the catalog's own entries, and no custom resources to list.
    applied = [each for each in installed.applied if not is_argo(each.manifest)]
    running = [each for each in map(running_in, applied) if each]
    marks = [manifest.marks, *(each.manifest.marks for each in running[:1])]
    folder, project = next(iter(unit.synced.folders), ""), spec.text("project")
    facts = {
        **{key: labelled(key, marks) for key in ("description", "owner")},
        "layer": labelled("layer", marks[:1]) or (project == "default" and _group(folder, environments)) or project,
        "type": manifest.kind,
        "namespace": _namespace(spec.text("destination", "namespace"), {each.manifest.namespace for each in running}),
        "cluster": _cluster(unit, estate),
        "source": folder or unit.declared.path_in(root),
        **next(iter(installed.charts), {}),
        "links": [
            {"text": e.text("name"), "url": e.text("value")} for e in spec.each("info") if _is_url(e.text("value"))
        ],
        "not_inspected": installed.problem,
    }
    caveats, watched = [*installed.caveats, *_how_synced(unit)], [manifest, *installed.watched]
    return Found(facts, applied, secrets=installed.secrets, watched=watched, caveats=caveats, declared=unit.asker)


def _how_synced(unit: Unit) -> Iterator[str]:
    """What stands between Git and the cluster."""
    manifest, strategy = unit.manifest, unit.declared.manifest.spec.at("strategy")
    if manifest.kind != "Application":
        return
    if unit.declared.manifest.kind == "ApplicationSet":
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


def _group(folder: str, environments: Collection[str]) -> str:
    """`apps/media/plex` is in `media`. A folder such as `charts` says nothing."""
    layer = layer_of_folder(folder, folder.rpartition("/")[2], environments)
    return "" if layer in ("apps", "applications", "charts", "helm", "kustomize") else layer


def _is_url(text: str) -> bool:
    return text.startswith(("https://", "http://"))


def _namespace(destination: str, running_in: set[str]) -> str:
    """The destination is only a default, which objects may all override."""
    return next(iter(running_in)) if len(running_in) == 1 else destination


def _cluster(unit: Unit, estate: Estate) -> str:
    """Empty for the one that Argo CD runs in."""
    name, server = (unit.manifest.spec.text("destination", key) for key in ("name", "server"))
    known = next((c for c in estate.clusters if c.text("name") == name or c.text("server") == server != ""), None)
    name, server = (known.text("name"), known.text("server")) if known else (name, server)
    if name == IN_CLUSTER["name"] or server.startswith(IN_CLUSTER["server"]):
        return ""
    return name or urlsplit(public_url(server).replace("[", "").replace("]", "")).netloc
