"""The found dependencies of a platform, each with its evidence."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from ...model.needs import Need
from ...model.platform import Platform, Service
from ...model.written import Spots
from ..routing.answers import Way
from ..routing.routes import Routes
from .offers import Offers

Kind = Literal["address", "storage", "secret", "gateway"]

_TELEMETRY = re.compile(r"(?i)\b(?:otel|otlp|jaeger|zipkin|statsd)(?![a-z])|_(?:otlp|tracing)_")
_KINDS: dict[str, Kind] = {"address": "address", "Secret": "secret", "StorageClass": "storage", "CSIDriver": "storage"}


@dataclass(frozen=True)
class Evidence:
    kind: Kind
    sentence: str
    """With names in backticks."""
    file: str
    key: str = ""
    name: str = ""
    """The one that the file gives."""
    holder: str = ""
    """The slug of the service whose file it is, where that may be another's."""

    @property
    def is_telemetry(self) -> bool:
        return self.kind == "address" and bool(_TELEMETRY.search(self.sentence))


@dataclass
class Found:
    """A dependency on one service or host."""

    evidence: dict[Evidence, list[str]] = field(default_factory=dict)
    """Each with the environments that it holds in, which is none where the catalog has none."""

    @property
    def environments(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.evidence.values() for name in names))

    def add(self, evidence: Evidence, environment: str) -> None:
        names = self.evidence.setdefault(evidence, [])
        if environment and environment not in names:
            names.append(environment)


Table = dict[str, dict[str, Found]]
"""By the slug of the service that needs it, then by what it needs."""


class Needs:
    def __init__(self, platform: Platform, routes: Routes) -> None:
        self.services: Table = {}
        self.dismissed: Table = {}
        """Those that `not_uses` names."""
        self.outside: Table = {}
        """Hosts outside the cluster."""
        self.nowhere: Table = {}
        """Hosts inside the cluster that no service answers to."""
        self._platform = platform
        # Only an importer that records offers sees enough to tell who is behind a route.
        if any(s.facts.needs or s.facts.offers for s in platform.services.values()):
            for environment in platform.environments or [""]:
                ways = [way for way, names in routes.ways if environment in (names or [""]) and way.servers]
                self._join(environment, ways)

    def _join(self, environment: str, ways: list[Way]) -> None:
        here = [s for s in self._platform.services.values() if s.facts.enabled and s.is_deployed(environment)]
        clusters = {s.slug: s.facts_in(environment).cluster for s in here}
        offered = {
            cluster: Offers(
                (
                    (s.slug, o)
                    for s in here
                    if clusters[s.slug] == cluster
                    for o in s.facts.offers
                    if o.is_in(environment)
                ),
                (s.facts_in(environment).namespace for s in here),
            )
            for cluster in {"", *clusters.values()}
        }
        by_hostname: defaultdict[str, list[Way]] = defaultdict(list)
        for way in ways:
            by_hostname[way.hostname.lower()].append(way)
            for slug, evidence in self._entrances(way, offered[clusters.get(way.slug, "")], environment):
                for server in (server for server in way.servers if clusters.get(server) == clusters.get(slug)):
                    self._use(self._platform.services[server], {slug}, evidence, environment)
        for service in here:
            offers = offered[clusters[service.slug]]
            for need in (need for need in service.facts.needs if need.is_in(environment) and need.kind in _KINDS):
                evidence = Evidence(_KINDS[need.kind], need.evidence, need.file, need.key, need.name)
                if need.kind != "address":
                    self._use(service, self._makers(service, need, offers), evidence, environment)
                elif slugs := offers.at(need.name, need.namespace) or _behind(need, by_hostname[need.name.lower()]):
                    self._use(service, slugs, evidence, environment)
                elif not need.tentative and not by_hostname[need.name.lower()] and "${" not in need.name:
                    table = self.nowhere if offers.is_inside(need.name) else self.outside
                    table.setdefault(service.slug, {}).setdefault(need.name, Found()).add(evidence, environment)

    def _makers(self, service: Service, need: Need, offers: Offers) -> set[str]:
        if need.kind != "Secret":
            return offers.of(need.kind, need.name)
        # The Secrets that come with a release from the folder that holds it are its own.
        makers = offers.of(need.kind, need.name, need.namespace)
        return set() if service.facts.part_of in makers else makers

    def _use(self, service: Service, slugs: set[str], evidence: Evidence, environment: str) -> None:
        for slug in sorted(slugs) if service.slug not in slugs else ():
            table = self.dismissed if slug in service.insights.not_uses else self.services
            table.setdefault(service.slug, {}).setdefault(slug, Found()).add(evidence, environment)

    def _entrances(self, way: Way, offers: Offers, environment: str) -> Iterator[tuple[str, Evidence]]:
        """The gateway and the controllers that a route's requests pass through."""
        facts = self._platform.services[way.slug].facts
        files = (r.file for r in facts.routing.routes if r.name == way.route.name and r.is_in(environment))
        spot = Spots(facts.written, environment).of("route", way.route.name)
        file, key = spot if facts.written else (next(files, ""), "")
        route, class_name = f"{way.route.kind} `{way.route.name}`", way.control.class_name
        running = {controller.slug for controller in way.control.running}
        if way.parent:
            carriers = offers.of("Controller", way.control.controller_name) if way.control.controller_name else set()
            slugs = (running or carriers) | {way.gateway_slug} - {""}
            sentence = f"{route} attaches to {way.parent.kind} `{way.parent.path}`"
        else:
            slugs = running or offers.of("IngressClass", class_name) if way.route.kind == "Ingress" else set()
            sentence = f"{route} has the class `{class_name}`" if class_name else f"{route} has the default class"
        return ((slug, Evidence("gateway", sentence, file, key, holder=way.slug)) for slug in sorted(slugs))


def _behind(need: Need, ways: list[Way]) -> set[str]:
    """Who serves the longest path that a URL starts with."""
    lengths = {way: length for way in ways if (length := way.match_length(need.path or "/"))}
    return {slug for way, length in lengths.items() if length == max(lengths.values()) for slug in way.servers}
