"""The map, the start-up order, and the services that most others depend on."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..checks.review import Review
from ..diagnostics import counted
from ..graph.digraph import Digraph
from ..graph.edges import NOWHERE, Edges, Places
from ..urls import Layout
from .context import LONGEST_LIST, Context, Page
from .document import Document
from .parts.diagram import Drawing, Edge, Node, edge_between, node_of, places_label
from .teams import name_of

_RANKED = 15
_MAPPED = 80
"""Past this many nodes no layout is readable."""
_CORE = 25
_LONGEST_LAYER = 48
"""Layers are few, and often named by a phrase."""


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


def _map(nodes: dict[str, Node], start_up: Edges, run_time: Edges, edge: Callable[[str, str, bool], Edge]) -> Drawing:
    """Every run-time edge is drawn, as a call matters even beside a longer path, unless a solid arrow covers it."""
    solid = start_up.essential(nodes)
    covered = set(solid)
    dashed = [
        (a, b)
        for a in nodes
        for b in run_time.direct(a)
        if b in nodes and ((a, b) not in covered or not run_time.places(a, b) <= start_up.places(a, b))
    ]
    columns = Digraph(nodes, solid).with_forward(dashed).generations
    edges = [edge(a, b, True) for a, b in solid] + [edge(a, b, False) for a, b in dashed]
    return Drawing([[nodes[key] for key in column] for column in columns], edges)


def service_maps(context: Context) -> list[Drawing]:
    """One for each island, which keeps the edges of one from crossing those of another."""
    graph, services, urls = context.review.graph, context.review.platform.services, context.urls("architecture")
    none = Edges(services, graph.everywhere, {})

    def maps(start_up: Edges, run_time: Edges) -> list[Drawing]:
        islands = Digraph(services, start_up.edges + run_time.edges).islands()
        if max(map(len, islands), default=0) > _MAPPED or sum(map(len, islands)) > 3 * _MAPPED:
            return []
        nodes = [{slug: node_of(services[slug], urls) for slug in island} for island in islands]
        return [_map(some, start_up, run_time, lambda *edge: edge_between(graph, *edge)) for some in nodes]

    # Two kinds of edge that join too many services for one map may each fit one of their own.
    return maps(graph.downstream, graph.used_by) or maps(graph.downstream, none) + maps(none, graph.used_by)


def core_map(context: Context) -> Drawing | None:
    """For a catalog that is too large to draw and has no layers: the services that most others need."""
    graph, services, urls = context.review.graph, context.review.platform.services, context.urls("architecture")
    ranked = sorted(services, key=lambda slug: (-graph.downstream.count(slug) - graph.used_by.count(slug), slug))
    nodes = {slug: node_of(services[slug], urls) for slug in ranked[:_CORE]}
    start_up, run_time = (
        Edges(nodes, graph.everywhere, {e: edges.places(*e) for e in edges.edges if e[0] in nodes and e[1] in nodes})
        for edges in (graph.downstream, graph.used_by)
    )
    has_edges = graph.downstream.edges or graph.used_by.edges
    return _map(nodes, start_up, run_time, lambda *edge: edge_between(graph, *edge)) if has_edges else None


def layer_map(context: Context) -> Drawing | None:
    platform, graph, urls = context.review.platform, context.review.graph, context.urls("architecture")

    def between(edges: Edges) -> Edges:
        pairs: dict[tuple[str, str], Places] = {}
        for a, b in edges.edges:
            pair = platform.services[a].layer, platform.services[b].layer
            if all(pair) and pair[0] != pair[1]:
                pairs[pair] = pairs.get(pair, NOWHERE) | edges.places(a, b)
        return Edges(platform.layers, graph.everywhere, pairs)

    def edge(a: str, b: str, is_start_up: bool) -> Edge:
        places = (start_up if is_start_up else run_time).places(a, b)
        label = "" if places == graph.everywhere else places_label(graph.in_order(places))
        return Edge(a, b, "" if is_start_up else "runtime", label)

    start_up, run_time = between(graph.downstream), between(graph.used_by)
    joined = sorted({layer for pair in start_up.edges + run_time.edges for layer in pair})
    nodes = {layer: Node(layer, layer, urls.layer(layer), longest=_LONGEST_LAYER) for layer in joined}
    return _map(nodes, start_up, run_time, edge) if 0 < len(nodes) <= _MAPPED else None
