"""How Argo CD reads its objects: their sources and generators, and their tools, variables and fields."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ....model.secrets import public_url
from ....model.tree import Tree
from ...imported import is_field_name
from ...manifest import Manifest
from ...render.boundary import NotInspected, kustomization_in
from ...render.charts import is_chart
from .unknowns import OF_CLUSTER

_GENERATORS = "list git clusters matrix merge pullRequest scmProvider plugin clusterDecisionResource"
_SOURCE = "repoURL path targetRevision tagPrefix chart ref name helm kustomize directory plugin"
# Each is followed, or changes nothing that is rendered. Those that are not listed here get a caveat.
_FIELDS = {
    "spec": "source sources sourceHydrator destination project syncPolicy ignoreDifferences info revisionHistoryLimit",
    "sourceHydrator": "drySource syncSource hydrateTo",
    "source": _SOURCE,
    "sources": _SOURCE,
    "drySource": _SOURCE,
    "helm": "valueFiles ignoreMissingValueFiles values valuesObject parameters fileParameters releaseName namespace "
    "kubeVersion apiVersions skipCrds skipTests skipSchemaValidation passCredentials version",
    "parameters": "name value forceString",
    "fileParameters": "name path",
    "kustomize": "namePrefix nameSuffix namespace images replicas patches components ignoreMissingComponents "
    "commonLabels forceCommonLabels labelWithoutSelector labelIncludeTemplates commonAnnotations "
    "forceCommonAnnotations commonAnnotationsEnvsubst kubeVersion apiVersions",
    "patches": "path patch target",
    "replicas": "name count",
    "directory": "recurse include exclude disableExtensionFilter jsonnet",
}
_SET_FIELDS = {
    "spec": "generators template templatePatch goTemplate goTemplateOptions applyNestedSelectors strategy syncPolicy "
    "preservedFields ignoreApplicationDifferences",
    "generators": f"{_GENERATORS} selector",
    "list": "elements elementsYaml template",
    "git": "repoURL revision directories files pathParamPrefix values template requeueAfterSeconds",
    "directories": "path exclude",
    "files": "path exclude",
    "clusters": "selector values flatList template",
    "matrix": "generators template",
    "merge": "generators mergeKeys template",
    "selector": "matchLabels matchExpressions",
    "matchExpressions": "key operator values",
    "strategy": "type rollingSync deletionOrder",
    "syncPolicy": "preserveResourcesOnDeletion applicationsSync",
}
# As Go's os.Expand finds them.
_VARIABLE = re.compile(r"\$(?:\{([^}]*)\}|([*#$@!?\d-]|\w+)|\{)", re.ASCII)
_OF_THE_COMMIT = ("ARGOCD_APP_REVISION", "ARGOCD_APP_REVISION_SHORT", "ARGOCD_APP_REVISION_SHORT_8")


def sources_of(application: Manifest) -> list[Tree]:
    """What a hydrator commits is what its dry source renders to."""
    spec = application.spec
    if spec.has("sourceHydrator"):
        return [spec.at("sourceHydrator", "drySource")]
    return spec.each("sources") or [spec.at("source")]


def kind_of(generator: Tree) -> str:
    return next((kind for kind in _GENERATORS.split() if kind in generator.mapping()), "")


def within(generator: Tree) -> Iterator[Tree]:
    """Itself and those that it combines, in order."""
    yield generator
    for inner in generator.each(kind_of(generator), "generators"):
        yield from within(inner)


def cluster_generators(generator: Tree) -> list[Tree]:
    return [each.at("clusters") for each in within(generator) if kind_of(each) == "clusters"]


def tools_fitting(folder: Path) -> list[str]:
    """The one that Argo CD prefers comes first."""
    found = {"kustomize": bool(kustomization_in(folder)), "helm": is_chart(folder), "directory": True}
    return [tool for tool, is_found in found.items() if is_found]


def tool_for(source: Tree, folder: Path) -> str:
    """The one that the source has settings for, else the one that the folder's files suggest."""
    named = [tool for tool in ("helm", "kustomize", "directory") if _is_set(source.get(tool))]
    named += ["plugin"] if source.has("plugin") else []
    if len(named) > 1:
        raise NotInspected(f"Its source has settings for {' and '.join(named)}, and Argo CD takes one.", broken=True)
    fitting = tools_fitting(folder)
    if named and named[0] not in (*fitting, "plugin"):
        lacking = "Chart.yaml" if named[0] == "helm" else "kustomization"
        raise NotInspected(f"Its source has settings for {named[0]}, but its folder has no {lacking}.", broken=True)
    return (named or fitting)[0]


