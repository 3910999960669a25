"""Each custom type, with who provides it, who acts on it and who creates instances."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property
from itertools import chain
from pathlib import Path

import yaml
from msgspec import Struct

from ..graph.dependencies import Dependencies
from ..model.kubernetes import Crd, CustomResource
from ..model.places import is_among
from ..model.platform import Platform, Service
from ..model.tools import tool_of

_BUILT_IN = re.compile(
    r"|apps|batch|policy|autoscaling|extensions|kustomize\.config\.k8s\.io|(?:admissionregistration|apiextensions"
    r"|apiregistration|authentication|authorization|certificates|coordination|discovery|events|flowcontrol\.apiserver"
    r"|internal\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage|storagemigration)\.k8s\.io"
)
_IRREGULAR = {"NetworkAttachmentDefinition": "network-attachment-definitions"}


def is_custom(group: str) -> bool:
    """Flux's own types are there before anything that it applies."""
    return not _BUILT_IN.fullmatch(group) and not group.endswith(".fluxcd.io")


def usual_plural(kind: str) -> str:
    """The plural that Kubernetes' generators would give."""
    name = kind.lower()
    if re.search("[^aeiou]y$", name):
        return f"{name[:-1]}ies"
    return _IRREGULAR.get(kind) or name + ("es" if name.endswith(("s", "x", "ch", "sh")) else "s")


@cache
def well_known_charts() -> dict[str, list[str]]:
    charts: dict[str, list[str]] = yaml.load(Path(__file__).with_name("charts.yaml").read_bytes(), yaml.CSafeLoader)
    return charts


class CustomType(Struct, dict=True):
    group: str
    kind: str
    definitions: list[tuple[Service, Crd]] = []
    inferred: list[Service] = []
    """Services whose charts are known to install it, those with nothing but CRDs first."""
    inferred_in: dict[str, list[str]] = {}
    """By slug, the environments that have such a chart, where the service has another elsewhere."""
    operators: list[Service] = []
    instances: list[tuple[Service, CustomResource]] = []
    """Here and in `definitions`, what belongs to no service comes with a stand-in that has no slug."""

    @property
    def crd(self) -> Crd | None:
        return self.definitions[0][1] if self.definitions else None

    def definition_in(self, environment: str) -> Crd | None:
        applied = (crd for service, crd in self.definitions if service.is_deployed(environment))
        return next((crd for crd in applied if is_among(environment, crd.environments or [environment])), None)

    def definitions_by_environment(self, environments: list[str]) -> list[tuple[list[str], Crd]]:
        """Each distinct definition with its environments, which are left out where all agree."""
        distinct: dict[str, tuple[list[str], Crd]] = {}
        for name in environments:
            if crd := self.definition_in(name):
                distinct.setdefault(crd.model_dump_json(exclude={"environments"}), ([], crd))[0].append(name)
        if not distinct:
            return [([], self.crd)] if self.crd else []
        return [([] if names == environments else names, crd) for names, crd in distinct.values()]

    @property
    def plural(self) -> str:
        return (self.crd and self.crd.plural) or usual_plural(self.kind)

    @property
    def name(self) -> str:
        return f"{self.plural}.{self.group}"

    @cached_property
    def providers(self) -> list[Service]:
        """What Git shows comes before what is inferred."""
        if not self.definitions:
            return self.inferred
        return list({service.slug: service for service, _ in self.definitions if service.slug}.values())

    @cached_property
    def users(self) -> list[Service]:
        return list({service.slug: service for service, _ in self.instances if service.slug}.values())

    @property
    def holder(self) -> Service:
        """The service that its runbooks are listed under, or the stand-in."""
        return next(chain(self.providers, self.users, (service for service, _ in (*self.definitions, *self.instances))))


class _Install(Struct, frozen=True, eq=False):
    service: Service
    chart: str
    environments: list[str]
    """Empty where the service has this chart wherever it is deployed."""

    @property
    def only_defines(self) -> bool:
        return "crd" in self.chart.replace("crds", "crd").split("-")


