"""What pages say in place of a denial, where the catalog knows too little for one."""

from dataclasses import dataclass

from ...checks.subject import Subject
from ...model.knowledge import Hidden, gap_in, known_in_part, partly_known
from ...model.platform import Service
from ..context import Context

_FEW = 3


@dataclass(frozen=True)
class Unknowns:
    """Sentences that limit what the page denies. Each is empty where knowledge is complete."""

    needs: str
    waiting: str
    users: str
    configuration: str
    unseen_in: list[str]
    """The environments that lack it as far as they could be read."""


def unknowns_of(context: Context, service: Service) -> Unknowns:
    platform = context.review.platform
    needs, settings = (gap_in(service, platform.environments, kind) for kind in (Hidden.ADDRESSES, Hidden.SETTINGS))
    waiting, users = (_others(context.once(find), service) for find in (_may_hide_services, _may_hide_addresses))
    holder = platform.services.get(service.facts.part_of)
    absent = (name for name in platform.environments if not service.is_deployed(name))
    return Unknowns(
        needs=f"It may use services that are not shown here, as {needs.why}. {needs.remedy}" if needs else "",
        waiting=waiting and f"One that is not shown may, as {waiting}.",
        users=users and f"Services that are not shown here may use it, as {users}.",
        configuration=f"It may have some, as {settings.why}. {settings.remedy}" if settings else "",
        unseen_in=[name for name in absent if holder and gap_in(holder, [name], Hidden.SERVICES)],
    )


def _may_hide_services(subject: Subject) -> list[Service]:
    return partly_known(subject.platform, Hidden.SERVICES)


def _may_hide_addresses(subject: Subject) -> list[Service]:
    return partly_known(subject.platform, Hidden.ADDRESSES)


def _others(services: list[Service], own: Service) -> str:
    """Many are not counted, so that a page need not be made again whenever their number changes."""
    others = [service for service in services[: _FEW + 2] if service is not own]
    return known_in_part(others) if len(others) <= _FEW else "several services are known only in part"


def may_need_more(subject: Subject) -> set[str]:
    """The services whose dependencies, or those of one that they need, are known only in part."""
    slugs = {service.slug for service in _may_hide_addresses(subject)}
    return slugs | subject.graph.downstream.beyond(slugs) | subject.graph.used_by.beyond(slugs)
