"""What stands in for the objects of a release, or of a custom resource, that nothing renders."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ....model.tree import Tree
from ...found import Applied, ChartValues, Release
from ...manifest import Manifest
from ..conventions import NOT_THE_WORKLOAD
from ..meanings import CHART, is_off, sections_in
from .app_template import AppTemplate, is_app_template

_STORAGE_CHART = re.compile(r"ceph|csi|provisioner|openebs|longhorn|topolvm")
_PASSED_ON = ("extraObjects", "extraManifests", "extraDeploy", "extraResources")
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


def read_from_values(release: Release, file: Path | None) -> list[Applied]:
    """The routes of a chart that follows no known library are left to `apply_rules`, as rules have a say."""
    release = replace(release, values=Tree(release.filled(release.values.data)))
    chart = release.parent or ChartValues(release.chart, lambda: release.values.data)
    objects = AppTemplate(release).objects() if is_app_template(release.values) else _by_convention(release)
    return [Applied(manifest, file, from_values=True, chart=chart) for manifest in (*objects, *_spelled_out(release))]


def _spelled_out(release: Release) -> Iterator[Manifest]:
    """Whole objects that a chart passes on."""
    values = release.values
    for key in (*_PASSED_ON, "resources") if release.chart == "raw" else _PASSED_ON:
        for manifest in (Manifest(each.data) for each in values.each(key)):
            if manifest.kind and manifest.name and "{{" not in manifest.name and not manifest.is_secret:
                yield manifest.placed_in(release.namespace)
    for kind in ("Application", "ApplicationSet") if release.chart == "argocd-apps" else ():
        key = f"{kind.lower()}s"
        listed = {each.text("name"): each for each in values.each(key)}
        for name, each in (listed or {name: values.at(key, name) for name in values.mapping(key)}).items():
            metadata = {
                "namespace": each.text("namespace") or release.namespace,
                **{mark: each.mapping(f"additional{mark.title()}") for mark in ("labels", "annotations")},
            }
            yield release.manifest("argoproj.io/v1alpha1", kind, name, spec=each.data, metadata=metadata)


def _by_convention(release: Release) -> Iterator[Manifest]:
    services = [f"{release.fullname}*"] if release.fullname else []
    fields = {"spec": release.values.data, "chart": release.chart, "services": services, "alias": release.alias}
    yield release.manifest("", CHART, release.name, **fields, part=release.alias if release.has_siblings else "")
    for kind, classes in (("StorageClass", _storage(release)), ("IngressClass", _ingress(release))):
        for name, is_default in classes.items():
            annotations = {f"{kind.lower()}.kubernetes.io/is-default-class": str(is_default)}
            yield release.manifest("v1", kind, name, metadata={"namespace": "", "annotations": annotations})


def _is_default(tree: Tree) -> bool:
    return any(map(tree.flag, _DEFAULT_KEYS))


def _storage(release: Release) -> dict[str, bool]:
    classes = {
        tree.text("name"): _is_default(tree)
        for keys, tree in sections_in(release.values, skip=NOT_THE_WORKLOAD)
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
