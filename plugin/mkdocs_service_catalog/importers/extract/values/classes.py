"""The storage and ingress classes that a chart makes, and the Services that are not named after its release."""

import re
from collections.abc import Iterator

from ....model.tree import Tree
from ...manifest import Manifest
from ..conventions import mappings
from ..meanings import is_off
from .release import Release

_STORAGE_CHART = re.compile(r"ceph|csi|provisioner|openebs|longhorn|topolvm")
_DEFAULT_KEYS = ("isDefault", "defaultClass", "isDefaultClass", "default")
# Each class that a chart makes by default, unless the values say something else at this key.
_USUAL_STORAGE = {
    "rook-ceph-cluster": (("ceph-block", "cephBlockPools", True), ("ceph-filesystem", "cephFileSystems", False)),
    "longhorn": (("longhorn", "", True),),
    "openebs": (("openebs-hostpath", "", False),),
    "local-path-provisioner": (("local-path", "", False),),
    "nfs-subdir-external-provisioner": (("nfs-client", "", False),),
}
_USUAL_INGRESS = {
    "ingress-nginx": "nginx",
    "nginx-ingress": "nginx",
    "haproxy-ingress": "haproxy",
    "kubernetes-ingress": "haproxy",
    "contour": "contour",
    "aws-load-balancer-controller": "alb",
    "tailscale-operator": "tailscale",
}


def classes_of(release: Release) -> Iterator[Manifest]:
    for kind, prefix, classes in (
        ("StorageClass", "storageclass", _storage(release)),
        ("IngressClass", "ingressclass", _ingress(release)),
    ):
        for name, is_default in classes.items():
            annotations = {f"{prefix}.kubernetes.io/is-default-class": str(is_default)}
            yield release.manifest("v1", kind, name, metadata={"namespace": "", "annotations": annotations})


def _is_default(tree: Tree) -> bool:
    return any(map(tree.flag, _DEFAULT_KEYS))


def _storage(release: Release) -> dict[str, bool]:
    classes = {
        tree.text("name"): _is_default(tree)
        for keys, tree in mappings(release.values)
        if keys and re.fullmatch(r"storageClass(?:es)?|hostpathClass", keys[-1]) and tree.text("name")
        if tree.text("create").lower() != "false"
        and (_STORAGE_CHART.search(release.chart) or tree.text("reclaimPolicy"))
    }
    not_default = release.values.text("persistence", "defaultClass").lower() == "false"
    for name, key, is_default in _USUAL_STORAGE.get(release.chart, ()):
        if release.values.get(key) is None if key else not classes:
            classes[name] = (is_default and not not_default) or _is_default(release.values.at("storageClass"))
    return classes


def _ingress(release: Release) -> dict[str, bool]:
    values = release.values
    if release.chart == "cilium" and values.flag("ingressController", "enabled"):
        return {"cilium": _is_default(values.at("ingressController"))}
    if release.chart == "traefik" and not is_off(settings := values.at("ingressClass")):
        usual = release.fullname or (release.name if "traefik" in release.name else f"{release.name}-traefik")
        return {settings.text("name") or usual: settings.text("isDefaultClass").lower() != "false"}
    settings = values.at("controller", "ingressClassResource")
    if release.chart in _USUAL_INGRESS and not is_off(settings):
        return {settings.text("name") or _USUAL_INGRESS[release.chart]: _is_default(settings)}
    return {}
