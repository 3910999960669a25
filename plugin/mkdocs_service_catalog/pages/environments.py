"""Which version runs where, and what else differs between environments and their clusters."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ..checks.review import Review
from ..kubernetes.running import Version, version_in
from ..model.places import MOST_COLUMNS, OnCluster, listed
from ..model.placing import Placed, is_unseen, placed
from ..model.platform import Platform, Service
from ..urls import Layout
from .context import Context, Page
from .document import Document, Ref
from .parts.configuration import Row, configuration_rows, difference_rows, uncompared

_MOST_ROWS = 25
"""Of one service. Its own page has the rest."""
_MOST_TOPICS = 3


@dataclass(frozen=True)
class Differences:
    service: Ref
    absent_from: list[str]
    """Environments, and clusters that have the service which applies it."""
    deployed_in: list[str]
    rows: list[Row]
    """Those that differ. Empty in a large catalog, which links to each service's own."""
    total: int
    topics: list[str]
    """The first few labels."""


@dataclass(frozen=True)
class Runs:
    version: Version | None
    is_unseen: bool
    is_suspended: bool


@dataclass(frozen=True)
class Versions:
    service: Ref
    lines: list[Placed[Runs]]
    cells: dict[str, list[Placed[Runs]]]
    """The same for each environment that has the service, unless they are too many for columns."""
    deployed_in: list[str]

    @property
    def known(self) -> list[Version]:
        return list(dict.fromkeys(line.value.version for line in self.lines if line.value.version))

    @property
    def differs(self) -> bool:
        return len(self.known) > 1

    @property
    def shared(self) -> Version | None:
        """One of them, where all are versions of the same image or chart."""
        return self.known[0] if len({(each.name, each.is_chart) for each in self.known}) == 1 else None


def pages(review: Review, layout: Layout) -> Iterator[Page]:
    platform = review.platform
    has_twins = any(here.clusters for service in platform.services.values() for here in service.environments.values())
    if len(platform.environments) > 1 or has_twins:
        yield Page("environments", _environments, "Environments")


def _environments(context: Context) -> Document:
    platform = context.review.platform
    environments, services = platform.environments, platform.by_name
    has_columns = len(environments) <= MOST_COLUMNS
    settings, differences, partly_compared = context.review.options.environments, [], []
    for service in services:
        rows = [*difference_rows(context, service), *configuration_rows(context, service)]
        absent, deployed = list(_absences(service, platform)), service.deployed_in(environments)
        differing = [row for row in rows if row.differs]
        if absent or differing:
            shown = differing[:_MOST_ROWS] if context.is_small and has_columns else []
            topics = [row.parameter for row in differing[:_MOST_TOPICS]]
            differences.append(Differences(context.refs[service.slug], absent, deployed, shown, len(differing), topics))
        if any(map(uncompared, rows)):
            partly_compared.append(context.refs[service.slug])
    versions = [row for service in services if (row := _versions(service, context, has_columns)).known]
    clusters = {name: sorted(each) for name, each in platform.clusters.items() if len(each) > 1}
    return context.document(
        "environments.html",
        "environments",
        "Environments",
        differences=differences,
        partly_compared=partly_compared,
        is_imported=any(service.facts.origin for service in services),
        unowned=_unowned(context.review.platform),
        versions=sorted((row for row in versions if context.is_small or row.differs), key=lambda row: not row.differs),
        unknown_versions=any(not line.value.version for row in versions for line in row.lines),
        version_total=len(versions),
        sizes=Counter(name for service in services for name in service.deployed_in(environments)),
        in_full=context.is_small,
        has_columns=has_columns,
        clusters={name: listed(each) for name, each in clusters.items()},
        is_spread=any(not s.is_deployed(OnCluster(n, c)) for s in services for n in clusters for c in clusters[n]),
        settings=settings,
        value_urls={name: context.history.view_url(each.file) for name, each in settings.items() if each.file},
    )


def _absences(service: Service, platform: Platform) -> Iterator[str]:
    """Of an environment's clusters, only twins are meant to have the same services."""
    for name in platform.environments:
        if not service.is_deployed(name):
            yield name
        elif holder := platform.services.get(service.facts_in(name).part_of):
            twins = [place for place in holder.places_in([name]) if isinstance(place, OnCluster)]
            lacking = [place for place in twins if service.own_place(place) is None]
            yield from lacking if len(lacking) < len(twins) else []


def _unowned(platform: Platform) -> list[str]:
    """The objects of no service that differ, or that some environments lack."""
    tables = [platform.unowned.get(name, {}) for name in platform.environments]
    keys = sorted({key for table in tables for key in table})
    return [key.replace("//", "/") for key in keys if len({table.get(key) for table in tables}) > 1]


def _versions(service: Service, context: Context, has_columns: bool) -> Versions:
    deployed = service.deployed_in(context.review.platform.environments)
    runs = {
        place: [Runs(version_in(service, place), is_unseen(service, place), service.facts_in(place).suspended)]
        for place in service.places_in(deployed)
    }
    cells = {name: placed(service.places_in([name]), runs.__getitem__) for name in deployed if has_columns}
    return Versions(context.refs[service.slug], placed(list(runs), runs.__getitem__), cells, deployed)
