"""Who serves a hostname, and which controller reconciles an object."""

from functools import cached_property
from typing import TypeVar

from ...model.places import MOST_COLUMNS, environment_of, shortest
from ...model.placing import places_of
from ...model.platform import Platform
from .answers import Answer, Finding, Reconciled, Way
from .tracing import Tracer

A = TypeVar("A", bound=Answer)
Placed = list[tuple[A, list[str]]]
"""Each answer with the environments that it holds in, or their clusters where its service has others too."""


class Routes:
    def __init__(self, platform: Platform) -> None:
        self.platform = platform

    @cached_property
    def _answers(self) -> dict[Answer, list[str]]:
        answers: dict[Answer, dict[str, None]] = {}
        services, environments = self.platform.services, self.platform.environments
        if any(s.facts.routing.routes or s.facts.routing.gateways or s.facts.routing.kong for s in services.values()):
            for place in self.platform.places:
                for answer in Tracer(self.platform, place).answers():
                    # What stands in for any cluster may be referred to here, but has its answers in its own place.
                    if (service := services[answer.slug]).is_deployed(place):
                        answers.setdefault(answer, {})[service.own_place(place) or ""] = None
        everywhere = {slug: places_of(services[slug], environments) for slug in {answer.slug for answer in answers}}
        return {answer: shortest(places, everywhere[answer.slug]) for answer, places in answers.items()}

    def _all(self, kind: type[A]) -> Placed[A]:
        return [(a, list(filter(None, places))) for a, places in self._answers.items() if isinstance(a, kind)]

    @cached_property
    def findings(self) -> Placed[Finding]:
        return self._all(Finding)

    @cached_property
    def ways(self) -> Placed[Way]:
        return sorted(self._all(Way), key=lambda p: (not p[0].hostname, p[0].hostname, p[0].paths, p[0].route))

    @cached_property
    def kong(self) -> Placed[Reconciled]:
        return sorted(self._all(Reconciled), key=lambda placed: placed[0].about)

    @cached_property
    def ways_by_slug(self) -> dict[str, Placed[Way]]:
        """Those whose route, Gateway or backend is a service's."""
        found: dict[str, Placed[Way]] = {}
        for way, places in self.ways:
            for slug in {way.slug, way.gateway_slug, *(slug for to in way.destinations for slug in to.slugs)}:
                found.setdefault(slug, []).append((way, places))
        if len(self.platform.environments) > MOST_COLUMNS:
            # A page shows only the first, which must not be those that the alphabet happens to favour.
            order = {name: index for index, name in enumerate(self.platform.environments)}
            for ways in found.values():
                ways.sort(key=lambda placed: order[environment_of(placed[1][0])])
        return found

    @cached_property
    def served(self) -> dict[str, Placed[Way]]:
        """By slug, those whose requests a service answers."""
        found: dict[str, Placed[Way]] = {}
        for way, places in self.ways:
            for slug in way.servers:
                found.setdefault(slug, []).append((way, places))
        return found

    @cached_property
    def kong_by_slug(self) -> dict[str, Placed[Reconciled]]:
        """Those that a service applies or reconciles."""
        found: dict[str, Placed[Reconciled]] = {}
        for reconciled, places in self.kong:
            for slug in {reconciled.slug, *(running.slug for running in reconciled.control.running)}:
                found.setdefault(slug, []).append((reconciled, places))
        return found
