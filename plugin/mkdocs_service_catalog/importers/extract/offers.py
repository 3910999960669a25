"""Records what others can find each service by."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..found import Applied, Found
from ..imported import Entry, without_empty
from ..manifest import Manifest
from .meanings import CHART, convention_for
from .pods import JOBS, ObjectIndex

_CLASSES = {"StorageClass": "storageclass", "IngressClass": "ingressclass", "CSIDriver": ""}
# Others, such as Envoy Gateway's, only set up the proxies, which go on without them.
_CARRIES_REQUESTS = {"traefik": "traefik.io/gateway-controller", "cilium": "io.cilium/gateway-controller"}
_SECRET_AT = {
    "Secret": (),
    "ObjectBucketClaim": (),
    "OnePasswordItem": (),
    "KafkaUser": (),
    "SealedSecret": ("template", "metadata", "name"),
    "ExternalSecret": ("target", "name"),
    "Certificate": ("secretName",),
    "VaultStaticSecret": ("destination", "name"),
    "VaultDynamicSecret": ("destination", "name"),
}


def secret_made_by(manifest: Manifest) -> str:
    if manifest.kind in _SECRET_AT:
        return manifest.spec.text(*_SECRET_AT[manifest.kind]) or manifest.name
    return manifest.spec.text("writeConnectionSecretToRef", "name")


def offers_of(services: Iterable[Found], around: ObjectIndex) -> defaultdict[Found, list[Entry]]:
    """A Service is offered by whoever runs its pods, which need not be who applies it."""
    holders = [(applied, found) for found in services for applied in (*found.applied, *found.secrets)]
    owners = {applied: found for applied, found in holders if applied in around.running}
    offers: defaultdict[Found, list[Entry]] = defaultdict(list)
    for applied, found in holders:
        manifest = applied.manifest
        if (manifest.group, manifest.kind) == ("", "Service"):
            behind = [each.applied for each in around.behind(manifest) if each.applied in owners]
            running = [owners[each] for each in behind]
            for owner in running or ([] if manifest.spec.text("externalName") else [found]):
                names = sorted({e.manifest.name for e in behind if owners[e] is owner and e.manifest.kind not in JOBS})
                selected = {"workloads": names} if names not in ([], [manifest.name]) else {}
                offers[owner].append(_offer("Service", manifest.name, manifest.namespace) | selected)
        else:
            offers[found] += _others(applied, around)
    return offers


def _offer(kind: str, name: str, namespace: str = "", *, default: bool = False) -> Entry:
    record = {"kind": kind != "Service" and kind, "name": name.rstrip("*"), "namespace": namespace}
    return without_empty(record | {"prefix": name.endswith("*"), "default": default})


def _others(applied: Applied, around: ObjectIndex) -> Iterator[Entry]:
    manifest = applied.manifest
    if not manifest.name.strip():
        return
    if manifest.kind in _CLASSES:
        default = manifest.marks.get(f"{_CLASSES[manifest.kind]}.kubernetes.io/is-default-class", "")
        yield _offer(manifest.kind, manifest.name, default=default.lower() == "true")
    if secret := secret_made_by(manifest).strip():
        yield _offer("Secret", secret, manifest.namespace)
    running = around.running.get(applied)
    is_read = running and (running.is_conventional or running.is_ruled)
    if is_read or applied.rules:
        rules = [rule for rule in (*(rule for rule, _ in applied.rules), convention_for(manifest)) if rule]
        services = next((rule.services for rule in rules if rule.services), [])
        if is_read and (manifest.kind == CHART or not services):
            services = ["{name}*", *manifest.texts("services"), *services]
        secrets = next((rule.secrets for rule in rules if rule.secrets), [])
        label = manifest.name.replace(".", "-")
        for kind, names in (("Service", services), ("Secret", secrets)):
            yield from (_offer(kind, name.replace("{name}", label), manifest.namespace) for name in names)
    if manifest.kind == CHART and (chart := manifest.text("chart")):
        yield from [_offer("Controller", _CARRIES_REQUESTS[chart])] if chart in _CARRIES_REQUESTS else []
        drivers = {each.manifest.text("provisioner") for each in around.by_kind["StorageClass"]}
        words = {chart, chart.removeprefix("csi-driver-")}
        yield from (_offer("CSIDriver", driver) for driver in drivers if words & {*driver.split(".")[:2]} - {"csi"})
