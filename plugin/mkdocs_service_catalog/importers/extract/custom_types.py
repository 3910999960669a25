"""Records the CRDs, custom resources and operators among what is applied."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from ...kubernetes.schemas import dropped_fields
from ...kubernetes.types import is_custom
from ...loading.catalog_file import typed
from ...loading.masking import masked
from ...loading.privacy import private_schema
from ...model.kubernetes import SCHEMA_FOLDER
from ...model.secrets import Masker
from ...model.slugs import claim
from ...model.tree import Tree
from ..found import Applied, Environment, Found
from ..imported import without_empty
from ..manifest import Manifest
from .scoped import joined

_NEVER_PRUNED = ("kustomize.toolkit.fluxcd.io/prune", "kustomize.toolkit.fluxcd.io/reconcile")
_USUALLY_GLOBAL = re.compile(r"(?:Kong|Cilium)?Cluster(?:wide)?[A-Z]|\w+Class$")


class TypeRecorder:
    def __init__(self, objects: Mapping[str, list[Manifest]]) -> None:
        self._crds = {
            (environment, crd.spec.text("group"), crd.spec.text("names", "kind")): crd
            for environment, manifests in objects.items()
            for crd in filter(_is_crd, manifests)
        }
        self._names: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()
        self.files: dict[str, str] = {}
        """The schemas, by path from the catalog's folder."""

    def facts(self, each: Mapping[str, Found]) -> dict[str, Any]:
        rendered = ([a.manifest for a in found.applied if not a.from_values] for found in each.values())
        operator = next(filter(None, map(_operator, rendered)), None)
        return self._records({name: found.applied for name, found in each.items()}) | {"operator": operator}

    def unowned(self, environments: Mapping[str, Environment]) -> dict[str, Any]:
        """The CRDs and custom resources of no service."""
        each = {}
        for name, here in environments.items():
            owned = {applied for found in here.services.values() for applied in found.applied}
            # Flux's own CRDs are there before anything that it applies.
            each[name] = [
                applied
                for applied in here.objects
                if applied not in owned
                and not applied.manifest.is_secret
                and (not _is_crd(applied.manifest) or is_custom(applied.manifest.spec.text("group")))
            ]
        return self._records(each)

    def _records(self, each: Mapping[str, list[Applied]]) -> dict[str, Any]:
        crds = {
            name: [self._crd(a.manifest) for a in objects if _is_crd(a.manifest) and not a.from_values]
            for name, objects in each.items()
        }
        resources = {
            name: [self._resource(a, name) for a in objects if is_custom(a.manifest.group)]
            for name, objects in each.items()
        }
        return {"crds": joined(crds), "resources": joined(resources)}

    def _crd(self, crd: Manifest) -> dict[str, Any]:
        spec = crd.spec
        names = {"kind": spec.text("names", "kind"), "plural": spec.text("names", "plural")}
        record = {
            "name": crd.name,
            "group": spec.text("group"),
            **names,
            "short_names": spec.texts("names", "shortNames"),
            "scope": spec.text("scope"),
            "versions": [_version(version) for version in spec.each("versions") if version.text("name")],
            "protected": _protects(crd.marks),
        }
        return without_empty(record | self._schema_file(f"{names['plural']}.{spec.text('group')}", _schemas(crd)))

    def _schema_file(self, name: str, schemas: dict[str, Any]) -> dict[str, str]:
        if not schemas:
            return {}
        text = (
            json.dumps(typed(masked(private_schema(schemas), Masker())), indent=1, ensure_ascii=False, sort_keys=True)
            + "\n"
        )
        digest = hashlib.sha256(text.encode()).hexdigest()[:16]
        if (name, digest) not in self._names:
            stem = re.sub(r"[^a-z0-9.-]+", "-", name.lower()).strip(".-")[:200] or "crd"
            self._names[name, digest] = f"{claim(stem, self._taken)}.json"
            self.files[f"{SCHEMA_FOLDER}/{self._names[name, digest]}"] = text
        return {"schema_file": self._names[name, digest], "schema_sha": digest}

    def _resource(self, applied: Applied, environment: str) -> dict[str, Any]:
        manifest = applied.manifest
        crd = self._crds.get((environment, manifest.group, manifest.kind))
        schema = None
        if crd and not crd.spec.flag("preserveUnknownFields") and not manifest.is_secret and not applied.from_values:
            schema = _schemas(crd).get(manifest.text("apiVersion").rpartition("/")[2])
        # kustomize cannot tell that a custom type has no namespace, and gives it one.
        is_global = crd.spec.text("scope") == "Cluster" if crd else bool(_USUALLY_GLOBAL.match(manifest.kind))
        record = {
            "apiVersion": manifest.text("apiVersion"),
            "kind": manifest.kind,
            "name": manifest.name,
            "namespace": "" if is_global else manifest.namespace,
            "unknown_fields": sorted(set(dropped_fields(manifest.data, Tree(schema)))),
            "from_values": applied.from_values,
        }
        return without_empty(record)


def _protects(marks: Mapping[str, str]) -> bool:
    return any(marks.get(mark, "").lower() == "disabled" for mark in _NEVER_PRUNED)


def _is_crd(manifest: Manifest) -> bool:
    named = manifest.spec.text("group") and manifest.spec.text("names", "kind")
    return manifest.kind == "CustomResourceDefinition" and bool(named)


def _schemas(crd: Manifest) -> dict[str, Any]:
    schemas = {version.text("name"): version.get("schema", "openAPIV3Schema") for version in crd.spec.each("versions")}
    return without_empty(schemas)


def _version(version: Tree) -> dict[str, Any]:
    columns = [{"name": c.text("name"), "path": c.text("jsonPath")} for c in version.each("additionalPrinterColumns")]
    optional = {
        "storage": version.flag("storage"),
        "deprecated": version.flag("deprecated"),
        "warning": version.text("deprecationWarning"),
        "status": version.get("subresources", "status") is not None,
        "columns": columns,
    }
    return {"name": version.text("name"), "served": version.flag("served"), **without_empty(optional)}


def _operator(manifests: list[Manifest]) -> dict[str, Any]:
    """A workload that may write the status of a type is its operator."""
    rules = [
        rule for manifest in manifests if manifest.kind in ("ClusterRole", "Role") for rule in manifest.each("rules")
    ]
    groups = {
        group
        for rule in rules
        if any(resource.endswith("/status") for resource in rule.texts("resources"))
        and {"update", "patch", "*"}.intersection(rule.texts("verbs"))
        for group in rule.texts("apiGroups")
        if group != "*" and is_custom(group)
    }
    deployments = [manifest for manifest in manifests if manifest.kind == "Deployment"]
    if not groups or not deployments:
        return {}
    sole = deployments[0] if len(deployments) == 1 else Manifest({})
    account = sole.spec.text("template", "spec", "serviceAccountName")
    return without_empty({"groups": sorted(groups), "deployment": sole.name, "service_account": account})
