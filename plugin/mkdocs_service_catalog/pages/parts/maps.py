"""What the diagrams hold: a service's neighbours, the map of all services, and that of the layers."""

from collections.abc import Callable
from urllib.parse import quote

from ...graph.dependencies import Dependencies
from ...graph.digraph import Digraph
from ...graph.edges import NOWHERE, Edges, Places
from ...model.places import MOST_COLUMNS
from ...model.platform import Service
from ...urls import Urls
from ..context import LONGEST_LIST, Context
from .diagram import Drawing, Edge, Node

_DRAWN_EACH_SIDE = 12
_MAPPED = 80
"""Past this many nodes no layout is readable."""
_CORE = 25
_LONGEST_LAYER = 48
"""Layers are few, and often named by a phrase."""


def _node(service: Service, urls: Urls, key: str = "") -> Node:
    style = "" if service.facts.enabled else "disabled"
    return Node(key or service.slug, service.name, urls.service(service.slug), style)


def _edge(graph: Dependencies, needed: str, user: str, is_start_up: bool) -> Edge:
    places = (graph.upstream if is_start_up else graph.uses).places(user, needed)
    style = "" if is_start_up else "runtime" if (user, needed) in graph.written else "runtime found"
    return Edge(needed, user, style, _label(graph.only_in(places, needed, user)))


def neighbourhood(context: Context, service: Service, implied: list[str]) -> Drawing | None:
    graph, services, slug = context.review.graph, context.review.platform.services, service.slug
    urls = context.urls(f"services/{slug}")
    columns: list[list[Node]] = []
    edges = []
    for side, start_up, run_time in (
        ("upstream", graph.upstream, graph.uses),
        ("downstream", graph.downstream, graph.used_by),
    ):
        is_up = side == "upstream"
        names = list(dict.fromkeys([*implied * is_up, *start_up.direct(slug), *run_time.direct(slug)]))
        shown = names if len(names) <= _DRAWN_EACH_SIDE else names[: _DRAWN_EACH_SIDE - 1]
        links = {}
        for name in shown:
            ends, is_start_up = (name, slug) if is_up else (slug, name), start_up.has_edge(slug, name)
            is_implied = is_up and name in implied and not is_start_up
            link = Edge(*ends, "implied") if is_implied else _edge(graph, *ends, is_start_up)
            links[_node(services[name], urls, f"{side}/{name}")] = link.style, link.label
        if rest := names[len(shown) :]:
            waits = start_up.has_edge(slug, rest[0])
            is_listed = len(names) <= LONGEST_LIST and waits == start_up.has_edge(slug, rest[-1])
            on_map = f"{urls.page('architecture')}?service={quote(slug)}#map"
            url = (f"#{side}" if waits else "#run-time") if is_listed else on_map
            more = Node(f"{side}/", f"{len(rest):,} more", url, "more")
            links[more] = "" if waits else "runtime", ""
        edges += [Edge(n.key, slug, *how) if is_up else Edge(slug, n.key, *how) for n, how in links.items()]
        columns.append(list(links))
    return Drawing([columns[0], [Node(slug, service.name, style="self")], columns[1]], edges) if edges else None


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
        nodes = [{slug: _node(services[slug], urls) for slug in island} for island in islands]
        return [_map(some, start_up, run_time, lambda *edge: _edge(graph, *edge)) for some in nodes]

    # Two kinds of edge that join too many services for one map may each fit one of their own.
    return maps(graph.downstream, graph.used_by) or maps(graph.downstream, none) + maps(none, graph.used_by)


def core_map(context: Context) -> Drawing | None:
    """For a catalog that is too large to draw and has no layers: the services that most others need."""
    graph, services, urls = context.review.graph, context.review.platform.services, context.urls("architecture")
    ranked = sorted(services, key=lambda slug: (-graph.downstream.count(slug) - graph.used_by.count(slug), slug))
    nodes = {slug: _node(services[slug], urls) for slug in ranked[:_CORE]}
    start_up, run_time = (
        Edges(nodes, graph.everywhere, {e: edges.places(*e) for e in edges.edges if e[0] in nodes and e[1] in nodes})
        for edges in (graph.downstream, graph.used_by)
    )
    has_edges = graph.downstream.edges or graph.used_by.edges
    return _map(nodes, start_up, run_time, lambda *edge: _edge(graph, *edge)) if has_edges else None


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
        label = "" if places == graph.everywhere else _label(graph.in_order(places))
        return Edge(a, b, "" if is_start_up else "runtime", label)

    start_up, run_time = between(graph.downstream), between(graph.used_by)
    joined = sorted({layer for pair in start_up.edges + run_time.edges for layer in pair})
    nodes = {layer: Node(layer, layer, urls.layer(layer), longest=_LONGEST_LAYER) for layer in joined}
    return _map(nodes, start_up, run_time, edge) if 0 < len(nodes) <= _MAPPED else None


def _label(environments: list[str]) -> str:
    """An arrow has no room for many. The tables name them."""
    return f"{len(environments)} environments" if len(environments) >= MOST_COLUMNS else ", ".join(environments)
