"""Says a fact once where environments and their clusters agree, and names each where they differ."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from .places import OnCluster, shortest
from .platform import Service

T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True)
class Placed(Generic[T]):
    value: T
    environments: tuple[str, ...] = ()
    """Empty where it holds in all."""


def placed(environments: list[str], values_in: Callable[[str], Iterable[T]]) -> list[Placed[T]]:
    found: dict[T, dict[str, None]] = {}
    for name in environments:
        for value in values_in(name):
            found.setdefault(value, {})[name] = None
    return [
        Placed(value, tuple(shortest(names, environments)) if len(names) < len(environments) else ())
        for value, names in found.items()
    ]


def places_of(service: Service, environments: list[str]) -> list[str]:
    """Where it is deployed. The empty name stands for a catalog without environments."""
    return service.places_in(environments) or [""]


def is_unseen(service: Service, environment: str) -> bool:
    """Whether an importer saw it only elsewhere, so that what the catalog says of all environments is unknown here."""
    here = service.deployment_in(environment)
    if not here or not here.not_inspected:
        return False
    names = {environment}
    if isinstance(environment, OnCluster) and service.environments[environment.environment].not_inspected:
        names.add(environment.environment)
    return all(names.isdisjoint(workload.environments) for workload in service.facts.workloads)


def states(service: Service, environment: str, *keys: str) -> bool:
    """Whether `facts_in` can be believed on these."""
    here = service.deployment_in(environment)
    return not is_unseen(service, environment) or any(getattr(here, key) for key in keys)


def stated(service: Service, environments: list[str], *keys: str) -> list[Placed[tuple[str, ...]]]:
    """Some facts of a service that belong together, such as a chart and its version."""

    def values_in(name: str) -> list[tuple[str, ...]]:
        values = tuple(getattr(service.facts_in(name), key) for key in keys)
        return [values] if any(values) else []

    known = [name for name in places_of(service, environments) if states(service, name, *keys)]
    return placed(known or [""], values_in)
