"""Do the catalog's facts agree with each other?"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from ..diagnostics import Diagnostic, finding
from ..model.places import environment_of
from ..model.platform import Service
from ..model.tools import tool_of
from .references import dependency_at
from .subject import Subject

_COMMENT = re.compile(r"\S\s+#(?:\s|$|[A-Za-z]+\s)")
_COMMON_WORDS = frozenset("app cluster config controller manager operator server service services system".split())
_NAMED = 10


def _some(names: Iterable[str]) -> str:
    first = list(islice(names, _NAMED + 1))
    return ", ".join(first[:_NAMED]) + (" and others" if len(first) > _NAMED else "")


def unavailable_dependencies(subject: Subject) -> Iterator[Diagnostic]:
    platform = subject.platform
    order = {name: index for index, name in enumerate(platform.environments)}
    lacking = {
        slug: sorted((name for name in service.environments if not service.is_deployed(name)), key=order.__getitem__)
        for slug, service in platform.services.items()
    }
    for slug, service in platform.services.items():
        for name, places in subject.graph.declared(service).items() if service.facts.enabled else ():
            if not (upstream := platform.services.get(name)):
                continue
            absent = _some(here for here in lacking[name] if here in places and service.is_deployed(here))
            if not upstream.facts.enabled:
                message = f"{slug} is enabled, but depends on {name}, which is disabled. Enable it, or drop the edge."
                yield finding("disabled-dependency", dependency_at(service, name), message, slug)
            elif absent:
                message = (
                    f"{slug} depends on {name}, which is not deployed in {absent}, so {slug} cannot start "
                    "there. Deploy both or neither."
                )
                yield finding("absent-dependency", dependency_at(service, name), message, slug)


def lone_parameters(subject: Subject) -> Iterator[Diagnostic]:
    for slug, service in subject.platform.services.items():
        tables: dict[str, dict[str, str]] = {}
        for place, here in service.deployments.items():
            if here.deployed:
                tables.setdefault(environment_of(place), {}).update(dict.fromkeys(here.values, place))
        everywhere = list(islice(filter(service.is_deployed, subject.platform.environments), _NAMED + 2))
        uses = Counter(parameter for table in tables.values() for parameter in table)
        for environment, table in tables.items() if len(everywhere) > 1 else ():
            for parameter in table:
                if uses[parameter] == 1:
                    others = _some(name for name in everywhere if name != environment)
                    message = f"{parameter} of {slug} is set in {environment} only. Check that {others} can do without."
                    yield finding("lone-parameter", service.value_at(table[parameter], parameter), message, slug)


def comments_in_values(subject: Subject) -> Iterator[Diagnostic]:
    advice = "holds a comment, which is now part of the value. Move it to a line of its own in the source."
    for slug, service in subject.platform.services.items():
        for key in ("namespace", "chart", "chart_version", "timeout"):
            if _COMMENT.search(getattr(service.facts, key)):
                yield finding("comment-in-value", service.in_catalog.at(key), f"The {key} of {slug} {advice}", slug)
        for environment, deployment in service.environments.items():
            if _COMMENT.search(deployment.chart_version):
                location = service.in_catalog.at("environments", environment, "chart_version")
                message = f"The chart_version of {slug} in {environment} {advice}"
                yield finding("comment-in-value", location, message, slug)
            for parameter, value in deployment.values.items():
                if "\n" not in value and _COMMENT.search(value):
                    message = f"{parameter} of {slug} in {environment} {advice}"
                    yield finding("comment-in-value", service.value_at(environment, parameter), message, slug)


def secrets_in_values(subject: Subject) -> Iterator[Diagnostic]:
    for slug, service in subject.platform.services.items():
        for environment, parameter in service.secrets:
            message = (
                f"{parameter} of {slug} in {environment} holds a secret. It is masked in all that we publish, "
                "but is in Git: change it, and move it to a Secret."
            )
            yield finding("secret-in-value", service.value_at(environment, parameter), message, slug)


def unrelated_health_checks(subject: Subject) -> Iterator[Diagnostic]:
    """A service may also wait for an object of something that it needs."""
    services = subject.platform.services
    for slug, service in services.items():
        if not service.facts.health_checks or tool_of(service).has_certain_checks:
            continue
        words = {word for name in _names(service) for word in _words(name)}
        for index, check in enumerate(service.facts.health_checks):
            own = _words(check.name)
            if not own or any(a.startswith(b) or b.startswith(a) for a in own for b in words):
                continue
            related = [service, *(services[reached.node] for reached in subject.graph.upstream.nearest(slug, 50))]
            if not any(name in check.name.lower() for other in related for name in _names(other)):
                message = (
                    f'A health check of {slug} names {check.kind or "the object"} "{check.name}", which has nothing '
                    "in common with the service or its upstreams. Compare it with the manifest."
                )
                location = service.in_catalog.at("health_checks", index, "name")
                yield finding("unrelated-health-check", location, message, slug)


def _names(service: Service) -> list[str]:
    names = (service.slug, service.name, service.facts.namespace, service.facts.chart)
    return [name.lower() for name in names if len(name) > 2 or name == service.slug]


def _words(name: str) -> set[str]:
    return {word for word in re.split(r"[\W_]+", name.lower()) if len(word) > 1} - _COMMON_WORDS


def uninspected(subject: Subject) -> Iterator[Diagnostic]:
    for slug, service in subject.platform.services.items():
        if reason := service.facts.not_inspected:
            message = f"{slug} was not inspected. {reason}"
            yield finding("not-inspected", service.in_catalog.at("not_inspected"), message, slug)


def refusals(subject: Subject) -> Iterator[Diagnostic]:
    for slug, service in subject.platform.services.items():
        for index, caveat in enumerate(service.facts.caveats):
            if caveat.refused:
                where = f" in {', '.join(caveat.environments)}" if caveat.environments else ""
                message = f"{slug}{where}: {caveat.text}"
                yield finding("refused-by-flux", service.in_catalog.at("caveats", index), message, slug)
