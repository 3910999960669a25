"""What the lookup needs to follow a hostname or a URL to a service."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..checks.subject import Subject
from ..kubernetes.routing.answers import Way
from ..model.places import OnCluster, environment_of, is_among

Entry = dict[str, Any]


def addresses(subject: Subject) -> defaultdict[str, list[Entry]]:
    """By slug. A way that nothing serves goes to the service that holds its route, with the reason."""
    found: defaultdict[str, list[Entry]] = defaultdict(list)
    for way, environments in _side_by_side(subject):
        # A rule for any host matters only where its priority can put it before a host's own.
        tests = [test for test in way.tests if way.hostname or (way.priority is not None and not test.conditions)]
        for slug, outcome in _outcomes(way):
            for test in tests:
                entry = {
                    "host": way.hostname or "*",
                    "oneLabel": way.route.kind == "Ingress" and way.hostname.startswith("*") and not way.order,
                    "in": environments,
                    "path": test.path,
                    "pattern": test.pattern,
                    "rank": test.rank,
                    "when": " and ".join(test.conditions),
                    "unread": " and ".join(way.unread),
                    "rankedBy": "" if way.priority is None else "order" if way.order else "priority",
                    "entryPoints": way.entry_points,
                    **outcome,
                }
                priority = {} if way.priority is None else {"priority": way.priority}
                found[slug].append({key: value for key, value in entry.items() if value} | priority)
    return found


def _side_by_side(subject: Subject) -> Iterator[tuple[Way, list[str]]]:
    """Routes compete only where they name the same place. So where a hostname differs by cluster, all name those."""
    platform, ways = subject.platform, subject.routes.ways
    split = {(way.hostname, at.environment) for way, places in ways for at in places if isinstance(at, OnCluster)}
    for way, places in ways:
        if split and any((way.hostname, name) in split for name in places):
            each = (at for at in platform.services[way.slug].places_in(platform.environments) if is_among(at, places))
            named = (at if (way.hostname, environment_of(at)) in split else environment_of(at) for at in each)
            yield way, list(dict.fromkeys(named))
        else:
            yield way, places


def _outcomes(way: Way) -> Iterator[tuple[str, Entry]]:
    if not way.servers:
        yield way.slug, {"unserved": _why_unserved(way), "refused": bool(way.reason)}
        return
    if way.hides_backend:
        yield way.slug, {"note": "read from values" if way.from_values else ""}
    for to in (to for to in way.destinations if to.answers):
        notes = [f"{to.share} of requests" if to.share not in ("", "100%") else ""]
        unseen = "" if to.slugs or way.from_values else to.target.path
        if way.from_values:
            notes.append("read from values")
        elif to.slugs and to.is_inferred:
            notes.append(f"inferred from the name of the backend {to.target.path}")
        outcome = {"note": "; ".join(filter(None, notes)), "unseen": unseen}
        yield from ((slug, outcome) for slug in to.slugs or [way.slug])


def _why_unserved(way: Way) -> str:
    if way.reason:
        return f"is refused ({way.reason})"
    if way.overridden_by:
        return f"gets no requests, as a rule of {way.overridden_by} comes first"
    if way.response:
        return f"answers with the status {way.response}"
    if way.redirect:
        return f"redirects to {way.redirect}"
    if broken := next((to for to in way.destinations if to.reason and not to.is_idle), None):
        return f"cannot reach its backend {broken.target.path} ({broken.reason})"
    return "gives every backend the weight 0" if way.destinations else "names no backend"
