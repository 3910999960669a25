"""What follows for a service from the services that apply it."""

from dataclasses import replace

from ..model.places import OnCluster, environment_of, shortest
from ..model.platform import Service


def with_suspended_holders(services: dict[str, Service], environments: list[str]) -> dict[str, Service]:
    def is_ever_suspended(service: Service) -> bool:
        return service.facts.suspended or any(here.suspended for here in service.deployments.values())

    if not any(map(is_ever_suspended, services.values())):
        return services
    joined = dict(services)
    for slug, service in services.items():
        deployed, above = service.places_in(environments or [""]), dict[str, list[str]]()
        for name in deployed:
            if holder := _suspended_above(service, services, name):
                above.setdefault(holder, []).append(name)
        if above:
            places = {holder: [] if names == deployed else shortest(names, deployed) for holder, names in above.items()}
            joined[slug] = replace(service, suspended_above=places)
    return joined


def _suspended_above(service: Service, services: dict[str, Service], environment: str) -> str:
    """The nearest."""
    seen, cluster = {service.slug}, service.facts_in(environment).cluster
    while (holder := services.get(service.facts_in(environment).part_of)) and holder.slug not in seen:
        # A service on one cluster has the environment for its place, while its holder may be on several.
        place = OnCluster(environment_of(environment), cluster)
        if holder.is_deployed(environment_of(environment)) and holder.facts_in(place).suspended:
            return holder.slug
        seen.add(holder.slug)
        service = holder
    return ""
