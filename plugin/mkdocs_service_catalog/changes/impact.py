"""What stops when one service is down."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from ..checks.subject import Subject
from ..diagnostics import counted
from ..graph.edges import Edges, Reached
from ..kubernetes.types import reconciled_by
from ..model.knowledge import Hidden, known_in_part, partly_known
from ..model.platform import Platform, Service
from ..model.relations import ASIDES

_DEEPEST_INDENT = 24


def impact_data(slug: str, subject: Subject) -> dict[str, object]:
    graph = subject.graph

    def lists(environment: str | None = None) -> dict[str, list[str]]:
        return {
            "direct": [other for other in graph.downstream.direct(slug, environment) if other != slug],
            "transitive": sorted(reached.node for reached in graph.downstream.nearest(slug, None, environment)),
            "runtime": sorted(reached.node for reached in graph.used_by.nearest(slug, None, environment)),
            "reconciles": [name for name, r in reconciled.items() if not environment or environment in r.places],
            **{
                aside.reverse_key: graph.asides[name].reverse.direct(slug, environment) if name in graph.asides else []
                for name, aside in ASIDES.items()
            },
        }

    reconciled = reconciled_by(slug, subject.types, graph)
    return {
        "service": slug,
        **lists(),
        "found": [user for user in graph.used_by.direct(slug) if (user, slug) in graph.found],
        "environments": {name: lists(name) for name in subject.platform.environments},
    }


def impact_lines(slug: str, subject: Subject) -> Iterator[str]:
    platform, graph = subject.platform, subject.graph
    told = {slug}

    def described(name: str, places: Iterable[str], *marks: str, clusters: list[str] | None = None) -> str:
        service, only = platform.services[name], clusters or graph.only_in(places, slug, name)
        state = "" if service.facts.enabled else "disabled"
        where = f"in {' and '.join(only)}" if only else ""
        remarks = ", ".join(filter(None, (service.noted_owner, state, *marks, where)))
        return name + (f"  ({remarks})" if remarks else "")

    def waiting(link: Reached) -> str:
        return described(link.node, link.places)

    def using(link: Reached) -> str:
        assert link.previous
        edge = link.node, link.previous.node
        found = "" if edge not in graph.found else "written and found" if edge in graph.written else "found"
        # The graph is by environment. Only the evidence for a direct use tells its clusters.
        need = subject.needs.services.get(link.node, {}).get(slug) if link.distance == 1 else None
        clusters = need.by_cluster(platform.services[link.node]) if need and edge not in graph.written else []
        outside = "only from outside" if graph.is_entrance(*edge) else ""
        return described(link.node, link.places, found, outside, clusters=clusters)

    def nothing(hides: Hidden) -> str:
        doubt = known_in_part(service for service in partly_known(platform, hides) if service.slug != slug)
        return f"nothing known; {doubt}" if doubt else "nothing"

    for heading, edges, text, hides in (
        ("Cannot start without", graph.downstream, waiting, Hidden.SERVICES),
        ("Breaks at run time without", graph.used_by, using, Hidden.ADDRESSES),
    ):
        yield f"{heading} {slug}: {counted(edges.count(slug), 'service') if edges.count(slug) else nothing(hides)}"
        yield from _tree(slug, edges, text)
        told |= edges.beyond([slug])
        yield ""
    if reconciled := reconciled_by(slug, subject.types, graph):
        yield f"Reconciled by {slug}: {counted(len(reconciled), 'service')}"
        yield "Their pods keep running, but nothing acts on these resources."
        yield from (f"  {described(name, found.places, *found.kinds)}" for name, found in reconciled.items())
        yield ""
    for relation, edges in graph.asides.items():
        if users := edges.reverse.direct(slug):
            yield f"{ASIDES[relation].reverse_label} {counted(len(users), 'service')}"
            yield ASIDES[relation].meaning
            yield from (f"  {described(name, edges.places(name, slug))}" for name in users)
            yield ""
    yield "Owners to tell:"
    for owner, contacts, slugs in owners_of(told, platform):
        yield f"  {owner or 'No owner'}" + (f" ({'; '.join(contacts)})" if contacts else "") + f": {', '.join(slugs)}"


def _tree(root: str, edges: Edges, text: Callable[[Reached], str]) -> Iterator[str]:
    """Each service under the one through which it is nearest, and again where another environment has another path."""
    children: defaultdict[Reached | None, list[Reached]] = defaultdict(list)
    placed: set[Reached] = set()
    for link in (reached for reached in edges.paths([root]) if reached.node != root):
        while link.previous and link not in placed:
            placed.add(link)
            children[link.previous if link.distance > 1 else None].append(link)
            link = link.previous

    def below(parent: Reached | None, indent: str) -> list[tuple[str, Reached, bool]]:
        links = sorted(children[parent], key=lambda link: link.node)
        return [(indent, link, link is links[-1]) for link in reversed(links)]

    stack = below(None, "")
    while stack:
        indent, link, is_last = stack.pop()
        yield indent + ("└── " if is_last else "├── ") + text(link)
        if len(indent) < 4 * _DEEPEST_INDENT:
            indent += "    " if is_last else "│   "
        stack += below(link, indent)


def owners_of(slugs: Iterable[str], *platforms: Platform) -> list[tuple[str, list[str], list[str]]]:
    """Each owner with contacts, notes and services, from the first platform that has the service. Nobody is last."""
    services = defaultdict(list)
    spellings: dict[str, str] = {}
    for slug in sorted(set(slugs)):
        service = next(platform.services[slug] for platform in platforms if slug in platform.services)
        services[spellings.setdefault(service.owner.casefold(), service.owner)].append(service)
    return [
        (owner, [*sorted({s.contact for s in owned if s.contact}), *_notes(owned)], [s.slug for s in owned])
        for owner, owned in sorted(services.items(), key=lambda pair: (not pair[0], pair[0]))
    ]


def _notes(owned: list[Service]) -> list[str]:
    """One that holds for only some of an owner's services names them."""
    slugs = defaultdict(list)
    for service in (service for service in owned if service.owner_note):
        slugs[service.owner_note].append(service.slug)
    return [note if len(some) == len(owned) else f"{note} for {', '.join(some)}" for note, some in slugs.items()]
