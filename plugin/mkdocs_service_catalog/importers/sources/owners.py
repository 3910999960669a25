"""Which workloads each object belongs to."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...model.routing import GATEWAY_API, ROUTE_KINDS
from ...model.tree import Tree
from ..extract.meanings import sections_in
from ..extract.offers import secret_made_by
from ..extract.pods import ObjectIndex, space
from ..extract.vendor_routes import vendor_route
from ..found import Applied
from ..manifest import Manifest

_TARGETS = ("scaleTargetRef", "targetRef")
_NEVER_BY_FILE = ("Namespace", "StorageClass")


def is_route(manifest: Manifest) -> bool:
    """One that a host or a port leads to."""
    if manifest.group == GATEWAY_API:
        return manifest.kind in ROUTE_KINDS
    is_ingress = manifest.kind == "Ingress" and manifest.group in ("networking.k8s.io", "extensions")
    return is_ingress or bool(vendor_route(manifest))


class Owners:
    """An object belongs to the workloads that it selects or that name it, else to the one that it is kept with."""

    def __init__(self, heads: list[Applied], objects: list[Applied], around: ObjectIndex) -> None:
        self._around = around
        self._users: defaultdict[tuple[str, str, str], list[Applied]] = defaultdict(list)
        self._by_name: defaultdict[tuple[str, str], list[Applied]] = defaultdict(list)
        self._by_file: defaultdict[Path | None, list[Applied]] = defaultdict(list)
        self._by_group: dict[str, list[Applied]] = {}
        for head in heads:
            self._by_name[space(head.manifest), head.manifest.name].append(head)
            self._by_file[head.file].append(head)
            for kind, name in set(self._named_by(head)):
                self._users[kind, space(head.manifest), name].append(head)
        for binding in (each.manifest for each in objects if each.manifest.kind.endswith("RoleBinding")):
            key = binding.text("roleRef", "kind"), space(binding), binding.text("roleRef", "name")
            self._users[key] += self._subjects(binding)
        for role in (each.manifest for each in objects if each.manifest.kind in ("Role", "ClusterRole")):
            for rule in role.each("rules"):
                if any(resource.endswith("/status") for resource in rule.texts("resources")):
                    self._by_group |= dict.fromkeys(rule.texts("apiGroups"), self._of_name(role)[:1])

    def _named_by(self, head: Applied) -> Iterator[tuple[str, str]]:
        if running := self._around.running.get(head):
            yield from (("Secret", name) for name in running.secrets)
            yield from (("Secret", secret.text("name")) for secret in running.pod.each("imagePullSecrets"))
            yield from (("ConfigMap", name) for name in running.config_maps)
            yield from (
                ("PersistentVolumeClaim", c.text("claimName")) for c in running.mounted("persistentVolumeClaim")
            )
            yield "ServiceAccount", running.pod.text("serviceAccountName")
        yield "Deployment", head.manifest.spec.text("workloadRef", "name")

    def _subjects(self, binding: Manifest) -> list[Applied]:
        keys = (
            (s.text("kind"), s.text("namespace") or space(binding), s.text("name")) for s in binding.each("subjects")
        )
        return [head for key in keys for head in self._users[key]]

    def _of_name(self, manifest: Manifest) -> list[Applied]:
        return self._users[manifest.kind, space(manifest), manifest.name]

    def of(self, applied: Applied) -> list[Applied]:
        manifest = applied.manifest
        if found := self._by_reference(manifest):
            return list(dict.fromkeys(found))
        if (manifest.kind in _NEVER_BY_FILE and len(self._by_file[applied.file]) != 1) or manifest.kind == "Namespace":
            return []
        # A Service that selects nothing here must not pass for an address of its namesake or neighbour.
        if manifest.kind == "Service" and manifest.spec.mapping("selector"):
            return []
        candidates = (self._by_name[space(manifest), manifest.name], self._by_file[applied.file] * bool(applied.file))
        return next((heads for heads in candidates if len(heads) == 1), [])

    def _by_reference(self, manifest: Manifest) -> list[Applied]:
        spec = manifest.spec
        if (manifest.group, manifest.kind) == ("", "Service"):
            return [running.applied for running in self._around.behind(manifest)]
        if secret := secret_made_by(manifest):
            return self._users["Secret", space(manifest), secret]
        if manifest.kind.endswith("RoleBinding"):
            return self._subjects(manifest)
        if manifest.kind == "CustomResourceDefinition":
            return self._by_group.get(spec.text("group"), [])
        if target := next(filter(None, (spec.text(key, "name") for key in _TARGETS)), ""):
            return self._by_name[space(manifest), target][:1]
        if labels := spec.mapping("selector", "matchLabels") or spec.mapping("podSelector", "matchLabels"):
            return [running.applied for running in self._around.selected(labels, manifest)]
        # One service holds a route, and `routing` tells the others that it leads to them.
        return (
            self._of_name(manifest)
            or [h for s in self.backends_of(manifest) for h in self._by_reference(s.manifest)][:1]
        )

    def gateways_of(self, manifest: Manifest) -> list[Applied]:
        """The first Gateway that a route or a ListenerSet asks for."""
        parents = manifest.spec.each("parentRefs") or [manifest.spec.at("parentRef")]
        named = (self._by_name[each.text("namespace") or space(manifest), each.text("name")] for each in parents)
        return [head for heads in named for head in heads if head.manifest.kind == "Gateway"][:1]

    def backends_of(self, route: Manifest) -> Iterator[Applied]:
        if not route.kind.endswith(("Ingress", "Route", "VirtualService", "HTTPProxy")):
            return
        for keys, tree in sections_in(route.spec):
            name = _backend_name(keys[-1] if keys else "", tree)
            beside = Manifest({"metadata": {"namespace": tree.text("namespace") or route.namespace}})
            yield from filter(None, [self._around.named("Service", name, beside)])


def _backend_name(key: str, tree: Tree) -> str:
    if key in ("service", "services", "backendRefs", "to"):
        return tree.text("name")
    return tree.text("host").partition(".")[0] if key == "destination" else tree.text("serviceName")
