"""The tables of services: that of all, and one for each layer."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ..checks.review import Review
from ..diagnostics import counted
from ..kubernetes.running import Version, versions_of
from ..model.placing import Placed, stated
from ..model.platform import Service
from ..model.supporting import runs_nothing
from ..urls import Layout
from .context import LONGEST_LIST, Context, Page
from .document import Document
from .routes import hosts_of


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


@dataclass(frozen=True)
class ServiceRow:
    slug: str
    name: str
    layer: str
    owner: str
    has_catch_all_owner: bool
    tags: list[str]
    status: str
    suspended_in: list[str]
    deployed: list[str]
    types: list[str]
    versions: list[Placed[Version]]
    has_workloads: bool
    hosts: list[str]
    needed_by: int
    used_by: int
    words: str
    """What else the table's box finds it by."""
    runs_nothing: bool


def row_of(review: Review, slug: str) -> ServiceRow:
    service, environments = review.platform.services[slug], review.platform.environments
    return ServiceRow(
        slug,
        service.name,
        service.layer,
        service.owner,
        service.has_catch_all_owner,
        service.tags,
        service.status,
        service.suspended_in,
        service.deployed_in(environments),
        [item.value[0] for item in stated(service, environments, "type")],
        versions_of(service, environments),
        bool(service.facts.workloads),
        hosts_of(review, slug),
        review.graph.downstream.count(slug),
        review.graph.used_by.count(slug),
        " ".join(dict.fromkeys(" ".join(findable_by(review, service)).lower().split())),
        runs_nothing(service, review.platform),
    )


def findable_by(review: Review, service: Service) -> list[str]:
    platform, facts = review.platform, service.facts
    team = platform.teams.get(platform.team_keys.get(service.owner, ""))
    images = (container.image for workload in facts.workloads for container in workload.containers)
    apis = (
        text
        for name in platform.apis_by_slug.get(service.slug, [])
        for text in (name, platform.apis[name].described.title)
    )
    alerts = (alert for runbook in review.runbooks[service.slug] for alert in runbook.alerts)
    names = [*service.insights.aliases, service.owner, team.name if team else "", *service.tags]
    return [*names, *images, *facts.alerts, *alerts, *apis, service.intro]
