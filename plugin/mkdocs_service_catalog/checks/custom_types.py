"""Will each custom resource apply, and is each CRD sound?"""

from collections.abc import Iterator

from ..diagnostics import Diagnostic, finding, some
from ..kubernetes.ordering import ImpliedEdge, applier_of
from ..kubernetes.types import usual_plural
from ..model.kubernetes import Crd, CustomResource
from ..model.platform import Platform, Service
from ..model.tools import tool_of
from ..model.tree import Tree
from .levels import is_turned_off
from .subject import Subject

_LACKS = {
    "no-status-subresource": "has a status but no status subresource. Add subresources.status.",
    "no-conditions": "has no conditions in its status, so Flux and kubectl cannot wait for it.",
    "no-printer-columns": "has no additionalPrinterColumns, so kubectl get shows only its age.",
}


def missing_dependencies(subject: Subject) -> Iterator[Diagnostic]:
    """Once for each provider. Each service's page says which it does not wait for."""
    by_provider: dict[str, list[ImpliedEdge]] = {}
    for edge in (edge for edges in subject.implied.values() for edge in edges):
        if not is_turned_off("missing-dependency", edge.service, subject):
            by_provider.setdefault(edge.provider.slug, []).append(edge)
    for provider, (edge, *others) in by_provider.items():
        slug, names = edge.service.slug, [other.service.slug for other in others]
        kinds = ", ".join(dict.fromkeys(resource.kind for resource in edge.resources))
        how = "whose chart is known to provide" if edge.is_inferred else "which provides"
        message = (
            f"{slug} creates {kinds} but does not wait for {provider}, {how} that. On a new cluster it can fail with "
            f'"no matches for kind" until the type is there. {_remedy(edge, subject.platform)}'
        )
        if names:
            listed = some(names, 10)
            message += f" The same holds for {listed}. If {provider} is installed first, list it under preinstalled."
        location = edge.service.in_catalog.at("resources", edge.service.facts.resources.index(edge.resources[0]))
        yield finding("missing-dependency", location, message, slug, *names)


def _remedy(edge: ImpliedEdge, platform: Platform) -> str:
    tool = tool_of(edge.service)
    if edge.would_loop:
        return tool.how_to_break_loop(tool_of(edge.provider))
    return tool.how_to_wait(tool_of(applier_of(edge.provider, platform)), for_chart=edge.is_inferred)


def _holders(platform: Platform) -> Iterator[tuple[str, Service]]:
    return ((service.slug, service) for service in (*platform.services.values(), *platform.stand_ins))


def resource_versions(subject: Subject) -> Iterator[Diagnostic]:
    for slug, service in _holders(subject.platform):
        # The chart chooses the version of what was only read from its values.
        for index, resource in ((i, each) for i, each in enumerate(service.facts.resources) if not each.from_values):
            what = f"{resource.kind} {resource.name}" + (f" of {slug}" if slug else "")
            for where, crd in _definitions_for(service, resource, subject):
                version = next((v for v in crd.versions if v.name == resource.version and v.served), None)
                current = " or ".join(v.name for v in crd.versions if v.served and not v.deprecated)
                advice = f" Use {current}." if current else ""
                location = service.in_catalog.at("resources", index, "apiVersion")
                if crd.versions and version is None and "${" not in resource.version:
                    message = f"{what} uses {resource.api_version}, which is not served{where}.{advice}"
                    yield finding("unserved-version", location, message, slug)
                elif version and version.deprecated:
                    message = f"{what} uses {resource.api_version}, which is deprecated{where}.{advice}"
                    yield finding("deprecated-version", location, message, slug)
            for position, path in enumerate(resource.unknown_fields):
                message = (
                    f"{what} sets {path}, which the schema lacks, so it is dropped or refused. Check its spelling."
                )
                location = service.in_catalog.at("resources", index, "unknown_fields", position)
                yield finding("dropped-field", location, message, slug)


def _definitions_for(service: Service, resource: CustomResource, subject: Subject) -> list[tuple[str, Crd]]:
    """Each with words that name its environments, unless it holds wherever the service is deployed."""
    found = subject.types.of(resource)
    deployed = service.deployed_in(subject.platform.environments) or [""]
    distinct: dict[str, tuple[list[str], Crd]] = {}
    for name in filter(resource.is_in, deployed):
        if crd := found and found.definition_in(name):
            states = repr([(version.name, version.served, version.deprecated) for version in crd.versions])
            distinct.setdefault(states, ([], crd))[0].append(name)
    return [("" if names == deployed else f" in {', '.join(names)}", crd) for names, crd in distinct.values()]


def pruned_crds(subject: Subject) -> Iterator[Diagnostic]:
    for slug, service in subject.platform.services.items():
        exposed = list(dict.fromkeys(crd.kind for crd in service.facts.crds if not crd.protected))
        if service.facts.prune and exposed:
            names = some(exposed, 5)
            message = (
                f"{slug} prunes, and holds the CRDs of {names}. If one leaves Git, every instance is deleted with it. "
                "Annotate them with kustomize.toolkit.fluxcd.io/prune: disabled."
            )
            yield finding("unprotected-crd", service.in_catalog.at("prune"), message, slug)


def crd_soundness(subject: Subject) -> Iterator[Diagnostic]:
    for slug, service in _holders(subject.platform):
        for index, crd in enumerate(service.facts.crds):
            for code, key, problem in _faults(crd, subject.platform.schema_of(crd)):
                message = f"The CRD of {crd.kind}{slug and f' in {slug}'} {problem}"
                yield finding(code, service.in_catalog.at("crds", index, key), message, slug)


def _faults(crd: Crd, schemas: Tree) -> Iterator[tuple[str, str, str]]:
    proper = f"{crd.plural or usual_plural(crd.kind)}.{crd.group}"
    if crd.plural and crd.name not in ("", proper):
        yield "misnamed-crd", "name", f'is named "{crd.name}", which the API refuses. Name it "{proper}".'
    stored = [version for version in crd.versions if version.storage]
    # An entry written by hand need not say which is stored. An imported one always has a name.
    if len(stored) > 1 or (crd.name and crd.versions and not stored):
        problem = f"has {len(stored)} storage versions, which the API refuses. Mark exactly one."
        yield "storage-version", "versions", problem
    # A type with no status, such as a grant or a policy, is complete without what reports one.
    for version in (stored or crd.versions)[:1]:
        status = schemas.at(version.name, "properties", "status")
        if status.data is not None:
            has = (version.status, _has_conditions(status), version.columns)
            yield from ((code, "versions", _LACKS[code]) for code, it in zip(_LACKS, has, strict=True) if not it)


def _has_conditions(schema: Tree) -> bool:
    """Routes keep theirs further down, one set for each parent."""
    names = schema.mapping("properties")
    if "conditions" in names or (schema.flag("x-kubernetes-preserve-unknown-fields") and not names):
        return True
    inner = [schema.at("properties", name) for name in names] + ([schema.at("items")] if schema.has("items") else [])
    return any(map(_has_conditions, inner))
