"""Which version runs in each environment, and at which address."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ...kubernetes.routing.answers import Way
from ...kubernetes.running import Image, Version, version_in, workloads_in
from ...model.knowledge import Hidden, gap_in
from ...model.link_patterns import RuleLink
from ...model.places import MOST_COLUMNS, environment_of, is_among
from ...model.placing import Placed, is_unseen, placed, places_of
from ...model.platform import Platform, Service
from ...model.routing import VENDOR_KINDS
from ...model.tools import tool_of
from ...model.written import holder_name
from ..context import Context
from ..provenance import Citation, Cited, T, cited

_MOST_ADDRESSES = 12
_HOSTNAME = re.compile(r"(?:[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?\.)+[a-zA-Z][a-zA-Z0-9-]*")
_PLAIN_PATH = re.compile(r"(?:/[\w.~-]*)*", re.ASCII)
_FIRST_OF_MANY = 3


@dataclass(frozen=True)
class Address:
    hostname: str
    path: str = ""
    url: str = ""
    """Only where a browser could open it."""
    network: str = ""
    """For an internal name, where it is known, such as `in the cluster`."""

    def __str__(self) -> str:
        return self.hostname + self.path


class QuickLink(NamedTuple):
    text: str
    url: str


@dataclass(frozen=True)
class Environment:
    """A value in it names its clusters only where those differ."""

    name: str
    versions: list[Cited[Version]]
    """That of its main image, or else of its chart."""
    addresses: list[Cited[Address]]
    more_addresses: int
    links: list[Placed[QuickLink]]
    is_inspected: bool = True


@dataclass(frozen=True)
class Running:
    environments: list[Environment]
    """Those that have it."""
    everywhere: Environment
    """The addresses and links that all of them share. It has a version only in a catalog without environments."""
    absent_from: list[str]
    unseen_in: list[str]
    """The environments that lack it as far as they could be read."""
    repositories: list[str]
    """Of the images whose versions are given."""
    more_images: int
    reading: str
    """How any of the images was read, where its object was not rendered."""

    @property
    def first(self) -> list[Environment]:
        """Those to show where there is no room for thirty."""
        return self.environments[:_FIRST_OF_MANY] if len(self.environments) > MOST_COLUMNS else self.environments

    @property
    def others(self) -> list[Environment]:
        return self.environments[len(self.first) :]

    @property
    def other_versions(self) -> list[tuple[Version, int]]:
        """Each with how many of the other environments have it, commonest first."""
        return Counter(version.value for each in self.others for version in each.versions).most_common()

    @property
    def columns(self) -> list[str]:
        """Those that any environment has a value for."""
        filled = {
            "Version": any(each.versions or not each.is_inspected for each in self.environments),
            "Address": any(each.addresses for each in self.environments),
            "Links": any(each.links for each in self.environments),
        }
        return [title for title, is_filled in filled.items() if is_filled]


def running_of(context: Context, service: Service) -> Running:
    platform = context.review.platform
    places = places_of(service, platform.environments)
    versions = {place: [found] if (found := version_in(service, place)) else [] for place in places}
    addresses = {place: _addresses(context, service, place) for place in places}
    own_links = [link for link in service.facts.rule_links if link.environments]
    shared_links = [link for link in service.facts.rule_links if not link.environments]
    clusters: dict[str, list[str]] = {}
    for place in filter(None, places):
        clusters.setdefault(environment_of(place), []).append(place)
    is_one_address = len(clusters) != 1 and all(each == addresses[places[0]] for each in addresses.values())

    def environment(name: str, here: list[str], links: list[RuleLink]) -> Environment:
        has_versions = bool(name) or not clusters
        has_addresses = is_one_address != bool(name)
        found = placed(here, addresses.__getitem__) if has_addresses else []
        return Environment(
            name,
            _cite(placed(here, versions.__getitem__), here, cite_version) if has_versions else [],
            _cite(found[:_MOST_ADDRESSES], here, cite_address),
            len(found[_MOST_ADDRESSES:]),
            placed(here, lambda place: [QuickLink(link.text, link.url) for link in links if link.is_in(place)]),
            not all(is_unseen(service, place) or service.facts_in(place).not_inspected for place in here),
        )

    def cite_version(version: Version, place: str) -> Citation:
        for workload in workloads_in(service, place).values():
            for container in workload.containers:
                if (container.repository, container.version) == (version.name, version.number):
                    holder = holder_name(workload.kind, workload.name)
                    return context.history.cite_fact(service, place, "image", container.name, holder)
        return Citation()

    def cite_address(address: Address, place: str) -> Citation:
        way = next((way for way in _ways(context, service, place) if way.hostname == address.hostname), None)
        if not way or not (holder := platform.services.get(way.slug)):
            return Citation()
        spot = context.history.spots(holder.slug, place).of("hostname", address.hostname)
        return context.history.cite(holder, place, spot, address.hostname)

    shown = [Image(each.name, each.number) for found in versions.values() for each in found if not each.is_chart]
    readings = {
        Image.of(container): workload.reading
        for workload in service.facts.workloads
        if any(workload.is_in(place) and not is_unseen(service, place) for place in places)
        for container in workload.containers
        if container.image or container.tag
    }
    absent = [name for name in platform.environments if not service.is_deployed(name)]
    parent = platform.services.get(service.facts.part_of)
    unseen = [name for name in absent if parent and gap_in(parent, [name], Hidden.SERVICES)]
    return Running(
        [environment(name, here, own_links) for name, here in clusters.items()],
        environment("", places, shared_links if clusters else service.facts.rule_links),
        [name for name in absent if name not in unseen],
        unseen,
        list(dict.fromkeys(image.repository for image in shown)),
        len(readings.keys() - set(shown)),
        next(filter(None, map(readings.get, shown)), ""),
    )


def _cite(items: Iterable[Placed[T]], places: list[str], cite: Callable[[T, str], Citation]) -> list[Cited[T]]:
    return [cited(item, places, partial(cite, item.value)) for item in items]


def _ways(context: Context, service: Service, place: str) -> list[Way]:
    served = context.review.routes.served.get(service.slug, [])
    return [way for way, names in served if way.hostname and (not place or is_among(place, names))]


def _addresses(context: Context, service: Service, place: str) -> list[Address]:
    """Its hostnames, else its names in the cluster."""
    if is_unseen(service, place):
        return []
    urls: dict[tuple[str, str], str] = {}
    for way in _ways(context, service, place):
        scheme = _scheme(context.review.platform, way, place)
        for test in way.tests:
            path = test.path.removesuffix("/*").rstrip("/") if test.path.startswith("/") else f" {test.path}"
            is_plain = _PLAIN_PATH.fullmatch(path) and not test.conditions
            is_real = scheme and is_plain and _HOSTNAME.fullmatch(way.hostname)
            url = f"{scheme}://{way.hostname}{path}" if is_real else ""
            if not urls.get((way.hostname, path), "").startswith("https:"):
                urls[way.hostname, path] = url or urls.get((way.hostname, path), "")
    if urls:
        return [Address(host, path, url) for (host, path), url in urls.items() if not path or (host, "") not in urls]
    # Of a prefix, Git shows only how the names start.
    offers = [o for o in service.facts.offers if o.kind == "Service" and not o.prefix and o.is_in(place)]
    if not offers:
        return []
    tool, namespace = tool_of(service, place), service.facts_in(place).namespace
    names = [tool.internal_name(offer.name, offer.namespace or namespace) for offer in offers]
    return [Address(name, network=tool.network) for name in sorted(names, key=len)]


def _scheme(platform: Platform, way: Way, environment: str) -> str:
    """HTTPS, unless the route is known to attach only to plain listeners. Nothing where it is not for a browser."""
    if way.route.kind not in ("HTTPRoute", "Ingress", "Label", "Tunnel", "Host", *VENDOR_KINDS):
        return ""
    holder = platform.services.get(way.gateway_slug)
    protocols = {
        listener.protocol
        for gateway in (holder.facts.routing.gateways if holder else ())
        if way.parent and gateway.name == way.parent.name and gateway.is_in(environment)
        for listener in gateway.listeners
        if listener.name in way.listeners
    }
    return "http" if protocols == {"HTTP"} else "https"
