"""A service as a row of a table."""

from dataclasses import dataclass

from ...checks.review import Review
from ...kubernetes.running import Version, versions_of
from ...model.placing import Placed, stated
from ...model.platform import Service
from ...model.supporting import runs_nothing
from .routes import hosts_of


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
