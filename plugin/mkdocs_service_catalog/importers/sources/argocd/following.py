"""Follows Applications and ApplicationSets from an entry, to any depth, and keeps those of one environment."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ....diagnostics import Diagnostic, InputError, Location, finding
from ....loading import limits
from ....model.proposals import FILL_IN
from ...found import Applied, feed
from ...manifest import Manifest, place_of
from ...request import Request
from ..names import denotes, stage_in, usual
from ..releases import Installed
from .application import Renderer, Repository
from .clusters import LIST_THEM, Cluster, bears_name
from .generators import MOST_APPLICATIONS, TooMany
from .sets import Expansion, Generated, labels_asked_by, likely
from .source import cluster_generators, sources_of
from .unknowns import OF_CLUSTER

_HOME = re.compile(r"argo-?cd|^argo$|gitops")
_MOST_RETURNS = 3
"""How often an Application may have the very folders of one above it, as where one chart makes each level."""


def is_argo(manifest: Manifest) -> bool:
    return (
        manifest.group == "argoproj.io" and manifest.kind in ("Application", "ApplicationSet") and bool(manifest.name)
    )


@dataclass(eq=False)
class Unit:
    """An Application, or an ApplicationSet."""

    manifest: Manifest
    declared: Applied
    """Itself, or the ApplicationSet that makes it."""
    parent: "Unit | None"
    generated: Generated | None = None
    installed: Installed = field(default_factory=Installed)
    folder: str = ""

    @property
    def clusters(self) -> list[Cluster]:
        """Those that it and the units above it were generated for, the nearest first."""
        return [unit.generated.cluster for unit in (self, *self.above) if unit.generated and unit.generated.cluster]

    @property
    def is_guessed(self) -> bool:
        """It is for a cluster that may not exist."""
        return any(cluster.is_guessed for cluster in self.clusters)

    @property
    def stands_for(self) -> dict[str, str] | None:
        """Where it is for any cluster, what is known of those."""
        return next((each.facts for each in self.clusters if not each.name and not each.server), None)

    @cached_property
    def asker(self) -> Applied:
        """The object that asks for what it deploys."""
        is_generated = self.manifest.kind != self.declared.manifest.kind
        return Applied(self.manifest, self.declared.file, inputs=[self.declared]) if is_generated else self.declared

    @property
    def above(self) -> Iterator["Unit"]:
        unit = self.parent
        while unit:
            yield unit
            unit = unit.parent

    @property
    def location(self) -> Location:
        return place_of(self.declared.manifest, self.declared.file or Path())


class ArgoInstance:
    """What one Argo CD deploys in one environment."""

    def __init__(self, name: str, entry: Installed, repository: Repository, home: str = "") -> None:
        """`home` names the cluster that it runs on, where the environment has several such."""
        self.home = home
        self.name, self.entry, self._repository, self._tools = name, entry, repository, repository.tools
        self.units: dict[tuple[str, ...], Unit] = {}
        self.notes: list[Diagnostic] = []
        self._secrets = list(entry.clusters)
        self._waiting: list[Unit] = []
        self._take(entry, None)
        self._homes = {unit.manifest.namespace for unit in self.units.values()}
        while self._waiting:
            # A generator of clusters goes last, as any Application may bring one.
            turn = min(map(_turn, self._waiting))
            units = [unit for unit in self._waiting if _turn(unit) == turn]
            self._waiting = [unit for unit in self._waiting if _turn(unit) != turn]
            (self._expand if turn else self._render)(units)

    @property
    def clusters(self) -> list[Cluster]:
        """Those that Git's Secrets or the rules give."""
        rules = (rule for rule in self._repository.request.rules.clusters if rule.environment in ("", self.name))
        return list(
            {c.name: c for c in (*map(Cluster.of_rule, rules), *map(Cluster.of_secret, self._secrets))}.values()
        )

    def _take(self, installed: Installed, parent: Unit | None) -> None:
        self._repository.own.weigh(applied.manifest for applied in installed.applied if is_argo(applied.manifest))
        for applied in installed.applied:
            if is_argo(applied.manifest):
                self._add(Unit(applied.manifest.placed_in("argocd"), applied, parent))

    def _add(self, unit: Unit) -> None:
        manifest = unit.manifest
        if self._is_for_another(unit):
            return
        # A name with a cluster's variable stands for one Application on each such cluster.
        which = str((unit.stands_for, manifest.spec.get("destination"))) if OF_CLUSTER.search(manifest.name) else ""
        known = self.units.setdefault(key := (manifest.kind, manifest.namespace, manifest.name, which), unit)
        if known is unit:
            self._refuse_endless(unit)
            self._waiting.append(unit)
        elif known is unit.parent and len(known.installed.applied) == 1 and manifest.kind == "Application":
            message = f"The Application {manifest.name} includes itself and nothing else. Correct its path."
            raise InputError(finding("limit", unit.location, message))
        elif self._is_overriding(known, unit):
            self.units[key] = unit
            self._waiting[self._waiting.index(known)] = unit
            message = f"{manifest.kind} {manifest.name} is also declared in {unit.location.shown}, which counts."
            self.notes.append(finding("repeated-object", known.location, message))
        elif unit.is_guessed:
            return
        elif known.manifest.get("spec") != manifest.get("spec"):
            message = f"{manifest.kind} {manifest.name} is also declared in {known.location.shown}, which counts."
            self.notes.append(finding("repeated-object", unit.location, message))
        elif known.parent is None and known not in unit.above:
            # The entry often holds the Application that applies the entry.
            known.parent = unit.parent

    def _is_for_another(self, unit: Unit) -> bool:
        """Where environments share their entries. What an Application of one of them declares is of that one too."""
        request = self._repository.request
        if len(among := sharing(request, self.name)) < 2 or unit.manifest.kind != "Application" or unit.is_guessed:
            return False
        for each in reversed([unit, *unit.above]):
            cluster = each.generated.cluster if each.generated else None
            if named := environments_for(each.manifest, each.declared.manifest, cluster, among, request):
                return self.name not in named
        return False

    def _is_overriding(self, known: Unit, unit: Unit) -> bool:
        """A namesake that reads a fork or another branch gives way to the one that reads this repository."""
        return (
            known in self._waiting
            and self._repository.own.deploys(unit.manifest)
            and not self._repository.own.deploys(known.manifest)
        )

    def _refuse_endless(self, unit: Unit) -> None:
        def paths(each: Unit) -> list[str]:
            return [source.text("path") for source in sources_of(each.manifest)]

        if sum(paths(above) == paths(unit) for above in unit.above) > _MOST_RETURNS:
            message = (
                f"The Application {unit.manifest.name[:80]} includes itself under ever new names. Correct its path."
            )
            raise InputError(finding("limit", unit.location, message))
        if len(self.units) > limits.SERVICES:
            raise InputError(finding("limit", unit.location, f"There are more than {limits.SERVICES:,} Applications."))

    def _render(self, units: list[Unit]) -> None:
        renderers = [Renderer(u.manifest, self._name_of(u), u.declared.file, self._repository) for u in units]
        rendered = self._tools.pool.map(Renderer.render, renderers)
        for unit, renderer, installed in zip(units, renderers, rendered, strict=True):
            unit.installed, unit.folder = installed, renderer.folder
            if unit.is_guessed:
                # A fault in the files for a cluster that may not exist stops nothing.
                installed.excuse_faults()
            self._secrets += installed.clusters
            feed(installed.applied, unit.asker)
            self._take(installed, unit)

    def _name_of(self, unit: Unit) -> str:
        """Git does not say where Argo CD runs. It is in a namespace that is named for it, or else in the entry's."""
        namespace, name = unit.manifest.namespace, unit.manifest.name
        is_home = _HOME.search(namespace) or (namespace in self._homes and not any(map(_HOME.search, self._homes)))
        return name if is_home else f"{namespace}_{name}"

    def _expand(self, units: list[Unit]) -> None:
        expansions = list(self._tools.pool.map(self._expanded, units))
        self._repository.own.weigh(
            each.application for one in expansions for each in one.generated if not each.is_guessed
        )
        for unit, (generated, problem) in zip(units, likely(expansions, self.name, self._repository), strict=True):
            unit.installed.problem = problem
            if not generated and problem.endswith(LIST_THEM):
                rule = {"name": FILL_IN, "labels": labels_asked_by(unit.manifest)}
                self._repository.request.rules.proposals.add_rule(unit.manifest.name, "clusters", "clusters", rule)
            for each in generated:
                self._add(Unit(each.application, unit.declared, unit.parent, each))

    def _expanded(self, unit: Unit) -> Expansion:
        try:
            return Expansion(unit.manifest, self.clusters, self._repository).run()
        except TooMany:
            message = f"The ApplicationSet {unit.manifest.name} passes the limit of {MOST_APPLICATIONS:,} Applications."
            raise InputError(finding("limit", unit.location, message)) from None


