"""Imports each environment of an Argo CD repository."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from ....diagnostics import Diagnostic, InputError, Location, counted, finding, has_errors
from ....model.places import OnCluster
from ...found import Environment
from ...imported import Imported, Origin, Remark
from ...manifest import Manifest
from ...render.toolchain import Toolchain, toolchain
from ...request import Request
from ...stitch import stitch
from ..applications import split_collections
from ..auto.choices import misfit
from ..auto.survey import Survey
from ..folders import Folders, Settings, path_in, values_of
from ..layout import Layout, entries_by_place, give_layers
from ..releases import Installed
from ..slugs import give_slugs
from .application import Repository
from .following import ArgoInstance, Unit, is_argo, stages_of
from .services import Named, name_services, places_of


def import_argocd(request: Request) -> Imported:
    unreadable: list[Diagnostic] = []
    with toolchain(request) as tools:
        repository = Repository(request, tools)
        entries = {name: _entries(request, name, tools, unreadable) for name in request.entries}
        instances = [instance for name in entries for instance in _instances(name, entries[name], repository)]
    for name, paths in request.entries.items():
        if not any(instance.units for instance in instances if instance.name == name):
            raise misfit(request, f"{', '.join(paths)} holds no Application or ApplicationSet.")
    units = [unit for instance in instances for unit in instance.units.values()]
    # A catalog without a broken file's objects would pass for a whole one.
    if faults := [fault for unit in units for fault in unit.installed.faults]:
        raise InputError(*dict.fromkeys(faults))

    named = name_services(instances, is_placed=bool(request.namespaces))
    origins = {unit: each.origin for unit, each in named.items()}
    environments: dict[str, Environment] = {}
    for name in request.entries:
        environments |= places_of([each for each in instances if each.name == name], named, tools.checkout)
    groups = [{o for o in origins.values() if o.kind == kind} for kind in ("Application", "ApplicationSet")]
    layout = Layout(request)
    parts = split_collections(environments, layout)
    give_layers(environments, layout)
    given = give_slugs([*groups, parts], request, _replaced(named, request), parts)
    slugs = given.slugs
    imported = stitch(environments, slugs, request)
    given.record_in(imported)
    imported.diagnostics += (note for instance in instances for note in instance.notes)
    for unit in (unit for unit in named if unit.installed.problem):
        slug = slugs[origins[unit]]
        # A first import takes the repository as it is. After that, an Application that breaks is news.
        is_news = unit.installed.is_broken and not unit.is_guessed and request.slugs and slug not in request.uninspected
        message = f"{slug} was not inspected. {unit.installed.problem}"
        imported.diagnostics.append(finding("broken-folder" if is_news else "not-inspected", unit.location, message))
    # So is an entry that breaks, which the services that it takes with it show.
    is_news = not {*slugs.values()}.issuperset(request.slugs.values())
    for fault in unreadable:
        missing = finding("not-inspected", fault.location, f"{fault.message} Its Applications are missing.")
        imported.diagnostics.append(fault if is_news else missing)
    imported.diagnostics = list(dict.fromkeys([*imported.diagnostics, *tools.notes]))
    imported.is_worse = has_errors(imported.diagnostics)
    imported.diagnostics += _unreached(Survey(tools.checkout), units)
    imported.diagnostics += _mixed(instances, request)
    return imported


def _replaced(named: dict[Unit, Named], request: Request) -> dict[Origin, set[Origin]]:
    """An earlier import may have listed each Application by its own name, or only their ApplicationSet."""
    earlier: defaultdict[tuple[str, str], list[Origin]] = defaultdict(list)
    for origin in (Origin(*text.split("/")) for text in request.slugs if text.count("/") == 2):
        earlier[origin.kind, origin.name].append(origin)
    origins = {unit: each.origin for unit, each in named.items()}
    current, replaced = set(origins.values()), defaultdict[Origin, set[Origin]](set)
    made = Counter(declared for declared, _ in {(_key_of(unit.declared.manifest), o) for unit, o in origins.items()})
    for unit, origin in origins.items():
        keys = [_key_of(unit.manifest), (origin.kind, named[unit].in_its_environment)]
        if made[declared := _key_of(unit.declared.manifest)] == 1:
            keys.append(declared)
        found = (each for key in keys for each in earlier[key] if each not in current)
        replaced[origin].update(
            each for each in found if each.namespace in ("", origin.namespace, unit.manifest.namespace)
        )
    return replaced


def _key_of(manifest: Manifest) -> tuple[str, str]:
    return manifest.kind, manifest.name


def _unreached(survey: Survey, units: list[Unit]) -> Iterator[Diagnostic]:
    declaring, names = {unit.declared.file for unit in units}, {unit.manifest.name for unit in units}
    files = [
        name
        for name in survey.applications()
        if not survey.chart_of(name)
        and survey.root / name not in declaring
        and names.isdisjoint(re.findall(r"(?m)^ {1,4}name: *[\"']?([\w.-]+)", survey.texts[name]))
    ]
    if files:
        others = f" and {counted(len(files) - 1, 'other file')}" * (len(files) > 1)
        message = f"No entry leads to the Applications in this file{others}. If they are deployed, add them with --env."
        yield finding("unreached-application", Location(survey.root / files[0]), message)


def _mixed(instances: list[ArgoInstance], request: Request) -> Iterator[Diagnostic]:
    """Only rendering shows that one entry serves several environments, so `import auto` cannot have known."""
    for instance in instances:
        units = [unit for unit in instance.units.values() if unit.manifest.kind == "Application"]
        if len(stages := stages_of([unit.manifest for unit in units])) > 1:
            flags = " ".join(f"--env {stage}={path}" for stage in stages for path in request.entries[instance.name])
            message = (
                f"The Applications of {instance.name} are named for {', '.join(stages)}. "
                f"To show those as environments, give each the same entry: {flags}"
            )
            yield finding("proposed-rule", units[0].location, message)
            return


def _instances(name: str, entries: dict[str, Installed], repository: Repository) -> list[ArgoInstance]:
    """Entries that declare one Application in different ways cannot be those of one Argo CD, so each has its own."""
    request = repository.request
    declared = [
        {a.manifest.identity: a.manifest.get("spec") for a in each.applied if is_argo(a.manifest)}
        for each in entries.values()
    ]
    if any(one[key] != other[key] for one, other in combinations(declared, 2) for key in one.keys() & other.keys()):
        places = entries_by_place(replace(request, entries={name: list(entries)}))
        homes = {place.cluster: path for place, path in places.items() if isinstance(place, OnCluster)}
        return [ArgoInstance(name, entries[path], repository, home) for home, path in homes.items()]
    whole = Installed()
    for entry in entries.values():
        whole.add(entry)
    return [ArgoInstance(name, whole, repository)]


def _entries(request: Request, name: str, tools: Toolchain, unreadable: list[Diagnostic]) -> dict[str, Installed]:
    """One that cannot be built is added to `unreadable`, and does not stop the others of its environment."""
    entries = {path: _entry(request, name, path, tools) for path in request.entries[name]}
    faults = [entry for entry in entries.values() if isinstance(entry, Diagnostic)]
    if len(faults) == len(entries):
        raise InputError(*faults)
    unreadable += faults
    return {path: entry for path, entry in entries.items() if isinstance(entry, Installed)}


def _entry(request: Request, name: str, path: str, tools: Toolchain) -> Installed | Diagnostic:
    root, entry = tools.checkout.root, Installed()
    settings = Settings(request.namespaces.get(name, "argocd"), request.release, values_of(request, name, path))
    work = Folders(tools).work_in(path_in(root, path), settings)
    for part in [future.result() for future in list(map(tools.pool.submit, work))]:
        if part.installed.faults:
            raise InputError(*part.installed.faults)
        if part.installed.problem and part.path == path_in(root, path):
            message = f"The entry of {name} cannot be read. {part.installed.problem}"
            return finding("broken-folder", Location(part.file), message)
        # No page stands for the entry, and any Application may be in what was not read.
        hiding = (text for text in part.installed.caveats if not isinstance(text, Remark))
        for text in filter(None, [part.installed.problem, *hiding]):
            message = f"Applications of {name} may be missing. {text}"
            tools.notes.append(finding("not-inspected", Location(part.file), message))
        entry.add(part.installed)
    return entry
