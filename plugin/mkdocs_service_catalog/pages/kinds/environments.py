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
from ...model.platform import Service
from ..context import Context, Page
from ..views.configuration import configuration_rows, fact_rows


@dataclass(frozen=True)
class Differences:
    service: Ref
    absent_from: list[str]
    rows: list[Row]


@dataclass(frozen=True)
class Versions:
    service: Ref
    cells: dict[str, Version | None]
    """For the environments that have the service."""
    unseen: list[str]
    suspended_in: list[str]

    @property
    def differs(self) -> bool:
        return len({cell for name, cell in self.cells.items() if cell or name not in self.unseen}) > 1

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
    settings, differences = context.review.options.environments, []
    for service in services:
        rows = [*fact_rows(service, environments), *configuration_rows(context, service)]
        absent = [name for name in environments if not service.is_deployed(name)]
        differing = [row for row in rows if row.differs]
        if absent or differing:
            differences.append(Differences(context.refs[service.slug], absent, differing))
    versions = [row for service in services if any((row := _versions(service, context)).cells.values())]
    return context.document(
        "environments.html",
        "environments",
        "Environments",
        differences=differences,
        versions=sorted((row for row in versions if context.is_small or row.differs), key=lambda row: not row.differs),
        version_total=len(versions),
        sizes=Counter(name for service in services for name in service.deployed_in(environments)),
        in_full=context.is_small,
        settings=settings,
        value_urls={name: context.history.view_url(each.file) for name, each in settings.items() if each.file},
    )


def _versions(service: Service, context: Context) -> Versions:
    cells = {name: version_in(service, name) for name in service.deployed_in(context.review.platform.environments)}
    unseen = [name for name in cells if is_unseen(service, name)]
    return Versions(context.refs[service.slug], cells, unseen, [n for n in cells if service.facts_in(n).suspended])
