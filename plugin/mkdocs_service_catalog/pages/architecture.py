"""The map, the start-up order, and the services that most others depend on."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..checks.review import Review
from ..diagnostics import counted
from ..graph.edges import Edges, Places
from ..urls import Layout
from .context import LONGEST_LIST, Context, Page
from .document import Document
from .parts.maps import core_map, layer_map, service_maps
from .parts.owners import name_of

_RANKED = 15


class Ranked(NamedTuple):
    slug: str
    name: str
    enabled: bool
    direct: int
    total: int


def pages(review: Review, layout: Layout) -> Iterator[Page]:
    if review.platform.services:
        yield Page("architecture", _architecture, "Architecture", _card)


def _card(context: Context) -> str:
    graph = context.review.graph
    return f"A map of {counted(len({*graph.upstream.edges, *graph.uses.edges}), 'link')} between services"


def _architecture(context: Context) -> Document:
    graph, refs = context.review.graph, context.refs

    whole, layers = service_maps(context), layer_map(context)

    def ranked(edges: Edges) -> list[Ranked]:
        slugs = sorted(filter(edges.count, refs), key=lambda slug: (-edges.count(slug), slug))[:_RANKED]
        return [Ranked(*refs[slug], len(edges.direct(slug)), edges.count(slug)) for slug in slugs]

    return context.document(
        "architecture.html",
        "architecture",
        "Architecture",
        warnings=context.notes(d for d in context.diagnostics if d.code == "dependency-cycle" and d.severity != "note"),
        service_maps=whole,
        layer_map=layers,
        core_map=None if whole or layers else core_map(context),
        explorer=explorer_data(context),
        has_opposite_orders=any(graph.wave_of[a] == graph.wave_of[b] for a, b in graph.upstream.edges),
        waves=[[refs[slug] for slug in wave] for wave in graph.waves],
        longest=None if context.is_small else LONGEST_LIST,
        most_needed=ranked(graph.downstream),
        most_used=ranked(graph.used_by),
    )


def explorer_data(context: Context) -> dict[str, Any]:
    """An edge is `[user, needed, kind, places]`. A path can only begin with an `entrance` and end with a `report`."""
    platform, graph, urls = context.review.platform, context.review.graph, context.urls("architecture")
    index = {service.slug: number for number, service in enumerate(platform.by_name)}
    known: dict[Places, int] = {}

    def at(places: Places) -> int:
        return known.setdefault(places, len(known))

    edges = [(index[a], index[b], "start", at(graph.upstream.places(a, b))) for a, b in graph.upstream.edges]
    for a, b in graph.uses.edges:
        passable = graph.uses.passable(a, b)
        kinds = {"run": passable, "entrance" if graph.is_way_in(a, b) else "report": graph.uses.places(a, b) - passable}
        edges += ((index[a], index[b], kind, at(places)) for kind, places in kinds.items() if places)
    services = [
        (s.slug, s.name, s.layer, s.owner and name_of(platform, s.owner), at(graph.deployed[s.slug]), s.enabled)
        for s in platform.by_name
    ]
    return {
        "services": services,
        "edges": edges,
        "environments": platform.environments or [""],
        "places": [graph.in_order(places) or [""] for places in known],
        "url": urls.service("SLUG"),
        "layerWord": platform.layer_word,
    }
