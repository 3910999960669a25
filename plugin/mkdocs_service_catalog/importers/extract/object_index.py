"""One environment's objects, indexed by how they refer to each other."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from ..found import Applied
from ..manifest import Manifest
from .pods import Running, running_in


def space(manifest: Manifest) -> str:
    return manifest.namespace or "default"


class ObjectIndex:
    def __init__(self, objects: Iterable[Applied]) -> None:
        self._objects: dict[tuple[str, str, str], Applied] = {}
        self.by_kind: defaultdict[str, list[Applied]] = defaultdict(list)
        self.running: dict[Applied, Running] = {}
        for applied in objects:
            manifest = applied.manifest
            self._objects[manifest.kind, space(manifest), manifest.name] = applied
            self.by_kind[manifest.kind].append(applied)
            if running := running_in(applied):
                self.running[applied] = running
        for rollout in (applied for applied in self.by_kind["Rollout"] if applied in self.running):
            # Such a Rollout runs the pods of a Deployment, which itself runs none.
            source = self.named("Deployment", rollout.manifest.spec.text("workloadRef", "name"), rollout.manifest)
            if source in self.running:
                self.running[rollout] = replace(self.running.pop(source), applied=rollout)

    def named(self, kind: str, name: str, beside: Manifest) -> Applied | None:
        return self._objects.get((kind, space(beside), name))

    @cached_property
    def _by_label(self) -> defaultdict[tuple[str, str, str], list[Running]]:
        found = defaultdict(list)
        for running in self.running.values():
            for label, value in running.labels.items():
                found[space(running.manifest), label, value].append(running)
        return found

    def selected(self, selector: Mapping[str, str], beside: Manifest) -> list[Running]:
        candidates = (self._by_label[space(beside), label, value] for label, value in selector.items())
        return [each for each in min(candidates, key=len, default=[]) if selector.items() <= each.labels.items()]

    def behind(self, service: Manifest) -> list[Running]:
        """What answers at a Service. Jobs often share the labels of the server that they work for."""
        selected = self.selected(service.spec.mapping("selector"), service)
        return [each for each in selected if each.manifest.group != "batch"] or selected

    @cached_property
    def _autoscalers(self) -> dict[tuple[str, str, str], Manifest]:
        scalers = (
            applied.manifest for applied in self.by_kind["HorizontalPodAutoscaler"] + self.by_kind["ScaledObject"]
        )
        targets = ((scaler, scaler.spec.at("scaleTargetRef")) for scaler in scalers)
        return {(to.text("kind") or "Deployment", space(scaler), to.text("name")): scaler for scaler, to in targets}

    def autoscaler_of(self, workload: Manifest) -> Manifest | None:
        return self._autoscalers.get((workload.kind, space(workload), workload.name))
