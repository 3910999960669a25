"""A plain directed graph. Nothing here recurses, or holds a list for each pair of nodes."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, reduce
from operator import or_
from typing import Any, Literal

from ..cache import Cache, digest

Question = Literal["knots_by_generation", "cycle", "islands", "with_forward"]

_MOST_KEPT = 500


class Solver:
    """Asks networkx, and keeps its answers. Importing it takes a tenth of a small rebuild, so only a miss does."""

    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache or Cache()
        self._answers = self._cache.read("graph")

    def ask(self, question: Question, *arguments: object) -> Any:
        key = digest(question, json.dumps(arguments))
        if key not in self._answers:
            from . import algorithms

            fresh = {key: json.dumps(getattr(algorithms, question)(*arguments)).encode()}
            is_full = len(self._answers) >= _MOST_KEPT
            self._answers = fresh if is_full else self._answers | fresh
            # Another worker may be adding answers too, so none is dropped while there is room.
            self._cache.write("graph", fresh, fresh if is_full else None)
        return json.loads(self._answers[key])


class Digraph:
    def __init__(self, nodes: Iterable[str], edges: Iterable[tuple[str, str]], solver: Solver | None = None) -> None:
        self._solver = solver or Solver()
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

    @cached_property
    def _knots_by_generation(self) -> list[list[list[str]]]:
        found: list[list[list[str]]] = self._solver.ask("knots_by_generation", list(self._ends), self.edges)
        return found

    @property
    def _knots(self) -> list[list[str]]:
        return [knot for knots in self._knots_by_generation for knot in knots]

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
        return [sorted(node for knot in knots for node in knot) for knots in self._knots_by_generation]

    def cycles(self) -> list[tuple[list[str], list[str]]]:
        """For each knot of nodes that lead to each other: one cycle in order, and all the members."""
        knots = sorted(knot for knot in self._knots if len(knot) > 1 or self.has_edge(knot[0], knot[0]))
        return [(self._cycle_in(knot), knot) for knot in knots]

    def _cycle_in(self, knot: list[str]) -> list[str]:
        members = set(knot)
        edges = [(start, end) for start in knot for end in self._ends[start] if end in members]
        return list(self._solver.ask("cycle", knot, edges))

    def islands(self) -> list[list[str]]:
        """The parts that no edge joins, largest first. A node with no edge is in none."""
        return list(self._solver.ask("islands", list(self._ends), self.edges))

    def with_forward(self, edges: Iterable[tuple[str, str]]) -> "Digraph":
        """This graph with those of the edges that close no cycle. For graphs that are small enough to draw."""
        grown = self._solver.ask("with_forward", list(self._ends), self.edges, list(edges))
        return Digraph(self._ends, grown, self._solver)
