"""Services among which an import now shares the objects of one Kustomization or Application differently."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from ..model.options import Fingerprint
from ..model.platform import Platform, Service
from ..model.tools import tool_of
from .change import Change, listing
from .object_changes import changed_objects
from .pair import Pair, Scope

_MOST_NAMED = 5

_Holders = dict[tuple[str, str, str], set[str]]
"""By place, what applies an object, and the object: the slugs of the services that have it."""


class Regrouping:
    """Nothing leaves the cluster when an object passes from a holder to its part, or back."""

    def __init__(self, scope: Scope, new_slugs: Mapping[str, str]) -> None:
        self._scope = scope
        self._before, self._after = _holders(scope.old), _holders(scope.new)
        self.partners: dict[str, set[str]] = {}
        """By slug, the others that it has given objects to or taken some from."""
        for key in self._before.keys() & self._after.keys():
            was, now = self._before[key], self._after[key]
            both = {new_slugs.get(slug, slug) for slug in was} | now
            if {new_slugs.get(slug, slug) for slug in was} != now:
                for slug in both:
                    self.partners.setdefault(slug, set()).update(both - {slug})
        # Services that become one have no partner left, and are regrouped all the same.
        for slug, count in Counter(new_slugs.values()).items():
            if count > 1 or slug in scope.old.services:
                self.partners.setdefault(slug, set())

    @cached_property
    def _fingerprints(self) -> list[dict[str, dict[str, str]]]:
        """Before and after, by place and object. A repeated import may group otherwise than the stored catalog."""
        sides: list[dict[str, dict[str, str]]] = [{}, {}]
        for side, platform in zip(sides, (self._scope.old, self._scope.new), strict=True):
            for (_, place), taken in platform.fingerprints.items():
                side.setdefault(place, {}).update(taken.objects)
        return sides

    def changes(self, pair: Pair) -> list[Change]:
        """Each object is compared with itself, whichever service had it."""
        old, new = self._scope.old, self._scope.new
        earlier = [old.services[slug] for slug in (pair.new.slug, *pair.new.facts.formerly) if slug in old.services]
        own = [*((old, service) for service in (pair.old, *earlier)), (new, pair.new)]

        def changes_in(place: str) -> Iterator[Change]:
            keys = {key for _, service in own for key in _objects(service, place)}
            appliers = sorted({_applier(side, service, place) for side, service in own})
            stored = []
            for side, holders in ((old, self._before), (new, self._after)):
                slugs = {key: min(s) for key in keys for each in appliers if (s := holders.get((place, each, key)))}
                stored.append({key: side.services[slug].facts_in(place).digests[key] for key, slug in slugs.items()})
            taken = [side.get(place, {}) for side in self._fingerprints]
            prints = [Fingerprint({key: each[key] for key in keys if all(taken) and key in each}, {}) for each in taken]
            return changed_objects(self._scope, stored, prints)

        names = self._scope.environments
        places = dict.fromkeys(place for service in (pair.new, pair.old) for place in service.places_in(names))
        partners = sorted(self.partners[pair.new.slug])
        start = "regrouped, so only its manifests are compared"
        said = listing(f"{start}; objects passed to or from ", partners, _MOST_NAMED) if partners else Change(start)
        return [said.harmless(), *pair.by_place(list(places), changes_in, always=False)]


def _objects(service: Service, place: str) -> Mapping[str, str]:
    return service.facts_in(place).digests if service.is_deployed(place) else {}


def _applier(platform: Platform, service: Service, place: str) -> str:
    holder = platform.services.get(service.facts_in(place).part_of)
    return tool_of(holder if holder and tool_of(service, place).is_applied_by_holder else service, place).deployer


def _holders(platform: Platform) -> _Holders:
    holders: _Holders = defaultdict(set)
    for slug, service in platform.services.items():
        for place in service.places_in(platform.environments):
            if objects := _objects(service, place):
                applier = _applier(platform, service, place)
                for key in objects:
                    holders[place, applier, key].add(slug)
    return holders
