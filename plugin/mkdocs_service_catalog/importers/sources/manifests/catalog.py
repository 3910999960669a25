"""Imports each environment's manifests."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from ....diagnostics import Diagnostic, InputError, Location, finding
from ....folders import Refusal
from ....model.routing import ROUTE_KINDS, VENDOR_KINDS
from ...extract.from_rules import give_kind_rules
from ...extract.monitoring import rules_in, rules_in_files
from ...extract.pods import JOBS, running_in
from ...found import Environment, Found
from ...imported import Imported, Origin, assign_slugs
from ...manifest import place_of
from ...render.charts import is_chart
from ...render.toolchain import toolchain
from ...request import Request
from ...stitch import stitch
from ..auto.choices import misfit
from ..folders import Folders, Part, Settings, path_in, values_of
from ..slugs import repeated_in
from .services import Applies, services_in

_NO_SERVERS = (*JOBS, *ROUTE_KINDS, *VENDOR_KINDS, "Ingress", "Gateway", "Chart", "Folder")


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