class Types:
    def __init__(self, platform: Platform, charts: Mapping[str, list[str]]) -> None:
        self._by_kind: dict[tuple[str, str], CustomType] = {}
        installers: defaultdict[str, list[_Install]] = defaultdict(list)
        operators: defaultdict[str, list[Service]] = defaultdict(list)
        table = {**well_known_charts(), **charts}
        self.unlisted: list[Service] = []
        """Services with a chart of CRDs whose groups are not known."""
        for service in (*platform.by_name, *platform.stand_ins):
            facts = service.facts
            for crd in facts.crds:
                self._type(crd.group, crd.kind).definitions.append((service, crd))
            for resource in facts.resources:
                if is_custom(resource.group):
                    self._type(resource.group, resource.kind).instances.append((service, resource))
            installs = _installs(service, platform.environments)
            if any(install.only_defines and install.chart not in table for install in installs):
                self.unlisted.append(service)
            for install in installs if facts.enabled else []:
                for group in table.get(install.chart, []):
                    installers[group].append(install)
            for group in facts.operator.groups if facts.operator else []:
                operators[group].append(service)
        for (group, kind), found in self._by_kind.items():
            keys = (group, f"{group}/{kind}", f"*.{group.partition('.')[2]}")
            charted = list(dict.fromkeys(install for key in keys for install in installers.get(key, [])))
            found.inferred = _services(sorted(charted, key=lambda install: not install.only_defines))
            found.operators = operators.get(group) or _services([one for one in charted if not one.only_defines])
            for install in (install for install in charted if install.environments):
                found.inferred_in.setdefault(install.service.slug, []).extend(install.environments)

        self.all = sorted(self._by_kind.values(), key=lambda found: (found.group, found.kind))
        self.provided: defaultdict[str, list[CustomType]] = defaultdict(list)
        """By slug."""
        self.operated: defaultdict[str, list[CustomType]] = defaultdict(list)
        """By the operator's slug."""
        for found in self.all:
            for service in found.operators:
                self.operated[service.slug].append(found)
            for service in found.providers:
                self.provided[service.slug].append(found)

    def _type(self, group: str, kind: str) -> CustomType:
        return self._by_kind.setdefault((group, kind), CustomType(group, kind))

    def of(self, resource: CustomResource) -> CustomType | None:
        return self._by_kind.get((resource.group, resource.kind))


def precedes_flux(service: Service) -> bool:
    """Flux cannot run without the pod network or its own operator, so these are installed first, by other means."""
    charts = {install.chart for install in _installs(service, list(service.environments))}
    return not charts.isdisjoint(("cilium", "tigera-operator", "flux-operator"))


def _installs(service: Service, environments: list[str]) -> list[_Install]:
    charts: dict[str, list[str]] = {}
    for name in service.deployed_in(environments) or [""]:
        chart = service.facts_in(name).chart
        chart = chart if chart and tool_of(service, name).may_hide_types else ""
        charts.setdefault(chart.rstrip("/").rpartition("/")[2], []).append(name)
    return [_Install(service, chart, names if len(charts) > 1 else []) for chart, names in charts.items()]


def _services(installs: list[_Install]) -> list[Service]:
    return list({install.service.slug: install.service for install in installs}.values())


class Reconciled(Struct):
    kinds: list[str] = []
    places: set[str] = set()


def reconciled_by(operator: str, types: Types, graph: Dependencies) -> dict[str, Reconciled]:
    """Whose custom resources it acts on, by slug. That is no dependency: running pods go on without the operator."""
    found: dict[str, Reconciled] = {}
    for custom in types.operated.get(operator, []):
        for service, resource in (pair for pair in custom.instances if pair[0].slug):
            places = set(filter(resource.is_in, graph.deployed[operator] & graph.deployed[service.slug]))
            if places and service.slug != operator:
                entry = found.setdefault(service.slug, Reconciled())
                entry.places |= places
                if custom.kind not in entry.kinds:
                    entry.kinds.append(custom.kind)
    return dict(sorted(found.items()))
