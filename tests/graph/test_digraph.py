"""The graph's answers against a naive search."""

from itertools import pairwise
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from mkdocs_service_catalog.cache import Cache
from mkdocs_service_catalog.graph import algorithms
from mkdocs_service_catalog.graph.digraph import Digraph, Solver

NODES = "abcdefg"
EDGES = st.sets(st.tuples(st.sampled_from(NODES), st.sampled_from(NODES)), max_size=14)


def distances(edges, start):
    found = {start: 0}
    for distance in range(1, len(NODES)):
        found = {b: distance for a, b in edges if a in found} | found
    return found


@given(EDGES)
def test_reach(edges):
    graph = Digraph(NODES, edges)
    for node in NODES:
        expected = distances(edges, node)
        assert {other for other in NODES if graph.leads_to(node, other)} == set(expected)


@given(EDGES)
def test_cycles_and_generations(edges):
    graph = Digraph(NODES, edges)
    closing = {(a, b) for a, b in edges if a in distances(edges, b)}
    assert {node for _, members in graph.cycles() for node in members} == {a for a, _ in closing}
    assert all(set(pairwise([*cycle, cycle[0]])) <= edges for cycle, _ in graph.cycles())
    wave = {node: index for index, nodes in enumerate(graph.generations) for node in nodes}
    assert sorted(wave) == list(NODES)
    assert all(wave[a] == wave[b] if (a, b) in closing else wave[a] < wave[b] for a, b in edges)


def test_chain_longer_than_the_stack():
    nodes = [f"{number:04}" for number in range(3000)]
    graph = Digraph(nodes, pairwise(nodes))
    assert (graph.leads_to(nodes[0], nodes[-1]), len(graph.generations), graph.cycles()) == (True, 3000, [])


@given(EDGES)
def test_islands(edges):
    both_ways = edges | {(b, a) for a, b in edges}
    expected = {tuple(sorted(distances(both_ways, a))) for a, b in edges if a != b}
    assert list(map(tuple, Digraph(NODES, edges).islands())) == sorted(expected, key=lambda nodes: (-len(nodes), nodes))


def test_only_edges_that_close_no_cycle_are_added():
    grown = Digraph("abc", [("a", "b")]).with_forward([("b", "c"), ("c", "a"), ("a", "c")])
    assert grown.edges == [("a", "b"), ("a", "c"), ("b", "c")]


def test_a_later_run_asks_networkx_only_about_a_graph_that_changed(tmp_path):
    def generations(*edges):
        return Digraph("abc", edges, Solver(Cache(tmp_path))).generations

    with mock.patch.object(algorithms, "knots_by_generation", wraps=algorithms.knots_by_generation) as asked:
        assert generations(("a", "b")) == generations(("a", "b")) == [["a", "c"], ["b"]]
        assert generations(("b", "a")) == [["b", "c"], ["a"]]
    assert asked.call_count == 2
