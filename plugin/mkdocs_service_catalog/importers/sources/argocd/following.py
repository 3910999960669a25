"""Follows Applications and ApplicationSets from an entry, to any depth."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ....diagnostics import Diagnostic, InputError, Location, finding
from ....loading import limits
from ...found import Applied, feed
from ...manifest import Manifest
from ...render.workshop import Workshop
from ..places import place_of
from ..releases import Installed
from .application import Renderer, Synced
from .generators import MOST_APPLICATIONS, Generators, TooMany
from .own import Own
from .parameters import Syntax
from .sets import applications_of
from .source import sources_of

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
    synced: Synced = field(default_factory=Synced)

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


class Estate:
    """One environment."""

    def __init__(self, entry: Installed, own: Own, tools: Workshop) -> None:
        self.entry, self._own, self._tools = entry, own, tools
        self.units: dict[tuple[str, str, str], Unit] = {}
        self.notes: list[Diagnostic] = []
        self.clusters = list(entry.clusters)
        self._waiting: list[Unit] = []
        self._take(entry, None)
        self._homes = {unit.manifest.namespace for unit in self.units.values()}
        while self._waiting:
            # A generator of clusters goes last, as any Application may bring one.
            turn = min(map(_turn, self._waiting))
            units = [unit for unit in self._waiting if _turn(unit) == turn]
            self._waiting = [unit for unit in self._waiting if _turn(unit) != turn]
            (self._expand if turn else self._render)(units)

    def _take(self, installed: Installed, parent: Unit | None) -> None:
        for applied in installed.applied:
            if is_argo(applied.manifest):
                self._add(Unit(applied.manifest.placed_in("argocd"), applied, parent))

    def _add(self, unit: Unit) -> None:
        manifest = unit.manifest
        known = self.units.setdefault((manifest.kind, manifest.namespace, manifest.name), unit)
        if known is unit:
            self._refuse_endless(unit)
            self._waiting.append(unit)
        elif known is unit.parent and len(known.synced.installed.applied) == 1 and manifest.kind == "Application":
            message = f"The Application {manifest.name} includes itself and nothing else. Correct its path."
            raise InputError(finding("limit", unit.location, message))
        elif known.manifest.get("spec") != manifest.get("spec"):
            message = f"{manifest.kind} {manifest.name} is also declared in {known.location.shown}, which counts."
            self.notes.append(finding("repeated-object", unit.location, message))
        elif known.parent is None and known not in unit.above:
            # The entry often holds the Application that applies the entry.
            known.parent = unit.parent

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
        renderers = [Renderer(u.manifest, self._name_of(u), u.declared.file, self._own, self._tools) for u in units]
        for unit, synced in zip(units, self._tools.pool.map(Renderer.render, renderers), strict=True):
            unit.synced = synced
            self.clusters += synced.installed.clusters
            feed(synced.installed.applied, unit.asker)
            self._take(synced.installed, unit)

    def _name_of(self, unit: Unit) -> str:
        """Git does not say where Argo CD runs. It is in a namespace that is named for it, or else in the entry's."""
        namespace, name = unit.manifest.namespace, unit.manifest.name
        is_home = _HOME.search(namespace) or (namespace in self._homes and not any(map(_HOME.search, self._homes)))
        return name if is_home else f"{namespace}_{name}"

    def _expand(self, units: list[Unit]) -> None:
        for unit, applications in zip(units, list(self._tools.pool.map(self._generated, units)), strict=True):
            for application in applications:
                self._add(Unit(application, unit.declared, unit.parent))

    def _generated(self, unit: Unit) -> list[Manifest]:
        syntax = Syntax(unit.manifest.spec, self._tools.templating)
        clusters = list({cluster.text("name"): cluster for cluster in self.clusters}.values())
        try:
            generators = Generators(syntax, self._tools.checkout, self._own, clusters)
            applications, unit.synced.installed.problem = applications_of(unit.manifest, syntax, generators)
        except TooMany:
            message = f"The ApplicationSet {unit.manifest.name} passes the limit of {MOST_APPLICATIONS:,} Applications."
            raise InputError(finding("limit", unit.location, message)) from None
        return applications


def _turn(unit: Unit) -> int:
    return (
        0 if unit.manifest.kind == "Application" else 1 + ("'clusters':" in str(unit.manifest.spec.get("generators")))
    )
