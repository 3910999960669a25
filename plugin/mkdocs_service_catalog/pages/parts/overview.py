"""What an engineer asks first about a service: what runs, and how it is reached."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

from ...checks.subject import Subject
from ...kubernetes.routing.answers import Way
from ...kubernetes.running import Image, images_of, workloads_in
from ...model.places import is_among
from ...model.placing import Placed, is_unseen, placed, places_of, stated
from ...model.platform import Platform, Service
from ...model.routing import VENDOR_KINDS
from ...model.tools import tool_of
from ...model.written import holder_name
from ..provenance import Citation, Cited, Provenance, cited


@dataclass(frozen=True)
class Address:
    hostname: str
    path: str = ""
    url: str = ""
    """Only where a browser could open it."""
    is_internal: bool = False
    network: str = ""

    def __str__(self) -> str:
        return self.hostname + self.path


@dataclass(frozen=True)
class Check:
    kind: str
    name: str
    namespace: str
    api_version: str


@dataclass(frozen=True)
class Overview:
    facts: dict[str, list[Placed[tuple[str, ...]]]]
    """Those that an environment may state for itself. That of `chart` has its version and repository too."""
    images: list[Cited[Image]]
    more_images: int
    reading: str
    """How any of the images was read, where its object was not rendered."""
    addresses: list[Cited[Address]]
    checks: list[Placed[Check | None]]
    """None stands for all that it applies."""
    caveats: list[Placed[str]]


_MOST_ADDRESSES = 12
"""As many as `parts/running.html` shows."""
_MOST_IMAGES = 4
_STATED = ("namespace", "cluster", "type", "chart chart_version repo_url", "release", "timeout", "source", "part_of")
_HOSTNAME = re.compile(r"(?:[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?\.)+[a-zA-Z][a-zA-Z0-9-]*")
_PLAIN_PATH = re.compile(r"(?:/[\w.~-]*)*", re.ASCII)


def overview_of(subject: Subject, service: Service, history: Provenance) -> Overview:
    environments = subject.platform.environments
    places = places_of(service, environments)
    seen = [name for name in places if not is_unseen(service, name)] or [""]
    images = images_of(service, environments, _MOST_IMAGES)
    shown = {item.value for item in images}
    running = [(w, c) for name in places for w in workloads_in(service, name).values() for c in w.containers]
    addresses = _taking_turns(placed(places, lambda name: _addresses(subject, service, name)))

    def cite_image(image: Image, environment: str) -> Citation:
        for workload in workloads_in(service, environment).values():
            for container in (each for each in workload.containers if Image.of(each) == image):
                holder = holder_name(workload.kind, workload.name)
                return history.cite_fact(service, environment, "image", container.name, holder)
        return Citation()

    holders: dict[tuple[str, str], str] = {}
    for way, names in subject.routes.served.get(service.slug, []):
        here = ["", *(name for name in places if is_among(name, names))]
        holders |= {(way.hostname, name): way.slug for name in here if (way.hostname, name) not in holders}

    def cite_address(address: Address, environment: str) -> Citation:
        holder = subject.platform.services.get(holders.get((address.hostname, environment), ""))
        spot = history.spots(holder.slug, environment).of("hostname", address.hostname) if holder else None
        return history.cite(holder, environment, spot, address.hostname) if holder and spot else Citation()

    return Overview(
        {keys[0]: stated(service, environments, *keys) for keys in map(str.split, _STATED)}
        | {"origin": _other_names(service, places)},
        [cited(item, places, partial(cite_image, item.value)) for item in images],
        len({Image.of(c) for _, c in running if c.image or c.tag} - shown),
        next((w.reading for w, c in running if w.reading and Image.of(c) in shown), ""),
        [cited(item, places, partial(cite_address, item.value)) for item in addresses],
        placed(seen, lambda name: _checks(service, name)),
        placed(places, lambda name: (c.text for c in service.facts.caveats if c.is_in(name) and not c.refused)),
    )


def _other_names(service: Service, places: list[str]) -> list[Placed[tuple[str, ...]]]:
    """Where one service stands for objects of several names, its `origin` may be the name of none."""
    origin = service.facts.origin
    kind = f"{origin.partition('/')[0]}/"
    names = {
        place: name if (name := service.facts_in(place).applied_by).startswith(kind) else origin for place in places
    }
    if set(names.values()) == {origin}:
        return []
    # A name for each of many clusters is said once.
    general = {place: _without_cluster(name, service.facts_in(place).cluster) for place, name in names.items()}
    shown = general if len(set(general.values())) + 1 < len(set(names.values())) else names
    return placed(places, lambda place: [(shown[place].replace("//", "/"),)])


def _without_cluster(origin: str, cluster: str) -> str:
    start, _, name = origin.rpartition("/")
    spellings = [r"\$\{CLUSTER_NAME\}", *([re.escape(cluster)] if cluster else [])]
    return f"{start}/" + re.sub(rf"(?<![a-z0-9])(?:{'|'.join(spellings)})(?![a-z0-9])", "<cluster-name>", name)


def _taking_turns(addresses: list[Placed[Address]]) -> list[Placed[Address]]:
    """A long list is cut short on the page, which must not cost the last environment all of its addresses."""
    if len(addresses) <= _MOST_ADDRESSES:
        return addresses
    groups: dict[tuple[str, ...], list[Placed[Address]]] = {}
    for item in addresses:
        groups.setdefault(tuple(item.environments), []).append(item)
    return [item for turn in zip_longest(*groups.values()) for item in turn if item]


def _checks(service: Service, environment: str) -> Iterator[Check | None]:
    facts = service.facts_in(environment)
    yield from [None] if facts.wait else []
    yield from (Check(check.kind, check.name, check.namespace, check.api_version) for check in facts.health_checks)


def _addresses(subject: Subject, service: Service, environment: str) -> list[Address]:
    """Its hostnames, else its names in the cluster."""
    if is_unseen(service, environment):
        return []
    served = subject.routes.served.get(service.slug, [])
    ways = [way for way, names in served if way.hostname and (not environment or is_among(environment, names))]
    urls: dict[tuple[str, str], str] = {}
    for way in ways:
        scheme = _scheme(subject.platform, way, environment)
        for test in way.tests:
            path = test.path.removesuffix("/*").rstrip("/") if test.path.startswith("/") else f" {test.path}"
            is_plain = _PLAIN_PATH.fullmatch(path) and not test.conditions
            is_real = scheme and is_plain and _HOSTNAME.fullmatch(way.hostname)
            url = f"{scheme}://{way.hostname}{path}" if is_real else ""
            if not urls.get((way.hostname, path), "").startswith("https:"):
                urls[way.hostname, path] = url or urls.get((way.hostname, path), "")
    if urls:
        return [Address(host, path, url) for (host, path), url in urls.items() if not path or (host, "") not in urls]
    own = service.facts_in(environment).namespace
    # Of a prefix, Git shows only how the names start.
    offers = [o for o in service.facts.offers if o.kind == "Service" and not o.prefix and o.is_in(environment)]
    tool = tool_of(service, environment)
    names = [tool.internal_name(o.name, o.namespace or own) for o in offers]
    return [Address(name, is_internal=True, network=tool.network) for name in sorted(names, key=len)]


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
