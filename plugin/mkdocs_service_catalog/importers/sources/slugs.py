"""Slugs for services that an earlier import listed under other origins or names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from ...model.slugs import claim
from ..imported import Imported, Origin, assign_slugs, slug_of
from ..request import Request

T = TypeVar("T")


def repeated_in(places: Iterable[Iterable[T]]) -> set[T]:
    """The names that some one place has twice. Any other is one service, wherever it stands."""
    return {name for names in places for name, count in Counter(names).items() if count > 1}


@dataclass
class Given:
    slugs: dict[Origin, str]
    formerly: Mapping[Origin, set[str]]

    def record_in(self, imported: Imported) -> None:
        for origin, slug in self.slugs.items():
            if former := sorted(self.formerly.get(origin, set()) - {slug}):
                imported.services[slug]["formerly"] = former


def give_slugs(
    groups: Iterable[Iterable[Origin]],
    request: Request,
    replaces: Mapping[Origin, Iterable[Origin]] | None = None,
    names: Mapping[Origin, str] | None = None,
    holders: Iterable[Origin] = (),
) -> Given:
    """As `assign_slugs`, and keeps each slug that a service gives up. No other service gets such a one.

    `replaces` has the origins under which an earlier import may have listed a service, such as that of its holder.
    `names` has what a service is called, where its origin's name need not say so. `holders` run nothing, and so
    choose last: one whose name is gone adds its kind.
    """
    ordered, replaces, names = [set(group) for group in groups], replaces or {}, names or {}
    holders = set(holders)
    origins = holders.union(*ordered)
    register = _Register(origins, request)
    for origin, others in sorted(replaces.items()):
        for other in sorted(set(others) - {origin}):
            register.succeed(origin, other, slug_of(names.get(origin, origin.name)))
    register.rename(names, holders)
    slugs = assign_slugs(ordered, register.earlier, register.taken())
    taken = {*register.taken(), *(slug.lower() for slug in slugs.values())}
    namesakes = Counter(holder.name for holder in holders)
    for holder in sorted(holders):
        if str(holder) not in register.earlier and slug_of(holder.name) in taken and namesakes[holder.name] == 1:
            register.earlier[str(holder)] = claim(slug_of(f"{holder.name}-{holder.kind}"), taken)
    return Given(slugs | assign_slugs([holders], register.earlier, taken), register.formerly)


class _Register:
    """The slugs of the stored catalog, as they pass to the services of this import."""

    def __init__(self, origins: set[Origin], request: Request) -> None:
        self._origins, self._request = origins, request
        self._unclaimed = dict(request.slugs)
        self.earlier = {str(origin): request.slugs[str(origin)] for origin in origins if str(origin) in request.slugs}
        self.formerly: defaultdict[Origin, set[str]] = defaultdict(set)
        for origin in origins:
            self.formerly[origin].update(request.formerly.get(self.earlier.get(str(origin), ""), ()))

    def taken(self) -> dict[str, Origin]:
        current = {self.earlier[str(origin)].lower(): origin for origin in self._origins if str(origin) in self.earlier}
        return {slug.lower(): origin for origin, slugs in self.formerly.items() for slug in slugs} | current

    def succeed(self, origin: Origin, other: Origin, wanted: str) -> None:
        slug, remains = self._unclaimed.get(str(other)), other in self._origins
        # A holder that remains gives up its slug only to a new service of that name.
        if slug is None or (remains and (slug != wanted or str(origin) in self._request.slugs)):
            return
        del self._unclaimed[str(other)]
        self.formerly[origin].update([slug, *self._request.formerly.get(slug, ())])
        if remains:
            del self.earlier[str(other)], self.formerly[other]
        if slug == wanted:
            self.formerly[origin].add(self.earlier.get(str(origin), slug))
            self.earlier[str(origin)] = slug

    def rename(self, names: Mapping[Origin, str], holders: set[Origin]) -> None:
        """A name must be no other's, though a holder's own counts only where it is that holder's slug already."""
        taken, own_names = self.taken(), {slug_of(origin.name) for origin in self._origins - holders}
        wishes = Counter(slug_of(name) for origin, name in names.items() if origin not in holders)
        for origin, name in sorted(names.items()):
            wanted, own, former = slug_of(name), slug_of(origin.name), self.formerly[origin]
            is_free = own in former if wanted == own else wishes[wanted] == 1 and wanted not in own_names
            if is_free and taken.get(wanted, origin) == origin:
                slug = self.earlier.get(str(origin), wanted)
                # The application that gave it this slug may have moved elsewhere.
                former.update([] if slug != own and slug in own_names else [slug])
                self.earlier[str(origin)], taken[wanted] = wanted, origin
