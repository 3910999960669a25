"""How the objects that a service applies differ: its types, its routes, and whatever only a digest shows."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from ..kubernetes.running import workloads_in
from ..model.kubernetes import Crd
from ..model.options import Fingerprint
from ..model.platform import Service
from ..model.routing import Route
from .change import Change, by_environment, listing, members
from .pair import Pair, Scope

_MOST_OBJECTS = 20
_WHERE_WRITTEN = {"environments", "file"}


def object_changes(pair: Pair) -> Iterator[Change]:
    """Rendered charts add all of these to what an earlier release saw, so an uneven pair tells only of CRDs in both."""
    old, new = pair.old, pair.new
    before, after = _crds_by_kind(old), _crds_by_kind(new)
    if pair.inspected:
        yield from members("CRDs", before, after)
    yield from (Change("CRD changed: {}", kind) for kind, crds in after.items() if before.get(kind, crds) != crds)
    if pair.inspected:
        resources = [[f"{r.kind} {r.name} ({r.version})" for r in s.facts.resources] for s in (old, new)]
        yield from members("custom resources", *resources)
    if old.facts.routing != new.facts.routing:
        yield from by_environment(pair.inspected, lambda name: _routing(old, new, name), always=pair.is_partial)


def _crds_by_kind(service: Service) -> dict[str, list[Crd]]:
    kinds: dict[str, list[Crd]] = {}
    for crd in service.facts.crds:
        kinds.setdefault(crd.kind, []).append(crd)
    return kinds


def _routing(old: Service, new: Service, environment: str) -> Iterator[Change]:
    hostnames = list(members("hostnames", hostnames_in(old, environment), hostnames_in(new, environment)))
    yield from hostnames
    for key, _ in new.facts.routing:
        before, after = (routing_in(service, key, environment, with_hostnames=not hostnames) for service in (old, new))
        if before != after:
            yield Change(f"{key.replace('_', ' ')} changed")


def hostnames_in(service: Service, environment: str) -> set[str]:
    """Those of the routes that it holds, so that a change to a route marks its holder alone."""
    routes = [route for route in service.facts.routing.routes if route.is_in(environment)]
    return {name for route in routes for name in (*route.hostnames, *(rule.hostname for rule in route.rules)) if name}


def routing_in(service: Service, key: str, environment: str, *, with_hostnames: bool = True) -> set[str]:
    """One kind of its routing records, without what changes when a file moves or another environment does."""
    found = set()
    for record in getattr(service.facts.routing, key):
        exclude: dict[str, Any] = dict.fromkeys(_WHERE_WRITTEN, True)
        if isinstance(record, Route) and not with_hostnames:
            exclude |= {"hostnames": True, "rules": {"__all__": {"hostname"}}}
        if record.is_in(environment):
            found.add(record.model_dump_json(exclude=exclude))
    return found


def manifest_changes(pair: Pair, *, is_explained: bool) -> list[Change]:
    """Names the objects whose digests differ, but for those that the other changes must have come from."""

    def changes_in(name: str) -> Iterator[Change]:
        stored = pair.old.facts_in(name).digests, pair.new.facts_in(name).digests
        before, after = _digests(pair.scope, stored, pair.fingerprints(name))
        objects = _differing(before, after)
        if is_explained and len(objects) == 1:
            return
        old, new = workloads_in(pair.old, name), workloads_in(pair.new, name)
        told = {(key.kind, key.name) for key in old | new if not _same(old.get(key), new.get(key))}
        rest = [key for key in objects if (key.partition("/")[0], key.rpartition("/")[2]) not in told]
        yield from _objects("its manifests changed: ", rest if is_explained else objects, before, after)

    return by_environment(pair.inspected, changes_in, always=pair.is_partial)


def _same(old: Any, new: Any) -> bool:
    return bool(old and new) and old.model_dump(exclude=_WHERE_WRITTEN) == new.model_dump(exclude=_WHERE_WRITTEN)


def unowned_changes(scope: Scope) -> list[Change]:
    """Those to objects of no service."""
    old, new = scope.old, scope.new
    shared = [name for name in new.environments if name in old.environments] or list(new.unowned | old.unowned)

    def changes_in(name: str) -> Iterator[Change]:
        stored = old.unowned.get(name, {}), new.unowned.get(name, {})
        before, after = _digests(scope, stored, scope.fingerprints("", "", name))
        return _objects("manifests changed: ", _differing(before, after), before, after)

    return by_environment(shared, changes_in) if old.services and not scope.is_uneven else []


def _digests(scope: Scope, stored: Sequence[dict[str, str]], prints: Sequence[Fingerprint]) -> list[dict[str, str]]:
    """Before and after. A repeated import knows the private values, but may not have rendered all."""
    sides = [held if scope.has_like_digests else dict.fromkeys(held, "") for held in stored]
    return [
        {key: held.get(key, "") + taken.objects.get(key, "") for key in held | taken.objects}
        for held, taken in zip(sides, prints, strict=True)
    ]


def _differing(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    return sorted(key for key in {*before, *after} if before.get(key) != after.get(key))


def _objects(start: str, keys: list[str], before: Collection[str], after: Collection[str]) -> Iterator[Change]:
    groups = {
        "": [key for key in keys if key in before and key in after],
        "added ": [key for key in keys if key not in before],
        "removed ": [key for key in keys if key not in after],
    }
    for verb, group in groups.items():
        if group:
            yield listing(start + verb, [key.replace("//", "/") for key in group], _MOST_OBJECTS)
