"""What Flux's objects ask for that an import does not follow. A field that is not listed here is not followed."""

from collections.abc import Iterable, Iterator

from ....diagnostics import some
from ....model.tree import Tree
from ...imported import HidesObjects, Remark, is_field_name
from ...manifest import Manifest

_MOST_NAMED = 5
_OVERLAY = {
    "patches": "patch target",
    "images": "name newName newTag digest",
}
_CHART = "chart version sourceRef valuesFiles ignoreMissingValuesFiles interval reconcileStrategy verify"
_ACTION = (
    "crds disableHooks timeout strategy remediation disableTakeOwnership disableWait disableWaitForJobs "
    "disableOpenAPIValidation disableSchemaValidation serverSideApply"
)
_SOURCE = "url ref ignore suspend secretRef provider serviceAccountName interval timeout verify proxySecretRef"
# By kind and by path from `spec`: the fields that are followed, or that change only when and how objects are applied.
_KNOWN = {
    "Kustomization": {
        "": "path sourceRef targetNamespace namePrefix nameSuffix patches patchesStrategicMerge patchesJson6902 images "
        "components ignoreMissingComponents commonMetadata postBuild decryption kubeConfig dependsOn suspend prune "
        "wait healthChecks timeout ignore interval retryInterval deletionPolicy serviceAccountName force "
        "buildMetadata healthCheckExprs validation",
        "postBuild": "substitute substituteFrom substituteStrategy",
        "postBuild.substituteFrom": "kind name optional",
        **_OVERLAY,
    },
    "HelmRelease": {
        "": "chart chartRef releaseName targetNamespace values valuesFrom postRenderers postRenderStrategy "
        "commonMetadata install upgrade kubeConfig dependsOn suspend timeout interval storageNamespace maxHistory "
        "serviceAccountName persistentClient driftDetection test rollback uninstall waitStrategy healthCheckExprs",
        "chart": "metadata spec",
        "chart.spec": _CHART,
        "valuesFrom": "kind name valuesKey targetPath optional literal",
        "install": f"{_ACTION} skipCRDs replace createNamespace",
        "upgrade": f"{_ACTION} preserveValues force cleanupOnFail chartNameChangeStrategy",
        "postRenderers": "kustomize",
        "postRenderers.kustomize": "patches images patchesStrategicMerge patchesJson6902",
        **{f"postRenderers.kustomize.{key}": names for key, names in _OVERLAY.items()},
    },
    "HelmChart": {"": f"{_CHART} suspend"},
    "GitRepository": {"": f"{_SOURCE} include sparseCheckout recurseSubmodules gitImplementation"},
    "OCIRepository": {"": f"{_SOURCE} certSecretRef insecure"},
    "ArtifactGenerator": {
        "": "sources artifacts pathPattern commonMetadata",
        "artifacts": "name copy revision originRevision",
        "artifacts.copy": "from to exclude",
    },
}
_LEFT_ALONE = {
    ("reconcile", "disabled"): "Flux is told not to apply",
    ("ssa", "ignore"): "Flux is told not to apply",
    ("ssa", "ifnotpresent"): "Flux creates but never updates",
}


def unfollowed(manifest: Manifest) -> Iterator[str]:
    spec, called = manifest.spec, f"{manifest.kind} {manifest.name}"
    unknown = [
        ".".join(filter(None, ["spec", path, key if is_field_name(key) else "…"]))
        for path, names in _KNOWN.get(manifest.kind, {}).items()
        for tree in _below(spec, path.split(".") if path else [])
        for key in tree.mapping()
        if key not in names.split() and tree.get(key) is not None
    ]
    if unknown:
        yield f"The import does not follow {_listed(unknown)} of the {called}, so Flux may deploy something else."
    if spec.flag("upgrade", "preserveValues"):
        yield f"The {called} has preserveValues, so values that have left Git may still hold."
    if manifest.kind == "Kustomization" and spec.each("ignore"):
        yield f"The {called} has ignore rules, so the cluster may hold other values for the fields that they name."
    if manifest.kind not in ("Kustomization", "HelmRelease") and spec.flag("suspend"):
        yield Remark(f"Its source, the {called}, is suspended, so later commits do not reach the cluster.")


def not_as_written(manifests: Iterable[Manifest], secrets: Iterable[Manifest]) -> Iterator[str]:
    """Of what a Kustomization builds, that which the cluster may hold in another form."""
    left: dict[str, list[str]] = {}
    for manifest in manifests:
        marks = manifest.marks
        for (mark, value), clause in _LEFT_ALONE.items():
            if marks.get(f"kustomize.toolkit.fluxcd.io/{mark}", "").lower() == value:
                left.setdefault(clause, []).append(f"{manifest.kind} {manifest.name}")
    yield from (f"{clause} {_listed(names)}, so the cluster may differ from Git." for clause, names in left.items())
    if kinds := [each.kind for each in secrets if each.kind not in ("Secret", "SealedSecret", "ConfigMap")]:
        shown = _listed(kind if kind.isalnum() else "object" for kind in kinds)
        yield HidesObjects(f"What it holds encrypted was not read: {shown}.")


def _below(tree: Tree, path: list[str]) -> list[Tree]:
    if not path:
        return [tree]
    return [found for inner in tree.each(path[0]) or [tree.at(path[0])] for found in _below(inner, path[1:])]


def _listed(names: Iterable[str]) -> str:
    return some(dict.fromkeys(names), _MOST_NAMED)
