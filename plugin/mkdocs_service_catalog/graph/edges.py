"""One relation between services, whose edges each hold in some environments. A path lies within one environment."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, reduce
from itertools import islice
from operator import or_

from msgspec import Struct

from .digraph import Digraph, Solver

Places = frozenset[str]
"""Environments. A catalog that names none has one, the empty string."""
Placed = Mapping[tuple[str, str], Places]

NOWHERE: Places = frozenset()


class Reached(Struct, frozen=True, eq=False):
    """A node, the last link of a shortest path to it, and where that whole path exists."""

    node: str
    distance: int
    places: Places
    previous: "Reached | None" = None

    @property
    def path(self) -> list[str]:
        """From the start to this node, both included."""
        nodes, link = [self.node], self.previous
        while link:
            nodes.append(link.node)
            link = link.previous
        return nodes[::-1]


class Edges:
    """An edge of `first` can only begin a path, and one of `last` can only end it."""

    def __init__(
        self,
        nodes: Iterable[str],
        everywhere: Places,
        through: Placed,
        first: Placed | None = None,
        last: Placed | None = None,
        solver: Solver | None = None,
    ) -> None:
        self.solver = solver
        self._nodes, self._everywhere = sorted(nodes), everywhere
        self._through, self._first, self._last = through, first or {}, last or {}
        self.drawn = Digraph(self._nodes, {*through, *self._first, *self._last}, solver)
        """The edges of all environments together. Its paths need not exist in any one."""

    @cached_property
    def reverse(self) -> "Edges":
        kinds = (self._through, self._last, self._first)
        through, first, last = ({(b, a): places for (a, b), places in kind.items()} for kind in kinds)
        return Edges(self._nodes, self._everywhere, through, first, last, self.solver)

    @property
    def edges(self) -> list[tuple[str, str]]:
        return self.drawn.edges

    def direct(self, node: str, environment: str | None = None) -> list[str]:
        """In one environment, or in any."""
        return [end for end in self.drawn.direct(node) if not environment or environment in self.places(node, end)]

    def has_edge(self, start: str, end: str) -> bool:
        return self.drawn.has_edge(start, end)

    def places(self, start: str, end: str) -> Places:
        edge = start, end
        return self.passable(start, end) | self._first.get(edge, NOWHERE) | self._last.get(edge, NOWHERE)

    def passable(self, start: str, end: str) -> Places:
        """Where the edge can stand anywhere in a path."""
        return self._through.get((start, end), NOWHERE)

    def paths(self, starts: Iterable[str], environment: str | None = None) -> Iterator[Reached]:
        """Shortest first. A node comes again only by a path that reaches it in a further environment."""
        within = frozenset([environment]) if environment else self._everywhere
        queue = deque(Reached(node, 0, within) for node in starts)
        reached: dict[str, Places] = {}
        passed = {start.node: within for start in queue}
        while queue:
            link = queue.popleft()
            for end in self.drawn.successors(link.node):
                edge = link.node, end
                onward = self._through.get(edge, NOWHERE)
                if not link.previous:
                    onward |= self._first.get(edge, NOWHERE)
                onward &= link.places
                places = onward | self._last.get(edge, NOWHERE) & link.places
                found = Reached(end, link.distance + 1, places, link)
                if not onward <= passed.get(end, NOWHERE):
                    passed[end] = passed.get(end, NOWHERE) | onward
                    queue.append(found if onward == places else Reached(end, found.distance, onward, link))
                if not places <= reached.get(end, NOWHERE):
                    reached[end] = reached.get(end, NOWHERE) | places
                    yield found

    def nearest(self, node: str, limit: int | None = None, environment: str | None = None) -> list[Reached]:
        """What the node leads to, each once, nearest first. The search stops at the limit."""
        seen = {node}

        def is_new(reached: Reached) -> bool:
            before = len(seen)
            seen.add(reached.node)
            return len(seen) > before

        found = islice(filter(is_new, self.paths([node], environment)), limit)
        return sorted(found, key=lambda r: (r.distance, r.node))

    def beyond(self, nodes: Iterable[str]) -> set[str]:
        """All that any of the nodes leads to."""
        return {reached.node for reached in self.paths(nodes)}

    def count(self, node: str) -> int:
        """How many other nodes it leads to, in any environment."""
        return self._counts[node]

    @cached_property
    def _groups(self) -> list[Places]:
        """The environments, those with the same edges together."""
        distinct = {places for kind in (self._through, self._first, self._last) for places in kind.values()}
        groups: dict[tuple[bool, ...], set[str]] = {}
        for name in sorted(self._everywhere):
            groups.setdefault(tuple(name in places for places in distinct), set()).add(name)
        return [frozenset(names) for names in groups.values()]

    @cached_property
    def _counts(self) -> dict[str, int]:
        """From one pass with bit sets for each group of environments."""
        bit = {node: 1 << index for index, node in enumerate(self._nodes)}
        total = dict(bit)
        for group in self._groups:
            through, first, last = (
                [edge for edge, places in kind.items() if group <= places]
                for kind in (self._through, self._first, self._last)
            )
            own = {node: bit[node] for edge in (*through, *first, *last) for node in edge}
            for start, end in last:
                own[start] |= bit[end]
            closure = Digraph(own, through, self.solver).gathered(own)
            for node, bits in (*closure.items(), *((start, closure[end]) for start, end in first)):
                total[node] |= bits
        return {node: bits.bit_count() - 1 for node, bits in total.items()}

    def essential(self, nodes: Collection[str]) -> list[tuple[str, str]]:
        """The edges from some nodes that, in some environment, no longer path implies. Those in a cycle all count."""
        reach: dict[str, dict[str, Places]] = {node: {} for node in nodes}
        for node in nodes:
            for found in self.paths([node]):
                reach[node][found.node] = reach[node].get(found.node, NOWHERE) | found.places

        def implied(start: str, end: str) -> Places:
            # Two members of a cycle would each stand in for the other.
            between = (n for n in self.direct(start) if n != end and start not in reach[n] and n not in reach[end])
            return NOWHERE.union(*(self.passable(start, n) & reach[n].get(end, NOWHERE) for n in between))

        return [(a, b) for a in sorted(nodes) for b in self.direct(a) if not self.places(a, b) <= implied(a, b)]

    def cycles(self) -> list[tuple[list[str], list[str], Places]]:
        """For each knot within an environment: one cycle in order, all the members, and where it is."""
        knotted = {node for _, members in self.drawn.cycles() for node in members}
        edges = {edge: places for edge, places in self._through.items() if knotted.issuperset(edge)}
        found: dict[tuple[tuple[str, ...], tuple[str, ...]], list[Places]] = {}
        for group in self._groups if knotted else []:
            within = (edge for edge, places in edges.items() if group <= places)
            for cycle, members in Digraph(knotted, within, self.solver).cycles():
                found.setdefault((tuple(cycle), tuple(members)), []).append(group)
        return [(list(cycle), list(members), reduce(or_, groups)) for (cycle, members), groups in sorted(found.items())]
