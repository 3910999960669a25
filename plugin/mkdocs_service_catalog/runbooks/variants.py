"""Generated steps for all environments at once: where they agree a step is given once, and otherwise labelled."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from ..model.places import MOST_COLUMNS, OWN_CLUSTER, OnCluster, stands_for_any
from ..model.platform import Platform, Service
from ..model.slugs import slugify
from ..model.tools import tool_of
from .runbook import Step

_NAME_FIELD = "<cluster-name>"

Located = tuple[Step, str]
"""With the place of the service that it looks at."""
_Purpose = tuple[str, str, int]


def known_environments(service: Service, platform: Platform, configured: Iterable[str]) -> list[str]:
    """A written entry's facts hold wherever it states no others. An imported one's hold only where it was imported."""
    return list(dict.fromkeys([*platform.environments, *(configured if tool_of(service).is_written else ())]))


def merged(
    environments: Sequence[str],
    steps_in: Callable[[str], Iterable[Step]],
    aim: Callable[[Step, str], Step] = lambda step, _: step,
) -> list[Step]:
    """Each environment keeps its own order, and steps that ask the same question stand together.

    `aim` fits a step to an environment, and leaves its question the same.
    """
    if len(environments) < 2:
        sole = next(iter(environments), "")
        return [aim(step, sole) for step in steps_in(sole)]
    order: list[_Purpose] = []
    variants: dict[_Purpose, dict[Step, list[str]]] = {}
    for environment in environments:
        position = 0
        for step in steps_in(environment):
            purpose = step.text, step.about, 0
            # Only a place further down will do, so that no step moves above one that it follows.
            while purpose in variants and order.index(purpose) < position:
                purpose = step.text, step.about, purpose[2] + 1
            if purpose not in variants:
                order.insert(position, purpose)
            position = order.index(purpose) + 1
            variants.setdefault(purpose, {}).setdefault(aim(step, environment), []).append(environment)
    return [
        step if len(names) == len(environments) else replace(step, environments=tuple(names), is_variant=index > 0)
        for purpose in order
        for index, (step, names) in enumerate(variants[purpose].items())
    ]


class ClusterSteps:
    def __init__(
        self, service: Service, environment: str, platform: Platform, steps_on: Callable[[str], Iterable[Located]]
    ) -> None:
        self._service, self._environment, self._platform = service, environment, platform
        self._has_several = len(platform.clusters.get(environment, ())) > 1
        each = {place: list(steps_on(place)) for place in service.places_in([environment])}
        general = _generalised(list(dict.fromkeys(pair for pairs in each.values() for pair in pairs)))
        self._places: dict[Step, list[str]] = {}
        for (_, place), step in general.items():
            self._places.setdefault(step, []).append(place)
        steps = merged(list(each), lambda place: dict.fromkeys(general[pair] for pair in each[place]))
        self.steps = [replace(step, environments=(), is_variant=False) if step.environments else step for step in steps]

    def aimed(self, step: Step) -> Step:
        """An environment has one context. Where it has several clusters, the reader gives that of the one meant."""
        subject, places = self._platform.services.get(step.about, self._service), self._places[step]
        clusters = list(dict.fromkeys(self._runs_on(step, subject, place) for place in places))
        if not any(clusters) and not any(isinstance(place, OnCluster) for place in places):
            return step
        is_for_all = _NAME_FIELD not in step.command and places == subject.places_in([self._environment])
        if not any(clusters):
            meant = [place.cluster for place in places if isinstance(place, OnCluster)]
            return step if is_for_all else replace(step, text=f"{step.text} For {_named(meant)}.")
        named = "each of its clusters" if is_for_all and len(clusters) > MOST_COLUMNS else _named(clusters)
        step = replace(step, text=f"{step.text} On {named}.")
        sole = clusters[0] if len(clusters) == 1 and not stands_for_any(clusters[0]) else ""
        if sole and (sole == self._environment or not self._has_several):
            return step
        field = f"<{slugify(sole) if sole[:1].isalpha() else 'cluster'}-context>"
        command = re.sub(r"(?:^|(?<=\$\())(kubectl|flux) ", rf"\1 --context {field} ", step.command)
        return replace(step, command=command)

    def _runs_on(self, step: Step, service: Service, place: str) -> str:
        """Flux's Kustomizations are on the cluster of the service that applies all others."""
        cluster = service.facts_in(place).cluster
        if step.command.startswith(("kubectl ", "flux get helmreleases ")):
            return cluster
        if not (cluster and self._has_several and step.command.startswith("flux ") and service.facts.origin):
            return ""
        seen = {service.slug}
        while (holder := self._platform.services.get(service.facts_in(place).part_of)) and holder.slug not in seen:
            seen.add(holder.slug)
            service = holder
        home = cluster.partition("/")[0]
        return home if service.is_deployed(OnCluster(self._environment, home)) else ""


def _generalised(located: list[Located]) -> dict[Located, Step]:
    """Commands that differ only in their cluster's name are one, as for `till-north` and `till-south`."""
    if not any(isinstance(at, OnCluster) for _, at in located):
        return {pair: pair[0] for pair in located}
    shared = Counter(step for step, _ in located)
    general = {
        (step, at): replace(step, command=re.sub(rf"(?<=-){re.escape(at.cluster)}(?![\w.])", _NAME_FIELD, step.command))
        for step, at in located
        if shared[step] == 1 and isinstance(at, OnCluster) and at.cluster
    }
    counts = Counter(general.values())
    return {pair: general[pair] if pair in general and counts[general[pair]] > 1 else pair[0] for pair in located}


def _named(clusters: list[str]) -> str:
    names = ", ".join(name if stands_for_any(name) else f"`{name or OWN_CLUSTER}`" for name in clusters)
    if len(clusters) > 1:
        return f"each of the clusters {names}"
    return names if stands_for_any(clusters[0]) else f"the cluster {names}"
