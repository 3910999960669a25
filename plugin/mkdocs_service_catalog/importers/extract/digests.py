"""A digest of each object, by which `diff` sees the changes that no fact shows."""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any

from ...model.secrets import MASK, shown_of
from ..manifest import ORIGIN_ANNOTATION, Manifest

_HASH_SUFFIX = re.compile(r"-[245-9bcdfghkmt]{10}$")
_COMMANDS = ("args", "command", "entrypoint", "test")


def digests_of(manifests: Iterable[Manifest], *, to_store: bool = True) -> dict[str, str]:
    """One that is stored leaves out each private value, or it would tell a right guess from a wrong one."""
    digests = {}
    for manifest in (manifest for manifest in manifests if manifest.kind and manifest.name):
        name = _HASH_SUFFIX.sub("", manifest.name) if manifest.kind in ("ConfigMap", "Secret") else manifest.name
        data = _plain(manifest.data, "")
        if to_store and manifest.kind != "CustomResourceDefinition":
            data = _public(data, "")
        text = json.dumps(data, sort_keys=True)
        digests[f"{manifest.kind}/{manifest.namespace}/{name}"] = hashlib.sha256(text.encode()).hexdigest()[:10]
    return dict(sorted(digests.items()))


def _plain(value: Any, key: str) -> Any:
    """Without what moves while nothing changes: the file that it is in, and the order that a template gives."""
    if isinstance(value, dict):
        if key == "annotations":
            return {k: v for k, v in value.items() if k != ORIGIN_ANNOTATION and not k.startswith("checksum/")}
        items = ((inner, _plain(item, inner)) for inner, item in value.items())
        return {inner: item for inner, item in items if item or inner != "annotations"}
    if isinstance(value, list):
        plain = [_plain(item, "") for item in value]
        return sorted(plain, key=str) if key in ("env", "volumes", "volumeMounts", "ports") else plain
    return value


def _public(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        name = value["name"] if isinstance(value.get("name"), str) else key
        return {inner: _public(item, name if inner == "value" else inner) for inner, item in value.items()}
    if isinstance(value, list):
        return [_public(item, key) for item in value]
    if not isinstance(value, str):
        return value
    # An argument's name is the word before it, if any. kustomize ends a ConfigMap's name with a digest of its data.
    return MASK if key in _COMMANDS else shown_of(key, _HASH_SUFFIX.sub("", value))
