"""Services among which an import now shares the objects of one Kustomization or Application differently."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from ..model.options import Fingerprint
from ..model.places import environment_of
from ..model.platform import Platform, Service
from ..model.tools import tool_of
from .change import Change, listing
from .object_changes import changed_objects
from .pair import Pair, Scope

_MOST_NAMED = 5

_Holders = dict[tuple[str, str, str], set[tuple[str, str]]]
"""By environment, what applies an object, and the object: the slug of each service that has it, with its digest.

Not by cluster, as services that had one cluster each may become one service on several.
"""
_Digests = dict[tuple[str, str], set[str]]
"""By environment and object."""


class _Object(NamedTuple):
    applier: str
    key: str
    digest: str


class Regrouping:
    """Nothing leaves the cluster when an object passes from a holder to its part, or back."""

    def __init__(self, scope: Scope, new_slugs: Mapping[str, str]) -> None:
        self._scope = scope
        self._before, self._after = _holders(scope.old), _holders(scope.new)
        self.partners: dict[str, set[str]] = {}
        """By slug, the others that it has given objects to or taken some from."""
        for key in self._before.keys() & self._after.keys():
            was, now = ({slug for slug, _ in side[key]} for side in (self._before, self._after))
            both = {new_slugs.get(slug, slug) for slug in was} | now
            if {new_slugs.get(slug, slug) for slug in was} != now:
                for slug in both:
                    self.partners.setdefault(slug, set()).update(both - {slug})
        # Services that become one have no partner left, and are regrouped all the same.
        for slug, count in Counter(new_slugs.values()).items():
            if count > 1 or slug in scope.old.services:
                self.partners.setdefault(slug, set())

    @cached_property
    def _fingerprints(self) -> list[_Digests]:
        """Before and after. A repeated import may group otherwise than the stored catalog."""
        sides: list[_Digests] = [defaultdict(set), defaultdict(set)]
        for side, platform in zip(sides, (self._scope.old, self._scope.new), strict=True):
            for (_, place), taken in platform.fingerprints.items():
                for key, digest in taken.objects.items():
                    side[environment_of(place), key].add(digest)
        return sides

    def changes(self, pair: Pair) -> list[Change]:
        """Each object is compared with itself, whichever service had it."""
        old, new = self._scope.old, self._scope.new
        earlier = [old.services[slug] for slug in (pair.new.slug, *pair.new.facts.formerly) if slug in old.services]
        own = [*((old, service) for service in (pair.old, *earlier)), (new, pair.new)]

        def changes_in(name: str) -> Iterator[Change]:
            held = {each for side, service in own for each in _objects(side, service, name)}
            # An ApplicationSet is a service's object only while it stands for Applications that are not known.
            keys = {each.key for each in held if not each.key.startswith("ApplicationSet/")}
            appliers = {each.applier for each in held}
            stored = [
                _joined({key: {d for each in appliers for _, d in side.get((name, each, key), ())} for key in keys})
                for side in (self._before, self._after)
            ]
            taken = [_joined({key: side.get((name, key), set()) for key in keys}) for side in self._fingerprints]
            prints = [Fingerprint(each if all(self._fingerprints) else {}, {}) for each in taken]
            return changed_objects(self._scope, stored, prints)

        names = [name for name in self._scope.environments if any(service.is_deployed(name) for _, service in own)]
        partners = sorted(self.partners[pair.new.slug])
        start = "regrouped, so only its manifests are compared"
        said = listing(f"{start}; objects passed to or from ", partners, _MOST_NAMED) if partners else Change(start)
        return [said.harmless(), *pair.by_place(names, changes_in, always=False)]


def _joined(digests: dict[str, set[str]]) -> dict[str, str]:
    """An object may differ from cluster to cluster."""
    return {key: ",".join(sorted(each)) for key, each in digests.items() if each}


def _objects(platform: Platform, service: Service, environment: str) -> Iterator[_Object]:
    for place in filter(service.is_deployed, service.places_in([environment])):
        facts = service.facts_in(place)
        holder = platform.services.get(facts.part_of)
        applier = tool_of(holder if holder and tool_of(service, place).is_applied_by_holder else service, place)
        yield from (_Object(applier.deployer, key, digest) for key, digest in facts.digests.items())


def _holders(platform: Platform) -> _Holders:
    holders: _Holders = defaultdict(set)
    for slug, service in platform.services.items():
        for name in platform.environments:
            for applier, key, digest in _objects(platform, service, name):
                holders[name, applier, key].add((slug, digest))
    return holders
