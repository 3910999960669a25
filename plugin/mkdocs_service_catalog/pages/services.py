"""The tables of services: that of all, and one for each layer."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from ..checks.review import Review
from ..diagnostics import counted
from ..urls import Layout
from .context import LONGEST_LIST, Context, Page
from .document import Document
from .parts.table import row_of


def pages(review: Review, layout: Layout) -> Iterator[Page]:
    card = f"{counted(len(review.platform.services), 'service')}, to filter and sort"
    yield Page("services", _table, "All services", lambda _: card)
    if review.platform.layers:
        yield Page("layers", _layers, is_new=True)
    yield from (Page(layout.layer_folder(layer), partial(_layer, layer)) for layer in review.platform.layers)


def _table(context: Context) -> Document:
    platform = context.review.platform
    rows = [row_of(context.review, service.slug) for service in platform.by_name]
    choices = {
        "layer": list(platform.layers),
        "owner": sorted({row.owner for row in rows if row.owner}, key=lambda name: (name.casefold(), name)),
        "tag": sorted({tag for row in rows for tag in row.tags}, key=lambda name: (name.casefold(), name)),
        "status": [
            "enabled",
            "disabled",
            *{"suspended" for row in rows if row.suspended_in or "suspended" in row.status.lower()},
        ],
        "environment": platform.environments,
    }
    choices = {name: values for name, values in choices.items() if values}
    return context.document(
        "services.html", "services", "Services", warnings=context.warnings(), services=rows, choices=choices
    )


def _layers(context: Context) -> Document:
    platform = context.review.platform
    rows = [(layer, platform.systems.get(layer), len(services)) for layer, services in platform.layers.items()]
    return context.document("pages/layers.html", "layers", f"{platform.layer_word}s", rows=rows)


def _layer(layer: str, context: Context) -> Document:
    platform, graph = context.review.platform, context.review.graph
    services = platform.layers[layer]
    neighbours = {}
    for label, edges in (("Depends on", graph.upstream), ("Needed by", graph.downstream)):
        layers = Counter(platform.services[other].layer for s in services for other in edges.direct(s.slug))
        neighbours[label] = [name for name, _ in layers.most_common() if name not in (layer, "")][:LONGEST_LIST]
    rows = [row_of(context.review, service.slug) for service in services]
    system = platform.systems.get(layer)
    return context.document(
        "layer.html",
        context.layout.layer_folder(layer),
        layer,
        words=system.description if system else "",
        services=rows,
        neighbours=neighbours,
        system=system,
    )
