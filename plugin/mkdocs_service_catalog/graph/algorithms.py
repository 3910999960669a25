"""The questions about a graph that networkx answers. Each takes its nodes and edges sorted, and gives plain data."""

from collections.abc import Iterable

import networkx as nx

Pairs = Iterable[tuple[str, str]]


def _graph(nodes: Iterable[str], edges: Pairs) -> "nx.DiGraph[str]":
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(edges)
    return graph


def knots_by_generation(nodes: Iterable[str], edges: Pairs) -> list[list[list[str]]]:
    """A knot is a node with all that it leads to and back from. It comes after every knot that leads to it."""
    condensed = nx.condensation(_graph(nodes, edges))
    return [
        sorted(sorted(condensed.nodes[knot]["members"]) for knot in knots)
        for knots in nx.topological_generations(condensed)
    ]


def cycle(nodes: list[str], edges: Pairs) -> list[str]:
    """A shortest one through the first node of a knot."""
    graph, first, before = _graph(nodes, edges), nodes[0], {}
    for start, end in nx.bfs_edges(graph, first):
        before[end] = start
        if graph.has_edge(end, first):
            found = [end]
            while found[-1] != first:
                found.append(before[found[-1]])
            return found[::-1]
    return [first]


def islands(nodes: Iterable[str], edges: Pairs) -> list[list[str]]:
    groups = (sorted(group) for group in nx.weakly_connected_components(_graph(nodes, edges)) if len(group) > 1)
    return sorted(groups, key=lambda group: (-len(group), group))


def with_forward(nodes: Iterable[str], edges: Pairs, more: Pairs) -> list[tuple[str, str]]:
    grown = _graph(nodes, edges)
    for start, end in more:
        if not nx.has_path(grown, end, start):
            grown.add_edge(start, end)
    return list(grown.edges)
