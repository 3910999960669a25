"""Dependencies that custom resources imply, and that nobody declared."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ..graph.digraph import Digraph, Solver
from ..model.catalog import Facts
from ..model.kubernetes import CustomResource
from ..model.places import is_among
from ..model.platform import Platform, Service
from ..model.tools import tool_of
from .types import CustomType, Types, precedes_flux


class ImpliedEdge(Struct, frozen=True):
    service: Service
    provider: Service
    resources: list[CustomResource]
    is_inferred: bool
    would_loop: bool
    """The provider waits for the service, or ought to, so no `dependsOn` can mend this."""


def implied_edges(platform: Platform, types: Types, solver: Solver) -> Iterator[ImpliedEdge]:
    if not any(found.instances and found.providers for found in types.all):
        return
    merged: dict[tuple[str, str], ImpliedEdge] = {}
    for environments in _ordered_alike(platform):
        for edge in _implied_in(environments, platform, types, solver):
            known = merged.setdefault((edge.service.slug, edge.provider.slug), edge)
            if known is not edge:
                resources = list({id(resource): resource for resource in known.resources + edge.resources}.values())
                would_loop = known.would_loop or edge.would_loop
                merged[edge.service.slug, edge.provider.slug] = replace(
                    known, resources=resources, would_loop=would_loop
                )
    yield from merged.values()


def _ordered_alike(platform: Platform) -> list[list[str]]:
    """The environments, those together in which every service states the same order."""

    def order(facts: Facts) -> tuple[object, ...]:
        return *facts.depends_on, facts.part_of, facts.wait, bool(facts.health_checks)

    stated: dict[str, list[object]] = {name: [] for name in platform.environments or [""]}
    for slug, service in platform.services.items():
        for name in service.environments:
            if (here := order(service.facts_in(name))) != order(service.facts):
                stated[name].append((slug, here))
    groups: dict[tuple[object, ...], list[str]] = {}
    for name, differences in stated.items():
        groups.setdefault(tuple(differences), []).append(name)
    return list(groups.values())


def _implied_in(environments: list[str], platform: Platform, types: Types, solver: Solver) -> Iterator[ImpliedEdge]:
    here = environments[0]
    moments = [moment(service) for service in platform.services.values() for moment in (_applied, _ready)]
    waits = list(_waits(platform, here))
    order = Digraph(moments, waits, solver)
    missing = list(_missing(environments, platform, types, order))
    # Two operators can each create the other's types, and to follow both pieces of advice would stop both for good.
    advice = [(_applied(service), _ready(applier_of(provider, platform, here))) for service, provider, _ in missing]
    sound = [(start, end) for start, end in advice if not order.leads_to(end, start)]
    advised = Digraph(moments, waits + sound, solver)
    for (service, provider, resources), (start, end) in zip(missing, advice, strict=True):
        is_inferred = not any(crd.kind == resource.kind for crd in provider.facts.crds for resource in resources)
        yield ImpliedEdge(service, provider, resources, is_inferred, advised.leads_to(end, start))


def applier_of(service: Service, platform: Platform, environment: str = "") -> Service:
    """What another service names to wait for this one, as a Kustomization cannot name a release."""
    if not tool_of(service, environment).is_applied_by_holder:
        return service
    return platform.services.get(service.facts_in(environment).part_of, service)


def _applied(service: Service) -> str:
    return f"applied {service.slug}"


def _ready(service: Service) -> str:
    return f"ready {service.slug}"


def _waits(platform: Platform, environment: str) -> Iterator[tuple[str, str]]:
    """Each moment with one that must come before it. A holder is applied before its parts, but may be ready after."""
    for service in platform.services.values():
        facts = service.facts_in(environment)
        yield _ready(service), _applied(service)
        for name in facts.depends_on:
            if name in platform.services:
                yield _applied(service), _ready(platform.services[name])
        if holder := platform.services.get(facts.part_of):
            yield _applied(service), _applied(holder)
            if holder.facts_in(environment).wait or holder.facts_in(environment).health_checks:
                yield _ready(holder), _ready(service)


def _missing(
    environments: list[str], platform: Platform, types: Types, order: Digraph
) -> Iterator[tuple[Service, Service, list[CustomResource]]]:
    here = environments[0]

    def waits_for(service: Service, others: list[Service]) -> bool:
        return any(order.leads_to(_applied(service), _applied(applier_of(other, platform, here))) for other in others)

    # What Git does not show may bring any type.
    unseen = types.unlisted + [
        service
        for service in platform.services.values()
        if service.facts.may_hold_more
        or any(name not in platform.services for name in service.facts_in(here).depends_on)
    ]
    has_order = any(service.facts.depends_on for service in platform.services.values())
    for service in platform.services.values():
        if not service.facts.resources or not service.facts.enabled or waits_for(service, unseen):
            continue
        if not has_order and not tool_of(service, here).orders_by_default:
            continue
        missing: dict[str, list[CustomResource]] = {}
        # A chart may leave out what its values ask for while the type is not there.
        for resource in (resource for resource in service.facts.resources if not resource.from_values):
            found = types.of(resource)
            if not found or waits_for(service, [*found.providers, *found.inferred]):
                continue
            provider = _provider_in(list(filter(resource.is_in, service.deployed_in(environments))), found)
            if provider and not precedes_flux(provider):
                missing.setdefault(provider.slug, []).append(resource)
        yield from ((service, platform.services[slug], resources) for slug, resources in missing.items())


def _provider_in(environments: list[str], found: CustomType) -> Service | None:
    """The one that covers most of them. Where none is deployed, the type comes from somewhere unknown."""
    offers = [(service, crd.environments) for service, crd in found.definitions if service.slug]
    offers += [(service, found.inferred_in.get(service.slug, [])) for service in found.inferred]
    best, most = None, 0
    for service, only in offers:
        covered = sum(service.is_deployed(name) and is_among(name, only or [name]) for name in environments)
        if service.facts.enabled and covered > most:
            best, most = service, covered
    return best
