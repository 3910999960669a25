"""A custom type, as its own page and the lists of types show it."""

from dataclasses import dataclass

from ...kubernetes.schemas import Field
from ...kubernetes.types import CustomType
from ...model.kubernetes import Crd, CustomResource
from ...model.platform import Service
from ..context import Context
from ..document import Ref


@dataclass(frozen=True)
class TypeRef:
    group: str
    kind: str
    name: str
    providers: list[Ref]
    is_inferred: bool
    """Git does not hold its CRD, so its providers are known only by their charts."""
    inferred_in: dict[str, list[str]]

    @property
    def is_unowned(self) -> bool:
        """Its CRD is in Git, and belongs to no service."""
        return not self.providers and not self.is_inferred


@dataclass(frozen=True)
class ServiceTypes:
    provided: list[TypeRef]
    created: list[tuple[TypeRef, list[CustomResource]]]


@dataclass(frozen=True)
class Definition:
    environments: list[str]
    """Empty where every environment has this one."""
    crd: Crd
    schemas: list[tuple[list[str], Field]]


def type_ref(context: Context, found: CustomType) -> TypeRef:
    providers = [context.refs[service.slug] for service in found.providers]
    return TypeRef(
        found.group, found.kind, found.name, providers, not found.crd, {} if found.crd else found.inferred_in
    )


def service_types(context: Context, service: Service) -> ServiceTypes:
    types = context.review.types
    created: dict[tuple[str, str], tuple[TypeRef, list[CustomResource]]] = {}
    for resource in service.facts.resources:
        if found := types.of(resource):
            created.setdefault((found.group, found.kind), (type_ref(context, found), []))[1].append(resource)
    provided = [type_ref(context, found) for found in types.provided.get(service.slug, [])]
    return ServiceTypes(provided, [created[key] for key in sorted(created)])
