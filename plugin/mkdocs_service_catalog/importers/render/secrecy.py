"""Takes the data of Secrets out of what kustomize and helm give, before anything keeps it."""

import re
from pathlib import Path
from typing import Any

from ...cache import digest
from ...diagnostics import InputError
from ..manifest import Manifest, manifests_in
from .values import as_yaml

SEPARATOR = re.compile(r"(?m)^---[ \t]*\r?\n")
CLUSTER_LABEL = "argocd.argoproj.io/secret-type"

_MAY_BE_SECRET = re.compile(r"\b(?:(?:Sealed)?Secret(?:List)?|sops)\b")
_COPY_OF_ITSELF = "kubectl.kubernetes.io/last-applied-configuration"
_UNKNOWN = "${SECRET}"
_MOST_KEPT = 20_000
_harmless: set[str] = set()
"""The digests of documents that only mention a Secret. Each cluster has the same, and a CRD is slow to parse."""


def without_secrets(output: str) -> tuple[str, bool]:
    """Also tells whether all of it is gone. A Secret that declares one of Argo CD's clusters is still needed."""
    texts, is_clean = SEPARATOR.split(output), True
    for index, text in enumerate(texts):
        if not _MAY_BE_SECRET.search(text) or (key := digest(text)) in _harmless:
            continue
        try:
            documents = [each.data for each in manifests_in(Path("rendered"), text.encode(), keep_tags=True)]
        except InputError:
            is_clean = False
            continue
        if (emptied := list(map(_emptied, documents))) == documents:
            if len(_harmless) >= _MOST_KEPT:
                _harmless.clear()
            _harmless.add(key)
            continue
        if re.search(rf"{CLUSTER_LABEL}\W+cluster", text):
            is_clean = False
        else:
            source = re.findall(r"\A# Source: .*\n", text)
            texts[index] = "".join(source) + "---\n".join(f"{as_yaml(each)}\n" for each in emptied)
    return "---\n".join(texts), is_clean


def _emptied(data: Any, kind: str = "") -> Any:
    """What is left says what the object is called, which keys it has, and whether it has changed."""
    if not isinstance(data, dict):
        return data
    manifest = Manifest(data)
    if manifest.kind.endswith("List") and isinstance(data.get("items"), list):
        return data | {"items": [_emptied(item, manifest.kind.removesuffix("List")) for item in data["items"]]}
    if not manifest.is_secret and kind != "Secret":
        return data
    kept = {key: data[key] for key in ("apiVersion", "kind", "metadata", "type") if key in data}
    kept |= {key: dict.fromkeys(data[key], _UNKNOWN) for key in ("data", "stringData") if manifest.has(key)}
    if _COPY_OF_ITSELF in manifest.mapping("metadata", "annotations"):
        kept["metadata"] = data["metadata"] | {"annotations": data["metadata"]["annotations"] | {_COPY_OF_ITSELF: ""}}
    if data.get("sops") is not None:
        kept["sops"] = {"mac": manifest.text("sops", "mac")}
    if manifest.spec.has():
        template = {"metadata": manifest.spec.get("template", "metadata") or {}}
        kept["spec"] = {"encryptedData": manifest.spec.mapping("encryptedData"), "template": template}
    return kept
