"""Which version runs where, and what else differs between environments."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ...checks.review import Review
from ...documents.document import Document, Ref
from ...documents.running import Row
from ...documents.urls import Layout
from ...kubernetes.versions import Version, version_in
from ...model.placing import is_unseen
from ...model.platform import Platform, Service
from ..context import Context, Page
from ..views.configuration import configuration_rows, difference_rows, uncompared

_MOST_ROWS = 25
"""Of one service. Its own page has the rest."""
_MOST_TOPICS = 3


@dataclass(frozen=True)
class Differences:
    service: Ref
    absent_from: list[str]
    rows: list[Row]
    """Those that differ. Empty in a large catalog, which links to each service's own."""
    total: int
    topics: list[str]
    """The first few labels."""


@dataclass(frozen=True)
class Versions:
    service: Ref
    cells: dict[str, Version | None]
    """For the environments that have the service."""
    unseen: list[str]
    suspended_in: list[str]

    @property
    def differs(self) -> bool:
        return len(set(filter(None, self.cells.values()))) > 1

    @property
    def shared(self) -> Version | None:
        """One of them, where all are versions of the same image or chart."""
        known = [cell for cell in self.cells.values() if cell]
        return known[0] if len({(cell.name, cell.is_chart) for cell in known}) == 1 else None


def pages(review: Review, layout: Layout) -> Iterator[Page]:
    if len(review.platform.environments) > 1:
        yield Page("environments", _environments, "Environments", lambda _: ", ".join(review.platform.environments))


def _environments(context: Context) -> Document:
    environments = context.review.platform.environments
    services = context.review.platform.by_name
    settings, differences, partly_compared = context.review.options.environments, [], []
    for service in services:
        rows = [*difference_rows(context, service), *configuration_rows(context, service)]
        absent = [name for name in environments if not service.is_deployed(name)]
        differing = [row for row in rows if row.differs]
        if absent or differing:
            shown = differing[:_MOST_ROWS] if context.is_small else []
            topics = [row.parameter for row in differing[:_MOST_TOPICS]]
            differences.append(Differences(context.refs[service.slug], absent, shown, len(differing), topics))
        if any(map(uncompared, rows)):
            partly_compared.append(context.refs[service.slug])
    versions = [row for service in services if any((row := _versions(service, context)).cells.values())]
    return context.document(
        "environments.html",
        "environments",
        "Environments",
        differences=differences,
        partly_compared=partly_compared,
        is_imported=any(service.facts.origin for service in services),
        unowned=_unowned(context.review.platform),
        versions=sorted((row for row in versions if context.is_small or row.differs), key=lambda row: not row.differs),
        unknown_versions=any(None in row.cells.values() for row in versions),
        version_total=len(versions),
        sizes=Counter(name for service in services for name in service.deployed_in(environments)),
        in_full=context.is_small,
        settings=settings,
        value_urls={name: context.history.view_url(each.file) for name, each in settings.items() if each.file},
    )


def _unowned(platform: Platform) -> list[str]:
    """The objects of no service that differ, or that some environments lack."""
    tables = [platform.unowned.get(name, {}) for name in platform.environments]
    keys = sorted({key for table in tables for key in table})
    return [key.replace("//", "/") for key in keys if len({table.get(key) for table in tables}) > 1]


def _versions(service: Service, context: Context) -> Versions:
    cells = {name: version_in(service, name) for name in service.deployed_in(context.review.platform.environments)}
    unseen = [name for name in cells if is_unseen(service, name)]
    return Versions(context.refs[service.slug], cells, unseen, [n for n in cells if service.facts_in(n).suspended])