def _turn(unit: Unit) -> int:
    if unit.manifest.kind == "Application":
        return 0
    return 2 if any(map(cluster_generators, unit.manifest.spec.each("generators"))) else 1


def sharing(request: Request, environment: str) -> list[str]:
    """The environments that are imported from the very same, so that only the Applications tell them apart."""

    def given(name: str) -> object:
        return request.entries[name], request.values.get(name), request.namespaces.get(name)

    return [name for name in request.entries if given(name) == given(environment)]


def environments_for(
    application: Manifest, maker: Manifest, cluster: Cluster | None, among: list[str], request: Request
) -> list[str]:
    """Those that a rule for its cluster names, else its own settings. None, for one that they all share."""
    name, server = (application.spec.text("destination", key) for key in ("name", "server"))
    name = cluster.name if cluster else name
    for rule in request.rules.clusters:
        if rule.environment in among and (rule.name == name or rule.server == server != ""):
            rule.mark_used()
            return [rule.environment]
    for text in _telling(application, maker, cluster):
        words = re.split(r"[^a-z0-9]+", text.lower())
        named = [each for each in among if bears_name(text, each) or any(denotes(word, each) for word in words)]
        # `pre-prod` also holds `prod`.
        if named := [each for each in named if not any(each in other for other in named if other != each)]:
            return named
    return []


def _telling(application: Manifest, maker: Manifest, cluster: Cluster | None) -> Iterator[str]:
    """Where it goes says more than its name, as `dev-portal` may well run in production."""
    to = application.spec.at("destination")
    yield " ".join([to.text("name"), to.text("server"), *([cluster.name, *cluster.labels.values()] if cluster else [])])
    for source in sources_of(application):
        yield " ".join(part for part in source.text("path").split("/") if part == stage_in(part))
    yield from (to.text("namespace"), application.name, maker.name)


def stages_of(applications: list[Manifest]) -> list[str]:
    """The environments that their names differ by, if most of them come in such forms."""
    forms = {(each.name.replace(word, "", 1), word) for each in applications if (word := stage_in(each.name))}
    counts = Counter(stem for stem, _ in forms)
    words = sorted(word for stem, word in forms if counts[stem] > 1)
    found = sorted({usual(word): word for word in words}.values(), key=lambda word: usual(word) != "prod")
    return found if 2 * len(words) >= len(applications) else []
