"""The links that triage follows. Services are their positions in a list, and keys with nothing to say are left out."""

from typing import Any

from ..checks.subject import Subject
from ..graph.dependencies import Dependencies


def triage_environments(subject: Subject) -> list[str]:
    """Production first. None where every link holds in all of them."""
    graph = subject.graph
    if all(edges.places(*edge) == graph.everywhere for edges in (graph.upstream, graph.uses) for edge in edges.edges):
        return []
    return sorted(subject.platform.environments, key=lambda name: not subject.options.is_production(name))


def triage_links(slug: str, graph: Dependencies, index: dict[str, int]) -> dict[str, Any]:
    """`entrances` are those of `uses` that only bring it requests from outside."""

    def links(environment: str | None = None) -> dict[str, list[int]]:
        used = [name for name in graph.uses.direct(slug, environment) if name in index]
        entrances = [index[name] for name in used if graph.is_entrance(slug, name, environment)]
        return {
            "dependsOn": [index[name] for name in graph.upstream.direct(slug, environment) if name in index],
            "uses": [index[name] for name in used],
            **({"entrances": entrances} if entrances else {}),
        }

    anywhere, deployed = links(), graph.deployed[slug]
    more = {
        "absent": graph.in_order(graph.everywhere - deployed),
        "linksIn": {name: here for name in graph.in_order(deployed) if (here := links(name)) != anywhere},
    }
    return anywhere | {key: value for key, value in more.items() if value}
