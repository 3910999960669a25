"""A plain directed graph. Nothing here recurses, or holds a list for each pair of nodes.

networkx answers the same questions, but importing it takes longer than a small site's whole graph.
"""

from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cached_property, reduce
from operator import or_


class Digraph:
    def __init__(self, nodes: Iterable[str], edges: Iterable[tuple[str, str]]) -> None:
        # Sorting once makes every later answer sorted.
        self._ends: dict[str, dict[str, None]] = {node: {} for node in sorted(nodes)}
        for start, end in sorted(edges):
            self._ends.setdefault(start, {})[end] = None
            self._ends.setdefault(end, {})

    @property
    def edges(self) -> list[tuple[str, str]]:
        return [(start, end) for start, ends in self._ends.items() for end in ends]

    def direct(self, node: str) -> list[str]:
        return list(self._ends[node])

    def successors(self, node: str) -> Iterator[str]:
        return iter(self._ends[node])

    def has_edge(self, start: str, end: str) -> bool:
        return end in self._ends.get(start, ())

    def leads_to(self, start: str, end: str) -> bool:
        return bool(self._closure[start] >> self._bit[end] & 1)

    def _search(self, first: str, avoided: Container[str] = ()) -> dict[str, str]:
        """All that it leads to, nearest first, each with the node before it."""
        before, queue = {first: first}, [first]
        for start in queue:
            for end in self._ends[start]:
                if end not in before and end not in avoided:
                    before[end] = start
                    queue.append(end)
        return before

    def _reached_in_turn(self, starts: Iterable[str]) -> Iterator[list[str]]:
        """For each start, what it leads to and no earlier one did."""
        taken: set[str] = set()
        for start in starts:
            if start not in taken:
                group = sorted(self._search(start, taken))
                taken.update(group)
                yield group

    @cached_property
    def _knots(self) -> list[list[str]]:
        """The nodes, those that lead to each other together, each before those it leads to. By Kosaraju's method."""
        finished, seen = [], set()
        stack = [("", iter(self._ends))]
        while stack:
            node, ends = stack[-1]
            if (end := next((end for end in ends if end not in seen), None)) is None:
                finished.append(node)
                stack.pop()
            else:
                seen.add(end)
                stack.append((end, self.successors(end)))
        backwards = Digraph(self._ends, ((end, start) for start, end in self.edges))
        return list(backwards._reached_in_turn(reversed(finished[:-1])))

    @cached_property
    def _bit(self) -> dict[str, int]:
        return {node: index for index, node in enumerate(self._ends)}

    @cached_property
    def _closure(self) -> dict[str, int]:
        return self.gathered({node: 1 << index for node, index in self._bit.items()})

    def gathered(self, own: Mapping[str, int]) -> dict[str, int]:
        """For each node, its own bits with those of all that it leads to."""
        bits: dict[str, int] = {}
        for knot in reversed(self._knots):
            beyond = reduce(or_, (bits.get(end, 0) for node in knot for end in self._ends[node]), 0)
            bits |= dict.fromkeys(knot, reduce(or_, map(own.__getitem__, knot), beyond))
        return bits

    @cached_property
    def generations(self) -> list[list[str]]:
        """Each node comes after all that lead to it. The members of a cycle share a generation."""
        earliest = dict.fromkeys(self._ends, 0)
        generations: dict[int, list[str]] = {}
        for knot in self._knots:
            number = max(earliest[node] for node in knot)
            generations.setdefault(number, []).extend(knot)
            earliest |= {end: max(earliest[end], number + 1) for node in knot for end in self._ends[node]}
        return [sorted(generations[number]) for number in sorted(generations)]

    def cycles(self) -> list[tuple[list[str], list[str]]]:
        """For each knot of nodes that lead to each other: one cycle in order, and all the members."""
        knots = sorted(knot for knot in self._knots if len(knot) > 1 or self.has_edge(knot[0], knot[0]))
        return [(self._cycle_through(knot[0], set(knot)), knot) for knot in knots]

    def _cycle_through(self, first: str, knot: set[str]) -> list[str]:
        before = self._search(first, {end for node in knot for end in self._ends[node]} - knot)
        cycle = [next((node for node in before if node != first and self.has_edge(node, first)), first)]
        while cycle[-1] != first:
            cycle.append(before[cycle[-1]])
        return cycle[::-1]

    def islands(self) -> list[list[str]]:
        """The parts that no edge joins, largest first. A node with no edge is in none."""
        both_ways = Digraph(self._ends, self.edges + [(end, start) for start, end in self.edges])
        groups = (group for group in both_ways._reached_in_turn(self._ends) if len(group) > 1)
        return sorted(groups, key=lambda group: (-len(group), group))

    def with_forward(self, edges: Iterable[tuple[str, str]]) -> "Digraph":
        """This graph with those of the edges that close no cycle. For graphs that are small enough to draw."""
        grown = Digraph(self._ends, self.edges)
        for start, end in edges:
            if start not in grown._search(end):
                grown._ends[start][end] = None
        return Digraph(self._ends, grown.edges)
