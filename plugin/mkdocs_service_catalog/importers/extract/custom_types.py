"""Records the CRDs, custom resources and operators among what is applied."""

import hashlib
import json
import re
from collections.abc import Mapping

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
from ..imported import Entry, without_empty
from ..manifest import Manifest
from .scoped import joined

_NEVER_PRUNED = ("kustomize.toolkit.fluxcd.io/prune", "kustomize.toolkit.fluxcd.io/reconcile")
_USUALLY_GLOBAL = re.compile(r"(?:Kong|Cilium)?Cluster(?:wide)?[A-Z]|\w+Class$")


class TypeRecorder:
    def __init__(self, environments: Mapping[str, Environment]) -> None:
        self._crds = {
            (environment, crd.spec.text("group"), crd.spec.text("names", "kind")): crd
            for environment, here in environments.items()
            for crd in filter(_is_crd, (applied.manifest for applied in here.objects))
        }
        self._names: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()
        self.files: dict[str, str] = {}
        """The schemas, by path from the catalog's folder."""

    def facts(self, each: Mapping[str, Found]) -> Entry:
        seen = {name: found.applied for name, found in each.items() if found.is_seen}
        rendered = ([a.manifest for a in objects if not a.from_values] for objects in seen.values())
        operator = next(filter(None, map(_operator, rendered)), None)
        return self._records(seen) | {"operator": operator}

    def unowned(self, environments: Mapping[str, Environment]) -> Entry:
        """The CRDs and custom resources of no service."""

        def counts(manifest: Manifest) -> bool:
            # Flux's own CRDs are there before anything that it applies.
            return not manifest.is_secret and (not _is_crd(manifest) or is_custom(manifest.spec.text("group")))

        each = {name: [a for a in here.unclaimed if counts(a.manifest)] for name, here in environments.items()}
        return self._records(each)

    def _records(self, each: Mapping[str, list[Applied]]) -> Entry:
        crds = {
            name: [self._crd(a.manifest) for a in objects if _is_crd(a.manifest) and not a.from_values]
            for name, objects in each.items()
        }
        resources = {
            name: [self._resource(a, name) for a in objects if is_custom(a.manifest.group)]
            for name, objects in each.items()
        }
        return {"crds": joined(crds), "resources": joined(resources)}

    def _crd(self, crd: Manifest) -> Entry:
        spec = crd.spec
        names = {"kind": spec.text("names", "kind"), "plural": spec.text("names", "plural")}
        record = {
            "name": crd.name,
            "group": spec.text("group"),
            **names,
            "short_names": spec.texts("names", "shortNames"),
            "scope": spec.text("scope"),
            "versions": [_version(version) for version in spec.each("versions") if version.text("name")],
            "protected": any(crd.marks.get(mark, "").lower() == "disabled" for mark in _NEVER_PRUNED),
        }
        return without_empty(record | self._schema_file(f"{names['plural']}.{spec.text('group')}", _schemas(crd)))

    def _schema_file(self, name: str, schemas: Entry) -> dict[str, str]:
        if not schemas:
            return {}
        public = typed(masked(private_schema(schemas), Masker()))
        text = json.dumps(public, indent=1, ensure_ascii=False, sort_keys=True) + "\n"
        digest = hashlib.sha256(text.encode()).hexdigest()[:16]
        if (name, digest) not in self._names:
            stem = re.sub(r"[^a-z0-9.-]+", "-", name.lower()).strip(".-")[:200] or "crd"
            self._names[name, digest] = f"{claim(stem, self._taken)}.json"
            self.files[f"{SCHEMA_FOLDER}/{self._names[name, digest]}"] = text
        return {"schema_file": self._names[name, digest], "schema_sha": digest}

    def _resource(self, applied: Applied, environment: str) -> Entry:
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


def _is_crd(manifest: Manifest) -> bool:
    named = manifest.spec.text("group") and manifest.spec.text("names", "kind")
    return manifest.kind == "CustomResourceDefinition" and bool(named)


def _schemas(crd: Manifest) -> Entry:
    schemas = {version.text("name"): version.get("schema", "openAPIV3Schema") for version in crd.spec.each("versions")}
    return without_empty(schemas)


def _version(version: Tree) -> Entry:
    columns = [{"name": c.text("name"), "path": c.text("jsonPath")} for c in version.each("additionalPrinterColumns")]
    optional = {
        "storage": version.flag("storage"),
        "deprecated": version.flag("deprecated"),
        "warning": version.text("deprecationWarning"),
        "status": version.get("subresources", "status") is not None,
        "columns": columns,
    }
    return {"name": version.text("name"), "served": version.flag("served"), **without_empty(optional)}


def _operator(manifests: list[Manifest]) -> Entry:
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
