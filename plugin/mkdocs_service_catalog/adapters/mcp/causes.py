"""The upstreams that failing services share, by the rules of the site's triage."""

from collections import defaultdict, deque
from typing import NamedTuple

from ...checks.subject import Subject
from ...graph.dependencies import Dependencies


class Cause(NamedTuple):
    rank: tuple[int, bool, int, int]
    """Lower is likelier."""
    slug: str
    paths: list[list[str]]
    """From each failing service that it explains."""


def causes_of(red: list[str], environment: str, subject: Subject) -> tuple[str, list[Cause]]:
    """With the environment whose links were followed: that given, else the one that runs most of them."""
    graph, options = subject.graph, subject.options

    def fit(name: str) -> tuple[int, bool]:
        return sum(name in graph.deployed[slug] for slug in red), options.is_production(name)

    environment = environment or max(subject.platform.environments, key=fit, default="")
    paths: defaultdict[str, list[list[str]]] = defaultdict(list)
    for start in red:
        for slug, path in _paths_from(start, environment, graph).items():
            paths[slug].append(path)
    # A failing service is known to fail, where any other is only a suspect.
    causes = (
        Cause((-len(found), slug not in red, sum(map(len, found)), max(map(len, found))), slug, found)
        for slug, found in paths.items()
        if len(found) >= min(2, len(red))
    )
    return environment, sorted(causes)


def _paths_from(start: str, environment: str, graph: Dependencies) -> dict[str, list[str]]:
    """A service whose gateway is down still answers inside the cluster, so that link can only be a path's first."""
    paths, waiting = {start: [start]}, deque([start])
    while waiting:
        slug = waiting.popleft()
        used = graph.uses.direct(slug, environment)
        passable = (name for name in used if slug == start or not graph.is_entrance(slug, name, environment))
        for name in (name for name in (*graph.upstream.direct(slug, environment), *passable) if name not in paths):
            paths[name] = [*paths[slug], name]
            waiting.append(name)
    return paths
