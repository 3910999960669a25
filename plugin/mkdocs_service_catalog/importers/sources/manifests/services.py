"""Turns what one environment applies into services."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ....model.routing import GATEWAY_API
from ...extract.descriptions import labelled
from ...extract.pods import ObjectIndex, space
from ...found import Applied, Found
from ...imported import Origin
from ...manifest import Manifest
from ..folders import Part
from .owners import Owners, is_route

_DECIDES_ROUTES = ("Namespace", "ReferenceGrant", "GatewayClass", "IngressClass")


@dataclass
class Applies:
    objects: list[Applied]
    services: list[tuple[Origin, Found]]
    unowned: list[Manifest]
    repeated: list[tuple[Applied, Applied]]
    """Each object that is declared again with other content, after its first version."""


def services_in(parts: list[Part], repository: Path) -> Applies:
    first: dict[tuple[str, str, str, str], Applied] = {}
    part_of, repeated = {}, []
    for part in parts:
        for applied in (*part.installed.applied, *part.installed.secrets):
            manifest = applied.manifest
            kept = first.setdefault((manifest.group, manifest.kind, space(manifest), manifest.name), applied)
            part_of[applied] = part
            if _content(kept.manifest) != _content(manifest):
                repeated.append((kept, applied))
    versions = {(kept, str(_content(again.manifest))): again for kept, again in reversed(repeated)}
    first_of = {again: kept for (kept, _), again in reversed(versions.items())}
    everything = [*first.values(), *first_of]
    objects = [applied for applied in everything if not applied.manifest.is_secret]
    around = ObjectIndex(objects)
    # A Gateway runs pods too, though its controller makes them.
    heads = [
        a for a in objects if a in around.running or (a.manifest.group, a.manifest.kind) == (GATEWAY_API, "Gateway")
    ]
    heads = [head for head in heads if head not in first_of]
    found = {head: _service(head, part_of[head], around, repository) for head in heads}
    owners, unowned = Owners(heads, objects, around), []
    for applied in [applied for applied in everything if applied not in found]:
        # A second version goes where the first has gone.
        kept = first_of.get(applied, applied)
        candidates = [kept] if kept in found else [first_of.get(head, head) for head in owners.of(applied)]
        holders = [head for head in dict.fromkeys(candidates) if head in found] or owners.gateways_of(applied.manifest)
        if not holders and is_route(applied.manifest) and not applied.from_values:
            # It leads to nothing that runs here, yet its hostnames are served.
            holders, found[kept] = [kept], replace(_service(applied, part_of[applied], around, repository), applied=[])
        unowned += [applied] * (not holders)
        for head in holders:
            (found[head].secrets if applied.manifest.is_secret else found[head].applied).append(applied)
            if applied in first_of:
                found[head].caveats.append(_twice(kept, applied, repository))
    for service in found.values():
        backends = (each for applied in service.applied for each in owners.backends_of(applied.manifest))
        service.surrounding += (each for each in backends if each.manifest.spec.text("externalName"))
    gateways = [head for head in heads if head.manifest.kind == "Gateway"]
    for head in (gateways or list(found))[:1]:
        kinds = _DECIDES_ROUTES if gateways else _DECIDES_ROUTES[1:]
        found[head].surrounding += (applied for applied in unowned if applied.manifest.kind in kinds)
    services = [(Origin(h.manifest.kind, h.manifest.namespace, h.manifest.name), found[h]) for h in found]
    services += _uninspected(parts, repository)
    return Applies(objects, services, [a.manifest for a in unowned if not a.from_values], repeated)


def _content(manifest: Manifest) -> dict[str, Any]:
    return {key: value for key, value in manifest.data.items() if key not in ("apiVersion", "metadata", "status")}


def _twice(first: Applied, again: Applied, repository: Path) -> str:
    files = " and ".join(dict.fromkeys(f"`{each.path_in(repository)}`" for each in (first, again)))
    return (
        f"{first.manifest.kind} {first.manifest.name} is declared twice with different content, in {files}. "
        "A cluster holds the one that was applied last."
    )


def _service(head: Applied, part: Part, around: ObjectIndex, repository: Path) -> Found:
    manifest, running = head.manifest, around.running.get(head)
    marks = [manifest.marks, running.labels if running else {}]
    facts = {
        **{key: labelled(key, marks) for key in ("description", "layer", "owner")},
        "type": manifest.kind,
        "namespace": manifest.namespace,
        "source": head.path_in(repository),
        "chart": manifest.text("chart") if head.from_values else part.chart.text("name"),
        "chart_version": "" if head.from_values else part.chart.text("version"),
    }
    return Found(facts, [head], watched=part.installed.watched, caveats=list(part.installed.caveats))


def _uninspected(parts: list[Part], repository: Path) -> Iterator[tuple[Origin, Found]]:
    """Its workloads are not known, so the chart or folder stands for them."""
    for part in (part for part in parts if part.installed.problem):
        chart = part.chart.text("name")
        source = part.path.relative_to(repository).as_posix()
        facts = {"source": source, "chart": chart, "not_inspected": part.installed.problem}
        yield Origin("Chart" if chart else "Folder", "", chart or part.path.name), Found(facts, [])
