"""Whose custom resources each operator acts on. That is no dependency: running pods go on without the operator."""

from dataclasses import dataclass, field

from ..graph.dependencies import Dependencies
from .types import Types


@dataclass
class Reconciled:
    kinds: list[str] = field(default_factory=list)
    places: set[str] = field(default_factory=set)


def reconciled_by(operator: str, types: Types, graph: Dependencies) -> dict[str, Reconciled]:
    """By slug, in order."""
    found: dict[str, Reconciled] = {}
    for custom in types.operated.get(operator, []):
        for service, resource in (pair for pair in custom.instances if pair[0].slug):
            places = set(filter(resource.is_in, graph.deployed[operator] & graph.deployed[service.slug]))
            if places and service.slug != operator:
                entry = found.setdefault(service.slug, Reconciled())
                entry.places |= places
                if custom.kind not in entry.kinds:
                    entry.kinds.append(custom.kind)
    return dict(sorted(found.items()))
