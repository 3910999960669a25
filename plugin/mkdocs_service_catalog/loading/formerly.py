"""Lets what was written for a service follow it to its new slug."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from ..cache import digest
from ..diagnostics import Diagnostic, Location, finding
from ..model.catalog import Deployment, Facts, Stated
from ..model.fields import Also, Record, Use
from ..model.platform import Service
from .catalog_file import unsafe_slug
from .insights_file import InsightsFile

S = TypeVar("S", Facts, Deployment, Stated)
R = TypeVar("R", bound=Record)


def new_slugs(catalogs: Iterable[Mapping[str, Service]]) -> dict[str, str]:
    """By former slug. One that an importer has given to another service is that one's."""
    catalogs = list(catalogs)
    taken = {slug.casefold() for services in catalogs for slug, service in services.items() if service.facts.origin}
    new = {}
    for services in (each for each in catalogs if any(service.facts.formerly for service in each.values())):
        taken.update(slug.casefold() for slug in services)
        for slug, service in services.items():
            for former in service.facts.formerly:
                if former.casefold() not in taken and not unsafe_slug(former):
                    taken.add(former.casefold())
                    new[former] = slug
    return new


def under_new_slugs(services: dict[str, Service], new: Mapping[str, str]) -> Iterator[dict[str, Service]]:
    """A catalog in parts, each of which has a slug once. Its entry under a former slug adds to that service."""
    yield {slug: service for slug, service in services.items() if slug not in new}
    for slug in (slug for slug in services if slug in new):
        yield {new[slug]: replace(services[slug], slug=new[slug])}


def with_former_slugs(services: dict[str, Service], new: Mapping[str, str]) -> dict[str, Service]:
    """Former slugs become aliases, which lead to the service wherever a person may name one."""
    if not new:
        return services
    followed = {slug: with_new_references(service, new) for slug, service in services.items()}
    stated = {alias.casefold() for service in services.values() for alias in service.insights.aliases}
    for former, slug in new.items():
        if former.casefold() not in stated:
            insights = followed[slug].insights
            aliases = [*insights.aliases, former]
            followed[slug] = replace(followed[slug], insights=insights.model_copy(update={"aliases": aliases}))
    return followed


def with_new_references(service: Service, new: Mapping[str, str]) -> Service:
    def uses(written: list[Use]) -> list[Use]:
        return [use.model_copy(update={"service": new[use.service]}) if use.service in new else use for use in written]

    def stated(record: S) -> S:
        upstreams = record.depends_on and [new.get(slug, slug) for slug in record.depends_on]
        holder = new.get(record.part_of, record.part_of)
        update = {"depends_on": upstreams, "part_of": record.part_of if holder == service.slug else holder}
        return record.model_copy(update=update)

    facts, insights = service.facts, service.insights
    environments = {
        name: stated(here).model_copy(update={"clusters": {key: stated(own) for key, own in here.clusters.items()}})
        for name, here in facts.environments.items()
    }
    not_uses = [new.get(slug, slug) for slug in insights.not_uses]
    return replace(
        service,
        facts=stated(facts).model_copy(update={"uses": uses(facts.uses), "environments": environments}),
        insights=insights.model_copy(update={"uses": uses(insights.uses), "not_uses": not_uses}),
    )


def with_more_insights(service: Service, more: InsightsFile, diagnostics: list[Diagnostic]) -> Service:
    """Services that became one may each have had a file. Lists and prose are joined, else the first wins."""
    assert more.insights
    assert service.in_insights
    unshown: list[str] = []
    insights = _joined(service.insights, more.insights, unshown)
    first = service.in_insights.file.name
    loss = f" Its {', '.join(unshown)} cannot be shown beside those of that file." if unshown else ""
    message = f"These insights are now for {service.slug}, and are added to {first}.{loss} Move them there."
    diagnostics.append(finding("unread-file", Location(more.place.file), message, service.slug))
    return replace(service, insights=insights, insights_digest=digest(service.insights_digest, more.digest))


def _joined(first: R, second: R, unshown: list[str]) -> R:
    update: dict[str, Any] = {}
    for key, theirs in second:
        ours = getattr(first, key)
        if not ours or not theirs or ours == theirs:
            update[key] = ours or theirs
        elif isinstance(ours, list) and isinstance(theirs, list):
            update[key] = [*ours, *(item for item in theirs if item not in ours)]
        elif isinstance(ours, dict):
            update[key] = theirs | ours
        elif isinstance(ours, Record) and type(ours) is type(theirs):
            update[key] = _joined(ours, theirs, unshown)
        elif Also.MARKDOWN in type(first).model_fields[key].metadata:
            update[key] = ours if theirs in ours else f"{ours.rstrip()}\n\n{theirs}"
        else:
            unshown.append(key)
    return first.model_copy(update=update)