def _is_set(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_is_set, value.values()))
    return bool(value) and str(value).lower() != "false"


def unfollowed(settings: Tree, kind: str, above: str = "", holder: str = "Application") -> Iterator[str]:
    """A caveat for each field that is set and that the import does not follow, be it new, rare or mistyped."""
    fields = _FIELDS if holder == "Application" else _SET_FIELDS
    for key in (key for key in settings.mapping() if settings.get(key) not in ("", [], {}, None)):
        if key not in fields[kind].split():
            name = f"{above}{key}" if is_field_name(key) else f"a field of {above.rstrip('.') or kind}"
            yield f"Its {holder} sets {name}, which the import does not follow."
        elif key in fields:
            for inner in settings.each(key) or [settings.at(key)]:
                yield from unfollowed(inner, key, f"{above}{key}.", holder)


def expanded(text: str, name: str, application: Manifest, source: Tree) -> str:
    """With Argo CD's build environment, where any other variable is empty. The commit's stay variables."""
    known = {
        "$": "$",
        "ARGOCD_APP_NAME": name,
        "ARGOCD_APP_NAMESPACE": application.spec.text("destination", "namespace"),
        "ARGOCD_APP_PROJECT_NAME": application.spec.text("project"),
        "ARGOCD_APP_SOURCE_REPO_URL": public_url(source.text("repoURL")),
        "ARGOCD_APP_SOURCE_PATH": source.text("path"),
        "ARGOCD_APP_SOURCE_TARGET_REVISION": source.text("targetRevision"),
        **{each: f"${{{each}}}" for each in _OF_THE_COMMIT},
    }
    known |= {variable[2:-1]: variable for variable in OF_CLUSTER.findall(text)}
    return _VARIABLE.sub(lambda variable: known.get(variable[1] or variable[2], ""), text)


def patched(value: Any, patch: Any) -> Any:
    """As a JSON merge patch does, where null removes a key."""
    if not isinstance(patch, dict):
        return patch
    old = value if isinstance(value, dict) else {}
    changed = old | {key: patched(old.get(key), item) for key, item in patch.items()}
    return {key: item for key, item in changed.items() if item is not None or key not in patch}


def kube_version_in(settings: Tree) -> str:
    """Argo CD drops what a vendor adds, as in 1.30.2+k3s1."""
    return re.sub(r"^v?([\d.]+).*", r"\1", settings.text("kubeVersion").strip())


def is_synced(manifest: Manifest) -> bool:
    """False for a hook that a sync never runs: one that is skipped, a test, or one for a deletion or a rollback."""
    annotations = manifest.mapping("metadata", "annotations")
    own, helms = (annotations.get(key) for key in ("argocd.argoproj.io/hook", "helm.sh/hook"))
    if own is None and helms in (None, "crd-install"):
        return True
    phases = {phase.strip() for phase in (own or "").split(",")}
    if phases & {"PreSync", "Sync", "PostSync", "SyncFail"}:
        return True
    events = {event.strip() for event in (helms or "").split(",")}
    return "Skip" not in phases and bool(events & {"pre-install", "pre-upgrade", "post-install", "post-upgrade"})
