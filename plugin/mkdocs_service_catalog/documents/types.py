"""A custom type, as its own page and the lists of types show it."""

from dataclasses import dataclass

from ..kubernetes.schemas import Field
from ..model.kubernetes import Crd, CustomResource
from .document import Ref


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
