"""Imports plain YAML, kustomize folders and local charts. Each workload is a service."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...diagnostics import Diagnostic, InputError, Location, finding
from ...folders import Refusal
from ...model.routing import GATEWAY_API, ROUTE_KINDS, VENDOR_KINDS
from ..extract.descriptions import labelled
from ..extract.from_rules import give_kind_rules
from ..extract.monitoring import rules_in, rules_in_files
from ..extract.pods import JOBS, ObjectIndex, running_in, space
from ..found import Applied, Environment, Found
from ..imported import Imported, Origin, assign_slugs
from ..manifest import Manifest, place_of
from ..render.charts import is_chart
from ..render.toolchain import toolchain
from ..request import Request
from ..stitch import stitch
from .auto.choices import misfit
from .folders import Folders, Part, Settings, path_in, values_of
from .owners import Owners, is_route
from .slugs import repeated_in

_DECIDES_ROUTES = ("Namespace", "ReferenceGrant", "GatewayClass", "IngressClass")
_NO_SERVERS = (*JOBS, *ROUTE_KINDS, *VENDOR_KINDS, "Ingress", "Gateway", "Chart", "Folder")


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


def import_manifests(request: Request) -> Imported:
    repository = request.path.resolve()
    with toolchain(request) as tools:
        folders, started = Folders(tools), {}
        for name, entries in request.entries.items():
            work = []
            for entry in entries:
                settings = Settings(request.namespaces.get(name, ""), request.release, values_of(request, name, entry))
                work += folders.work_in(path_in(repository, entry), settings)
            started[name] = list(map(tools.pool.submit, work))
        parts = {name: [future.result() for future in futures] for name, futures in started.items()}
    # A catalog without a broken file's services would pass for a whole one.
    if faults := [fault for here in parts.values() for part in here for fault in part.installed.faults]:
        raise InputError(*dict.fromkeys(faults))
    give_kind_rules([a for here in parts.values() for part in here for a in part.installed.applied], request.rules)
    applies = {name: services_in(here, repository) for name, here in parts.items()}
    for name, here in applies.items():
        if name in request.values and not any(is_chart(part.path) for part in parts[name]):
            raise Refusal(f"--values is for a chart, and {', '.join(request.entries[name])} holds none.")
        has_types = any(a.manifest.kind == "CustomResourceDefinition" for a in here.objects)
        if (
            not here.services
            and not has_types
            and not rules_in(here.objects)
            and not any(rules_in_files(tools.checkout))
        ):
            raise misfit(request, f"{', '.join(request.entries[name])} holds no workload.")

    origins = _origins(applies)
    environments = {
        name: Environment(here.objects, {origins[found]: found for _, found in here.services}, here.unowned)
        for name, here in applies.items()
    }
    _mark_unknown(environments)
    servers = {origin for origin in origins.values() if origin.kind not in _NO_SERVERS}
    slugs = assign_slugs([servers, set(origins.values()) - servers], request.slugs)
    imported = stitch(environments, slugs, request)
    imported.diagnostics += dict.fromkeys(d for name in parts for d in _problems(parts[name], applies[name]))
    imported.diagnostics += dict.fromkeys(tools.notes)
    return imported


def _origins(applies: Mapping[str, Applies]) -> dict[Found, Origin]:
    """A name that no environment has twice is one service, also where its namespace or kind differs."""
    each = [[origin for origin, _ in here.services] for here in applies.values()]
    twice = repeated_in([origin.name for origin in here] for here in each)
    kinds_twice = repeated_in([(origin.kind, origin.name) for origin in here] for here in each)
    groups: defaultdict[object, list[tuple[Origin, Found]]] = defaultdict(list)
    for origin, found in (pair for here in applies.values() for pair in here.services):
        key = origin.kind, origin.name
        groups[origin if key in kinds_twice else key if origin.name in twice else origin.name].append((origin, found))
    return {found: members[0][0] for members in groups.values() for _, found in members}


def _mark_unknown(environments: Mapping[str, Environment]) -> None:
    """Where a chart or folder was not inspected, a service that other environments have is unknown, not absent."""
    seen = {origin for here in environments.values() for origin, found in here.services.items() if found.is_seen}
    for here in environments.values():
        for reason in [found.facts["not_inspected"] for found in here.services.values() if not found.is_seen][:1]:
            here.services |= {
                origin: Found({"not_inspected": reason}, []) for origin in sorted(seen - here.services.keys())
            }


def _problems(parts: list[Part], applies: Applies) -> Iterator[Diagnostic]:
    for part in (part for part in parts if part.installed.problem):
        location = Location(part.file)
        code = "broken-folder" if part.installed.is_broken else "not-inspected"
        yield finding(code, location, f"{part.path.name} was not inspected. {part.installed.problem}")
    for applied in applies.objects:
        manifest = applied.manifest
        if manifest.group in ("apps", "batch") and not running_in(applied) and manifest.kind != "ControllerRevision":
            message = f'Kubernetes has no kind "{manifest.kind}" in {manifest.group}, so {manifest.name} is left out.'
            yield finding("not-inspected", place_of(manifest, applied.file or Path()), message)
    for kept, again in applies.repeated:
        manifest = again.manifest
        message = (
            f"{manifest.kind} {manifest.name} is also declared in {Location(kept.file or Path()).shown}, with other "
            "content. If they are for different environments, give each its own --env."
        )
        yield finding("repeated-object", place_of(manifest, again.file or Path()), message)
